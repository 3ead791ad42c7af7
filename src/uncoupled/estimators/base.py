"""Every estimator checks its input and its parameters through the base class that is here."""

import warnings
from collections.abc import Collection, Sequence
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons, as_comparisons
from uncoupled.estimators.columns import Ranges, first_text
from uncoupled.files.distribution.source import load_marginal
from uncoupled.ids import among_rows, find_rows, index_of, warn_of_unknown_ids
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.convert import as_marginal


class UncoupledRegressor(RegressorMixin, BaseEstimator):
    """A regressor whose `fit(X, comparisons=, marginal=)` takes no labels.

    If the comparisons hold ids, `fit` accepts a `y` and ignores it, as cross-validation requires.

    A subclass's `fit` starts with `_check_fit_input` and ends by setting `marginal_`. Its `predict`
    starts with `_check_predict_input`. Their warnings point at the line that called the subclass.
    """

    # With metadata routing on, a Pipeline hands these over without being asked.
    __metadata_request__fit = {"comparisons": True, "marginal": True}  # noqa: RUF012

    # If this is False, X may have no columns, or be None.
    _needs_features = True

    def _check_fit_input(
        self, X: Any, comparisons: Comparisons | ArrayLike, marginal: Any, y: object = None
    ) -> tuple[Floats, Comparisons, Marginal]:
        """Return X as floats, the comparisons among its rows by position, and the marginal.

        This also stores `_ranges`, the least and greatest value of each column, and `_fences`, the
        wider bounds beyond which `predict` warns.
        """
        if not isinstance(comparisons, Comparisons):
            comparisons = Comparisons(comparisons)
        if isinstance(marginal, str | PathLike):
            marginal = load_marginal(marginal)
        if X is None and not self._needs_features:
            X = _compared_items(comparisons)
        rows, self._ranges = self._check_features(X, reset=True)
        # A new value is far out if it lies a whole range beyond the fitted ones. Few rows cover
        # less of their population's range, so they get a wider margin.
        self._fences = self._ranges.widened(1 + 20 / max(len(rows), 1))

        used = comparisons
        if comparisons.ids is not None:
            used, is_subset = among_rows(comparisons, index_of(X))
            if is_subset:
                _refuse_sample_that_folds_would_cut(marginal, len(rows))
                unknown = _ids_outside(comparisons.ids, X.index)
                lost = f"{len(comparisons) - len(used):,} of the {len(comparisons):,} comparisons"
                warn_of_unknown_ids(unknown, lost, stacklevel=3)
        elif y is not None:
            raise ValueError(
                "fit takes no y beside comparisons that are row positions: in cross-validation,"
                " each fold renumbers the rows. Leave y out, or give the comparisons ids, with"
                " read_comparisons or Comparisons.from_ids, and X the same ids as its index."
            )
        self.n_comparisons_ = len(used)
        return rows, as_comparisons(used, len(rows)), as_marginal(marginal)

    def _check_predict_input(self, X: ArrayLike) -> Floats:
        """Return X as floats, and warn of rows that lie far outside the fitted ones."""
        check_is_fitted(self, "marginal_")
        if not self.n_features_in_:
            if not _has_no_columns(X):
                raise ValueError(
                    "The model was fitted without features, so X must have shape (n, 0). "
                    "For the compared items' values, call estimate_items()."
                )
            return np.empty(np.shape(X))
        rows, ranges = self._check_features(X, reset=False)
        if not self._fences.holds(ranges):
            row, column = self._fences.farthest(rows)
            warnings.warn(
                f"{self._fences.rows_outside(rows).sum()} of {len(rows)} rows lie far outside the"
                f" fitted ones: {self._describe_cell(rows, row, column)}, where the fitted rows"
                f" have {self._ranges.low[column]:.4g} to {self._ranges.high[column]:.4g}. Check"
                " their values and units, and do not rely on an extrapolation so far.",
                stacklevel=3,
            )
        return rows

    def _check_features(self, X: Any, reset: bool) -> tuple[Floats, Ranges]:
        """Return X as finite floats, and its columns' ranges.

        With `reset`, as in a fit, the number and the names of the columns are stored. Without it,
        they are checked against the stored ones.
        """
        if issparse(X):
            raise TypeError(
                "X is sparse, but dense data is required. Pass X.toarray(), or in a Pipeline have"
                " the earlier steps give dense output, as OneHotEncoder(sparse_output=False) does."
            )
        if reset and not self._needs_features and _has_no_columns(X):
            self.n_features_in_ = 0
            self.__dict__.pop("feature_names_in_", None)
            return np.empty(np.shape(X)), Ranges(np.empty(0), np.empty(0))
        try:
            rows = validate_data(
                self,
                X,
                dtype=np.float64,
                ensure_all_finite=False,  # The ranges show NaN and infinity at no extra cost.
                ensure_min_samples=2 if reset else 1,
                reset=reset,
            )
        except (TypeError, ValueError):
            _refuse_text(X)
            raise
        ranges = Ranges.of(rows)
        if not np.isfinite(ranges).all():
            bad_cells = np.argwhere(~np.isfinite(rows))
            raise ValueError(
                f"X contains NaN or infinity: {self._describe_cell(rows, *bad_cells[0])}. Fill such"
                " cells, for example with scikit-learn's SimpleImputer, or drop the column."
            )
        return rows, ranges

    def _describe_cell(self, X: Floats, row: int, column: int) -> str:
        """Give a cell's place and value for a message, with its column's name if there is one."""
        name = self.feature_names_in_[column] if hasattr(self, "feature_names_in_") else int(column)
        return f"the row at position {row} has {X[row, column]:.6g} in column {name!r}"

    def _rows_named(
        self, names: Sequence[Any], X: Any, comparisons: Comparisons | ArrayLike
    ) -> Indices:
        """Find the rows of items that are named as the comparisons name them: by id or by position.

        A name that has no row is an error, unless X has only some of the compared items, as in
        cross-validation. Then it gets the position −1, and a warning.
        """
        if not isinstance(comparisons, Comparisons):
            comparisons = Comparisons(comparisons)
        if X is None:
            X = _compared_items(comparisons)
        if comparisons.ids is None:
            rows = pd.RangeIndex(len(X)).get_indexer(pd.Index(names, dtype=object))
            is_subset = False
            valid_names = f"row positions, from 0 to {len(X) - 1}"
        else:
            rows = find_rows(names, index_of(X))
            is_subset = len(_ids_outside(comparisons.ids, X.index)) > 0
            valid_names = "ids in X's index"

        unknown = [name for name, row in zip(names, rows, strict=True) if row < 0]
        if unknown and not is_subset:
            raise ValueError(
                f"There is no item {unknown[0]!r}. Name items as the comparisons do: by"
                f" {valid_names}."
            )
        if unknown:
            lost = f"{len(unknown):,} of the {len(names):,} known values"
            warn_of_unknown_ids(unknown, lost, stacklevel=4)
        return np.asarray(rows, dtype=np.intp)

    def _check_choice(self, name: str, choices: Collection[str]) -> None:
        """Refuse the parameter called `name` unless it is one of the `choices`."""
        value = getattr(self, name)
        if not isinstance(value, str) or value not in choices:
            listed = ", ".join(map(repr, choices))
            raise ValueError(f"{name} must be one of {listed}, not {value!r}.")

    def _check_number(self, name: str, low: float, high: float = np.inf) -> None:
        """Refuse the parameter called `name` unless it is at least `low`, and under `high`."""
        value = getattr(self, name)
        if not isinstance(value, Real) or not low <= float(value) < high:
            raise ValueError(f"{name} must be a number in [{low:g}, {high:g}), not {value!r}.")


def _refuse_text(X: Any) -> None:
    """Raise an error that names the column, if X holds anything other than numbers."""
    text = first_text(X)
    if text is not None:
        column, value = text
        raise ValueError(
            f"X must hold only numbers, but column {column!r} has {value!r}. Encode the column, for"
            " example with pandas.get_dummies, or drop it. If it holds the ids, make it the index."
        ) from None


def _refuse_sample_that_folds_would_cut(marginal: Any, n_rows: int) -> None:
    """Refuse a bare sample that cross-validation may have cut along with the rows."""
    if not isinstance(marginal, Marginal) and np.shape(marginal)[:1] == (n_rows,):
        raise ValueError(
            "The marginal is a bare sample as long as X, and X has only some of the compared items."
            " Cross-validation cuts such an array along with the rows, which distorts it. Pass"
            " marginal=EmpiricalMarginal(sample), which is never cut."
        )


def _ids_outside(ids: NDArray[np.object_], index: pd.Index) -> NDArray[np.object_]:
    return ids[find_rows(ids, index) < 0]


def _has_no_columns(X: Any) -> bool:
    return np.shape(X)[1:] == (0,)


def _compared_items(comparisons: Comparisons) -> pd.DataFrame:
    """Make the X that None stands for: it has a row for each item, and no columns."""
    if comparisons.ids is None:
        return pd.DataFrame(index=pd.RangeIndex(comparisons.pairs.max() + 1))
    return pd.DataFrame(index=pd.Index(comparisons.ids, tupleize_cols=False))
