"""`uncoupled estimate` from CSV to CSV, beside pandas reading and writing the same files; and its
refusal of files past the limits, under a cap on memory.

    python benchmarks/command_line.py [--rows N] [--features D]

Each side is a process of its own on one thread, start-up included. The data are synthetic. The exit status is
1 if a target is missed.
"""

import argparse
import gzip
import os
import resource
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


def write_oversized(folder: Path) -> None:
    """Files of comparisons that would take many GiB if they were read whole."""
    import pyarrow as pa
    from pyarrow import parquet

    items = [f"i{k}" for k in range(4000)]
    names, ranks = ",".join(items), ",".join(map(str, range(1, 4001)))
    (folder / "rows.csv.gz").write_bytes(gzip.compress(b"a,b\n" * 2**22) * 512)
    (folder / "line.csv.gz").write_bytes(gzip.compress(b"a," * 2**23) * 8)
    (folder / "values.json").write_text("[" + "[]," * 2**24 + "[]]")
    (folder / "keys.jsonl").write_text("".join(f'{{"k{k % 4000}": 1}}\n' for k in range(10**5)))
    (folder / "list.csv").write_text("order\n" + f'"{names}"\n' * 100)
    (folder / "ranks.csv").write_text(f"{names}\n" + f"{ranks}\n" * 100)
    column = pa.repeat("an id", 10**6)
    parquet.write_table(pa.concat_tables([pa.table({"winner": column})] * 100), folder / "rows.parquet")


def refusals(folder: Path) -> bool:
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_oversized, folder).result()
    met = []
    for path in sorted(folder.iterdir()):
        command = f"-m uncoupled estimate --comparisons {path.name} --rank-one highest --out out.csv"
        seconds, memory, printed = run(folder, *command.split(), status=1, cap=2 * GIB)
        measured, refused = f"{seconds:.1f} s, {memory / GIB:.2f} GiB", "the limit is" in printed
        met.append(report(f"refusal of {path.name}", measured, "names its limit within 2 GiB", refused))
    return all(met)


def run(folder: Path, *arguments: str, status: int = 0, cap: int | None = None) -> tuple[float, int, str]:
    """The CPU seconds, peak bytes and output of one Python process, which must end with this status."""
    limit = None if cap is None else lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    command, log = [sys.executable, *arguments], folder / "log"
    with log.open("w") as stream:
        child = subprocess.Popen(
            command, cwd=folder, env=os.environ | threads, stdout=stream, stderr=stream, preexec_fn=limit
        )
        _, ending, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(ending)
    if child.returncode != status:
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
            "at most 2",
            large <= 2 * peer,
        ),
        report(
            "CPU / pandas also writing the inputs",
            f"{large / all_files:.2f} ({large:.1f} s / {all_files:.1f} s)",
            "at most 2",
            large <= 2 * all_files,
        ),
        report(
            "peak memory",
            f"{memory / GIB:.2f} GiB ({memory / peer_memory:.1f} times pandas)",
            "under 1 GiB",
            memory < GIB,
        ),
        report(
            "a tenth of the rows, less start-up",
            f"{growth:.2f} ({small:.1f} s, of which {start_up:.1f} s start-up)",
            "about 0.1",
            0.05 <= growth <= 0.2,
        ),
    ]
    with TemporaryDirectory() as scratch:
        met.append(refusals(Path(scratch)))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
