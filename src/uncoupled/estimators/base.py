"""The scikit-learn plumbing that the estimators share."""

import warnings
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from uncoupled.arrays import Floats, finite_numbers
from uncoupled.comparisons import Comparisons, as_comparisons
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.convert import as_marginal


class UncoupledRegressor(RegressorMixin, BaseEstimator):
    """A regressor whose `fit(X, comparisons=, marginal=)` takes no labels.

    `fit` accepts a `y` and ignores it, as a Pipeline requires.
    """

    # With metadata routing on, a Pipeline hands these over without being asked.
    __metadata_request__fit = {"comparisons": True, "marginal": True}  # noqa: RUF012

    def _check_fit_input(
        self, X: ArrayLike, comparisons: Comparisons | ArrayLike, marginal: Any
    ) -> tuple[Floats, Comparisons, Marginal]:
        """X is not searched for NaN here: `Whitening` finds them on its own pass over the rows."""
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, ensure_min_samples=2)
        return rows, as_comparisons(comparisons, len(rows)), as_marginal(marginal)

    def _check_predict_input(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "marginal_")
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, reset=False)
        return finite_numbers(rows, "X")

    def _check_choice(self, name: str, choices: Collection[str]) -> None:
        value = getattr(self, name)
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")

    def _check_number(self, name: str, low: float, high: float = np.inf) -> None:
        value = getattr(self, name)
        if not isinstance(value, Real) or not low <= float(value) < high:
            raise ValueError(f"{name} must be a number in [{low:g}, {high:g}), not {value!r}.")

    def _warn_not_converged(self, reason: str) -> None:
        warnings.warn(f"{type(self).__name__} did not converge: {reason}", ConvergenceWarning, stacklevel=3)
