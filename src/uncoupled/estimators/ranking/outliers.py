"""Clipping of the cells of X that lie so far from their column that one would decide a fit.

Such a cell is often a code for "missing", like 99999. A column's bulk is the range of its distinct
values without their two tails, and an outlier lies many times that width outside it.
"""

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.estimators.columns import Ranges

SAMPLE_ROWS = 4000  # The bulk is measured on at most this many rows.
MIN_DISTINCT_VALUES = 10  # A column with fewer has no bulk to measure, and is never clipped.
TAIL_SHARE = 0.02  # Of the distinct values, at each end.
FENCE_WIDTHS = 20  # A cell is an outlier if it lies this many widths of the bulk outside it.


def outlier_bounds(X: Floats, ranges: Ranges) -> Ranges:
    """Bounds that move each outlier to the nearest ordinary value of its column.

    `ranges` are the least and greatest values of X. A bound is infinite where no outlier lies. It
    is rounded outward, because a saved model holds it and must hold nobody's value.
    """
    low = np.full(X.shape[1], -np.inf)
    high = np.full(X.shape[1], np.inf)
    sample = X[:: len(X) // SAMPLE_ROWS + 1]
    for j, column in enumerate(X.T):
        values = np.unique(sample[:, j])
        if len(values) < MIN_DISTINCT_VALUES:  # A sample can miss a sparse column's values.
            values = np.sort(pd.unique(column))
        low_fence, high_fence = _fences(values)
        if ranges.low[j] < low_fence:
            step = _round_step(low_fence, high_fence)
            low[j] = step * np.floor(column[column >= low_fence].min() / step)
        if ranges.high[j] > high_fence:
            step = _round_step(low_fence, high_fence)
            high[j] = step * np.ceil(column[column <= high_fence].max() / step)
    return Ranges(low, high)


def clip_outliers(X: Floats, bounds: Ranges) -> Floats:
    """X clipped to the bounds from `outlier_bounds`. It is not copied if they are all infinite."""
    if not np.isfinite(bounds).any():
        return X
    return np.clip(X, bounds.low, bounds.high)


def _round_step(low_fence: float, high_fence: float) -> float:
    """The power of ten that is from a hundredth to a tenth of the bulk's width."""
    bulk_width = (high_fence - low_fence) / (2 * FENCE_WIDTHS + 1)
    return float(10 ** np.floor(np.log10(bulk_width) - 1))


def _fences(values: Floats) -> tuple[float, float]:
    """The limits beyond which a cell is an outlier, from its column's sorted distinct values."""
    if len(values) < MIN_DISTINCT_VALUES:
        return -np.inf, np.inf
    n_tail = int(np.ceil(TAIL_SHARE * len(values)))
    bulk_low = values[n_tail]
    bulk_high = values[-1 - n_tail]
    margin = FENCE_WIDTHS * (bulk_high - bulk_low)
    return bulk_low - margin, bulk_high + margin
