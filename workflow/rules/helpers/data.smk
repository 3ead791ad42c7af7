# What the data rules depend on, and what the downloads found.

import json
from functools import cache
from pathlib import Path

from uncoupled.experiments import plan


def dataset_of(wildcards):
    """What preparing a dataset depends on. Its credit is left out: rewording that reruns no fit."""
    declared = SETTINGS["datasets"][DATASETS[wildcards.dataset]]
    return {key: value for key, value in declared.items() if key not in ("source", "credit")}


def dataset_code(step):
    def files(wildcards):
        built_in = "layout" in dataset_of(wildcards)
        return code(f"{step}.run", without="uncoupled.experiments.datasets.user_table" * built_in)

    return files


def own_file(wildcards):
    return dataset_of(wildcards).get("path", [])


def split_settings(wildcards):
    return as_json(
        dataset=DATASETS[wildcards.dataset],
        seeds=plan.seeds_of(SETTINGS, wildcards.design),
        conditions=plan.conditions_of(SETTINGS, wildcards.design),
        test_share=SETTINGS["test_share"],
        bandwidths=SETTINGS["bandwidths"] if "layout" in dataset_of(wildcards) else None,
    )


def manifest():
    """Ends the DAG here until the downloads have told which datasets there are."""
    path = Path(checkpoints.manifest.get().output[0])
    return read_json(path, path.stat().st_mtime_ns)


@cache
def read_json(path, version):
    return json.loads(path.read_bytes())


def status_of(dataset):
    path = Path(f"data/status/{dataset}.json")
    return read_json(path, path.stat().st_mtime_ns) if path.exists() else {}


def shape_of(dataset):
    """Rows and features, for sizing jobs."""
    if dataset not in DATASETS:
        return SETTINGS["synthetic"]["n_unlabeled"], SETTINGS["synthetic"]["d"]
    return status_of(dataset).get("rows", 0), status_of(dataset).get("d", 0)
