"""The learners that may be nonlinear: the default ensemble, and a regressor that the user gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.learners import Learner, Score, Stage
from uncoupled.estimators.ranking.learners.folds import fit_by_folds
from uncoupled.estimators.ranking.learners.inputs import Inputs, choose_columns
from uncoupled.estimators.ranking.learners.kernel import (
    Kernel,
    LaplacianKernel,
    MaternKernel,
    fit_kernel,
    tune_kernel,
)
from uncoupled.estimators.ranking.learners.linear import Ridge
from uncoupled.estimators.ranking.learners.scaling import round_off
from uncoupled.estimators.ranking.learners.stacking import Member, Stack, stack
from uncoupled.estimators.ranking.learners.trees import fit_boosting, fit_forest, leaf_size

MIN_ITEMS = 30  # With fewer, a nonlinear model's gain cannot be told from luck.
MAX_ITEMS = 60_000  # The ensemble is fitted to no more than this many of the most compared items.
MIN_BOOSTED_ITEMS = 10_000  # On fewer, boosting costs a third of the time and adds nothing.
LABELS_PER_SCALE = 25  # With this many labels for each feature, the kernel's scales tune freely.
MIN_SCALE_SD = 0.03  # With next to no labels, the scales stay within a few percent of each other.
GIVEN_REGRESSOR_FOLDS = 5


def default_learner(X: Floats, seed: int, trees_per_fold: int = 11) -> Learner:
    """The learner of `regressor="auto"`: the ensemble or, for very few items, the ridge alone."""
    if len(X) < MIN_ITEMS:
        return Ridge(X)
    return Ensemble(X, seed, trees_per_fold)


@dataclass(frozen=True)
class GivenRegressor:
    """The user's regressor as a learner. It sees the features as they came."""

    regressor: Any
    X: Floats
    seed: int

    def __call__(self, targets: Floats, weights: Floats, stage: Stage) -> tuple[Score, Floats]:
        """Cross-fit the regressor, and rescale it by how well it predicts held-out items."""
        score, held_out = fit_by_folds(
            self.regressor,
            self.X,
            round_off(targets),
            _relative(weights),
            GIVEN_REGRESSOR_FOLDS,
            self.seed,
        )
        rescaled = stack([Member(score, held_out)], targets, weights)
        return rescaled, rescaled.held_out()


class Ensemble:
    """A stack of a ridge regression, two Gaussian processes, extra trees and boosting.

    `Stage` says which of them each round fits. The tuned kernel carries over to the next round.
    """

    def __init__(self, X: Floats, seed: int, trees_per_fold: int) -> None:
        self._seed = seed
        self._trees_per_fold = trees_per_fold
        self._unseen = X[MAX_ITEMS:]
        self._ridge = Ridge(X[:MAX_ITEMS])
        self._columns = choose_columns(X[:MAX_ITEMS])
        self._kernel = MaternKernel.initial(self._columns.n_features)

    def __call__(self, targets: Floats, weights: Floats, stage: Stage) -> tuple[Score, Floats]:
        """Return the stack of this stage's models, and each item's held-out prediction."""
        targets = round_off(targets[:MAX_ITEMS])
        weights = weights[:MAX_ITEMS]
        score = stack(self._fit_members(targets, weights, stage), targets, weights)
        return score, np.append(score.held_out(), score(self._unseen))

    def _fit_members(self, targets: Floats, weights: Floats, stage: Stage) -> list[Member]:
        relative = _relative(weights)
        line, line_held_out = self._ridge(targets, relative)
        ridge = Member(line, line_held_out)
        inputs = self._columns.inputs(targets, relative, line)

        if stage in ("first", "tune"):
            prior_sd = self._log_scale_prior_sd(n_labels=weights.sum())
            self._kernel = tune_kernel(self._kernel, inputs.features, targets, relative, prior_sd)
        matern = _fit_process(self._kernel, inputs, targets, relative)
        members = [ridge, matern]

        if stage in ("tune", "last"):
            unexplained = _unexplained_share(matern.held_out, targets, relative)
            laplacian = LaplacianKernel.from_tuned(self._kernel, unexplained)
            members.append(_fit_process(laplacian, inputs, targets, relative))
        if stage == "last":
            members.append(self._ridge_plus_forest(ridge, inputs, targets, weights))
        if stage == "last" and len(targets) >= MIN_BOOSTED_ITEMS:
            members.append(fit_boosting(inputs, targets, relative, self._seed))
        return members

    def _log_scale_prior_sd(self, n_labels: float) -> float:
        """How far the kernel's log scales may differ from each other.

        Leaving an item out does not undo its effect on the scales. So few labels get little say.
        """
        labels_needed = LABELS_PER_SCALE * self._columns.n_features
        return float(np.clip(n_labels / labels_needed, MIN_SCALE_SD, 1))

    def _ridge_plus_forest(
        self, ridge: Member, inputs: Inputs, targets: Floats, weights: Floats
    ) -> Member:
        """Fit trees to the ridge's errors. Alone, they would spend many splits on a plain slope."""
        errors = round_off(targets - ridge.held_out)
        forest = fit_forest(
            inputs, errors, _relative(weights), self._trees_per_fold, leaf_size(weights), self._seed
        )
        total = Stack([ridge, forest], shares=np.ones(2))
        return Member(total, total.held_out())


def _fit_process(kernel: Kernel, inputs: Inputs, targets: Floats, weights: Floats) -> Member:
    score, held_out = fit_kernel(kernel, inputs.features, targets, weights)
    return Member(score, held_out, inputs.transform)


def _relative(weights: Floats) -> Floats:
    """The weights with a mean of 1, which is what each model's own settings assume."""
    return round_off(weights / weights.mean())


def _unexplained_share(predictions: Floats, targets: Floats, weights: Floats) -> float:
    """1 − R², for targets with a weighted mean of 0."""
    return float(weights @ (targets - predictions) ** 2 / (weights @ targets**2 + 1e-12))
