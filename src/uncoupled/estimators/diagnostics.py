"""Two things about a fit are measured in the same way for every method.

They are how much each feature matters, and whether the compared pairs look like random ones.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons

# A feature's effect is measured on this many rows, so that all the features take about as many
# predictions as TOTAL_PREDICTIONS.
MIN_ROWS = 50
MAX_ROWS = 1000
TOTAL_PREDICTIONS = 20_000

# The gap between two random items, in percentiles, has this mean and sd.
RANDOM_GAP = 100 / 3
RANDOM_GAP_SD = 100 / np.sqrt(18)
MIN_SHORTFALL = 1.5  # In percentiles. A smaller one does no harm, however certain it is.


class Feature(NamedTuple):
    """One feature as the user sees it, which may take several adjacent columns of X."""

    name: str
    width: int = 1
    is_amount: bool = True  # Whether its first column is a quantity, and not a category.


class Effect(NamedTuple):
    """How far the predictions move with one feature."""

    name: str
    size: float  # In a linear model, this is the effect of one standard deviation.
    direction: int  # 1 or −1 if the predictions mostly rise or fall with it, and otherwise 0.


def feature_effects(
    predict: Callable[[Floats], Floats], X: Floats, features: Sequence[Feature], seed: int
) -> list[Effect]:
    """The effect of each feature, the largest first.

    Random items are given another item's value of the feature. The size of its effect is the root
    mean square change in their predictions, over √2.
    """
    n_rows = np.clip(TOTAL_PREDICTIONS // len(features), MIN_ROWS, MAX_ROWS)
    rows, donors = X[np.random.default_rng(seed).integers(len(X), size=(2, n_rows))]
    baseline = predict(rows)
    effects = []
    start = 0
    for feature in features:
        columns = slice(start, start + feature.width)
        altered = rows.copy()
        altered[:, columns] = donors[:, columns]
        changes = predict(altered) - baseline
        size = float(np.sqrt(np.mean(changes**2) / 2))
        steps = donors[:, start] - rows[:, start]
        direction = _prevailing_direction(changes, steps) if feature.is_amount else 0
        effects.append(Effect(feature.name, size, direction))
        start = columns.stop
    return sorted(effects, key=lambda effect: -effect.size)


def _prevailing_direction(changes: Floats, steps: Floats) -> int:
    """The sign of the changes that go with a step up, if the others are under a third of them."""
    net_change = changes @ np.sign(steps)
    is_clear = abs(net_change) > np.abs(changes).sum() / 2
    return int(np.sign(net_change)) if is_clear else 0


def percentile_gaps(estimates: Floats, comparisons: Comparisons) -> Floats:
    """By how many percentiles each winner's estimate lies above the loser's."""
    percentiles = 100 * rankdata(estimates) / len(estimates)
    winners, losers = comparisons.pairs.T
    return percentiles[winners] - percentiles[losers]


def pairs_are_close(estimates: Floats, comparisons: Comparisons) -> bool:
    """Whether the compared items are clearly nearer to each other than random pairs are."""
    gaps = np.abs(percentile_gaps(estimates, comparisons))
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return False
    shortfall = RANDOM_GAP - gaps.mean()
    standard_error = RANDOM_GAP_SD / np.sqrt(len(gaps))
    return bool(shortfall > max(3 * standard_error, MIN_SHORTFALL))
