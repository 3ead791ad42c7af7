"""The simple rivals, which a practitioner would write without this library.

Each has the interface of an uncoupled method, `fit(X, comparisons=, marginal=)`.
"""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.preprocessing import StandardScaler

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons, as_comparisons
from uncoupled.marginals.convert import as_marginal
from uncoupled.marginals.empirical import mid_rank


class ScoreRanker(BaseEstimator, ABC):
    """A method that learns a score from the pairs, and maps its rank through the marginal.

    A subclass says how the score is learnt, and how it is computed for new rows.
    """

    def fit(self, X: Floats, *, comparisons: Comparisons | Indices, marginal: Any) -> Self:
        """Learn the score, and keep its values on the training rows."""
        winners, losers, weights = as_comparisons(comparisons, len(X)).outcomes()
        self._fit_score(X, winners, losers, weights)
        self.scores_ = np.sort(self._rounded_score(X))
        self.marginal_ = as_marginal(marginal)
        return self

    def predict(self, X: Floats) -> Floats:
        """Give each row the marginal's quantile at its score's rank among the training rows."""
        ranks = mid_rank(self.scores_, self._rounded_score(X))
        return self.marginal_.ppf(ranks)

    def _rounded_score(self, X: Floats) -> Floats:
        return np.round(self._score(X), 8)  # Equal rows must tie, whatever the rounding error.

    @abstractmethod
    def _fit_score(self, X: Floats, winners: Indices, losers: Indices, weights: Floats) -> None:
        """Learn a score that is higher for the winners than for the losers."""

    @abstractmethod
    def _score(self, X: Floats) -> Floats:
        """The score of each row."""


class LogisticRanking(ScoreRanker):
    """Logistic regression on pair differences."""

    def _fit_score(self, X: Floats, winners: Indices, losers: Indices, weights: Floats) -> None:
        scale = StandardScaler().fit(X).scale_
        differences = (X[winners] - X[losers]) / scale
        self.coef_ = _logistic(differences, weights, tol=1e-8, solver="newton-cholesky") / scale

    def _score(self, X: Floats) -> Floats:
        return X @ self.coef_


class BradleyTerry(BaseEstimator):
    """Rank the items by the Bradley–Terry model, and give each its quantile of the marginal.

    It uses no features, so it cannot predict for new items.

    Parameters
    ----------
    C : float
        The inverse strength of the ridge penalty on the items' scores.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: Floats, *, comparisons: Comparisons | Indices, marginal: Any) -> Self:
        """Fit a score to each item, by logistic regression on the items' indicators."""
        n_items = len(X)
        winners, losers, weights = as_comparisons(comparisons, n_items).outcomes()
        self.counts_ = np.bincount(np.append(winners, losers), np.tile(weights, 2), n_items)
        indicators = sparse.eye_array(n_items, format="csr")
        differences = indicators[winners] - indicators[losers]
        scores = _logistic(differences, weights, C=self.C, tol=1e-8, solver="newton-cg")
        scores = np.round(scores, 5)  # Items with the same record must tie.
        ranks = mid_rank(np.sort(scores[self.counts_ > 0]), scores)
        self.estimates_ = as_marginal(marginal).ppf(ranks)
        return self

    def estimate_items(self) -> Floats:
        """The estimated target of each training row."""
        return self.estimates_


class RankThenRegress(BaseEstimator):
    """Fit a regressor to the Bradley–Terry estimates of the compared items.

    Parameters
    ----------
    regressor : estimator
        A scikit-learn regressor whose `fit` takes `sample_weight`.
    C : float
        As for `BradleyTerry`.
    """

    def __init__(self, regressor: Any, C: float = 1.0) -> None:
        self.regressor = regressor
        self.C = C

    def fit(self, X: Floats, *, comparisons: Comparisons | Indices, marginal: Any) -> Self:
        """Rank the items, and weigh each in the regression by how often it was compared."""
        ranking = BradleyTerry(self.C).fit(X, comparisons=comparisons, marginal=marginal)
        is_compared = ranking.counts_ > 0
        counts = ranking.counts_[is_compared]
        self.regressor_ = clone(self.regressor).fit(
            X[is_compared], ranking.estimates_[is_compared], sample_weight=counts / counts.mean()
        )
        return self

    def predict(self, X: Floats) -> Floats:
        """Predict the target of each row."""
        return self.regressor_.predict(X)


class RidgeOnKnown(BaseEstimator):
    """A ridge regression on the known values alone. It uses no verdict and no marginal."""

    def fit(self, X: Floats, *, comparisons: Any, marginal: Any, known: dict[int, float]) -> Self:
        """Fit the ridge, and choose its penalty by leaving out one known value at a time."""
        self.scaler_ = StandardScaler().fit(X)
        rows = self.scaler_.transform(X[list(known)])
        self.ridge_ = RidgeCV(np.logspace(-2, 4, 25)).fit(rows, list(known.values()))
        return self

    def predict(self, X: Floats) -> Floats:
        """Predict the target of each row."""
        return self.ridge_.predict(self.scaler_.transform(X))


def _logistic(differences: Any, weights: Floats, **options: Any) -> Floats:
    """The coefficients that make winner-minus-loser `differences` positive."""
    # A classifier needs two classes, so each pair is also given in reverse.
    stack = sparse.vstack if sparse.issparse(differences) else np.vstack
    both_orders = stack([differences, -differences])
    first_won = np.repeat([1, 0], len(weights))
    classifier = LogisticRegression(fit_intercept=False, **options)
    classifier.fit(both_orders, first_won, sample_weight=np.tile(weights, 2))
    return classifier.coef_.ravel()
