"""The smallest project that passes through every stage, and the means to disturb its runs."""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import pytest
from project import Project

TRAP = Path(__file__).parent / "trap"
TABLE = "results/tables/table1.csv"
# A job is known by its log file, less the digest in that of a fit.
STAGES = {
    "download": "data/logs/download/toy.log",
    "preprocess": "data/logs/preprocess/toy.log",
    "manifest": "results/logs/manifest.log",
    "split": "results/logs/split/protocol/toy.log",
    "fit": "results/logs/fit/protocol/toy/Line.2of2.log",
    "aggregate": "results/logs/aggregate/table1.log",
    "table": "results/logs/present/table1.log",
    "report": "results/logs/report.log",
}
ROWS = np.random.default_rng(0).normal(size=(60, 3)).cumsum(axis=1)
RAW = "".join(f"{a:.3f},{b:.3f},{y:.3f}\n" for a, b, y in ROWS).encode()
SETTINGS = {
    "only_datasets": ["toy"],
    "only_methods": ["Line"],
    "seeds": 4,
    "n_pairs": 100,
    "blocks": {"seconds": 1, "max": 2},
    "experiments": {
        "pairs": {"max_seeds": 1, "vary": {"n_pairs": [20, 80]}},
        "table1": {"figure": "table1"},
    },
    "methods": {"Line": {"import": "line.Line", "cost": 100}},
    "datasets": {
        "toy": {
            "file": "toy.csv",
            "sha256": hashlib.sha256(RAW).hexdigest(),
            "urls": [],
            "layout": {"separator": ",", "columns": ["a", "b", "y"]},
            "target": "y",
        }
    },
}


class Tiny(Project):
    """`folder` holds the checkout, and beside it the mirror and the traps."""

    def __init__(self, folder, name="checkout", after=None):
        super().__init__(folder / name)
        if after:
            shutil.rmtree(self.folder)
            shutil.copytree(
                after.folder, self.folder, ignore=shutil.ignore_patterns("*.snakemake.log")
            )
        self.traps = folder / "traps"
        self.mirror = folder / "mirror"
        self.printed = folder / "printed"
        for made in (self.traps / "armed", self.traps / "counts", self.mirror):
            made.mkdir(parents=True)
        (self.mirror / "toy.csv").write_bytes(RAW)
        self.env |= {
            "PYTHONPATH": os.pathsep.join([str(self / "src"), str(TRAP)]),
            "UNCOUPLED_MIRROR": str(self.mirror),
            "TRAPS": str(self.traps),
        }
        self.configure(SETTINGS)

    @contextmanager
    def running(self, command, printed=None):
        """Start a command as a terminal would: in its own process group, and open to Ctrl-C."""
        with (printed or self.printed).open("w") as file:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def arm(self, job, moment):
        """Set a trap that holds the job still at that moment: see trap/sitecustomize.py."""
        (self.traps / "armed" / quote(job, safe="")).write_text(str(moment))

    def held(self, process):
        """Wait until a trap holds a process, and return its `job`, `pid` and `slurm_job`."""
        held = self.traps / "held"
        wait_for(lambda: held.exists() or process.poll() is not None)
        assert held.exists(), self.printed.read_text()
        return json.loads(held.read_text())

    def release(self):
        """Let the process that is held go on."""
        (self.traps / "held").unlink()

    def moments(self):
        """How many moments each job had, and Snakemake itself."""
        return {
            unquote(path.name): int(path.read_text()) for path in (self.traps / "counts").iterdir()
        }

    def assert_tables_survived(self, job, before, after):
        """Each table is as it was or as it will be. Only its own job's failure may remove it."""
        lost = before.keys() - self.tables().keys()
        assert not lost or job == STAGES["table"]
        for name, content in self.tables().items():
            assert content in (before.get(name), after[name])

    def assert_nothing_redone(self):
        """By Snakemake's own logs, no run started a job that an earlier one had finished."""
        finished = set()
        for run in sorted((self / ".snakemake/log").glob("*.log")):
            text = run.read_text()
            started = {
                job: log
                for log, job in re.findall(r"^    log: (\S+)\n    jobid: (\d+)$", text, re.M)
            }
            assert not finished & set(started.values()), text
            finished |= {
                started[job] for job in re.findall(r"Finished jobid: (\d+)", text) if job in started
            }
        assert STAGES["table"] in finished


def undisturbed(tmp_path_factory, target=TABLE, seeds=SETTINGS["seeds"]):
    """A finished local run, made once for all the tests."""
    return _undisturbed(tmp_path_factory.mktemp, target, seeds)


@cache
def _undisturbed(make_folder, target, seeds):
    project = Tiny(make_folder("undisturbed")).configure(SETTINGS | {"seeds": seeds})
    project.output = project.run(target)
    assert b"toy,Line" in project.tables()["table1.csv"]
    return project


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def unavailable(reason):
    """A user's machine may lack what a test needs. CI may not."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
