"""A supervised reference that is hard to beat."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.means import supervised_ensemble


class SupervisedEnsemble(RegressorMixin, BaseEstimator):
    """CR's own learners, given the labels. What CR loses to it is the price of having comparisons only."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Floats, y: Floats) -> Self:
        self.ensemble_ = supervised_ensemble(X, y, np.random.default_rng(self.random_state))
        return self

    def predict(self, X: Floats) -> Floats:
        return self.ensemble_.predict(X)
