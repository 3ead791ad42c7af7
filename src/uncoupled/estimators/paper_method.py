"""RA, TT and SVMRank share the `fit` and the `predict` that are defined here."""

import warnings
from abc import ABC, abstractmethod
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.base import UncoupledRegressor
from uncoupled.estimators.columns import Ranges
from uncoupled.marginals.base import Marginal
from uncoupled.scoring import accuracy_of

# A cell is extreme if it lies this many widths of its column's central 90% beyond that range. For a
# normal column, that is 8 standard deviations from the mean.
EXTREME_WIDTHS = 2
# Extreme cells dominate a fit if clipping them changes the predictions, in mean square, by more
# than this share of their variance.
DOMINANT_CHANGE = 0.05


class PaperMethod(UncoupledRegressor, ABC):
    """A base class that checks the input and gives the warnings. A subclass adds the method."""

    def fit(
        self, X: ArrayLike, y: None = None, *, comparisons: Comparisons | ArrayLike, marginal: Any
    ) -> Self:
        """Fit the model to the items' features, their comparisons and the target's distribution.

        Parameters
        ----------
        X : array-like or DataFrame, shape (n_items, n_features)
            The features of all the items, compared or not, as dense and finite numbers. If the
            comparisons hold ids, it must be a DataFrame whose index holds them.
        y : None
            Labels are never used. They are ignored beside comparisons that hold ids, and refused
            beside row positions.
        comparisons : Comparisons or array-like of int, shape (n_pairs, 2)
            An array holds two row positions for each comparison, with the larger target first.
        marginal : array-like, scipy.stats distribution, Marginal, path or str
            The distribution of the target. An array is a sample of targets, of any length and in
            any order. A str is a file's name, or figures such as "p10=12,p50=22,p90=48".

        Returns
        -------
        self
            The fitted estimator.

        Raises
        ------
        ValueError
            If a parameter or an argument is invalid. The message names it.
        TypeError
            If X is sparse.

        Warns
        -----
        ConvergenceWarning
            If the solver did not converge.
        UserWarning
            If a few extreme rows dominate the fit, or if X lacks some of the compared ids.
        """
        self._check_parameters()
        rows, comparisons, marginal = self._check_fit_input(X, comparisons, marginal, y)
        failure = self._fit(rows, comparisons, marginal)
        self.marginal_ = marginal
        if failure:
            warnings.warn(
                f"{type(self).__name__} did not converge: {failure}",
                ConvergenceWarning,
                stacklevel=2,
            )
        if hasattr(self, "coef_"):
            self._check_extreme_rows(rows, comparisons)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict the target of each row.

        Parameters
        ----------
        X : array-like or DataFrame, shape (n_rows, n_features)
            The features, in the same columns as in the fit.

        Returns
        -------
        ndarray, shape (n_rows,)
            The predictions, in the units of the marginal.

        Warns
        -----
        UserWarning
            If a row lies far outside the fitted ones.
        """
        return self._predict(self._check_predict_input(X))

    @abstractmethod
    def _check_parameters(self) -> None:
        """Raise a ValueError that names any parameter with an invalid value."""

    @abstractmethod
    def _fit(self, X: Floats, comparisons: Comparisons, marginal: Marginal) -> str | None:
        """Set the fitted attributes. If the solver did not converge, return why."""

    @abstractmethod
    def _predict(self, X: Floats) -> Floats:
        """Predict from rows that have been checked."""

    def _check_extreme_rows(self, X: Floats, comparisons: Comparisons) -> None:
        """Warn if a few rows with extreme cells dominate the fit."""
        fences = Ranges.of_bulk(X).widened(EXTREME_WIDTHS)
        if fences.holds(self._ranges) or not self._gains_from_clipping(X, comparisons, fences):
            return
        n_extreme = fences.rows_outside(X).sum()
        row, column = fences.farthest(X)
        warnings.warn(
            f"A few extreme rows ({n_extreme} of {len(X)}) dominate the fit of"
            f" {type(self).__name__}: {self._describe_cell(X, row, column)}. Correct or drop such"
            " values, or transform the column, for example by a logarithm.",
            stacklevel=3,
        )

    def _gains_from_clipping(self, X: Floats, comparisons: Comparisons, fences: Ranges) -> bool:
        """Whether a fit to X clipped at the `fences` differs much, and is at least as accurate.

        Both are measured on the ordinary rows, which are those with no cell to clip.
        """
        is_ordinary = ~fences.rows_outside(X)
        among_ordinary = is_ordinary[comparisons.pairs].all(axis=1) & (comparisons.weights > 0)
        if not among_ordinary.any():
            return False

        clipped_model = copy(self)
        clipped_model._fit(np.clip(X, fences.low, fences.high), comparisons, self.marginal_)
        before = self._predict(X)
        after = clipped_model._predict(X)

        change = np.mean((before - after)[is_ordinary] ** 2)
        differs = bool(change > DOMINANT_CHANGE * after[is_ordinary].var())
        judged = comparisons.select(among_ordinary)
        return differs and accuracy_of(after, judged) >= accuracy_of(before, judged)
