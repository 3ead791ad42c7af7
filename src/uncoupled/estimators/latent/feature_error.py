"""The error in m that rows have in common, taken to be that of a Bayesian linear regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.means.linear import prior_sds
from uncoupled.estimators.whitening import Whitening

NEGLIGIBLE = 1e-3  # Of v.


@dataclass(frozen=True)
class FeatureError:
    """The error at x is `loadings(x)` times standard normals. `typical` is its mean variance in the fit."""

    mean: Floats
    basis: Floats
    typical: float

    @classmethod
    def of(cls, X: Floats, weights: Floats, variance: float) -> Self | None:
        """From rows that are each worth `weights` labels of z, whose noise has this `variance`."""
        if X.shape[1] < NEGLIGIBLE * weights.sum():
            return None
        whitening = Whitening(X)
        sds = prior_sds(whitening, len(X))
        basis = whitening.basis * sds * np.sqrt(max(1 - variance, 0.1)) / np.linalg.norm(sds)
        design = (X - whitening.mean) @ basis
        root = np.linalg.cholesky(np.eye(len(sds)) + (design.T * weights) @ design / variance)
        basis = solve_triangular(root, basis.T, lower=True).T
        return cls(whitening.mean, basis, float((((X - whitening.mean) @ basis) ** 2).sum() / len(X)))

    def loadings(self, X: Floats) -> Floats:
        return (X - self.mean) @ self.basis
