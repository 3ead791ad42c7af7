"""Time `uncoupled estimate` from CSV to CSV, beside pandas reading and writing the same files.

It also measures the cost of the answers that come from joint draws, and checks that files past the
limits are refused under a cap on memory.

    python benchmarks/command_line.py [--rows N ...] [--features D]

Each side is a process of its own on one thread, start-up included. The data are synthetic.
"""

import argparse
import gzip
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

GIB = 2**30
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
ESTIMATE = """-m uncoupled estimate --items items.csv --comparisons comparisons.csv
--marginal marginal.csv --method CR-linear --out out.csv"""
QUESTIONS = "--below 0 --with-ranks --by region --groups-out groups.csv"
# This script reads the three inputs and writes a table of the output's shape.
PANDAS_SCRIPT = """
import pandas as pd
items, pairs, sample = (pd.read_csv(f"{name}.csv") for name in ("items", "comparisons", "marginal"))
y = items["x0"] / 3
out = pd.DataFrame({"id": items["id"], "estimate": y, "lower": y - 1, "upper": y + 1})
out.to_csv("peer.csv", index=False)
"""


class Run(NamedTuple):
    """The CPU time, the peak memory and the output of one process."""

    seconds: float
    peak_bytes: int
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_bytes / GIB:.2f} GiB"


def write_study(folder: Path, n_items: int, n_features: int) -> None:
    """Write items, as many comparisons as there are items, and a marginal."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_items, n_features)).round(4)
    y = X @ rng.normal(size=n_features) + rng.normal(size=n_items)
    ids = np.array([f"item{row:07d}" for row in range(n_items)], dtype=object)
    first, second = rng.integers(n_items, size=(2, n_items))
    winners, losers = ids[np.where(y[first] > y[second], [first, second], [second, first])]
    features = {f"x{j}": X[:, j] for j in range(n_features)}
    features["region"] = rng.choice(["north", "south", "east"], n_items)
    tables = {
        "items.csv": pd.DataFrame({"id": ids, **features}),
        "comparisons.csv": pd.DataFrame({"winner": winners, "loser": losers}),
        "marginal.csv": pd.DataFrame({"y": np.sort(y).round(4)}),
    }
    for name, table in tables.items():
        table.to_csv(folder / name, index=False)


def write_oversized(folder: Path) -> None:
    """Write files of comparisons that would take many GiB if they were read whole."""
    import pyarrow as pa
    from pyarrow import parquet

    names = ",".join(f"i{k}" for k in range(4000))
    ranks = ",".join(str(rank) for rank in range(1, 4001))
    (folder / "rows.csv.gz").write_bytes(gzip.compress(b"a,b\n" * 2**22) * 512)
    (folder / "line.csv.gz").write_bytes(gzip.compress(b"a," * 2**23) * 8)
    (folder / "values.json").write_text("[" + "[]," * 2**24 + "[]]")
    (folder / "keys.jsonl").write_text("".join(f'{{"k{k % 4000}": 1}}\n' for k in range(10**5)))
    (folder / "list.csv").write_text("order\n" + f'"{names}"\n' * 100)
    (folder / "ranks.csv").write_text(f"{names}\n" + f"{ranks}\n" * 100)
    million_rows = pa.table({"winner": pa.repeat("an id", 10**6)})
    parquet.write_table(pa.concat_tables([million_rows] * 100), folder / "rows.parquet")


def in_another_process(work: Callable[[], None]) -> None:
    """Keep this process small, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(work).result()


def run_python(
    folder: Path, arguments: list[str], exit_code: int = 0, memory_cap: int | None = None
) -> Run:
    """Run one Python process, and stop the benchmark unless it ends with `exit_code`."""

    def cap_memory() -> None:
        if memory_cap is not None:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_cap, memory_cap))

    log = folder / "log"
    with log.open("w") as stream:
        child = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | ONE_THREAD,
            stdout=stream,
            stderr=stream,
            preexec_fn=cap_memory,
        )
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != exit_code:
        sys.exit(log.read_text())
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit, log.read_text())


def time_estimate(folder: Path, n_items: int, n_features: int) -> None:
    """Print the cost of `estimate`, with and without questions, beside that of pandas."""
    in_another_process(partial(write_study, folder, n_items, n_features))
    plain = run_python(folder, ESTIMATE.split())
    asked = run_python(folder, [*ESTIMATE.split(), *QUESTIONS.split()])
    pandas = run_python(folder, ["-c", PANDAS_SCRIPT])
    sizes = f"{n_items:,} items, comparisons and targets"
    print(f"{sizes}; {n_features} numeric features and a category")
    print(f"  pandas: {pandas}")
    print(f"  estimate: {plain}; {plain.seconds / pandas.seconds:.2f} times pandas' time")
    print(f"  with {QUESTIONS}: {asked}; {asked.seconds / plain.seconds:.2f} times that")


def time_refusals(folder: Path) -> None:
    """Print the cost of refusing each oversized file."""
    in_another_process(partial(write_oversized, folder))
    for path in sorted(folder.iterdir()):
        flags = f"--comparisons {path.name} --rank-one highest --out out.csv"
        arguments = ["-m", "uncoupled", "estimate", *flags.split()]
        refusal = run_python(folder, arguments, exit_code=1, memory_cap=2 * GIB)
        if "the limit is" not in refusal.output:
            sys.exit(refusal.output)
        print(f"refusal of {path.name}: {refusal}")


def main() -> None:
    """Run the benchmark at the sizes that the command line gives."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10**5, 10**6])
    parser.add_argument("--features", type=int, default=10)
    options = parser.parse_args()
    for n_items in options.rows:
        with TemporaryDirectory() as scratch:
            time_estimate(Path(scratch), n_items, options.features)
    with TemporaryDirectory() as scratch:
        time_refusals(Path(scratch))


if __name__ == "__main__":
    main()
