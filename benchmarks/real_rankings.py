"""CR on real people's rankings of items whose true order is known, given eight of the true values.

    UNCOUPLED_TEST_DATA=FOLDER python benchmarks/real_rankings.py [--draws N]

FOLDER/rankings holds PrefLib's 00034-00000001.soi as cost_of_living.soi, and the rank-rank and item files of
the SP-voting study (arXiv 2406.00870). The target is an item's true percentile, since the cities have only
ranks. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measure import report

from uncoupled import CalibratedRanking, Comparisons
from uncoupled.experiments.studies.robustness.measure import covered
from uncoupled.experiments.studies.robustness.surveys import from_rankings

N_KNOWN, FIRST_SEED = 8, 100


def surveys(folder: Path) -> Iterator[tuple[str, Comparisons]]:
    """In both sources the items are numbered from 1, from the truly largest down."""
    lines = (folder / "cost_of_living.soi").read_text(encoding="utf-8").splitlines()
    counted = [line.split(":") for line in lines if line and not line.startswith("#")]
    orders = np.array([order.split(",") for count, order in counted for _ in range(int(count))], dtype=int)
    yield "cost of living", from_rankings(orders - 1, judges=np.arange(len(orders)))
    for topic in ("Geography", "Movies", "Paintings"):
        votes = pd.read_csv(folder / f"rank-rank_{topic}.csv")
        orders = np.array([json.loads(order) for order in votes["votes"]])
        items = np.unique(orders, return_inverse=True)[1].reshape(orders.shape)
        yield topic.lower(), from_rankings(items, judges=votes["workerid"].to_numpy())


def assess(name: str, comparisons: Comparisons, draws: int) -> Iterator[bool]:
    n = comparisons.pairs.max() + 1
    truth = 100 * (n - 0.5 - np.arange(n)) / n
    with warnings.catch_warnings(record=True, action="always") as caught:
        alone = CalibratedRanking().fit(None, comparisons=comparisons, marginal=truth)
    print(
        f"{name}: {n} items. With no known value, coverage is {covered(alone.item_intervals(), truth):.0%}."
    )
    for warning in caught:
        print(f"      {warning.message}")

    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + draws):
        known, others = np.split(np.random.default_rng(seed).permutation(n), [N_KNOWN])
        with warnings.catch_warnings(action="ignore"):
            model = CalibratedRanking().fit(
                None,
                comparisons=comparisons,
                marginal=truth,
                known=dict(zip(known, truth[known], strict=True)),
            )
        rivals = model.estimate_items()[others], alone.estimate_items()[others], truth[known].mean()
        errors = [np.mean((estimates - truth[others]) ** 2) / truth.var() for estimates in rivals]
        rows.append([covered(model.item_intervals()[others], truth[others]), model.validity_, *errors])
    coverage, validity, ours, from_comparisons, from_known = np.mean(rows, axis=0)

    measured = f"{coverage:.1%}, at a validity of {validity:.2f}"
    yield report("  coverage of 90% intervals", measured, "85 to 96%", 0.85 <= coverage <= 0.96)
    for rival, theirs in ("the comparisons alone", from_comparisons), ("the known values' mean", from_known):
        measured = f"{ours / theirs:.2f}× (R² {1 - ours:.2f} against {1 - theirs:.2f})"
        yield report(f"  MSE over {rival}", measured, "at most 1.05×", ours <= 1.05 * theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--draws", type=int, default=50, help="how many times the known items are drawn")
    draws = parser.parse_args().draws
    if "UNCOUPLED_TEST_DATA" not in os.environ:
        parser.error("set UNCOUPLED_TEST_DATA to the folder that holds rankings/")
    folder = Path(os.environ["UNCOUPLED_TEST_DATA"]) / "rankings"
    met = [met for name, comparisons in surveys(folder) for met in assess(name, comparisons, draws)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
