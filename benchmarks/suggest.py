"""Time `suggest_pairs` beside the fit that it follows, and measure its peak memory.

    python benchmarks/suggest.py [--items N] [--pairs N]

Times are CPU time on one thread. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import warnings

import numpy as np
from calibrated_ranking import synthetic
from measure import cpu_seconds, peak_bytes, report

from uncoupled import CalibratedRanking

MAX_BYTES_PER_ITEM = 1000  # An n × n array of single bits would take more, from 8,000 items on.


def report_time(name: str, seconds: float, fit_seconds: float) -> bool:
    """Print a time beside the fit's, and return whether it is the shorter."""
    measured = f"{seconds:.2f} s / {fit_seconds:.2f} s = {seconds / fit_seconds:.2f}"
    return report(name, measured, "under 1× the fit", seconds < fit_seconds)


def benchmark(n_items: int, n_pairs: int) -> bool:
    """Print the figures for a batch of `n_pairs`, and return whether all meet their targets."""
    X, y, comparisons = synthetic(n_items)
    marginal = np.sort(y)
    model = CalibratedRanking(regressor="linear")

    def fit() -> None:
        with warnings.catch_warnings(action="ignore"):  # Sparse pairs leave some items unlinked.
            model.fit(X, comparisons=comparisons, marginal=marginal)

    def suggest() -> None:
        assert len(model.suggest_pairs(n_pairs)) == n_pairs

    # Each first batch follows a fresh fit, so it pays for whatever the fit has put off.
    fit_seconds, first_seconds, second_seconds = cpu_seconds(fit, suggest, suggest, repeats=2)
    fit()
    bytes_per_item = peak_bytes(suggest) / n_items
    met = [
        report_time(f"{n_pairs:,} pairs among {n_items:,} items", first_seconds, fit_seconds),
        report_time("a second batch from the same fit", second_seconds, fit_seconds),
        report(
            "peak memory",
            f"{bytes_per_item:,.0f} bytes for each item",
            f"under {MAX_BYTES_PER_ITEM:,}",
            bytes_per_item < MAX_BYTES_PER_ITEM,
        ),
    ]
    return all(met)


def main() -> int:
    """Run the benchmark at the sizes on the command line, and return the exit status."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--items", type=int, default=10**6, help="items, and comparisons so far")
    parser.add_argument("--pairs", type=int, default=10**4, help="pairs to suggest")
    options = parser.parse_args()
    return 0 if benchmark(options.items, options.pairs) else 1


if __name__ == "__main__":
    sys.exit(main())
