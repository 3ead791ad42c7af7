"""The linear model m(x) = θᵀx: ridge regression, with leave-one-out predictions."""

from dataclasses import dataclass

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.means import Stage
from uncoupled.estimators.whitening import Whitening

PENALTIES = np.geomspace(1e-2, 1e4, 13)


@dataclass(frozen=True)
class LinearScore:
    origin: float
    coef: Floats

    def __call__(self, X: Floats) -> Floats:
        return X @ self.coef + self.origin


def prior_sds(whitening: Whitening, n_items: int) -> Floats:
    """Of the whitened coefficients: halfway between priors on standardised features and on whitened ones.

    The first all but rules out an effect of the gap between two similar features. The second expects it. But
    with nearly as many features as items, a direction's small variance is luck, which new rows do not share.
    """
    variances = 1 / whitening.ridge
    return np.sqrt(variances) / (variances + (2 * len(variances) / n_items) ** 2) ** 0.25


class Ridge:
    def __init__(self, X: Floats, seed: int = 0) -> None:
        whitening = Whitening(X)
        self._mean, self._basis = whitening.mean, whitening.basis * prior_sds(whitening, len(X))
        self._features = (X - self._mean) @ self._basis

    def __call__(self, targets: Floats, weights: Floats, stage: Stage = "last") -> tuple[LinearScore, Floats]:
        score, held_out = fit_ridge(self._features, targets, weights / weights.mean())
        # Without an item, the others' mean moves away from it. Comparisons do not depend on that mean.
        held_out += weights * targets / np.maximum(weights.sum() - weights, 1e-12)
        coef = self._basis @ score.coef
        return LinearScore(score.origin - self._mean @ coef, coef), held_out


def fit_ridge(X: Floats, targets: Floats, weights: Floats) -> tuple[LinearScore, Floats]:
    """The penalty with the least leave-one-out error, as `RidgeCV` finds it, but several times faster."""
    total = weights.sum()
    centre, level = weights @ X / total, weights @ targets / total
    centred = X - centre
    variances, axes = np.linalg.eigh((centred.T * weights) @ centred)
    rotated = centred @ axes
    shrinkage = 1 / (variances[:, None] + PENALTIES)
    coefs = (weights * targets @ rotated)[:, None] * shrinkage
    leverages = weights[:, None] * (1 / total + rotated**2 @ shrinkage)
    errors = ((targets - level)[:, None] - rotated @ coefs) / np.maximum(1 - leverages, 1e-12)
    best = np.argmin(weights @ errors**2)
    coef = axes @ coefs[:, best]
    return LinearScore(level - centre @ coef, coef), targets - errors[:, best]
