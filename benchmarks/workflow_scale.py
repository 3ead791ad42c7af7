"""The workflow at 1,000 seeds and 50 datasets: the time to plan it, and the memory of its last steps.

    python benchmarks/workflow_scale.py [planning] [memory]

It works in a temporary copy of the project, on Linux. The downloads' status files and the fits are stand-ins:
real in number and size, but with random scores. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml
from measure import report

from uncoupled.atomic import write_text
from uncoupled.experiments import plan
from uncoupled.experiments.common import RUN_COLUMNS, Config

ROOT = Path(__file__).resolve().parents[1]
N_SEEDS, N_DATASETS = 1000, 50
ROWS = (506, 442, 1503, 1030, 9568, 392, 1599, 4898, 4177)  # Those of the nine datasets.
STEPS = {"aggregate": "aggregate", "table": "tables.write", "plot": "figures.write", "report": "report.write"}
# Those of the default target, and the one of `full` that has the most fits.
EXPERIMENTS = ("table1", "replication", "pairs", "targets")
# Snakemake samples a job's memory, and can miss the peak. The kernel does not.
RECORD_PEAK = """
import atexit, pathlib, sys

@atexit.register
def record():
    peak = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    with open("peaks", "a") as peaks:
        print(sys.argv[1], peak, file=peaks)
"""


def snakemake(folder: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1", "--configfile", "scale.json"]
    env = os.environ | {"PYTHONPATH": str(folder / "src")}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    return done.stdout + done.stderr


def checkout(folder: Path, large: bool) -> Path:
    """A copy of the project that has passed the manifest checkpoint, so that a dry run plans every job."""
    for part in ("config", "profiles", "workflow", "src"):
        shutil.copytree(ROOT / part, folder / part)
    for part in ("Snakefile", "environment.yml"):
        shutil.copy(ROOT / part, folder)
    datasets = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())["datasets"]
    if large:
        datasets |= {f"extra{number}": datasets["diabetes"] for number in range(len(datasets), N_DATASETS)}
    write_text(folder / "scale.json", json.dumps({"seeds": N_SEEDS, "datasets": datasets} if large else {}))
    for name, rows in zip(datasets, cycle(ROWS)):
        status = {"package": "a stand-in", "rows": rows, "d": 10, "fingerprint": "0" * 64}
        write_text(folder / f"data/status/{name}.json", json.dumps(status))
    snakemake(folder, "results/manifest.json")
    return folder


def dry_run(folder: Path, target: str) -> tuple[float, int]:
    """Its CPU seconds, and the number of jobs that it plans."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = snakemake(folder, target, "--dry-run")
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    if "rule fit:" not in output:
        sys.exit("The dry run stopped at the checkpoint.")
    return seconds, int(re.findall(r"^total +(\d+)", output, re.MULTILINE)[0])


def planning(large: Path) -> Iterator[bool]:
    default = checkout(large.with_name("default"), large=False)
    for target in ("all", "full"):
        (base, few), (seconds, many) = dry_run(default, target), dry_run(large, target)
        measured = f"{seconds / base:.1f}×: {seconds:.1f} s/{many} jobs, {base:.1f} s/{few}"
        yield report(
            f"dry run of {target}, over the default's", measured, "at most 10×", seconds <= 10 * base
        )


def write_fits(folder: Path, manifest: Config, experiment: str) -> None:
    settings, rng = manifest["settings"], np.random.default_rng(0)
    design = plan.design_of(settings, experiment)
    conditions = plan.conditions_of(settings, design).items()
    for dataset, method in product(manifest["present"], plan.methods_of(settings, experiment)):
        for block in plan.blocks_of(settings, design, method, manifest["present"][dataset]["rows"]):
            seeds = plan.seeds_in(block, plan.seeds_of(settings, design))
            rows = [{"seed": seed, "setting": name} | sizes for seed in seeds for name, sizes in conditions]
            fits = pd.DataFrame(rows, columns=RUN_COLUMNS)
            fits = fits.assign(
                dataset=dataset, method=method, mse=rng.gamma(9, size=len(rows)), converged=True
            )
            write_text(
                folder / f"results/fits/{design}/{dataset}/{method}/{block}.csv", fits.to_csv(index=False)
            )


def memory(large: Path) -> Iterator[bool]:
    manifest = json.loads((large / "results/manifest.json").read_bytes())
    for experiment in EXPERIMENTS:
        write_fits(large, manifest, experiment)
    write_text(large / "src/sitecustomize.py", RECORD_PEAK)
    targets = ("results/report.html", "results/tables/targets.csv", "results/figures/targets.png")
    snakemake(large, *targets, "--allowed-rules", *STEPS)
    peaks = [line.split() for line in (large / "peaks").read_text().splitlines()]
    for name, first_argument in (STEPS | {"Snakemake itself": targets[0]}).items():
        megabytes = max(int(peak) for word, peak in peaks if word == first_argument) / 1024
        yield report(f"peak memory of {name}", f"{megabytes:.0f} MiB", "under 1 GiB", megabytes < 1024)


def main() -> int:
    parts = {"planning": planning, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="planning, memory, or by default both")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part called {unknown.pop()}")
    with TemporaryDirectory() as scratch:
        large = checkout(Path(scratch, "large"), large=True)
        met = [ok for name, part in parts.items() if name in chosen for ok in part(large)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
