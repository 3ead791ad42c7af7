"""What a practitioner would write without this library."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons, as_comparisons
from uncoupled.marginals.convert import as_marginal
from uncoupled.marginals.empirical import mid_rank


class LogisticRanking(BaseEstimator):
    """Logistic regression on pair differences, with its rank mapped through the marginal's quantiles."""

    def fit(self, X: Floats, *, comparisons: Comparisons | Indices, marginal: Any) -> Self:
        winners, losers, weights = as_comparisons(comparisons, len(X)).outcomes()
        scale = StandardScaler().fit(X).scale_
        self.coef_ = (
            _logistic((X[winners] - X[losers]) / scale, weights, tol=1e-8, solver="newton-cholesky") / scale
        )
        self.scores_ = np.sort(self._score(X))
        self.marginal_ = as_marginal(marginal)
        return self

    def predict(self, X: Floats) -> Floats:
        return self.marginal_.ppf(mid_rank(self.scores_, self._score(X)))

    def _score(self, X: Floats) -> Floats:
        return np.round(X @ self.coef_, 8)  # Equal rows must tie, whatever the rounding error.


class RankThenRegress(BaseEstimator):
    """Rank the compared items by Bradley–Terry, give each its quantile of the marginal, and fit `regressor`.

    C is the inverse strength of the ridge penalty on the items' scores.
    """

    def __init__(self, regressor: Any, C: float = 1.0) -> None:
        self.regressor = regressor
        self.C = C

    def fit(self, X: Floats, *, comparisons: Comparisons | Indices, marginal: Any) -> Self:
        winners, losers, weights = as_comparisons(comparisons, len(X)).outcomes()
        items, compared = sparse.eye_array(len(X), format="csr"), np.union1d(winners, losers)
        scores = _logistic(items[winners] - items[losers], weights, C=self.C, tol=1e-8, solver="newton-cg")
        scores = np.round(scores[compared], 5)  # Items with the same record must tie.
        targets = as_marginal(marginal).ppf(mid_rank(np.sort(scores), scores))
        counts = np.bincount(np.append(winners, losers), np.tile(weights, 2))[compared]
        self.regressor_ = clone(self.regressor).fit(
            X[compared], targets, sample_weight=counts / counts.mean()
        )
        return self

    def predict(self, X: Floats) -> Floats:
        return self.regressor_.predict(X)


def _logistic(differences: Any, weights: Floats, **options: Any) -> Floats:
    """The coefficients that make winner-minus-loser `differences` positive."""
    stack = sparse.vstack if sparse.issparse(differences) else np.vstack
    both_orders, won = stack([differences, -differences]), np.repeat([1, 0], len(weights))
    classifier = LogisticRegression(fit_intercept=False, **options)
    return classifier.fit(both_orders, won, sample_weight=np.tile(weights, 2)).coef_[0]
