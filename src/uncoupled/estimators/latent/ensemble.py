"""Which learners each round of a nonlinear fit uses."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.features import Views, coarse
from uncoupled.estimators.latent.kernel import AxisKernel, Kernel, fit_kernel, tune_kernel
from uncoupled.estimators.latent.learners import fit_by_folds, fit_ridge, fit_trees
from uncoupled.estimators.latent.stacking import Member, Stack

ITEMS_PER_SCALE = 25
MIN_BOOSTED_ITEMS = 600
MANY_ITEMS = 10_000


class DefaultLearners:
    """Ridge and a smooth Gaussian process; in the last round, more. The most compared items come first."""

    def __init__(self, X: Floats, seed: int) -> None:
        self._views, self._seed = Views(X), seed
        self._linear, self._warped = self._views.linear(X), self._views.warped(X)
        self._binned = self._views.binned(X)
        self._kernel = Kernel.first_guess(X.shape[1])

    def __call__(self, targets: Floats, weights: Floats, *, last: bool) -> list[Member]:
        targets, relative = coarse(targets), coarse(weights / weights.mean())
        if not last:
            # Leaving an item out does not undo its say in the scales, so few items get little say.
            freedom = np.clip(weights.sum() / (ITEMS_PER_SCALE * self._warped.shape[1]), 0.03, 1)
            self._kernel = tune_kernel(self._kernel, self._warped, targets, relative, freedom)
        ridge = Member(self._views.linear, *fit_ridge(self._linear, targets, relative))
        smooth = Member(self._views.warped, *fit_kernel(self._kernel, self._warped, targets, relative))
        members = [ridge, smooth]
        if last:
            members.append(self._axis_process(smooth, targets, relative))
            leaf = int(np.clip(round(0.3 / weights.mean()), 1, 20))  # Larger, the less is known of an item.
            members += self._forests(ridge, targets, relative, leaf)
        if last and len(targets) >= MIN_BOOSTED_ITEMS:
            members.append(self._boosting(targets, relative))
        return members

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
            max_leaf_nodes=8 if len(targets) < MANY_ITEMS else 16,
            min_samples_leaf=8,
            max_features=0.5,
            early_stopping=False,
        )
        return Member(
            self._views.binned, *fit_by_folds(boosting, self._binned, targets, weights, 4, self._seed)
        )


class GivenLearner:
    """The user's regressor, on the features as they came."""

    def __init__(self, regressor: Any, X: Floats, seed: int) -> None:
        self._regressor, self._X, self._seed = regressor, X, seed

    def __call__(self, targets: Floats, weights: Floats, *, last: bool) -> list[Member]:
        relative = coarse(weights / weights.mean())
        fit = fit_by_folds(self._regressor, self._X, coarse(targets), relative, 5, self._seed)
        return [Member(np.asarray, *fit)]
