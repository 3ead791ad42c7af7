"""Cells of X so far from the rest of their column that one of them would decide a fit."""

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.columns import Ranges

SAMPLE_ROWS = 4000
MIN_VALUES = 10
TAIL = 0.02
WILD = 20  # In widths of the range that holds all but the tails of a column's distinct values.


def tame_ranges(X: Floats, ranges: Ranges) -> Ranges:
    """Bounds that move each wild cell, such as a code for "missing", to its column's last ordinary
    value.

    They are infinite for a column with no such cell. `ranges` are those of X.
    """
    low, high = np.full((2, X.shape[1]), [[-np.inf], [np.inf]])
    for j, column in enumerate(X[:: len(X) // SAMPLE_ROWS + 1].T):
        values = np.unique(column)
        if len(values) >= MIN_VALUES:
            tail = int(np.ceil(TAIL * len(values)))
            first, last = values[tail], values[-1 - tail]
            if ranges.low[j] < (fence := first - WILD * (last - first)):
                low[j] = X[X[:, j] >= fence, j].min()
            if ranges.high[j] > (fence := last + WILD * (last - first)):
                high[j] = X[X[:, j] <= fence, j].max()
    return Ranges(low, high)


def tamed(X: Floats, bounds: Ranges) -> Floats:
    return np.clip(X, *bounds) if np.isfinite(bounds).any() else X
