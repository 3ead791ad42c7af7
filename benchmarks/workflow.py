"""The CPU time of the README's first command in a bare clone, beside that of another commit.

    python benchmarks/workflow.py COMMIT

The two runs go side by side, so that a busy machine slows them alike. Each includes its set-up, and
uses no network but the package index. A commit that needs UNCOUPLED_MIRROR for some of the nine
datasets gets it from the environment; HEAD never does.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
N_DATASETS = 9


def cpu_seconds(command: list[str], folder: str, mirror: str) -> float:
    """Run a command, and return the CPU time that it and its descendants took."""
    env = os.environ | {
        "UNCOUPLED_OFFLINE": "1",
        "UNCOUPLED_MIRROR": mirror,
        "PYTHONPATH": "",
        "PYTHONDONTWRITEBYTECODE": "",
    }
    printed = Path(folder, "printed.txt")
    with printed.open("w") as file:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=file, stderr=file)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(printed.read_text()[-4000:])
    return usage.ru_utime + usage.ru_stime


def first_run(commit: str, mirror: str) -> tuple[float, float]:
    """The CPU seconds of the set-up, and of the run, in a bare copy of a commit."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        set_up = cpu_seconds(["./run", "true"], folder, mirror)
        run = cpu_seconds(["./run", "snakemake", "--cores", "8"], folder, mirror)
        provenance = json.loads(Path(folder, "results/provenance.json").read_bytes())
        if len(provenance["datasets"]) != N_DATASETS:
            sys.exit(f"{commit} ran without {provenance['missing']}. Set UNCOUPLED_MIRROR.")
        return set_up, run


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    commits = ["HEAD", sys.argv[1]]
    mirrors = ["", os.environ.get("UNCOUPLED_MIRROR", "")]
    with ThreadPoolExecutor() as pool:
        ours, theirs = pool.map(first_run, commits, mirrors)
    for commit, (set_up, run) in zip(commits, (ours, theirs), strict=True):
        print(f"{commit}: {set_up:.0f} CPU seconds to set up, and {run:.0f} to run")
    print(f"HEAD takes {sum(ours) / sum(theirs):.2f}× the time.")
