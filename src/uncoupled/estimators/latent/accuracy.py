"""Accuracy on held-out comparisons, and whether it is more than luck."""

from typing import NamedTuple

import numpy as np

from uncoupled.arrays import Floats

MIN_COMPARISONS = 10
STANDARD_ERRORS = 2.5


class Accuracy(NamedTuple):
    """Both are NaN if too few comparisons were held out."""

    value: float
    lead: float
    """Over chance, in standard errors."""

    @property
    def may_be_luck(self) -> bool:
        return self.lead < STANDARD_ERRORS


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
    value = float(weights @ right / total)
    return Accuracy(value, float((value - 0.5) / error))
