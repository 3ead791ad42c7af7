"""The scaling of features for the nonlinear models, which makes them blind to units."""

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.whitening import Whitening

N_QUANTILES = 65  # A value's rank is interpolated between this many quantiles of its column.
MAX_Z_SCORE = 1e3  # A new row may lie so far out that its distances would overflow.
ROUNDING_STEP = 2.0**-14


class RankScaler:
    """Maps each cell to the mean of its z-score and its standardised rank in its column.

    The rank keeps a long tail from crowding the other values together. Constant columns become 0.
    """

    def __init__(self, X: Floats) -> None:
        whitening = Whitening(X)
        varies = whitening.basis.any(axis=1)
        self._means = whitening.mean
        self._inverse_sds = 1 / np.where(varies, X.std(axis=0), np.inf)
        quantiles = np.quantile(X, np.linspace(0, 1, N_QUANTILES), axis=0, method="nearest")
        self._rank_tables = [_rank_table(column) for column in quantiles.T]

    def __call__(self, X: Floats) -> Floats:
        """Scale the rows of X."""
        features = np.clip((X - self._means) * self._inverse_sds, -MAX_Z_SCORE, MAX_Z_SCORE)
        for column in np.flatnonzero(self._inverse_sds):
            values, ranks = self._rank_tables[column]
            features[:, column] += np.interp(X[:, column], values, ranks)
        return round_off(features / 2)


def _rank_table(quantiles: Floats) -> tuple[Floats, Floats]:
    """The distinct quantiles and their mid-ranks, on a scale where uniform ranks have sd 1."""
    values, counts = np.unique(quantiles, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2) / len(quantiles)
    return values, np.sqrt(12) * (ranks - 0.5)


def round_off(values: Floats) -> Floats:
    """Drop the last digits, which vary with machines and units, and can decide a tree's split."""
    return np.round(values / ROUNDING_STEP) * ROUNDING_STEP
