"""Accuracy on held-out comparisons, and whether it is more than luck."""

from typing import NamedTuple

import numpy as np

from uncoupled.arrays import Floats

MIN_COMPARISONS = 10
STANDARD_ERRORS = 2.5


class Accuracy(NamedTuple):
    value: float
    """NaN if too few comparisons were held out."""
    luck: float
    """What a model that knows nothing could well reach."""

    @property
    def beats_chance(self) -> bool:
        return self.value > self.luck


def held_out_accuracy(gaps: Floats, weights: Floats, n_items: float = np.inf) -> Accuracy:
    """The share of comparisons whose winner has the higher score. Equal scores count as half right.

    If the scores come from features, their luck is also that of the `n_items` which the comparisons reuse.
    """
    total = weights.sum()
    if total < MIN_COMPARISONS:
        return Accuracy(np.nan, np.nan)
    right = (1 + np.sign(np.round(gaps, 9))) / 2
    # The null variances of a share of coin flips, and of Kendall's concordance.
    error = np.sqrt(1 / (4 * total) + 1 / (9 * n_items))
    return Accuracy(float(weights @ right / total), float(0.5 + STANDARD_ERRORS * error))
