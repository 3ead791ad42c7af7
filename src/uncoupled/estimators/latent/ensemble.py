"""Which learners each round of a nonlinear fit uses."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.features import Views, coarse
from uncoupled.estimators.latent.kernel import Kernel, fit_kernel, tune_kernel
from uncoupled.estimators.latent.learners import fit_by_folds, fit_ridge, fit_trees
from uncoupled.estimators.latent.stacking import Member

ITEMS_PER_SCALE = 25
MIN_BOOSTED_ITEMS = 600


class DefaultLearners:
    """Ridge and a Gaussian process; in the last round, trees too. The most compared items come first."""

    def __init__(self, X: Floats, seed: int) -> None:
        self._views, self._seed = Views(X), seed
        self._linear, self._warped = self._views.linear(X), self._views.warped(X)
        self._binned = self._views.binned(X)
        self._kernel = Kernel.first_guess(X.shape[1])

    def __call__(self, targets: Floats, weights: Floats, *, last: bool) -> list[Member]:
        views, relative = self._views, coarse(weights / weights.mean())
        targets = coarse(targets)
        if not last:
            # Leaving an item out does not undo its say in the scales, so few items get little say.
            freedom = np.clip(weights.sum() / (ITEMS_PER_SCALE * self._warped.shape[1]), 0.03, 1)
            self._kernel = tune_kernel(self._kernel, self._warped, targets, relative, freedom)
        members = [
            Member(views.linear, *fit_ridge(self._linear, targets, relative)),
            Member(views.warped, *fit_kernel(self._kernel, self._warped, targets, relative)),
        ]
        if last:
            leaf = int(np.clip(round(0.3 / weights.mean()), 1, 20))  # Larger, the less is known of an item.
            members.append(
                Member(views.warped, *fit_trees(self._warped, targets, relative, leaf, self._seed))
            )
        if last and len(targets) >= MIN_BOOSTED_ITEMS:
            boosting = HistGradientBoostingRegressor(
                max_iter=max(50, len(targets) // 200),
                learning_rate=0.2,
                max_leaf_nodes=16,
                max_features=0.5,
                early_stopping=False,
            )
            fit = fit_by_folds(boosting, self._binned, targets, relative, 4, self._seed)
            members.append(Member(views.binned, *fit))
        return members


class GivenLearner:
    """The user's regressor, on the features as they came."""

    def __init__(self, regressor: Any, X: Floats, seed: int) -> None:
        self._regressor, self._X, self._seed = regressor, X, seed

    def __call__(self, targets: Floats, weights: Floats, *, last: bool) -> list[Member]:
        relative = coarse(weights / weights.mean())
        fit = fit_by_folds(self._regressor, self._X, coarse(targets), relative, 5, self._seed)
        return [Member(np.asarray, *fit)]
