"""Measure CPU time on one thread and peak memory, and report them, for all the benchmarks."""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Collection

from threadpoolctl import threadpool_limits


def cpu_seconds(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """Each job's least CPU time. The jobs take turns, so that a busy spell slows them all alike."""
    best = [float("inf")] * len(jobs)
    with threadpool_limits(1):
        for _ in range(repeats):
            for index, job in enumerate(jobs):
                start = time.process_time()
                job()
                best[index] = min(best[index], time.process_time() - start)
    return best


def peak_bytes(job: Callable[[], object]) -> int:
    """The most memory that the job holds at once in Python objects and NumPy arrays."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def report(name: str, measured: str, target: str, met: bool) -> bool:
    """Print a figure beside its target, and pass on whether it is met."""
    status = "ok" if met else "MISS"
    print(f"{status:<6}{name:<42}{measured:<44}target: {target}", flush=True)
    return met


def chosen_parts(parts: Collection[str], description: str | None) -> list[str]:
    """The parts of a benchmark that its command line names, or else all of them."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    chosen = parser.parse_args().parts or list(parts)
    for name in chosen:
        if name not in parts:
            parser.error(f"there is no part called {name!r}")
    return chosen
