"""What a practitioner would write without this library."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from uncoupled.arrays import Floats, Indices
from uncoupled.marginals.convert import as_marginal
from uncoupled.marginals.empirical import mid_rank


class LogisticRanking(BaseEstimator):
    """Logistic regression on pair differences, with its rank mapped through the marginal's quantiles."""

    def fit(self, X: Floats, *, comparisons: Indices, marginal: Any) -> Self:
        scaler = StandardScaler().fit(X)
        differences = (X[comparisons[:, 0]] - X[comparisons[:, 1]]) / scaler.scale_
        classifier = LogisticRegression(fit_intercept=False, tol=1e-8, solver="newton-cholesky")
        classifier.fit(np.vstack([differences, -differences]), np.repeat([1, 0], len(differences)))
        self.coef_ = classifier.coef_[0] / scaler.scale_
        self.scores_ = np.sort(self._score(X))
        self.marginal_ = as_marginal(marginal)
        return self

    def predict(self, X: Floats) -> Floats:
        return self.marginal_.ppf(mid_rank(self.scores_, self._score(X)))

    def _score(self, X: Floats) -> Floats:
        return np.round(X @ self.coef_, 8)  # Equal rows must tie, whatever the rounding error.
