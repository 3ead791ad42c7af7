"""The nonlinear models for m: the default ensemble, and a regressor that the user gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.learners import Learner, Score, Stage
from uncoupled.estimators.ranking.learners.folds import fit_by_folds
from uncoupled.estimators.ranking.learners.kernel import AxisKernel, Kernel, fit_kernel, tune_kernel
from uncoupled.estimators.ranking.learners.linear import Ridge
from uncoupled.estimators.ranking.learners.stacking import Member, Stack, stack
from uncoupled.estimators.ranking.learners.views import Views, coarse

MIN_ITEMS = 30  # With fewer, a nonlinear model's gain cannot be told from luck.
MAX_ITEMS = 60_000  # The learners see no more: those with the most comparisons.
ITEMS_PER_SCALE = 25
MAX_LEAVES = 10_000
MIN_BOOSTED_ITEMS = 10_000  # On fewer, boosting costs a third of the time and adds nothing.


def default_learner(X: Floats, seed: int, trees_per_fold: int = 11) -> Learner:
    return Ridge(X) if len(X) < MIN_ITEMS else Ensemble(X, seed, trees_per_fold)


@dataclass(frozen=True)
class GivenRegressor:
    """The user's regressor, on the features as they came."""

    regressor: Any
    X: Floats
    seed: int

    def __call__(self, targets: Floats, weights: Floats, stage: Stage) -> tuple[Score, Floats]:
        relative = coarse(weights / weights.mean())
        fit = fit_by_folds(self.regressor, self.X, coarse(targets), relative, 5, self.seed)
        scaled = stack([Member(np.asarray, *fit)], targets, weights)
        return scaled, scaled.held_out()


class Ensemble:
    """Ridge and two Gaussian processes, stacked. The last round adds trees."""

    def __init__(self, X: Floats, seed: int, trees_per_fold: int) -> None:
        X, self._unseen, self._trees_per_fold = X[:MAX_ITEMS], X[MAX_ITEMS:], trees_per_fold
        self._views, self._ridge, self._seed = Views(X), Ridge(X), seed
        self._X, self._warped, self._kernel = (
            X,
            self._views.warped(X),
            Kernel.first_guess(X.shape[1]),
        )

    def __call__(self, targets: Floats, weights: Floats, stage: Stage) -> tuple[Score, Floats]:
        targets, weights = coarse(targets[:MAX_ITEMS]), weights[:MAX_ITEMS]
        relative = coarse(weights / weights.mean())
        ridge = Member(np.asarray, *self._ridge(targets, relative))
        if stage in ("first", "tune"):
            # Leaving an item out does not undo its say in the scales, so few items get little say.
            freedom = np.clip(weights.sum() / (ITEMS_PER_SCALE * self._warped.shape[1]), 0.03, 1)
            self._kernel = tune_kernel(self._kernel, self._warped, targets, relative, freedom)
        smooth = Member(
            self._views.warped, *fit_kernel(self._kernel, self._warped, targets, relative)
        )
        members = [ridge, smooth]
        if stage in ("tune", "last"):
            members.append(self._axis_process(smooth, targets, relative))
        if stage == "last":
            # Larger, the less is known of an item.
            leaf = int(np.clip(round(0.3 / weights.mean()), 1, 20))
            members.append(self._forest(ridge, targets, relative, leaf))
        if stage == "last" and len(targets) >= MIN_BOOSTED_ITEMS:
            members.append(self._boosting(targets, relative))
        combined = stack(members, targets, weights)
        return combined, np.append(combined.held_out(), combined(self._unseen))

    def _axis_process(self, smooth: Member, targets: Floats, weights: Floats) -> Member:
        unexplained = weights @ (targets - smooth.held_out) ** 2 / (weights @ targets**2 + 1e-12)
        kernel = AxisKernel.beside(self._kernel, float(unexplained))
        return Member(self._views.warped, *fit_kernel(kernel, self._warped, targets, weights))

    # The checks rival the fits.
    @config_context(assume_finite=True, skip_parameter_validation=True)
    def _forest(self, ridge: Member, targets: Floats, weights: Floats, leaf: int) -> Member:
        """The ridge plus trees on its errors: alone, they would spend many splits on a plain
        slope."""
        trees = ExtraTreesRegressor(
            n_estimators=self._trees_per_fold,
            min_samples_leaf=leaf + len(targets) // MAX_LEAVES,
            # One-hot columns split off a level at a time: without these limits, hundreds take many
            # minutes.
            max_features=int(np.clip(0.7 * self._warped.shape[1], 1, 24)),
            max_depth=40,
        )
        fit = fit_by_folds(
            trees, self._warped, coarse(targets - ridge.held_out), weights, 8, self._seed
        )
        corrected = Stack([ridge, Member(self._views.warped, *fit)], np.ones(2))
        return Member(np.asarray, corrected, corrected.held_out())

    def _boosting(self, targets: Floats, weights: Floats) -> Member:
        boosting = HistGradientBoostingRegressor(
            max_iter=max(80, len(targets) // 200),
            learning_rate=0.2,
            max_leaf_nodes=16,
            min_samples_leaf=8,
            max_features=0.5,
            early_stopping=False,
        )
        fit = fit_by_folds(boosting, self._views.binned(self._X), targets, weights, 4, self._seed)
        return Member(self._views.binned, *fit)
