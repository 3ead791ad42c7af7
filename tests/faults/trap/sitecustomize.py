"""Holds a chosen process of a run still, so that a fault can hit it. Every process loads this.

A process's moments are those at which it opens or renames a file of the run, and its exit. Counting
these, and not seconds, makes a seed give the same moments on a fast machine and on a busy one.
"""

import atexit
import json
import os
import re
import sys
import time
from pathlib import Path
from urllib.parse import quote


class Watcher:
    def __init__(self, *places):
        self.folder = Path(os.environ["TRAPS"])
        self.places = places
        self.name = None
        self.count = 0
        sys.addaudithook(self.on_event)

    def start(self, name):
        self.job = name
        self.name = quote(name, safe="")
        self.trap = self.folder / "armed" / self.name
        self.stop_at = int(self.trap.read_text()) if self.trap.exists() else None
        atexit.register(self.on_exit)

    def on_event(self, event, arguments):
        if event not in ("open", "os.rename"):
            return
        file = os.path.relpath(str(arguments[0]))
        if file.startswith(self.places):
            if self.name is None:  # The first file that a job opens is its log.
                self.start(re.sub(r"\.[0-9a-f]{12}\.", ".", file))
            self.count += 1
            if self.count - 1 == self.stop_at:
                self.hold()

    def on_exit(self):
        (self.folder / "counts" / self.name).write_text(str(self.count + 1))
        if self.stop_at is not None:
            self.hold()

    def hold(self):
        self.stop_at = None
        held = self.folder / "held"
        victim = {"job": self.job, "pid": os.getpid(), "slurm_job": os.environ.get("SLURM_JOB_ID")}
        self.trap.write_text(json.dumps(victim))
        self.trap.rename(held)
        while held.exists():
            time.sleep(0.02)


if ".snakemake/scripts/" in sys.argv[0]:
    Watcher("data/", "results/")
elif sys.orig_argv[1:3] == ["-m", "snakemake"] and "--unlock" not in sys.orig_argv:
    Watcher(".snakemake/").start("snakemake")
