"""Find the cells of X that are not numbers, or that lie far from their column."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoupled.arrays import Floats

ROWS_PER_RUN = 64  # This many rows are joined into one, to find the ranges faster.
SAMPLE_ROWS = 2000  # About this many rows are enough to find the percentiles.


class Ranges(NamedTuple):
    """A lower and an upper bound for each column."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, X: Floats) -> Self:
        """Each column's least and greatest value. Both are NaN for a column that holds a NaN."""
        if X.flags.c_contiguous and len(X) > ROWS_PER_RUN and X.size:
            X = _rows_with_the_same_extremes(X)
        return cls(X.min(axis=0), X.max(axis=0))

    @classmethod
    def of_bulk(cls, X: Floats) -> Self:
        """Each column's 5th to 95th percentile, always leaving out the row at either end."""
        stride = max(len(X) // SAMPLE_ROWS, 1)
        sample = np.sort(X[::stride], axis=0)
        n_tail = max(len(sample) // 20, 1)
        return cls(sample[n_tail], sample[-1 - n_tail])

    def widened(self, widths: float) -> Self:
        """Move both bounds outward by `widths` times the distance between them.

        A range of no width, such as that of a rare category, gives no scale. It becomes unbounded.
        """
        margin = np.where(self.high > self.low, widths * (self.high - self.low), np.inf)
        return type(self)(self.low - margin, self.high + margin)

    def rows_outside(self, X: Floats) -> NDArray[np.bool_]:
        """Mark each row that has a cell outside its column's bounds."""
        is_outside = np.less(X, self.low) | np.greater(X, self.high)
        return np.asarray(is_outside.any(axis=1))

    def holds(self, other: "Ranges") -> bool:
        """Whether the `other` ranges lie within these in every column."""
        return not self.rows_outside(np.array(other)).any()

    def farthest(self, X: Floats) -> tuple[int, int]:
        """The row and column of the cell that lies farthest outside, in widths of its range."""
        distances = np.abs(X - np.clip(X, self.low, self.high))
        relative_distances = distances / (self.high - self.low)
        return divmod(int(relative_distances.argmax()), X.shape[1])


def _rows_with_the_same_extremes(X: Floats) -> Floats:
    """Reduce X to a few rows that have the same least and greatest value in each column.

    NumPy reduces long rows several times faster than short ones, so runs of rows are joined first.
    """
    n_columns = X.shape[1]
    n_joined = len(X) - len(X) % ROWS_PER_RUN
    runs = X[:n_joined].reshape(-1, ROWS_PER_RUN * n_columns)
    extremes = np.array([runs.min(axis=0), runs.max(axis=0)])
    return np.vstack([extremes.reshape(-1, n_columns), X[n_joined:]])


def first_text(X: Any) -> tuple[object, object] | None:
    """The name of the first column that holds something other than numbers, and one such value."""
    if np.ndim(X) != 2:
        return None
    for name, column in pd.DataFrame(X).items():
        holds_times = column.dtype.kind in "mM"
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        is_text = column.notna() & (holds_times | numbers.isna())
        if is_text.any():
            return name, column[is_text].tolist()[0]
    return None
