"""Unit-free features for the flexible learners."""

import numpy as np

from uncoupled.arrays import Floats

N_KNOTS = 65
RANK_SHARE = 0.5


class Warp:
    """Each column as a blend of its standard score and its rank, so that a long tail does not crowd the rest."""

    def __init__(self, X: Floats) -> None:
        self._mean = X.mean(axis=0)
        spread = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
        self._scale = 1 / spread
        self._tables = []
        for column in np.quantile(X, np.linspace(0, 1, N_KNOTS), axis=0, method="nearest").T:
            knots, counts = np.unique(column, return_counts=True)
            self._tables.append((knots, np.sqrt(12) * ((np.cumsum(counts) - counts / 2) / N_KNOTS - 0.5)))

    def standardise(self, X: Floats) -> Floats:
        return (X - self._mean) * self._scale

    def __call__(self, X: Floats) -> Floats:
        features = (1 - RANK_SHARE) * np.clip(self.standardise(X), -1e3, 1e3)
        for j, table in enumerate(self._tables):
            features[:, j] += RANK_SHARE * np.interp(X[:, j], *table)
        return coarse(features)


def coarse(values: Floats) -> Floats:
    """Round off the last digits, which differ between machines and units, and on which a tree's splits can turn."""
    return np.round(values * 2**14) / 2**14
