"""From the job times of a finished `full` run: its critical path, and the wall time to expect on more cores.

    python benchmarks/schedule.py [CHECKOUT] [--configfile FILE]

The wall times are simulated. The exit status is 1 if one job takes over 5% of the total.
"""

import argparse
import csv
import heapq
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from measure import report

CORES = (8, 64, 256)
SUBMITTED_RULES = ("split", "fit", "fit_synthetic", "fit_study", "theorem")
UNMEASURED_RULES = ("check", "settings", "manifest")  # Each takes under a second.
LOCAL_CORES = 2  # As in the cluster profiles.
SUBMISSION_SECONDS = 30  # An assumption: to queue a job, start it, and notice its end.


class Job(NamedTuple):
    rule: str
    seconds: float
    megabytes: float
    needs: set[str]


def summary(checkout: Path, options: list[str]) -> list[dict[str, str]]:
    """Snakemake's record of each file behind `full`."""
    command = [sys.executable, "-m", "snakemake", "full", "--detailed-summary", *options]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    lines = [line for line in done.stdout.splitlines() if "\t" in line]
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_jobs(checkout: Path, options: list[str]) -> dict[str, Job]:
    """Each job, under the name of its benchmark file."""
    rows = summary(checkout, options)
    if missing := [row["output_file"] for row in rows if row["status"] == "missing" or row["rule"] == "-"]:
        sys.exit(f"`full` has not finished in {checkout}: Snakemake has no record of {missing[0]}.")
    maker = {
        row["output_file"]: re.sub(r"(.*)/logs/(.*)\.log", r"\1/benchmarks/\2.tsv", row["log-file(s)"])
        for row in rows
    }
    jobs = {}
    for row in rows:
        name = maker[row["output_file"]]
        needs = {maker[file] for file in row["input-file(s)"].split(",") if file in maker}
        jobs[name] = Job(row["rule"], *usage(checkout / name, row["rule"]), needs)
    return jobs


def usage(benchmark: Path, rule: str) -> tuple[float, float]:
    """A job's seconds and megabytes."""
    if rule in UNMEASURED_RULES:
        return 0.0, 0.0
    [measured] = csv.DictReader(benchmark.read_text().splitlines(), delimiter="\t")
    return float(measured["s"]), 0.0 if measured["max_rss"] in ("NA", "-") else float(measured["max_rss"])


def graph(jobs: dict[str, Job]) -> TopologicalSorter[str]:
    return TopologicalSorter({name: sorted(job.needs) for name, job in jobs.items()})


def critical_path(jobs: dict[str, Job]) -> tuple[float, list[str]]:
    longest: dict[str, tuple[float, list[str]]] = {}
    for name in graph(jobs).static_order():
        seconds, path = max((longest[need] for need in jobs[name].needs), default=(0.0, []))
        longest[name] = seconds + jobs[name].seconds, [*path, name]
    return max(longest.values())


def wall_seconds(jobs: dict[str, Job], cores: int, cluster: bool) -> float:
    """Start each job as soon as its inputs and a core are there, first come, first served."""
    order, now = graph(jobs), 0.0
    order.prepare()
    submitted = {name: cluster and job.rule in SUBMITTED_RULES for name, job in jobs.items()}
    free = {True: cores, False: LOCAL_CORES if cluster else cores}
    waiting: list[str] = []
    running: list[tuple[float, str]] = []
    while order.is_active():
        for name in (waiting := [*waiting, *order.get_ready()]).copy():
            if free[submitted[name]]:
                free[submitted[name]] -= 1
                waiting.remove(name)
                heapq.heappush(
                    running, (now + jobs[name].seconds + SUBMISSION_SECONDS * submitted[name], name)
                )
        now, name = heapq.heappop(running)
        free[submitted[name]] += 1
        order.done(name)
    return now


def label(name: str) -> str:
    return name.rpartition("/benchmarks/")[2].removesuffix(".tsv")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", nargs="?", type=Path, default=Path())
    parser.add_argument("--configfile", help="the one that the run had, as a path from CHECKOUT")
    arguments = parser.parse_args()
    jobs = read_jobs(
        arguments.checkout, ["--configfile", arguments.configfile] if arguments.configfile else []
    )

    total = sum(job.seconds for job in jobs.values())
    slowest = max(jobs, key=lambda name: jobs[name].seconds)
    largest = max(jobs, key=lambda name: jobs[name].megabytes)
    length, path = critical_path(jobs)
    print(f"Total: {total / 60:.1f} minutes in {len(jobs)} jobs")
    print(f"Longest job: {jobs[slowest].seconds:.0f} s, {label(slowest)}")
    print(f"Largest memory: {jobs[largest].megabytes:.0f} MiB, {label(largest)}")
    print(f"Critical path: {length / 60:.1f} minutes")
    for name in path:
        print(f"  {jobs[name].seconds:6.1f} s  {label(name)}")
    print("\n| Cores | One machine, minutes | Cluster, minutes |\n|--:|--:|--:|")
    for cores in CORES:
        alone, queued = (wall_seconds(jobs, cores, cluster) / 60 for cluster in (False, True))
        print(f"| {cores} | {alone:.1f} | {queued:.1f} |")
    print(f"\nCluster: {SUBMISSION_SECONDS} s more for a submitted job, {LOCAL_CORES} cores for the rest.\n")
    share = jobs[slowest].seconds / total
    return 0 if report("the longest job's share", f"{share:.1%}", "at most 5%", share <= 0.05) else 1


if __name__ == "__main__":
    sys.exit(main())
