# The settings and the plan, and the functions that the rules call. Nothing here writes or downloads.

import atexit
import os
import re
import sys
import time
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from uncoupled.experiments import paper
from uncoupled.experiments.common import WorkflowProblem, read_json
from uncoupled.experiments.config import resources as needs
from uncoupled.experiments.config.design import conditions_of, design_of, seeds_of
from uncoupled.experiments.config.plan import Plan
from uncoupled.experiments.config.settings import check_writable, load_settings
from uncoupled.experiments.config.sources import digest, imports_in
from uncoupled.experiments.datasets.download import is_outdated
from uncoupled.experiments.datasets.manifest import missing_note
from uncoupled.experiments.report.catalog import THEOREMS, Catalog
from uncoupled.experiments.report.terminal import shorten_output

STARTED = time.time()
# Where a user's files and modules are looked for.
SEARCH_DIRS = (
    ".",
    *(os.path.relpath(Path(file).parent) for file in (*workflow.configfiles, workflow.main_snakefile)),
)

try:
    SETTINGS = load_settings(ROOT, config, SEARCH_DIRS)
    check_writable(SETTINGS["results_dir"])
except WorkflowProblem as problem:
    sys.exit(f"Error: {problem}")

# Scripts find these in the config, since as `params` they would rerun jobs whose results they cannot change.
config = config | {"search_dirs": SEARCH_DIRS, "download": SETTINGS.pop("download")}
REQUIRE_ALL_DATA = SETTINGS.pop("require_all_data")
PLAN, CATALOG = Plan(SETTINGS, SEARCH_DIRS), Catalog(SETTINGS)
RESULTS = SETTINGS["results_dir"]
MANIFEST = f"{RESULTS}/manifest.json"


wildcard_constraints:
    dataset=r"[\w-]+",
    batch=r"[\w-]+",
    design=r"\w+",
    experiment=r"\w+",
    name=r"\w+",
    digest=r"[0-9a-f]+",
    block=r"\d+of\d+",


def conda_environment(wildcards):
    """The one that environment.yml creates. Snakemake would call conda for a name even without `--sdm conda`."""
    return "uncoupled" if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method else None


# What is out of date. It is judged by content.


def stored(path):
    return read_json(path) if os.path.exists(path) else {}


def unless_stored(path, wanted):
    """An input that reruns a job if the digest in its output is not the one wanted.

    A digest among the `params` does the same only if `.snakemake` has the record of the job that wrote this very
    file, and not if the record is lost or the file was copied. The folder of logs is newer than any result, as this
    run's log has just been put there. A dry run writes no log.
    """
    now = ".snakemake/log" if os.path.isdir(".snakemake/log") else ".snakemake"
    return ancient(now) if stored(path).get("digest") == wanted else now


@cache
def download_request(dataset):
    """A download runs again if its dataset changed, or by a new attempt if its outcome no longer holds."""
    declared, record = PLAN.declaration(dataset), stored(f"data/downloads/{dataset}.json")
    attempt = record.get("attempt", 0) + is_outdated(declared, record, Path(f"data/status/{dataset}.json"))
    return {"attempt": attempt, "digest": digest(PLAN.dataset_digest(dataset), declared, attempt)}


def step_settings(wildcards):
    """What the splits of a design or the measurements of a theorem depend on."""
    if wildcards.step == "theorem":
        values = SETTINGS["theorems"][wildcards.name]
        code = PLAN.code(f"uncoupled.experiments.theorems.{wildcards.name}.run")
    else:
        values = {
            "seeds": seeds_of(SETTINGS, wildcards.name),
            "conditions": conditions_of(SETTINGS, wildcards.name),
        }
        code = PLAN.code("uncoupled.experiments.protocol.split.split", *imports_in(values))
    return {"values": values, "digest": digest(values, code)}


def is_finished(fit):
    """A fit is empty while its dataset is missing, and waits for it."""
    return os.path.exists(fit) and os.path.getsize(fit) > 0


def fit_input(pattern):
    """A finished fit is not made again when its input is."""

    def path(wildcards):
        if not PLAN.reads_data(wildcards.design):
            return []
        file = pattern.format(**wildcards)
        fit = PLAN.fit_path(wildcards.design, wildcards.dataset, wildcards.batch, wildcards.block)
        # The digest knows the content of every dataset but one that a URL without a checksum gives.
        is_pinned = "url" not in (declared := PLAN.declaration(wildcards.dataset)) or "sha256" in declared
        return ancient(file) if is_pinned and is_finished(fit) else file

    return path


def splits_behind(wildcards):
    """The splits of an experiment, bar those that are gone and that no fit needs.

    While a split is due, Snakemake leaves every job behind it to be triggered by it. A finished fit does not pass
    that on, so an experiment's runs depend on its splits directly. Otherwise its old table would stay.
    """
    design, fits = design_of(SETTINGS, wildcards.experiment), PLAN.fits(wildcards.experiment)
    splits = {
        rules.split.output.splits.format(design=design, dataset=dataset): fits[name]
        for dataset, name in PLAN.datasets_of(design).items()
        if fits[name] and not PLAN.kind(design)
    }
    return [split for split in splits if os.path.exists(split) or not all(map(is_finished, splits[split]))]


def fit_job(wildcards):
    """A cluster's job reads the config and the code again, and must not store their result under an old digest."""
    if wildcards.digest != PLAN.fit_digest(wildcards.design, wildcards.dataset, wildcards.batch):
        sys.exit("Error: the settings, code or data of a fit have changed since it was planned. Run again.")
    return PLAN.job(wildcards.design, wildcards.dataset, wildcards.batch, wildcards.block)


# The tables, the figures and the report.


def measured(names):
    return [f"{RESULTS}/{'theorems' if name in THEOREMS else 'runs'}/{name}.csv" for name in names]


def table_files(scope, suffixes=("csv", "md", "tex")):
    return [f"{RESULTS}/tables/{name}.{suffix}" for name in scope["tables"] for suffix in suffixes]


def result_files(scope):
    figures = [f"{RESULTS}/figures/{name}.{suffix}" for name in scope["figures"] for suffix in ("png", "pdf")]
    return [*measured(scope["experiments"]), *table_files(scope), *figures]


@cache
def report_is_full():
    """The report has every section if `full` is asked for, and keeps them for as long as they are up to date."""
    if any(
        re.fullmatch(r"(.*_)?(full|full_report|publish)", target) for target in workflow.dag_settings.targets
    ):
        return True
    earlier = stored(f"{RESULTS}/provenance.json")
    return bool(earlier.get("full")) and earlier["digest"] == run_digest()


@cache
def run_digest():
    return digest(PLAN.run_digest, list(map(download_request, PLAN.datasets)))


def publishable(wildcards):
    """Refuses before any fit is made."""
    if reasons := paper.reasons_not_to_publish(SETTINGS, load_settings(ROOT, {}, SEARCH_DIRS)):
        sys.exit(f"Error: publish needs a complete run, and {'; '.join(reasons)}.")
    return rules.report.output


def print_summary():
    summary = Path(RESULTS, "summary.txt")
    if summary.exists() and summary.stat().st_mtime > STARTED:
        print(summary.read_text(encoding="utf-8"), end="", flush=True)


def remind_of_missing_data():
    statuses = {name: stored(f"data/status/{dataset}.json") for dataset, name in PLAN.datasets.items()}
    if workflow.is_main_process and (note := missing_note(statuses)):
        print(f"\n{note}", file=sys.stderr)


atexit.register(remind_of_missing_data)  # So that these are the last lines, even of a run with nothing to do.


# Memory and run time.


def shape_of(wildcards):
    """The rows and features that a job works on, once the dataset has been prepared."""
    if "design" in wildcards.keys() and not PLAN.reads_data(wildcards.design):
        return PLAN.rows(wildcards.design, wildcards.dataset), SETTINGS["synthetic"]["d"]
    status = stored(f"data/status/{wildcards.dataset}.json")
    return status.get("rows", 0), status.get("d", 0)


def data_memory(wildcards, attempt):
    n_rows, d = shape_of(wildcards)
    return needs.memory_mb(n_rows * d, attempt)


def split_runtime(wildcards, attempt):
    return needs.runtime_minutes(len(SETTINGS["seeds"]) * (0.2 + shape_of(wildcards)[0] / 10**5), attempt)


def fit_runtime(wildcards, attempt):
    seconds = PLAN.seconds(wildcards.design, wildcards.batch, shape_of(wildcards)[0])
    return needs.runtime_minutes(seconds / int(wildcards.block.split("of")[1]), attempt)
