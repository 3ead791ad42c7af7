"""The workflow at 1,000 seeds and 50 datasets: the time to plan it, and the memory of its last steps.

    python benchmarks/workflow_scale.py [planning] [memory]

It works in a temporary copy of the project, on Linux. The downloads' status files and the fits are stand-ins:
real in number and size, but with random scores. The exit status is 1 if a target is missed.
"""

import re
import shutil
import sys
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml
from measure import chosen_parts, report

from uncoupled.atomic import write_text
from uncoupled.experiments.common import read_json, write_json
from uncoupled.experiments.config.design import design_of
from uncoupled.experiments.config.plan import Plan
from uncoupled.experiments.config.settings import BUILT_IN_METRICS, load_settings
from uncoupled.experiments.protocol.runs import RUN_COLUMNS
from workflow import ROOT, snakemake

N_SEEDS, N_DATASETS = 1000, 50
OPTIONS = ("--cores", "1", "--configfile", "scale.json")
SCRIPTS = {
    "aggregate": "aggregate_fits",
    "table": "write_table",
    "plot": "write_figure",
    "report": "write_report",
}
# One for each design of the default target, and the one of `full` that has the most fits.
EXPERIMENTS = ("table1", "pairs", "targets")
CHEAP = ("linear", "variants")  # The batches that these draw on.
# Snakemake samples a job's memory, and can miss the peak. The kernel does not.
RECORD_PEAK = """
import atexit, pathlib, sys

@atexit.register
def record():
    peak = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    with open("peaks", "a") as peaks:
        print(sys.argv[0], peak, file=peaks)
"""


def checkout(folder: Path, large: bool) -> Path:
    for part in ("config", "profiles", "workflow", "src"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "Snakefile", folder)
    datasets = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())["datasets"]
    extras = zip(range(len(datasets), N_DATASETS), cycle(datasets.values()))
    datasets |= {f"extra{number}": dataset for number, dataset in extras}
    write_json(folder / "scale.json", {"seeds": N_SEEDS, "datasets": datasets} if large else {})
    return folder


def dry_run(folder: Path, target: str) -> tuple[float, int]:
    """Its CPU seconds, and the number of jobs that it plans."""
    seconds, output = snakemake(folder, target, "--dry-run", *OPTIONS)
    return seconds, int(re.findall(r"^total +(\d+)", output, re.MULTILINE)[0])


def planning(large: Path) -> Iterator[bool]:
    default = checkout(large.with_name("default"), large=False)
    for target in ("all", "full"):
        (base, few), (seconds, many) = dry_run(default, target), dry_run(large, target)
        measured = f"{seconds / base:.1f}×: {seconds:.1f} s/{many} jobs, {base:.1f} s/{few}"
        yield report(
            f"dry run of {target}, over the default's", measured, "at most 10×", seconds <= 10 * base
        )


def write_fits(folder: Path, plan: Plan, experiment: str) -> None:
    design, rng = design_of(plan.settings, experiment), np.random.default_rng(0)
    for dataset, batch in product(plan.datasets, plan.batches(design)):
        for block in plan.blocks(design, dataset, batch) if batch in CHEAP else ():
            path, job = plan.fit_path(design, dataset, batch, block), plan.job(design, dataset, batch, block)
            rows = [
                {"seed": seed, "setting": setting, "method": method} | job["conditions"][setting]
                for seed, setting, method in product(job["seeds"], job["conditions"], job["methods"])
            ]
            scores = {name: rng.gamma(9, size=len(rows)) for name in BUILT_IN_METRICS}
            fits = pd.DataFrame(rows, columns=RUN_COLUMNS).assign(dataset=dataset, converged=True, **scores)
            write_text(folder / path, fits.to_csv(index=False))


def memory(large: Path) -> Iterator[bool]:
    # The studies have a procedure of their own, for which there is no stand-in.
    config = read_json(large / "scale.json") | {"experiments": {"replay": {"default": False}}}
    write_json(large / "scale.json", config)
    plan = Plan(load_settings(large, config, ()))
    status = {"package": "a stand-in", "rows": 1000, "d": 10, "dropped": 0, "fingerprint": "0" * 64}
    for dataset in plan.datasets:
        write_json(large / f"data/status/{dataset}.json", status)
    for experiment in EXPERIMENTS:
        write_fits(large, plan, experiment)
    write_text(large / "src/sitecustomize.py", RECORD_PEAK)
    targets = ("results/report.html", "results/tables/targets.csv", "results/figures/targets.png")
    snakemake(large, *targets, *OPTIONS, "--allowed-rules", "check", "manifest", *SCRIPTS)
    peaks = [line.rsplit(maxsplit=1) for line in (large / "peaks").read_text().splitlines()]
    for name, script in (SCRIPTS | {"Snakemake itself": "__main__"}).items():
        megabytes = max(int(peak) for program, peak in peaks if program.endswith(f"{script}.py")) / 1024
        yield report(f"peak memory of {name}", f"{megabytes:.0f} MiB", "under 1 GiB", megabytes < 1024)


def main() -> int:
    parts = {"planning": planning, "memory": memory}
    chosen = chosen_parts(parts, __doc__)
    with TemporaryDirectory() as scratch:
        large = checkout(Path(scratch, "large"), large=True)
        met = [ok for name, part in parts.items() if name in chosen for ok in part(large)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
