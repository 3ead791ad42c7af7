"""A throwaway copy of the project, in which a test can run the real workflow and edit the code."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
PARTS = (
    "Snakefile",
    "environment.yml",
    "config",
    "profiles",
    "workflow",
    "src",
    "results/published",
)


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        for part in PARTS:
            if (ROOT / part).is_dir():
                shutil.copytree(ROOT / part, self.folder / part)
            elif (ROOT / part).exists():
                shutil.copy(ROOT / part, self.folder / part)
        self.env = os.environ | {
            "PYTHONPATH": str(self.folder / "src"),
            "UNCOUPLED_OFFLINE": "1",
            "UNCOUPLED_MIRROR": "",
            "PYTHONDONTWRITEBYTECODE": "",
        }

    def __truediv__(self, name):
        return self.folder / name

    def configure(self, settings):
        """Write the config file that later runs take."""
        (self / "test.yaml").write_text(yaml.safe_dump(settings, sort_keys=False), encoding="utf-8")
        return self

    def command(self, *arguments):
        config = ["--configfile", "test.yaml"] if (self / "test.yaml").exists() else []
        return [sys.executable, "-m", "snakemake", *config, "--cores", "2", *map(str, arguments)]

    def run(self, *arguments, succeeds=True):
        """Run Snakemake, and return all that it printed."""
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            env=self.env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=1500,
        )
        assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
        return done.stdout

    def runs_no_job(self, *arguments):
        """Run Snakemake, and return whether it started no job. Every job writes a log."""
        before = self.log_times()
        assert before, "no job has run here yet"
        self.run(*arguments)
        return self.log_times() == before

    def log_times(self):
        """When each job last wrote its log."""
        return {path: path.stat().st_mtime_ns for path in self.folder.glob("*/logs/**/*.log")}

    def tables(self, results="results"):
        """The content of each file of the tables, by name."""
        return {
            path.name: path.read_bytes()
            for path in sorted((self / results / "tables").glob("[!.]*"))
        }

    def fit_times(self, results="results"):
        """When each finished block of fits was written."""
        fits = self / results / "fits"
        return {
            str(path.relative_to(fits)): path.stat().st_mtime_ns for path in fits.rglob("[!.]*.csv")
        }


def rules_run(output):
    """How many jobs of each rule a run, or a dry run, set out to do."""
    _, _, after_heading = output.partition("Job stats:\n")
    table, _, _ = after_heading.partition("\ntotal ")
    lines = re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)
    return Counter({rule: int(count) for rule, count in lines})
