# The settings, paths and helpers that the rules share.

import atexit
import json
import os
import shlex
import sys
from functools import cache
from pathlib import Path

from uncoupled.experiments import paper, plan
from uncoupled.experiments.catalog import FIGURES, TABLES, THEOREMS
from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.datasets.recheck import forget_outdated
from uncoupled.experiments.notes import missing_note
from uncoupled.experiments.settings import FIT_KEYS, check_writable, load_settings
from uncoupled.experiments.sources import sources

ROOT = Path(workflow.main_snakefile).resolve().parent
ENVIRONMENT = str(ROOT / "environment.yml")
# Where a user's files and modules are looked for.
SEARCH_DIRS = (".", *(os.path.relpath(Path(file).parent) for file in workflow.configfiles))

try:
    SETTINGS = load_settings(ROOT, config, SEARCH_DIRS)
    if workflow.is_main_process:
        check_writable(SETTINGS["results_dir"])
except WorkflowProblem as problem:
    sys.exit(f"Error: {problem}")

REQUIRE_ALL_DATA = SETTINGS.pop("require_all_data")
DOWNLOAD = SETTINGS.pop("download")
RESULTS = SETTINGS["results_dir"]
DATASETS = {plan.slug(name): name for name in SETTINGS["datasets"]}
METHODS = {plan.slug(name): name for name in SETTINGS["methods"]}
STATUSES = [f"data/status/{dataset}.json" for dataset in DATASETS]
MANIFEST = f"{RESULTS}/manifest.json"

# Each rule's command is `step NAME ...`. It takes this interpreter, as the environment may not be activated.
JOB = shlex.join([sys.executable, "-P", "-m", "uncoupled.experiments.job"])
shell.prefix('set -eu; step() {{ exec {JOB} "$@" --path {SEARCH_DIRS:q}; }}; ')

if workflow.is_main_process:
    forget_outdated(dict(zip(map(Path, STATUSES), SETTINGS["datasets"].values())), DOWNLOAD["timeout"])
    atexit.register(lambda: remind_of_missing_data())


include: "workarounds.smk"


wildcard_constraints:
    dataset=r"[\w-]+",
    method=r"[\w-]+",
    design=r"(?!synthetic\b)\w+",
    experiment=r"\w+",
    name=r"\w+",
    block=r"\d+of\d+",


def as_json(**arguments):
    """A step's settings. As a rule's `params`, a change in them reruns it."""
    return json.dumps(arguments)


def code(*paths, without=""):
    """The source files behind names in `uncoupled.experiments`."""
    return sorted({file for path in paths for file in sources(f"uncoupled.experiments.{path}", (), without)})


def step_code(step):
    return code(f"{step}.run")


def theorem_code(needs):
    return code(*(f"theorems.{name}.run" for name in needs if name in THEOREMS))


# Data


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


# Fits


def method_of(wildcards):
    declared = SETTINGS["methods"][METHODS[wildcards.method]]
    return {key: declared[key] for key in FIT_KEYS}


def method_code(wildcards):
    declared = method_of(wildcards)
    paths = [part["import"] for part in (declared, declared["marginal"]) if isinstance(part, dict)]
    return [file for path in paths for file in sources(path, SEARCH_DIRS)]


def fit_settings(wildcards, design, **more):
    return as_json(
        label=METHODS[wildcards.method],
        method=method_of(wildcards),
        seeds=plan.seeds_in(wildcards.block, plan.seeds_of(SETTINGS, design)),
        conditions=plan.conditions_of(SETTINGS, design),
        **more,
    )


def synthetic_sizes():
    return {key: value for key, value in SETTINGS["synthetic"].items() if key not in ("targets", "seeds")}


def fits_of(wildcards):
    design, present = plan.design_of(SETTINGS, wildcards.experiment), manifest()["present"]
    if design == "synthetic":
        sizes = dict.fromkeys(SETTINGS["synthetic"]["targets"], SETTINGS["synthetic"]["n_unlabeled"])
    else:
        sizes = {plan.slug(name): status["rows"] for name, status in present.items()}
    return [
        f"{RESULTS}/fits/{design}/{dataset}/{plan.slug(method)}/{block}.csv"
        for dataset, n_rows in sizes.items()
        for method in plan.methods_of(SETTINGS, wildcards.experiment)
        for block in plan.blocks_of(SETTINGS, design, method, n_rows)
    ]


# Resources, which grow with the data and with each attempt


def small_memory(wildcards, attempt):
    return plan.memory_mb(0, attempt)


def small_runtime(wildcards, attempt):
    return plan.runtime_minutes(60, attempt)


def theorem_memory(wildcards, attempt):
    return 2 * plan.memory_mb(0, attempt)


def data_memory(wildcards, attempt):
    n_rows, d = shape_of(wildcards.dataset)
    return plan.memory_mb(n_rows * d, attempt)


def data_runtime(wildcards, attempt):
    n_rows, _ = shape_of(wildcards.dataset)
    return plan.runtime_minutes(len(SETTINGS["seeds"]) * (0.2 + n_rows / 10**5), attempt)


def fit_runtime(wildcards, attempt):
    design, (n_rows, _) = wildcards.get("design", "synthetic"), shape_of(wildcards.dataset)
    seconds = plan.fit_seconds(SETTINGS, design, METHODS[wildcards.method], n_rows)
    return plan.runtime_minutes(seconds / int(wildcards.block.split("of")[1]), attempt)


def runs_memory(wildcards, attempt):
    """For the steps that read every fit's row."""
    return plan.memory_mb(len(SETTINGS["seeds"]) * len(DATASETS) * len(METHODS), attempt)


# Tables, figures and the report


def names_in(catalog, full):
    return [name for name, entry in catalog.items() if full or entry.is_default]


def table_files(full, suffixes=("csv", "md", "tex")):
    return [f"{RESULTS}/tables/{name}.{suffix}" for name in names_in(TABLES, full) for suffix in suffixes]


def result_files(full):
    figures = [
        f"{RESULTS}/figures/{name}.{suffix}" for name in names_in(FIGURES, full) for suffix in ("png", "pdf")
    ]
    return table_files(full) + figures


def measured(needs):
    return [f"{RESULTS}/{'theorems' if name in THEOREMS else 'runs'}/{name}.csv" for name in needs]


def behind(catalog):
    """The measurements and the code behind a table or figure."""

    def files(wildcards):
        entry = catalog[wildcards.name]
        return measured(entry.needs) + code(entry.maker) + theorem_code(entry.needs)

    return files


def experiments_in(full):
    needed = {need for name in names_in(TABLES, full) for need in TABLES[name].needs}
    return [name for name in SETTINGS["experiments"] if name in needed]


def report_inputs(full):
    template = os.path.relpath(Path(plan.__file__).parent / "report/report.html.j2")
    return [*result_files(full), *measured(experiments_in(full)), *step_code("report.write"), template]


def report_settings(full):
    return as_json(
        tables=names_in(TABLES, full), figures=names_in(FIGURES, full), experiments=experiments_in(full)
    )


def publishable(wildcards):
    """Refuses before any fit is made."""
    reasons = paper.reasons_not_to_publish(SETTINGS, load_settings(ROOT, {}, SEARCH_DIRS))
    if not reasons and manifest()["missing"]:
        reasons = [missing_note(manifest())]
    if reasons:
        sys.exit(f"Error: publish needs a complete run, and {'; '.join(reasons)}")
    return rules.full_report.output


def own_readme():
    """The project's README shows the project's own results only."""
    return ["README.md"] if Path(RESULTS).resolve() == ROOT / "results" else []


def print_summary():
    asked = workflow.dag_settings
    if set(asked.targets) <= {"all", "full", "publish"} and not (asked.until or asked.omit_from):
        print(Path(RESULTS, "summary.txt").read_text(encoding="utf-8"), end="", flush=True)


def remind_of_missing_data():
    """At exit, so that these are the last lines even of a run with nothing to do."""
    known = {name: status_of(dataset) for dataset, name in DATASETS.items()}
    if note := missing_note(
        {"missing": {name: status for name, status in known.items() if "missing" in status}}
    ):
        print(f"\n{note}", flush=True)
