"""A supervised reference that is hard to beat."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.learners.ensemble import default_learner

# More than CR affords: with exact labels they still gain, and a rival should be strong.
TREES_PER_FOLD = 24


class SupervisedEnsemble(RegressorMixin, BaseEstimator):
    """The learners of calibrated ranking (CR), fitted to the labels.

    What CR loses to it is the price of having only comparisons.

    Parameters
    ----------
    random_state : int
        It draws the folds and the trees.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Floats, y: Floats) -> Self:
        """Fit the learners to the standardised labels, in the stages that CR takes."""
        rng = np.random.default_rng(self.random_state)
        order = rng.permutation(len(X))
        self.mean_ = y.mean()
        self.sd_ = y.std() or 1.0
        learn = default_learner(X[order], int(rng.integers(1 << 31)), TREES_PER_FOLD)
        for stage in ("first", "first", "last"):
            self.score_, _ = learn((y[order] - self.mean_) / self.sd_, np.ones(len(X)), stage)
        return self

    def predict(self, X: Floats) -> Floats:
        """Predict the target of each row."""
        return np.asarray(self.mean_ + self.sd_ * self.score_(X))
