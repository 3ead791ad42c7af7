"""The error in m that rows have in common, taken to be that of a Bayesian linear regression."""

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking.learners.linear import Basis

# Beyond a feature's range, the trend may go on or level off. In shares of its slope.
TREND_ERROR = 0.4


class FeatureError:
    """The error at x is `loadings(x)` times standard normals. `typical` is its mean variance in the
    fit."""

    def __init__(
        self, X: Floats, basis: Basis, trend: Floats, weights: Floats, variance: float
    ) -> None:
        """Each row is worth `weights` labels, whose noise has this `variance`."""
        design = basis(X)
        precision = (
            np.eye(design.shape[1]) / max(1 - variance, 0.1)
            + (design.T * weights) @ design / variance
        )
        self._basis = Basis(basis.mean, basis.axes @ np.linalg.inv(np.linalg.cholesky(precision)).T)
        self.typical = float((self._basis(X) ** 2).sum() / len(X))
        self._ranges, self._trend = Ranges.of(X), trend

    def loadings(self, X: Floats) -> Floats:
        inside = np.clip(X, *self._ranges)
        return np.column_stack([self._basis(inside), TREND_ERROR * (X - inside) @ self._trend])
