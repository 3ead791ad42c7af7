"""The linear model m(x) = θᵀx, fitted by ridge regression with leave-one-out predictions."""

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
    """A fitted line. `origin` is its intercept, the score at x = 0."""

    origin: float
    coef: Floats

    def __call__(self, X: Floats) -> Floats:
        """Score each row of X."""
        return X @ self.coef + self.origin


class Basis(NamedTuple):
    """Uncorrelated coordinates, with a total variance of 1, in which θ has an isotropic prior.

    The prior is halfway between one on standardised features and one on whitened features. The
    first all but rules out an effect of the difference between two similar features, and the
    second expects such an effect.
    """

    mean: Floats
    axes: Floats

    @classmethod
    def of(cls, X: Floats) -> Self:
        """Scale each principal component of the standardised X to the root of its own sd."""
        whitening = Whitening(X)
        variances = 1 / whitening.ridge
        # With nearly as many features as items, a component's small variance is an accident of the
        # sample, which new rows do not share. Components below this floor are stretched less.
        floor = (2 * len(variances) / len(X)) ** 2
        sds = np.sqrt(variances) / (variances + floor) ** 0.25
        return cls(whitening.mean, whitening.basis * sds / np.linalg.norm(sds))

    def __call__(self, X: Floats) -> Floats:
        """The coordinates of each row of X."""
        return (X - self.mean) @ self.axes


class Ridge:
    """The linear learner. Given each item's group, it fits only the differences within groups.

    It takes a seed and a stage to be a `MeanFunction` and a `Learner`, but needs neither.
    """

    def __init__(self, X: Floats, seed: int = 0, groups: Indices | None = None) -> None:
        self.basis = Basis.of(X)
        self._X = X
        self._groups = groups
        self._features = self._less_group_means(self.basis(X))

    def __call__(
        self, targets: Floats, weights: Floats, stage: Stage = "last"
    ) -> tuple[LinearScore, Floats]:
        """Return the line, in the units of X, and each item's leave-one-out prediction."""
        targets = self._less_group_means(targets)
        in_basis, held_out = fit_ridge(self._features, targets, weights / weights.mean())
        # Leaving an item out moves the intercept away from its target. Comparisons do not depend
        # on the intercept, so that move is undone.
        others_weight = np.maximum(weights.sum() - weights, 1e-12)
        held_out += weights * targets / others_weight

        coef = self.basis.axes @ in_basis.coef
        score = LinearScore(float(in_basis.origin - self.basis.mean @ coef), coef)
        # The two lines differ by the score of each group's mean, which this puts back.
        return score, held_out + score(self._X) - in_basis(self._features)

    def _less_group_means(self, values: Floats) -> Floats:
        if self._groups is None:
            return values
        means = pd.DataFrame(values).groupby(self._groups).transform("mean").to_numpy()
        return values - means.reshape(values.shape)


def fit_ridge(X: Floats, targets: Floats, weights: Floats) -> tuple[LinearScore, Floats]:
    """Return the ridge fit with the least leave-one-out error, and its leave-one-out predictions.

    The result is that of `RidgeCV(PENALTIES)`, but comes several times faster. An item's
    leave-one-out error is its residual over 1 − its leverage.
    """
    total_weight = weights.sum()
    mean_row = weights @ X / total_weight
    mean_target = weights @ targets / total_weight
    centred = X - mean_row
    eigenvalues, axes = np.linalg.eigh((centred.T * weights) @ centred)
    rotated = centred @ axes

    # Each of these arrays has a column for each penalty.
    shrinkage = 1 / (eigenvalues[:, None] + PENALTIES)
    coefs = (weights * targets @ rotated)[:, None] * shrinkage
    leverages = weights[:, None] * (1 / total_weight + rotated**2 @ shrinkage)
    residuals = (targets - mean_target)[:, None] - rotated @ coefs
    held_out_errors = residuals / np.maximum(1 - leverages, 1e-12)

    best = np.argmin(weights @ held_out_errors**2)
    coef = axes @ coefs[:, best]
    return LinearScore(mean_target - mean_row @ coef, coef), targets - held_out_errors[:, best]
