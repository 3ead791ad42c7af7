"""CR, calibrated ranking: a latent score fitted to the comparisons, and mapped through the
marginal."""

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache, partial
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, has_fit_parameter
from threadpoolctl import ThreadpoolController

from uncoupled.arrays import Floats, Indices, finite_numbers
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.base import UncoupledRegressor
from uncoupled.estimators.latent import reports
from uncoupled.estimators.latent.estimates import Estimates
from uncoupled.estimators.latent.fit import Fitted, fit_latent
from uncoupled.estimators.latent.observations import Observations
from uncoupled.estimators.latent.validity import MIN_KNOWN
from uncoupled.estimators.ranking.learners import MeanFunction
from uncoupled.estimators.ranking.learners.ensemble import GivenRegressor, default_learner
from uncoupled.estimators.ranking.learners.folds import weight_keyword
from uncoupled.estimators.ranking.learners.linear import LinearScore, Ridge
from uncoupled.estimators.ranking.outliers import tame_ranges, tamed
from uncoupled.estimators.ranking.pairs import check_count, choose_pairs
from uncoupled.marginals.base import Marginal


class CalibratedRanking(UncoupledRegressor):
    """Predict E[Y | x], with intervals, from comparisons and the target's distribution.

    Each item has a latent z = m(x) + ε, which judges compare with some blur and some outright
    slips. The target is the increasing function of z that gives it the marginal's distribution. A
    fitted model holds the comparisons, from which the items' targets can be recovered.

    Parameters
    ----------
    regressor : "auto", "linear" or a scikit-learn regressor that takes sample weights
        The model for m. "auto" combines linear and nonlinear ones by how they do on held-out items.
    validity : "auto" or float in (0, 1]
        The correlation of the judges' consensus with the target, on the latent scale. "auto" takes
        judges who disagree with each other to share errors too, and 1 says that the consensus is
        the target. `known` values measure it, and this is then only their prior.
    random_state : int, RandomState or None
    verbose : bool or callable
        True prints progress to stderr. A callable is called as `verbose(fraction_done,
        stage_name)`.

    Attributes
    ----------
    accuracy_ : float
        The share of held-out comparisons that the model gets right, ties apart. NaN if none can be
        held out. It is measured on the pairs that were asked, so close pairs lower it.
    accuracy_of_ : "features" or "comparisons"
        What predicts a held-out comparison: its items' features or, with none, their other
        comparisons.
    n_held_out_ : float
        The number of comparisons on which `accuracy_` was measured.
    flip_rate_, blur_ : float
        The share of verdicts that are outright slips, and the sd of the judges' error on a
        difference, in sds of z. NaN unless items recur.
    tie_rate_ : float
        The share of verdicts that are ties.
    side_bias_ : float
        Between two equal items, the chance that the left wins less that the right does, ties apart.
        NaN if the sides are unknown.
    judges_ : DataFrame
        A row for each named judge: `judge`, `comparisons`, `reliability`, `reliability_sd`,
        `side_bias` and `kind`. A reliability of 1 is careful, 0 is guessing or always the same
        side, and −1 is backward.
    groups_ : (n_items,) integers or None
        If groups of items were never compared with each other: 0 for the largest, and −1 for
        uncompared rows.
    validity_, validity_interval_ : float, (float, float)
        The validity's mean and 90% interval. The interval is NaN for a stated one with no `known`
        values.
    reliability_ : float
        The share of the variance of the compared items' z that the fit has pinned down.
    coef_ : (n_features,)
        With `regressor="linear"`: the change in z, in its sds, for a unit of each feature.
    marginal_, n_comparisons_, n_iter_
    """

    _needs_features = False
    __metadata_request__fit = {"known": True}  # noqa: RUF012

    def __init__(
        self,
        *,
        regressor: Any = "auto",
        validity: float | Literal["auto"] = "auto",
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool | Callable[[float, str], object] = False,
    ) -> None:
        self.regressor = regressor
        self.validity = validity
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike | None,
        y: None = None,
        *,
        comparisons: Comparisons | ArrayLike,
        marginal: Any,
        known: "Mapping[Any, float] | pd.Series[float] | None" = None,
    ) -> Self:
        """Fit to (n, d) features, comparisons of their rows (larger first) and the target's
        distribution.

        Without features, X is an (n, 0) array, or None for just the compared items. `known` maps a
        few items, named as the comparisons name them, to their measured targets.
        """
        self._check_parameters()
        rows, self._comparisons, marginal = self._check_fit_input(X, comparisons, marginal, y)
        known_rows, known_values = self._check_known(known, X, comparisons, marginal)
        observations = Observations.of(self._comparisons, len(rows))
        self._bounds = tame_ranges(rows, self._ranges)
        features = tamed(rows, self._bounds)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        validity = None if isinstance(self.validity, str) else float(self.validity)

        with _one_thread():
            self._fitted = fitted = fit_latent(
                features, observations, self._mean_function(), marginal, rng, self._report
            )
            self._estimates = Estimates(
                features, fitted, marginal, validity, known_rows, known_values
            )
        self.marginal_ = marginal
        self._set_attributes(fitted, validity is None or len(known_rows) > 0)
        self._report(1.0, "done")
        for message in (
            *self._wild_cells(rows),
            *reports.cautions(fitted, _item_names(X, comparisons)),
        ):
            warnings.warn(message, UserWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """E[Y | x] for each row."""
        rows = tamed(self._check_predict_input(X), self._bounds)
        with _one_thread():
            return self._estimates.means(rows)

    def predict_interval(self, X: ArrayLike, coverage: float = 0.9) -> Floats:
        """(n, 2) lower and upper bounds, which hold a new item's target with probability
        `coverage`."""
        rows = tamed(self._check_predict_input(X), self._bounds)
        with _one_thread():
            return self._estimates.intervals(rows, _checked_coverage(coverage))

    def estimate_items(self) -> Floats:
        """The fitted rows' own targets, given their features and their comparisons."""
        check_is_fitted(self, "marginal_")
        with _one_thread():
            return self._estimates.means(None)

    def item_intervals(self, coverage: float = 0.9) -> Floats:
        """(n_items, 2) lower and upper bounds for `estimate_items`."""
        check_is_fitted(self, "marginal_")
        with _one_thread():
            return self._estimates.intervals(None, _checked_coverage(coverage))

    def sample_items(
        self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0
    ) -> Floats:
        """(n_items, n_samples) joint draws of the fitted rows' targets, in float32 if there are
        over 10⁷.

        A column is one way that all the items could be. Compute a share, a rank or a mean within
        each.
        """
        check_is_fitted(self, "marginal_")
        return self._draws(None, n_samples, random_state)

    def sample_y(
        self, X: ArrayLike, n_samples: int = 1, random_state: int | np.random.Generator | None = 0
    ) -> Floats:
        """(n, n_samples) joint draws of new rows' targets, as `sample_items` gives for the fitted
        rows."""
        return self._draws(
            tamed(self._check_predict_input(X), self._bounds), n_samples, random_state
        )

    def suggest_pairs(
        self,
        n: int,
        *,
        items: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        max_per_item: int | None = None,
        ask_again: bool = False,
        random_state: int | np.random.Generator | None = 0,
    ) -> Indices:
        """(n, 2) row positions: the pairs that would teach most, in random order and on random
        sides.

        Parameters
        ----------
        items : row positions or a boolean mask, optional
            The items that can be asked about.
        groups : a label for each item, optional
            Only items with the same label are paired.
        max_per_item : int, optional
            The most comparisons that an item may be in, counting those already asked.
        ask_again : bool
            Whether pairs that were asked before compete with new ones. If not, they are used only
            when no new pair is left, and with a warning.
        """
        check_is_fitted(self, "marginal_")
        with _one_thread():
            scores = self._estimates.design_scores()
        return choose_pairs(
            n,
            scores,
            self._comparisons,
            items=items,
            groups=groups,
            max_per_item=max_per_item,
            ask_again=ask_again,
            random_state=random_state,
        )

    @property
    def judges_(self) -> pd.DataFrame:
        check_is_fitted(self, "marginal_")
        with _one_thread():
            return reports.judges_table(self._fitted, self._counts_by_judge)

    @property
    def reliability_(self) -> float:
        check_is_fitted(self, "marginal_")
        with _one_thread():
            return self._estimates.reliability

    @property
    def coef_(self) -> Floats:
        check_is_fitted(self, "marginal_")
        score = self._fitted.score
        if self.regressor != "linear" or not isinstance(score, LinearScore):
            raise AttributeError("coef_ exists only after a fit with regressor='linear'.")
        return self._estimates.scale * score.coef

    def _draws(
        self, X: Floats | None, n: int, random_state: int | np.random.Generator | None
    ) -> Floats:
        check_count(n, "n_samples")
        with _one_thread():
            return self._estimates.draws(X, n, np.random.default_rng(random_state))

    def _mean_function(self) -> MeanFunction:
        if isinstance(self.regressor, str):
            return Ridge if self.regressor == "linear" else default_learner
        return partial(GivenRegressor, self.regressor)

    def _set_attributes(self, fitted: Fitted, is_validity_open: bool) -> None:
        given, seen, validity = (
            self._comparisons,
            fitted.pilot.observations,
            self._estimates.validity,
        )
        counts = given.weights * (given.pairs[:, 0] != given.pairs[:, 1])
        self._counts_by_judge: Floats = np.empty(0)
        if given.judges is not None:
            judges = pd.factorize(given.judges[counts > 0], sort=True)[0]
            self._counts_by_judge = np.asarray(np.bincount(judges, counts[counts > 0]), dtype=float)
        self.accuracy_, self.n_held_out_ = fitted.accuracy
        self.accuracy_of_ = "features" if fitted.has_features else "comparisons"
        self.flip_rate_ = self.blur_ = np.nan
        if seen.items_recur:
            self.flip_rate_, self.blur_ = (
                fitted.pilot.flip_rate,
                fitted.pilot.noise.blur_variance**0.5,
            )
        self.tie_rate_ = float(counts @ given.ties / counts.sum())
        self.side_bias_ = seen.mean_over_judges(reports.side_biases(fitted.pilot), seen.counts)
        self.groups_ = fitted.groups
        self.validity_ = validity.mean
        self.validity_interval_ = validity.interval if is_validity_open else (np.nan, np.nan)
        self.n_iter_ = fitted.n_rounds

    def _wild_cells(self, X: Floats) -> Iterator[str]:
        if not self._bounds.holds(self._ranges):
            row, column = np.argwhere(np.not_equal(X, tamed(X, self._bounds)))[0]
            yield (
                f"{self._bounds.rows_outside(X).sum()} of {len(X)} rows have an extreme value: "
                f"{self._describe_cell(X, row, column)}. Each is taken for its column's last "
                'ordinary value. If it is a code for "missing", fill it in.'
            )

    def _report(self, fraction: float, stage: str) -> None:
        if callable(self.verbose):
            self.verbose(fraction, stage)
        elif self.verbose:
            print(f"{type(self).__name__}: {fraction:4.0%} {stage}", file=sys.stderr, flush=True)

    def _check_known(
        self, known: Any, X: Any, comparisons: Comparisons | ArrayLike, marginal: Marginal
    ) -> tuple[Indices, Floats]:
        if known is not None and not isinstance(known, Mapping | pd.Series):
            raise ValueError(
                f"known must be a dict or a Series, from items to their values, not {type(known)}."
            )
        if known is None or not len(known):
            return np.empty(0, dtype=np.intp), np.empty(0)
        names, given = zip(*known.items(), strict=True)
        rows, values = self._rows_named(names, X, comparisons), finite_numbers(given, "known")
        if values.ndim > 1 or pd.Index(rows[rows >= 0]).has_duplicates:
            raise ValueError("known must give each of its items one value.")
        if (outside := np.isin(marginal.cdf(values), (0, 1))).mean() > 0.5:
            message = (
                "known values lie outside the marginal's range. Check that both have the same"
                " units."
            )
            if outside.all() and len(values) >= MIN_KNOWN:
                raise ValueError(f"All {message}")
            warnings.warn(f"Most {message}", stacklevel=3)
        return rows[rows >= 0], values[rows >= 0]

    def _check_parameters(self) -> None:
        is_number = isinstance(self.validity, Real) and 0 < float(self.validity) <= 1
        if not is_number and not (isinstance(self.validity, str) and self.validity == "auto"):
            raise ValueError(
                f"validity must be 'auto' or a number in (0, 1], not {self.validity!r}."
            )
        if not (
            self.random_state is None
            or isinstance(self.random_state, Integral | np.random.RandomState)
        ):
            raise ValueError(
                "random_state must be an integer, a RandomState or None, not"
                f" {self.random_state!r}."
            )
        if not (
            callable(self.verbose)
            or self.verbose is None
            or isinstance(self.verbose, Integral | np.bool_)
        ):
            raise ValueError(f"verbose must be True, False or a callable, not {self.verbose!r}.")
        if isinstance(self.regressor, str):
            self._check_choice("regressor", ("auto", "linear"))
        elif not (
            isinstance(self.regressor, BaseEstimator)
            and is_regressor(self.regressor)
            and has_fit_parameter(weight_keyword(self.regressor)[1], "sample_weight")
        ):
            raise ValueError(
                "regressor must be 'auto', 'linear' or a scikit-learn regressor that takes"
                f" sample_weight, not {self.regressor!r}."
            )


def _item_names(X: Any, comparisons: Comparisons | ArrayLike) -> Any:
    """The rows' ids, if the comparisons name them so."""
    if not isinstance(comparisons, Comparisons) or comparisons.ids is None:
        return None
    return comparisons.ids if X is None else X.index.to_numpy()


def _checked_coverage(coverage: float) -> float:
    if not isinstance(coverage, Real) or not 0 < float(coverage) < 1:
        raise ValueError(
            f"coverage must be a number between 0 and 1, such as 0.9, not {coverage!r}."
        )
    return float(coverage)


_thread_pools = cache(ThreadpoolController)


def _one_thread() -> AbstractContextManager[object]:
    """The order of a parallel sum depends on the number of threads, and the results must not."""
    return _thread_pools().limit(limits=1)
