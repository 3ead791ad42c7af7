"""Turn any ranker into a regressor that allows for the errors in its ranks.

It cross-validates the ranker on the comparisons. `copula` turns that accuracy into predictions.
"""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from uncoupled.arrays import Floats, Indices, finite_numbers
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.base import UncoupledRegressor
from uncoupled.estimators.copula import (
    conditional_mean,
    copula_correlation,
    normal_quantiles,
    normal_scores,
)
from uncoupled.marginals.empirical import mid_rank
from uncoupled.scoring import accuracy

# The ranker's marginal is a standard normal sample of this size.
N_RANKER_TARGETS = 4096


def _ranks_new_rows(model: "ShrunkRanker") -> bool:
    return hasattr(model.ranker, "predict")


def _ranks_only_fitted_items(model: "ShrunkRanker") -> bool:
    return not _ranks_new_rows(model)


class ShrunkRanker(UncoupledRegressor):
    """Shrink a ranker's predictions towards the mean, as far as its held-out accuracy calls for.

    The ranker's score and the target are taken to have a Gaussian copula. Its correlation r is the
    one that gives the ranker's cross-validated accuracy on the comparisons. A row whose normal
    score is s then gets the mean of F⁻¹(Φ(r s + √(1 − r²) e)) over e ~ N(0, 1), where F is the
    marginal's CDF and Φ is the standard normal one. No label is used.

    The pairs are assumed to be drawn at random. A judge's mistake counts against the ranker, so
    noisy judges make it shrink too far.

    Parameters
    ----------
    ranker : estimator
        Any object with ``fit(X, comparisons=, marginal=)``, and with ``predict(X)`` or else
        ``estimate_items()``. Only the order of what they return matters. The wrapper has the same
        one of those two methods.
    n_folds : int, default=5
        A ranker with ``predict`` is fitted once without each fold of the items, and these fits'
        normal scores are averaged. Any other ranker is fitted once without each fold of the
        comparisons, and once to all of them.
    random_state : int, RandomState or None, default=0
        The seed that draws the folds.

    Attributes
    ----------
    accuracy_ : float
        The weighted share of the held-out comparisons that the ranker gets right, leaving out ties.
    correlation_ : float
        The copula's correlation r, from 0 to 1.
    marginal_ : Marginal
        The target's distribution.
    n_comparisons_ : int
        The number of comparisons that the fit used.

    Examples
    --------
    The feature explains only part of this target, so the ranker gets a quarter of the pairs wrong.

    >>> import numpy as np
    >>> from uncoupled import ShrunkRanker, SVMRank
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 1))
    >>> y = X[:, 0] + rng.normal(size=500)
    >>> pairs = rng.integers(500, size=(5000, 2))
    >>> first_wins = y[pairs[:, 0]] > y[pairs[:, 1]]
    >>> pairs = np.where(first_wins[:, None], pairs, pairs[:, ::-1])
    >>> model = ShrunkRanker(SVMRank()).fit(X, comparisons=pairs, marginal=np.sort(y))
    >>> round(model.correlation_, 1)
    0.7
    """

    def __init__(self, ranker: Any, *, n_folds: int = 5, random_state: Any = 0) -> None:
        self.ranker = ranker
        self.n_folds = n_folds
        self.random_state = random_state

    def fit(
        self, X: Any, y: None = None, *, comparisons: Comparisons | ArrayLike, marginal: Any
    ) -> Self:
        """Cross-validate the ranker, and find how far to shrink it.

        Parameters
        ----------
        X : array-like, DataFrame or None, shape (n_items, n_features)
            The features of all the items, compared or not. For a ranker with no ``predict``, it
            may have no columns, or be None.
        y : None
            Labels are never used. They are ignored beside comparisons that hold ids, and refused
            beside row positions.
        comparisons : Comparisons or array-like of int, shape (n_pairs, 2)
            An array holds two row positions for each comparison, with the larger target first.
        marginal : array-like, scipy.stats distribution, Marginal, path or str
            The distribution of the target. An array is a sample of targets, in any order. A str is
            a file's name, or figures such as "p10=12,p50=22,p90=48".

        Returns
        -------
        self
            The fitted estimator.
        """
        self._check_parameters()
        self._needs_features = _ranks_new_rows(self)
        # The ranker gets its comparisons in the form in which the caller gave them.
        self._passes_arrays = not isinstance(comparisons, Comparisons)
        rows, comparisons, marginal = self._check_fit_input(X, comparisons, marginal, y)

        if _ranks_new_rows(self):
            gaps = self._fit_holding_out_items(rows, comparisons)
        else:
            gaps = self._fit_holding_out_pairs(rows, comparisons)
        weights = comparisons.weights * _is_between_two_items(comparisons)
        tie_share = weights @ comparisons.ties / weights.sum() if weights.any() else 0.0
        self.accuracy_ = accuracy(gaps, weights * ~comparisons.ties)
        self.correlation_ = copula_correlation(self.accuracy_, marginal, tie_share)
        self.marginal_ = marginal
        return self

    @available_if(_ranks_new_rows)
    def predict(self, X: ArrayLike) -> Floats:
        """Predict the target of each row, if the ranker has ``predict``.

        Parameters
        ----------
        X : array-like or DataFrame, shape (n_rows, n_features)
            The features, in the same columns as in the fit.

        Returns
        -------
        ndarray, shape (n_rows,)
            The target's mean, given the row's ranks under the fits to the folds.
        """
        rows = self._check_predict_input(X)
        scores = np.zeros(len(rows))
        for ranker, fitted_scores in self._fold_fits:
            ranks = mid_rank(fitted_scores, _predicted_scores(ranker, rows))
            scores += normal_scores(self._held_out_ranks, ranks) / len(self._fold_fits)
        return conditional_mean(scores, self.correlation_, self.marginal_)

    @available_if(_ranks_only_fitted_items)
    def estimate_items(self) -> Floats:
        """Estimate the target of each fitted item, if the ranker has no ``predict``.

        Returns
        -------
        ndarray, shape (n_items,)
            The target's mean, given the item's rank among the compared items.
        """
        check_is_fitted(self, "marginal_")
        return conditional_mean(self._item_scores, self.correlation_, self.marginal_)

    def _fit_holding_out_items(self, X: Floats, comparisons: Comparisons) -> Floats:
        """Return each winner's lead over its loser, each ranked by a fit that never saw it."""
        folds = self._draw_folds(len(X))
        held_out_ranks = np.full(len(X), 0.5)
        self._fold_fits = []
        for fold in np.unique(folds):
            kept = folds != fold
            among_kept = kept[comparisons.pairs].all(axis=1)
            if not _can_be_fitted(comparisons, among_kept):
                continue
            new_positions = np.cumsum(kept) - 1
            training = comparisons._with(new_positions[comparisons.pairs], among_kept, ids=None)
            ranker = self._fit_ranker(X[kept], training)
            # The fits' scores may differ in scale, but their ranks among the same rows do not.
            scores = _predicted_scores(ranker, X)
            ordered = np.sort(scores)
            held_out_ranks[~kept] = mid_rank(ordered, scores[~kept])
            self._fold_fits.append((ranker, ordered))
        # A flexible ranker gives the extreme ranks to rows that it has seen. So a new row is
        # placed among held-out ones.
        self._held_out_ranks = np.sort(held_out_ranks)
        winners, losers = comparisons.pairs.T
        return held_out_ranks[winners] - held_out_ranks[losers]

    def _fit_holding_out_pairs(self, X: Floats, comparisons: Comparisons) -> Floats:
        """Return each winner's lead over its loser, under a fit that never saw that comparison."""
        folds = self._draw_folds(len(comparisons))
        gaps = np.zeros(len(comparisons))
        for fold in np.unique(folds):
            kept = folds != fold
            if _can_be_fitted(comparisons, kept):
                scores = self._estimated_scores(X, comparisons.select(kept))
                winners, losers = comparisons.pairs[~kept].T
                gaps[~kept] = scores[winners] - scores[losers]
        self._item_scores = self._estimated_scores(X, comparisons)
        return gaps

    def _estimated_scores(self, X: Floats, comparisons: Comparisons) -> Floats:
        """Fit the ranker, and return every item's normal score among the compared items."""
        estimates = self._fit_ranker(X.copy(), comparisons).estimate_items()
        scores = finite_numbers(estimates, "The ranker's output").reshape(len(X))
        compared = np.unique(comparisons.pairs[comparisons.weights > 0])
        return normal_scores(np.sort(scores[compared]), scores)

    def _fit_ranker(self, X: Floats, comparisons: Comparisons) -> Any:
        ranker = clone(self.ranker, safe=False)
        given = comparisons.pairs.copy() if self._passes_arrays else comparisons
        # The real marginal may have few distinct values, which would tie most of the predictions.
        ranker.fit(X, comparisons=given, marginal=normal_quantiles(N_RANKER_TARGETS))
        return ranker

    def _draw_folds(self, n: int) -> Indices:
        return check_random_state(self.random_state).permutation(n) % self.n_folds

    def _check_parameters(self) -> None:
        has_output = _ranks_new_rows(self) or hasattr(self.ranker, "estimate_items")
        if not (hasattr(self.ranker, "fit") and has_output):
            raise ValueError(
                "ranker must be an estimator with fit, and with predict or estimate_items, not"
                f" {self.ranker!r}."
            )
        if not isinstance(self.n_folds, Integral) or self.n_folds < 2:
            raise ValueError(f"n_folds must be an integer of at least 2, not {self.n_folds!r}.")


def _predicted_scores(ranker: Any, X: Floats) -> Floats:
    with warnings.catch_warnings():
        # The wrapper gives this warning itself, once, and against all the rows and not one fold's.
        warnings.filterwarnings("ignore", ".* rows lie far outside the fitted ones")
        predictions = ranker.predict(X.copy())
    return finite_numbers(predictions, "The ranker's output").reshape(len(X))


def _is_between_two_items(comparisons: Comparisons) -> NDArray[np.bool_]:
    return np.asarray(comparisons.pairs[:, 0] != comparisons.pairs[:, 1])


def _can_be_fitted(comparisons: Comparisons, kept: NDArray[np.bool_]) -> bool:
    """Whether any `kept` comparison has weight, and is between two different items."""
    return bool(comparisons.weights[kept & _is_between_two_items(comparisons)].any())
