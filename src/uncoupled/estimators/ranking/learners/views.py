"""Unit-free features for the default learners."""

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.whitening import Whitening

N_KNOTS = 65
MAX_SCORE = 1e3
BINS_PER_SD = 40


class Views:
    """The forms in which learners see a row, with their scales taken from the rows of X."""

    def __init__(self, X: Floats) -> None:
        self._whitening = Whitening(X)
        self._scale = 1 / np.where(self._whitening.basis.any(axis=1), X.std(axis=0), np.inf)
        self._ranks = []
        for column in np.quantile(X, np.linspace(0, 1, N_KNOTS), axis=0, method="nearest").T:
            knots, counts = np.unique(column, return_counts=True)
            ranks = (np.cumsum(counts) - counts / 2) / N_KNOTS
            self._ranks.append((knots, np.sqrt(12) * (ranks - 0.5)))

    def warped(self, X: Floats) -> Floats:
        """The mean of a column's standard score and its rank, so that a long tail does not crowd
        the rest."""
        features = np.clip((X - self._whitening.mean) * self._scale, -MAX_SCORE, MAX_SCORE)
        for j in np.flatnonzero(self._scale):
            features[:, j] += np.interp(X[:, j], *self._ranks[j])
        return coarse(features / 2)

    def binned(self, X: Floats) -> Floats:
        """At most 255 values to a column, which spares histogram boosting its slow weighted
        quantiles."""
        return np.clip(np.round(self.warped(X) * BINS_PER_SD), -127, 127)


def coarse(values: Floats) -> Floats:
    """Round off the last digits, which vary with machines and units: a tree's splits can turn on
    them."""
    return np.round(values * 2**14) / 2**14
