# Loads the settings, makes the plan of the jobs, and names the files that several rules share.
# Nothing here downloads.

import os
import sys
import time
from pathlib import Path

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.plan import Plan
from uncoupled.experiments.settings.load import (
    DEFAULT_FILES,
    check_writable,
    load_settings,
    read_defaults,
)

STARTED = time.time()
# Where the user's files and modules are looked for.
SEARCH_DIRS = (".", *(os.path.relpath(Path(file).parent) for file in users_files()))
DEFAULT_CONFIG = read_defaults([workflow.source_path(f"../../{name}") for name in DEFAULT_FILES])
try:
    SETTINGS = load_settings(DEFAULT_CONFIG, config, SEARCH_DIRS)
    DEFAULT_SETTINGS = load_settings(DEFAULT_CONFIG, {})
    check_writable(SETTINGS.results_dir)
except WorkflowProblem as problem:
    sys.exit(f"Error: {problem}")
PLAN = Plan(SETTINGS, SEARCH_DIRS)

# The scripts find these in the config. As `params`, they would rerun jobs for nothing.
config = config | {
    "search_dirs": SEARCH_DIRS,
    "require_all_data": SETTINGS.require_all_data,
    "on_failure": SETTINGS.on_failure,
    "run_id": str(STARTED),
}

RESULTS = SETTINGS.results_dir
MANIFEST = f"{RESULTS}/manifest.json"
DOWNLOAD = "data/downloads/{dataset}.json"
STATUS = "data/status/{dataset}.json"
FILE_ROWS = "data/processed/{dataset}.rows.npy"
SPLITS = f"{RESULTS}/splits/{{design}}/{{dataset}}.npz"
LABELS = f"{RESULTS}/splits/{{design}}/{{dataset}}.labels.npz"


# The docstring of src/uncoupled/experiments/plan.py says what these wildcards mean.
wildcard_constraints:
    dataset=r"[\w-]+",
    datasets=r"[\w+-]+",
    batch=r"[\w-]+",
    design=r"\w+",
    experiment=r"\w+",
    digest=r"[0-9a-f]+",
    block=r"\d+of\d+",
