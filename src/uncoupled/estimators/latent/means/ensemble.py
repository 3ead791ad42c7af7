"""The nonlinear models for m: the default ensemble, and a regressor that the user gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingRegressor

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.means.features import Views, coarse
from uncoupled.estimators.latent.means.kernel import AxisKernel, Kernel, fit_kernel, tune_kernel
from uncoupled.estimators.latent.means.learners import fit_by_folds, fit_trees
from uncoupled.estimators.latent.means.linear import Ridge, linear_rounds
from uncoupled.estimators.latent.means.stacking import Learner, Member, Score, Stack, stack

MIN_ITEMS = 30  # With fewer, a nonlinear model's gain cannot be told from luck.
MAX_ITEMS = 60_000  # The learners see no more: those with the most comparisons.
ITEMS_PER_SCALE = 25
MIN_BOOSTED_ITEMS = 10_000  # On fewer, boosting costs a third of the time and adds nothing.


def ensemble_rounds(X: Floats, n_rounds: int, seed: int) -> list[Learner]:
    """From cheap to dear: each round's learners sharpen the targets for the next."""
    if len(X) < MIN_ITEMS:
        return linear_rounds(X, n_rounds, seed)
    ensemble = Ensemble(X, seed)
    return [*[ensemble.smooth] * (n_rounds - 1), ensemble.full]


def regressor_rounds(regressor: Any, X: Floats, n_rounds: int, seed: int) -> list[Learner]:
    """The user's regressor, on the features as they came."""

    def learn(targets: Floats, weights: Floats) -> tuple[Score, Floats]:
        fit = fit_by_folds(regressor, X, coarse(targets), coarse(weights / weights.mean()), 5, seed)
        combined = stack([Member(np.asarray, *fit)], targets, weights)
        return combined, combined.held_out()

    return [learn] * n_rounds


class Ensemble:
    """Stacked learners, for rows of X that come most compared first."""

    def __init__(self, X: Floats, seed: int) -> None:
        X, self._unseen = X[:MAX_ITEMS], X[MAX_ITEMS:]
        self._views, self._ridge, self._seed = Views(X), Ridge(X), seed
        self._warped, self._binned = self._views.warped(X), self._views.binned(X)
        self._kernel = Kernel.first_guess(X.shape[1])

    def smooth(self, targets: Floats, weights: Floats) -> tuple[Score, Floats]:
        """Ridge, and a Gaussian process whose scales are tuned first."""
        targets, weights = coarse(targets[:MAX_ITEMS]), weights[:MAX_ITEMS]
        relative = coarse(weights / weights.mean())
        # Leaving an item out does not undo its say in the scales, so few items get little say.
        freedom = np.clip(weights.sum() / (ITEMS_PER_SCALE * self._warped.shape[1]), 0.03, 1)
        self._kernel = tune_kernel(self._kernel, self._warped, targets, relative, freedom)
        return self._combine(self._smooth_members(targets, relative), targets, weights)

    def full(self, targets: Floats, weights: Floats) -> tuple[Score, Floats]:
        """Those two, a second Gaussian process, extra trees and, on enough items, boosting."""
        targets, weights = coarse(targets[:MAX_ITEMS]), weights[:MAX_ITEMS]
        relative = coarse(weights / weights.mean())
        ridge, smooth = self._smooth_members(targets, relative)
        leaf = int(np.clip(round(0.3 / weights.mean()), 1, 20))  # Larger, the less is known of an item.
        members = [ridge, smooth, self._axis_process(smooth, targets, relative)]
        members += self._forests(ridge, targets, relative, leaf)
        if len(targets) >= MIN_BOOSTED_ITEMS:
            members.append(self._boosting(targets, relative))
        return self._combine(members, targets, weights)

    def _combine(self, members: list[Member], targets: Floats, weights: Floats) -> tuple[Score, Floats]:
        combined = stack(members, targets, weights)
        return combined, np.append(combined.held_out(), combined(self._unseen))

    def _smooth_members(self, targets: Floats, weights: Floats) -> list[Member]:
        return [
            Member(np.asarray, *self._ridge(targets, weights)),
            Member(self._views.warped, *fit_kernel(self._kernel, self._warped, targets, weights)),
        ]

    def _axis_process(self, smooth: Member, targets: Floats, weights: Floats) -> Member:
        unexplained = weights @ (targets - smooth.held_out) ** 2 / (weights @ targets**2 + 1e-12)
        kernel = AxisKernel.beside(self._kernel, float(unexplained))
        return Member(self._views.warped, *fit_kernel(kernel, self._warped, targets, weights))

    def _forests(self, ridge: Member, targets: Floats, weights: Floats, leaf: int) -> list[Member]:
        """On the targets, and on the ridge's errors: trees spend many splits on a plain slope."""
        plain, correction = (
            Member(self._views.warped, *fit_trees(self._warped, response, weights, leaf, self._seed + k))
            for k, response in enumerate([targets, coarse(targets - ridge.held_out)])
        )
        corrected = Stack([ridge, correction], np.ones(2))
        return [plain, Member(np.asarray, corrected, corrected.held_out())]

    def _boosting(self, targets: Floats, weights: Floats) -> Member:
        boosting = HistGradientBoostingRegressor(
            max_iter=max(80, len(targets) // 200),
            learning_rate=0.2,
            max_leaf_nodes=16,
            min_samples_leaf=8,
            max_features=0.5,
            early_stopping=False,
        )
        return Member(
            self._views.binned, *fit_by_folds(boosting, self._binned, targets, weights, 4, self._seed)
        )


@dataclass(frozen=True)
class SupervisedEnsemble:
    score: Score
    mean: float
    sd: float

    def predict(self, X: ArrayLike) -> Floats:
        return self.mean + self.sd * self.score(np.asarray(X, dtype=float))


def supervised_ensemble(X: ArrayLike, y: ArrayLike, rng: np.random.Generator) -> SupervisedEnsemble:
    """The default learners and their stacking, given the labels: a reference for what comparisons lose."""
    order = rng.permutation(np.shape(X)[0])
    rows, labels = np.asarray(X, dtype=float)[order], np.asarray(y, dtype=float)[order]
    mean, sd = float(labels.mean()), float(labels.std()) or 1.0
    for learn in ensemble_rounds(rows, 3, int(rng.integers(1 << 31))):
        score, _ = learn((labels - mean) / sd, np.ones(len(rows)))
    return SupervisedEnsemble(score, mean, sd)
