# The settings and paths that all rules share, and how a rule calls its step.

import atexit
import json
import os
import shlex
import sys
from pathlib import Path

from uncoupled.experiments import plan
from uncoupled.experiments.catalog import THEOREMS
from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.datasets.recheck import forget_outdated
from uncoupled.experiments.settings import check_writable, load_settings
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


include: "helpers/data.smk"
include: "helpers/fit.smk"
include: "helpers/present.smk"
include: "helpers/resources.smk"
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
