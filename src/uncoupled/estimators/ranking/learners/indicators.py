"""The columns of X that mark rare categories, as one-hot encoding makes them."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from uncoupled.arrays import Floats, Indices

RARE_SHARE = 0.02  # An indicator is rare if it marks less than this share of the items.


class RareIndicators(NamedTuple):
    """The columns that have one value in nearly all rows, and at most one other in the rest.

    The values need not be 0 and 1. Constant columns count, since they are often categories that no
    compared item has.
    """

    columns: Indices
    midpoints: Floats
    """For each of `columns`, the point halfway between its two values."""
    signs: Floats
    """+1 where the rare value is the higher, −1 where it is the lower, and 0 for a constant."""
    other_columns: Indices

    @classmethod
    def of(cls, X: Floats) -> Self:
        """Find those of X."""
        low = X.min(axis=0)
        high = X.max(axis=0)
        n_low = np.count_nonzero(np.equal(X, low), axis=0)
        n_high = np.count_nonzero(np.equal(X, high), axis=0)
        is_two_valued = n_low + n_high >= len(X)
        is_rare = is_two_valued & (np.maximum(n_low, n_high) > (1 - RARE_SHARE) * len(X))
        return cls(
            columns=np.flatnonzero(is_rare),
            midpoints=((low + high) / 2)[is_rare],
            signs=np.sign(n_low - n_high)[is_rare],
            other_columns=np.flatnonzero(~is_rare),
        )

    def indicators(self, X: Floats) -> csr_array:
        """A sparse matrix with a 1 wherever a cell is nearer to its column's rare value."""
        is_marked = (X[:, self.columns] - self.midpoints) * self.signs > 0
        return csr_array(is_marked, dtype=float)

    def others(self, X: Floats) -> Floats:
        """The other columns of X."""
        return X[:, self.other_columns]
