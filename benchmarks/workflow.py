"""The CPU time of a first run, beside that of the first release, and the lines that the default run prints.

    python benchmarks/workflow.py [table1] [default]

Each run has a clean copy of its commit, HEAD or the release, in this environment. It needs the project's
history, and all nine datasets from the network or UNCOUPLED_MIRROR. The exit status is 1 if a target is
missed.
"""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import chosen_parts, report

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "5287fc0"


def snakemake(folder: Path, *arguments: str) -> tuple[float, str]:
    """The CPU seconds of a run with all of its jobs, and what it printed."""
    env = os.environ | {"PYTHONPATH": str(folder / "src"), "PYTHONDONTWRITEBYTECODE": ""}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", *arguments], cwd=folder, env=env, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout + done.stderr


def first_run(commit: str, target: str) -> tuple[float, str]:
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        return snakemake(Path(folder), target, "--cores", "2", "--config", "require_all_data=true")


def over_release(name: str, target: str, seconds: float, limit: float) -> bool:
    base, _ = first_run(RELEASE, target)
    measured = f"{seconds / base:.2f}×: {seconds:.0f} s against {base:.0f} s"
    return report(f"{name}, over the release's", measured, f"at most {limit}×", seconds <= limit * base)


def table1() -> Iterator[bool]:
    target = "results/tables/table1.csv"
    yield over_release("table1.csv", target, first_run("HEAD", target)[0], 0.4)


def default() -> Iterator[bool]:
    """The release's default target has no replay."""
    seconds, printed = first_run("HEAD", "all")
    n_lines = len(printed.splitlines())
    yield report("lines that the default target prints", str(n_lines), "at most 200", n_lines <= 200)
    yield over_release("the default target", "all", seconds, 1)


def main() -> int:
    parts = {"table1": table1, "default": default}
    chosen = chosen_parts(parts, __doc__)
    met = [ok for name in chosen for ok in parts[name]()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
