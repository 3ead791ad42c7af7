"""The linear model m(x) = θᵀx: ridge regression, with leave-one-out predictions."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.learners import Stage
from uncoupled.estimators.whitening import Whitening

PENALTIES = np.geomspace(1e-3, 1e3, 13)


@dataclass(frozen=True)
class LinearScore:
    origin: float
    coef: Floats

    def __call__(self, X: Floats) -> Floats:
        return X @ self.coef + self.origin


class Basis(NamedTuple):
    """Uncorrelated coordinates with a total variance of 1, in which all of θ's entries have the
    same prior.

    That is halfway between priors on standardised features and on whitened ones. The first all but
    rules out an effect of the gap between two similar features. The second expects it. But with
    nearly as many features as items, a direction's small variance is luck, which new rows do not
    share.
    """

    mean: Floats
    axes: Floats

    @classmethod
    def of(cls, X: Floats) -> Self:
        whitening = Whitening(X)
        variances = 1 / whitening.ridge
        sds = np.sqrt(variances) / (variances + (2 * len(variances) / len(X)) ** 2) ** 0.25
        return cls(whitening.mean, whitening.basis * sds / np.linalg.norm(sds))

    def __call__(self, X: Floats) -> Floats:
        return (X - self.mean) @ self.axes


class Ridge:
    """Given each item's group, it fits only the differences within groups."""

    def __init__(self, X: Floats, seed: int = 0, groups: Indices | None = None) -> None:
        self.basis, self._X, self._groups = Basis.of(X), X, groups
        self._features = self._within(self.basis(X))

    def __call__(
        self, targets: Floats, weights: Floats, stage: Stage = "last"
    ) -> tuple[LinearScore, Floats]:
        targets = self._within(targets)
        fit, held_out = fit_ridge(self._features, targets, weights / weights.mean())
        # Without an item, the others' mean moves away from it. Comparisons do not depend on that
        # mean.
        held_out += weights * targets / np.maximum(weights.sum() - weights, 1e-12)
        coef = self.basis.axes @ fit.coef
        score = LinearScore(float(fit.origin - self.basis.mean @ coef), coef)
        return score, held_out + score(self._X) - fit(self._features)

    def _within(self, values: Floats) -> Floats:
        if self._groups is None:
            return values
        means = pd.DataFrame(values).groupby(self._groups).transform("mean").to_numpy()
        return values - means.reshape(values.shape)


def fit_ridge(X: Floats, targets: Floats, weights: Floats) -> tuple[LinearScore, Floats]:
    """The penalty with the least leave-one-out error, as `RidgeCV` finds it, but several times
    faster."""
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
