"""The workflow's steps, called directly in the working folder."""

import pandas as pd
from project import ROOT

from uncoupled.experiments.common import read_json, write_json
from uncoupled.experiments.datasets.download import download
from uncoupled.experiments.datasets.prepare import preprocess
from uncoupled.experiments.plan import Plan
from uncoupled.experiments.present.results import Results
from uncoupled.experiments.protocol.split import split
from uncoupled.experiments.runs import fit
from uncoupled.experiments.settings.consistency import RUN_COLUMNS, departures
from uncoupled.experiments.settings.load import DEFAULT_FILES, load_settings, read_defaults

DEFAULTS = read_defaults(ROOT / name for name in DEFAULT_FILES)
USUAL = load_settings(DEFAULTS, {})  # The settings of a run with no config of its own.


def load(**given):
    """The settings of a run with these config keys."""
    return load_settings(DEFAULTS, given)


def prepare(name, settings=USUAL):
    """Writes table.csv and survey.npz, and returns the status."""
    dataset = settings.datasets[name]
    record = download(name, dataset, settings.download) | {"digest": ""}
    files = {"table": "table.csv", "survey": "survey.npz", "file_rows": "rows.npy"}
    preprocess(name, dataset, record, False, status="status.json", **files)
    return read_json("status.json")


def run(name, dataset, **given):
    """The runs of an experiment on one dataset. Its splits stay in splits.npz."""
    plan = Plan(load(only_datasets=[dataset], **given))
    prepare(dataset, plan.settings)
    design = plan.design_of(name)
    split_design = plan.split_of(design)
    split(
        "table.csv",
        "survey.npz",
        seeds=plan.seeds(split_design),
        conditions=plan.conditions(split_design),
        is_from_paper=plan.dataset(dataset).is_from_paper,
        digest=plan.split_digest(split_design, dataset),
        splits="splits.npz",
        labels="labels.npz",
    )
    parts = []
    for batch in plan.batches(design):
        fit(
            [plan.job(design, dataset, batch)],
            ["splits.npz"],
            ["labels.npz"],
            on_failure=plan.settings.on_failure,
            scores="fits.csv",
            predictions="fits.predictions.npz",
        )
        parts.append(pd.read_csv("fits.csv"))
    return pd.concat(parts, ignore_index=True)


def results_of(folder, runs, **given):
    """The `Results` of a run in which each experiment in `runs` had those rows."""
    settings = load(**given)
    manifest = {"settings": settings.model_dump(), "departures": departures(settings, USUAL)}
    write_json(folder / "manifest.json", manifest)
    (folder / "runs").mkdir(exist_ok=True)
    for name, rows in runs.items():
        frame = pd.DataFrame(rows)
        frame["status"] = frame["status"].fillna("ok") if "status" in frame else "ok"
        frame = frame.reindex(columns=dict.fromkeys([*RUN_COLUMNS, *frame]))
        frame.to_csv(folder / f"runs/{name}.csv", index=False)
    return Results(folder / "manifest.json")
