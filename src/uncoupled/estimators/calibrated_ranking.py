"""CR, calibrated ranking: a latent score fitted to the comparisons, and mapped through the marginal."""

import sys
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, has_fit_parameter
from threadpoolctl import ThreadpoolController

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons, as_comparisons
from uncoupled.estimators.base import UncoupledRegressor
from uncoupled.estimators.latent.automatic import fit_automatic
from uncoupled.estimators.latent.estimates import Estimates
from uncoupled.estimators.latent.fitted import Fitted
from uncoupled.estimators.latent.flexible import fit_flexible
from uncoupled.estimators.latent.graph import Graph
from uncoupled.estimators.latent.learners import weight_keyword
from uncoupled.estimators.latent.linear import fit_featureless, fit_linear
from uncoupled.estimators.whitening import Whitening
from uncoupled.marginals.convert import as_marginal


class CalibratedRanking(UncoupledRegressor):
    """Predict E[Y | x], with intervals, from comparisons and the target's distribution.

    Each item has a latent z = m(x) + ε, which judges compare with some blur and some outright slips. The
    target is the increasing function of z that gives it the marginal's distribution.

    Parameters
    ----------
    regressor : "auto", "linear" or a scikit-learn regressor that takes sample weights
        The model for m. "auto" chooses among linear and nonlinear ones by how they do on held-out items.
    validity : float in (0, 1]
        The correlation of the judges' consensus with the target, on the latent scale. Comparisons cannot
        reveal it, and 1 is optimistic for human judges.
    random_state : int, RandomState or None
    verbose : bool or callable
        True prints progress to stderr. A callable is called as `verbose(fraction_done, stage_name)`.

    Attributes
    ----------
    accuracy_ : float
        The share of comparisons between held-out items that the features get right; without features, of
        held-out comparisons. Ties are not counted. NaN if there are too few.
    flip_rate_, blur_ : float
        The share of verdicts that are outright slips, and the sd of the judges' error on a difference, in sds
        of z. NaN unless items recur.
    marginal_, n_iter_
    """

    def __init__(
        self,
        *,
        regressor: Any = "auto",
        validity: float = 1.0,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool | Callable[[float, str], object] = False,
    ) -> None:
        self.regressor = regressor
        self.validity = validity
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self, X: ArrayLike | None, y: None = None, *, comparisons: Comparisons | ArrayLike, marginal: Any
    ) -> Self:
        """Fit to (n, d) features, pairs of their row positions (larger first) and the target's distribution.

        Without features, X is an (n, 0) array, or None if the last item is among the compared.
        """
        self._check_parameters()
        if X is None or _has_no_columns(X):
            comparisons = as_comparisons(comparisons, None if X is None else np.shape(X)[0])
            rows = np.empty((comparisons.pairs.max() + 1 if X is None else np.shape(X)[0], 0))
            marginal, self.n_features_in_ = as_marginal(marginal), 0
            self.__dict__.pop("feature_names_in_", None)
        else:
            rows, comparisons, marginal = self._check_fit_input(X, comparisons, marginal)
        graph = Graph.of(comparisons, len(rows))

        with _one_thread():
            fitted = self._fit_latent(rows, graph)
            self._estimates = Estimates(fitted, graph, marginal, max(self.validity, 1e-6))
        self.accuracy_, self.n_iter_, self.marginal_ = fitted.accuracy.value, fitted.n_iter, marginal
        self.flip_rate_ = self.blur_ = np.nan
        if graph.items_recur:
            self.flip_rate_ = fitted.judges.flip
            self.blur_ = float(np.sqrt(2 * fitted.judges.share / self._estimates.latent_variance))
        self._report(1.0, "done")
        if fitted.accuracy.may_be_luck:
            warnings.warn(
                f"The model gets {self.accuracy_:.0%} of held-out comparisons right, which is no better than "
                "chance. The comparisons may be too few or too noisy, or the features unrelated to them: "
                "do not rely on its predictions.",
                UserWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """E[Y | x] for each row."""
        rows = self._check_rows(X)
        with _one_thread():
            return self._estimates.mean(rows)

    def predict_interval(self, X: ArrayLike, coverage: float = 0.9) -> Floats:
        """(n, 2) lower and upper bounds, which hold a new item's target with probability `coverage`."""
        rows = self._check_rows(X)
        with _one_thread():
            return self._estimates.interval(rows, _checked_coverage(coverage))

    def estimate_items(self) -> Floats:
        """The fitted rows' own targets, given their features and their comparisons."""
        check_is_fitted(self, "marginal_")
        return self._estimates.item_means()

    def item_intervals(self, coverage: float = 0.9) -> Floats:
        """(n_items, 2) lower and upper bounds for `estimate_items`."""
        check_is_fitted(self, "marginal_")
        return self._estimates.item_intervals(_checked_coverage(coverage))

    def _fit_latent(self, X: Floats, graph: Graph) -> Fitted:
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        whitening = Whitening(X) if X.shape[1] else None
        if whitening is None or not len(whitening.ridge):
            self._report(0.0, "ranking the items")
            return fit_featureless(len(X), graph, rng)
        if not isinstance(self.regressor, str):
            return fit_flexible(X, graph, self.regressor, rng, self._report)
        if self.regressor == "auto":
            return fit_automatic(X, whitening, graph, rng, self._report)
        self._report(0.0, "linear model")
        return fit_linear(X, whitening, graph, rng)

    def _report(self, fraction: float, stage: str) -> None:
        if callable(self.verbose):
            self.verbose(fraction, stage)
        elif self.verbose:
            print(f"{type(self).__name__}: {fraction:4.0%} {stage}", file=sys.stderr, flush=True)

    def _check_rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "marginal_")
        if self.n_features_in_:
            return self._check_predict_input(X)
        if not _has_no_columns(X):
            raise ValueError(
                "The model was fitted without features, so X must have shape (n, 0). "
                "For the compared items' values, call estimate_items()."
            )
        return np.empty(np.shape(X))

    def _check_parameters(self) -> None:
        if not isinstance(self.validity, Real) or not 0 < float(self.validity) <= 1:
            raise ValueError(f"validity must be a number in (0, 1], not {self.validity!r}.")
        if isinstance(self.regressor, str):
            self._check_choice("regressor", ("auto", "linear"))
        elif not (
            isinstance(self.regressor, BaseEstimator)
            and is_regressor(self.regressor)
            and has_fit_parameter(weight_keyword(self.regressor)[1], "sample_weight")
        ):
            raise ValueError(
                "regressor must be 'auto', 'linear' or a scikit-learn regressor that takes sample_weight, "
                f"not {self.regressor!r}."
            )


def _has_no_columns(X: ArrayLike) -> bool:
    return np.shape(X)[1:] == (0,)


def _checked_coverage(coverage: float) -> float:
    if not isinstance(coverage, Real) or not 0 < float(coverage) < 1:
        raise ValueError(f"coverage must be a number between 0 and 1, such as 0.9, not {coverage!r}.")
    return float(coverage)


_thread_pools = cache(ThreadpoolController)


def _one_thread() -> AbstractContextManager[object]:
    """The order of a parallel sum depends on the number of threads, and the results must not."""
    return _thread_pools().limit(limits=1)
