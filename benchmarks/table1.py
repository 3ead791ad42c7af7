"""The CPU time of Table 1's fits, without imports. It reads the datasets in data/processed."""

import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import report
from threadpoolctl import threadpool_limits

from uncoupled.experiments import fit, plan, split
from uncoupled.experiments.common import call
from uncoupled.experiments.settings import load_settings

ROOT = Path(__file__).parents[1]
TARGET_SECONDS = 25


def main() -> None:
    settings = load_settings(ROOT, {}, ["."])
    methods = {label: settings["methods"][label] for label in plan.methods_of(settings, "table1")}
    for method in methods.values():
        call(method)  # Import it before the clock starts.
    seconds: dict[str, float] = defaultdict(float)
    with TemporaryDirectory() as scratch, threadpool_limits(1):
        for dataset in settings["datasets"]:
            job = {"dataset": dataset, "seeds": settings["seeds"]}
            job |= {"conditions": plan.conditions_of(settings, plan.PROTOCOL)}
            job |= {name: Path(scratch, f"{name}.npz") for name in ("splits", "labels")}
            start = time.process_time()
            table = ROOT / f"data/processed/{dataset}.csv"
            split.run(
                test_share=settings["test_share"], bandwidths=settings["bandwidths"], table=table, **job
            )
            seconds["splits and bandwidths"] += time.process_time() - start
            for label, method in methods.items():
                start = time.process_time()
                fit.run(label=label, method=method, coverage=None, out=Path(scratch, "fits.csv"), **job)
                seconds[label] += time.process_time() - start
    for name, spent in seconds.items():
        print(f"{name:<24}{spent:6.1f} s, {spent / seconds['LR']:4.1f}× LR")
    total = sum(seconds.values())
    report("Table 1, all fits", f"{total:.1f} CPU-seconds", f"{TARGET_SECONDS}", total <= TARGET_SECONDS)


if __name__ == "__main__":
    main()
