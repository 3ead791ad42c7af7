"""The error in m that rows have in common, taken to be that of a Bayesian linear regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from uncoupled.arrays import Floats
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.latent.means.linear import prior_sds
from uncoupled.estimators.whitening import Whitening

TREND_ERROR = 0.4  # Beyond a feature's range, the trend may go on or level off. In shares of its slope.


@dataclass(frozen=True)
class FeatureError:
    """The error at x is `loadings(x)` times standard normals. `typical` is its mean variance in the fit."""

    mean: Floats
    basis: Floats
    typical: float
    ranges: Ranges
    trend: Floats

    @classmethod
    def of(cls, X: Floats, means: Floats, weights: Floats, variance: float) -> Self:
        """From rows with these `means` of z, each worth `weights` labels whose noise has this `variance`."""
        whitening = Whitening(X, means)
        sds = prior_sds(whitening, len(X))
        basis = whitening.basis * sds * np.sqrt(max(1 - variance, 0.1)) / np.linalg.norm(sds)
        design = (X - whitening.mean) @ basis
        root = np.linalg.cholesky(np.eye(len(sds)) + (design.T * weights) @ design / variance)
        basis = solve_triangular(root, basis.T, lower=True).T
        typical = float((((X - whitening.mean) @ basis) ** 2).sum() / len(X))
        return cls(whitening.mean, basis, typical, Ranges.of(X), whitening.basis @ whitening.covariances)

    def loadings(self, X: Floats) -> Floats:
        inside = np.clip(X, *self.ranges)
        return np.column_stack([(inside - self.mean) @ self.basis, TREND_ERROR * (X - inside) @ self.trend])
