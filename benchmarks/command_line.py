"""`uncoupled estimate` from CSV to CSV, beside pandas reading and writing the same files.

    python benchmarks/command_line.py [--rows N] [--features D]

Each side is a process of its own on one thread, start-up included. The data are synthetic. The exit status is
1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import report

GIB = 2**30
ESTIMATE = "-m uncoupled estimate --items items.csv --comparisons comparisons.csv --marginal marginal.csv"
START_UP = "import uncoupled.cli.estimate, uncoupled.cli.fitting, uncoupled.cli.summary"
# It reads the three inputs and writes a table of the output's shape. Then it writes the inputs back as well.
PEER = """
import sys, time
import pandas as pd
items, pairs, sample = (pd.read_csv(f"{name}.csv") for name in ("items", "comparisons", "marginal"))
y = items["x0"] / 3
out = pd.DataFrame({"id": items["id"], "estimate": y, "lower": y - 1, "upper": y + 1})
out.to_csv("peer.csv", index=False)
print(time.process_time())
for table in (items, pairs, sample):
    table.to_csv("peer.csv", index=False)
"""


def write_files(folder: Path, n: int, d: int) -> None:
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d)).round(4)
    y = X @ rng.normal(size=d) + rng.normal(size=n)
    ids = np.array([f"item{row:07d}" for row in range(n)], dtype=object)
    first, second = rng.integers(n, size=(2, n))
    winners, losers = ids[np.where(y[first] > y[second], [first, second], [second, first])]
    features = {f"x{j}": X[:, j] for j in range(d)} | {"region": rng.choice(["north", "south", "east"], n)}
    pd.DataFrame({"id": ids, **features}).to_csv(folder / "items.csv", index=False)
    pd.DataFrame({"winner": winners, "loser": losers}).to_csv(folder / "comparisons.csv", index=False)
    pd.DataFrame({"y": np.sort(y).round(4)}).to_csv(folder / "marginal.csv", index=False)


def run(folder: Path, *arguments: str) -> tuple[float, int, str]:
    """The CPU seconds, peak bytes and output of one Python process."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    command, log = [sys.executable, *arguments], folder / "log"
    with log.open("w") as stream:
        child = subprocess.Popen(command, cwd=folder, env=os.environ | threads, stdout=stream, stderr=stream)
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(log.read_text())
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit, log.read_text()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**6)
    parser.add_argument("--features", type=int, default=10)
    options = parser.parse_args()

    with TemporaryDirectory() as scratch:
        folder, ours = Path(scratch), []
        for n in (options.rows // 10, options.rows):
            # Apart, because a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_files, folder, n, options.features).result()
            ours.append(run(folder, *ESTIMATE.split(), "--method", "CR-linear", "--out", "out.csv"))
        (small, _, _), (large, memory, _) = ours
        start_up = run(folder, "-c", START_UP)[0]
        all_files, peer_memory, printed = run(folder, "-c", PEER)

    peer, growth = float(printed), (small - start_up) / (large - start_up)
    print(
        f"{options.rows:,} items, comparisons and targets; {options.features} numeric features and a category"
    )
    met = [
        report(
            "CPU / pandas reading in, writing out",
            f"{large / peer:.2f} ({large:.1f} s / {peer:.1f} s)",
            "at most 3",
            large <= 3 * peer,
        ),
        report(
            "CPU / pandas also writing the inputs",
            f"{large / all_files:.2f} ({large:.1f} s / {all_files:.1f} s)",
            "at most 3",
            large <= 3 * all_files,
        ),
        report(
            "peak memory",
            f"{memory / GIB:.2f} GiB ({memory / peer_memory:.1f} times pandas)",
            "under 2 GiB",
            memory < 2 * GIB,
        ),
        report(
            "a tenth of the rows, less start-up",
            f"{growth:.2f} ({small:.1f} s, of which {start_up:.1f} s start-up)",
            "about 0.1",
            0.05 <= growth <= 0.2,
        ),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
