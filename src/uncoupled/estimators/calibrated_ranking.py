"""CR, calibrated ranking: a latent score fitted to the comparisons, and mapped to the target.

This module is the scikit-learn interface. The model is in the package `ranking`.
"""

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache, partial
from numbers import Integral, Real
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, has_fit_parameter
from threadpoolctl import ThreadpoolController

from uncoupled.arrays import Floats, Indices, finite_numbers
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.base import UncoupledRegressor
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking import report
from uncoupled.estimators.ranking.consensus import infer_consensus
from uncoupled.estimators.ranking.inputs import (
    check_known_range,
    checked_coverage,
    group_numbers,
    marginal_from_known,
    scale_source,
)
from uncoupled.estimators.ranking.learners import MeanFunction
from uncoupled.estimators.ranking.learners.ensemble import GivenRegressor, default_learner
from uncoupled.estimators.ranking.learners.folds import weight_keyword
from uncoupled.estimators.ranking.learners.linear import LinearScore, Ridge
from uncoupled.estimators.ranking.outliers import clip_outliers, outlier_bounds
from uncoupled.estimators.ranking.pairs import Scores, check_count, choose_pairs
from uncoupled.estimators.ranking.saved.contents import Contents
from uncoupled.estimators.ranking.saved.storage import write_model
from uncoupled.estimators.ranking.scale.result import Known, ScaleSource
from uncoupled.estimators.ranking.scale.stage import fit_scale
from uncoupled.estimators.ranking.study import read_study
from uncoupled.estimators.ranking.summary import summarise

PERCENTILES = stats.uniform(0, 100)
Seed = int | np.random.Generator | None


class CalibratedRanking(UncoupledRegressor):
    """Predict E[Y | x], with intervals, from comparisons and the target's distribution.

    Each item has a latent score z = m(x) + u + ε, which judges compare with some blur and some
    outright slips. The target follows the judges' consensus as far as that is valid, and has the
    marginal's distribution. A fitted model holds the comparisons, from which the items' targets can
    be recovered.

    Parameters
    ----------
    regressor : "auto", "linear" or a scikit-learn regressor, default="auto"
        The model for m. "auto" combines linear and nonlinear ones by how they do on held-out items.
        "linear" is the fast CR-linear. Any other regressor must take `sample_weight`, or be a
        Pipeline that ends in one that does. It is cloned, and fitted five times in each round.
    validity : "auto" or float in (0, 1], default="auto"
        The correlation of the judges' consensus with the target, on the scale of normal scores.
        "auto" takes judges who disagree with each other to share errors too, and 1 says that the
        consensus is the target. Known values measure it, and this is then only their prior.
    random_state : int, RandomState or None, default=0
        Fixes the result, on any number of threads. It also seeds an unseeded regressor.
    verbose : bool or callable, default=False
        True prints progress to stderr. A callable is called as `verbose(fraction_done, stage)`.

    Attributes
    ----------
    study_ : Study
        What was declared or guessed about how the comparisons were collected. `study_.describe()`
        says it in words, and `study_.groupings` has the rows' groups.
    accuracy_ : float
        The share of held-out comparisons that the model gets right, ties apart. It is NaN if under
        ten can be held out. It is measured on the pairs that were asked, so close pairs lower it.
    accuracy_of_ : "features" or "comparisons"
        What predicts a held-out comparison: its items' features or, with none, their other
        comparisons.
    n_held_out_ : float
        The number of comparisons on which `accuracy_` was measured.
    blur_ : float
        The sd of the judges' error on a difference, in sds of z. It is NaN if under ten verdicts
        could contradict the others, as in a knockout, so that it would be little but its prior.
    flip_rate_ : float
        The share of verdicts that slips, guesses and backward judges turn the wrong way, or NaN
        where `blur_` is.
    error_rate_ : float
        The share of random pairs that the judges get wrong, or NaN where `blur_` is.
    tie_rate_ : float
        The share of verdicts that are ties.
    side_bias_ : float
        Between two equal items, the chance that the left wins less that the right does, ties apart.
        It is NaN if the sides are unknown.
    groups_ : (n_items,) integers or None
        If sets of items were never compared with each other, each row's set: 0 for the largest, and
        −1 for a row that was not compared.
    validity_ : float
        The validity's mean.
    validity_interval_ : (float, float)
        Its 90% interval, which is NaN if the validity is stated and no value is known.
    marginal_ : Marginal
        The marginal that was given, or else the one that stands in for it.
    marginal_shift_ : float
        How far the items' population lies above the marginal, in sds of normal scores.
    marginal_shift_interval_ : (float, float)
        Its 90% interval.
    marginal_stretch_ : float
        The spread of the items' population over the marginal's, in normal scores.
    known_weight_ : float
        The chance that the known items are a random sample, which is the weight that they get in
        judging the marginal and the validity. It is NaN if no value is known.
    n_known_ : int
        The number of known values.
    scale_source_ : "marginal", "census", "known values" or "percentiles"
        What gives the estimates their units.
    n_comparisons_ : int
        The number of comparisons.
    n_iter_ : int
        The number of rounds in which m was fitted.

    Examples
    --------
    >>> import numpy as np
    >>> from uncoupled import CalibratedRanking
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 2))
    >>> y = 50 + 10 * X[:, 0] + rng.normal(size=200)
    >>> pairs = rng.integers(200, size=(1000, 2))
    >>> larger_first = np.where(y[pairs[:, :1]] > y[pairs[:, 1:]], pairs, pairs[:, ::-1])
    >>> model = CalibratedRanking(regressor="linear")
    >>> model = model.fit(X, comparisons=larger_first, marginal=np.sort(y))
    >>> model.predict([[-1, 0], [1, 0]]).round(-1)
    array([40., 60.])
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
        marginal: Any = None,
        known: "Mapping[Any, float] | pd.Series[float] | None" = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Read the study, infer the judges' consensus, and put it on the target's scale.

        Parameters
        ----------
        X : (n_items, n_features) array, DataFrame or None
            Without features, it has no columns, or is None for just the compared items.
        y : None
            Ignored where the comparisons hold ids, as cross-validation requires, and else refused.
        comparisons : Comparisons or (n, 2) row positions
            The larger item comes first in each pair.
        marginal : Marginal, sample, frozen SciPy distribution, path, str or None, default=None
            The target's distribution. A str is a file's name, or figures such as "p10=12,p90=48".
            With None, five or more known values set the location and the spread of a normal one.
            With none of those either, the results are percentiles in the judges' consensus.
        known : dict or Series, optional
            Measured targets of a few items. The keys are ids if the comparisons hold ids, and
            otherwise row positions.
        groups : (n_items,) labels, optional
            Each row's group, such as its village. Each group has a level of its own. Groups are
            also guessed from who was compared with whom, and these replace a guess like them.

        Returns
        -------
        self : CalibratedRanking
            The fitted estimator.
        """
        self._check_parameters()
        rows, self._comparisons, given_marginal = self._check_fit_input(
            X, comparisons, PERCENTILES if marginal is None else marginal, y
        )
        measured = self._check_known(known, X, comparisons)
        row_groups = group_numbers(groups, X, len(rows))
        source = scale_source(None if marginal is None else given_marginal, measured.values)
        distribution = given_marginal
        if source == "known values":
            distribution = marginal_from_known(measured.values)
        check_known_range(measured.values, distribution, is_given=marginal is not None)
        validity = self._stated_validity(source)
        bounds = outlier_bounds(rows, self._ranges)
        features = clip_outliers(rows, bounds)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

        with _one_thread():
            study = read_study(self._comparisons, len(rows), row_groups, distribution)
            consensus = infer_consensus(study, features, self._mean_function(), rng, self._report)
            scale = fit_scale(consensus, features, bounds, distribution, source, validity, measured)

        self.study_ = study
        self._consensus = consensus
        self._scale = scale
        self.marginal_ = distribution
        self.scale_source_ = source
        self._describe_judges()
        self._describe_scale(is_validity_open=validity is None or len(measured.rows) > 0)
        self._describe_rows(X, comparisons, features)
        self._report(1.0, "done")
        for message in self._cautions(rows, bounds, _item_names(X, comparisons)):
            warnings.warn(message, UserWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict new rows' targets from their features.

        Parameters
        ----------
        X : (n, n_features) array or DataFrame
            The rows' features.

        Returns
        -------
        (n,) array
            E[Y | x] for each row.
        """
        rows = self._check_predict_input(X)
        with _one_thread():
            return self._scale.predictor.means(rows)

    def predict_interval(self, X: ArrayLike, coverage: float = 0.9) -> Floats:
        """Give a central interval for each new row's target.

        Parameters
        ----------
        X : (n, n_features) array or DataFrame
            The rows' features.
        coverage : float, default=0.9
            The probability that an interval holds its target.

        Returns
        -------
        (n, 2) array
            The lower and upper bounds.
        """
        rows = self._check_predict_input(X)
        with _one_thread():
            return self._scale.predictor.intervals(rows, checked_coverage(coverage))

    def estimate_items(self) -> Floats:
        """Estimate the fitted rows' own targets, from their features and their comparisons.

        Returns
        -------
        (n_items,) array
            The posterior means. A known item gets its value.
        """
        check_is_fitted(self, "_scale")
        with _one_thread():
            return self._scale.means()

    def item_intervals(self, coverage: float = 0.9) -> Floats:
        """Give a central interval for each fitted row's target.

        Parameters
        ----------
        coverage : float, default=0.9
            The probability that an interval holds its target.

        Returns
        -------
        (n_items, 2) array
            The lower and upper bounds.
        """
        check_is_fitted(self, "_scale")
        with _one_thread():
            return self._scale.intervals(checked_coverage(coverage))

    def sample_items(self, n_samples: int = 1, random_state: Seed = 0) -> Floats:
        """Draw the fitted rows' targets jointly.

        A column is one way that all the items could be. Compute a share, a rank or a mean within
        each column, and then summarise over the columns.

        Parameters
        ----------
        n_samples : int, default=1
            The number of draws.
        random_state : int, Generator or None, default=0
            Fixes the draws.

        Returns
        -------
        (n_items, n_samples) array
            The draws, in float32 if there are over 10⁷ numbers.
        """
        check_is_fitted(self, "_scale")
        check_count(n_samples, "n_samples")
        with _one_thread():
            return self._scale.draws(n_samples, np.random.default_rng(random_state))

    def sample_y(self, X: ArrayLike, n_samples: int = 1, random_state: Seed = 0) -> Floats:
        """Draw new rows' targets jointly, as `sample_items` does for the fitted rows.

        Parameters
        ----------
        X : (n, n_features) array or DataFrame
            The rows' features.
        n_samples : int, default=1
            The number of draws.
        random_state : int, Generator or None, default=0
            Fixes the draws.

        Returns
        -------
        (n, n_samples) array
            The draws, in float32 if there are over 10⁷ numbers.
        """
        rows = self._check_predict_input(X)
        check_count(n_samples, "n_samples")
        with _one_thread():
            return self._scale.predictor.draws(rows, n_samples, np.random.default_rng(random_state))

    def suggest_pairs(
        self,
        n: int,
        *,
        items: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        max_per_item: int | None = None,
        ask_again: bool = False,
        random_state: Seed = 0,
    ) -> Indices:
        """Choose the pairs that would teach most.

        Parameters
        ----------
        n : int
            The number of pairs.
        items : row positions or a boolean mask, optional
            The items that can be asked about.
        groups : (n_items,) labels, optional
            Only items with the same label are paired.
        max_per_item : int, optional
            The most comparisons that an item may be in, counting those already asked.
        ask_again : bool, default=False
            Whether pairs that were asked before compete with new ones. If not, they are used only
            when no new pair is left, and with a warning.
        random_state : int, Generator or None, default=0
            Fixes the batch.

        Returns
        -------
        (n, 2) array
            Row positions, in random order and on random sides.
        """
        check_is_fitted(self, "_scale")
        with _one_thread():
            z = self._consensus.rough_items()
            slopes = self._scale.target_slopes(z)
        blur_variance = self._consensus.fitted.likeliest.noise.blur_variance
        return choose_pairs(
            n,
            Scores(z.means, z.variances, slopes, blur_variance),
            self._comparisons,
            items=items,
            groups=groups,
            max_per_item=max_per_item,
            ask_again=ask_again,
            random_state=random_state,
        )

    def to_frame(self, coverage: float = 0.9) -> pd.DataFrame:
        """Give the fitted rows' estimates and intervals by id, as `uncoupled estimate` writes them.

        Parameters
        ----------
        coverage : float, default=0.9
            The probability that an interval holds its target.

        Returns
        -------
        DataFrame
            The columns are `estimate`, `lower` and `upper`. The index is called `id`, and holds X's
            index, or else the comparisons' ids, or else the rows' positions.
        """
        lower, upper = self.item_intervals(coverage).T
        columns = {"estimate": self.estimate_items(), "lower": lower, "upper": upper}
        return pd.DataFrame(columns, index=self._ids)

    def summary(self, X: ArrayLike | None = None, coverage: float = 0.9) -> str:
        """Describe the fit in words, as `uncoupled estimate` does.

        Parameters
        ----------
        X : (n, n_features) array or DataFrame, optional
            The items' features, which the model does not keep. With them, the summary also says
            which features move the estimates most.
        coverage : float, default=0.9
            That of the intervals whose widths are reported.

        Returns
        -------
        str
            Lines to print, on the accuracy, the judges, the validity, the intervals and the scale.
        """
        items = self.to_frame(coverage)
        rows = None if X is None else self._check_predict_input(X)
        return summarise(self, items, coverage, self._comparisons, self._scale.known.rows, rows)

    def save(self, path: str | PathLike) -> None:
        """Write what new rows need to a JSON file, which `load_model` opens.

        The file holds no verdict, id, judge or row, and nobody's value. Only a model with features
        and `regressor="linear"` can be saved.

        Parameters
        ----------
        path : str or path
            The file to write, or to replace.
        """
        check_is_fitted(self, "_scale")
        write_model(Contents.of(self), path)

    @property
    def judges_(self) -> pd.DataFrame:
        """A row for each named judge.

        The columns are `judge`, `comparisons`, `reliability`, `reliability_sd`, `side_bias` and
        `kind`. A judge's `reliability` is their care: 1 is careful, 0 is guessing or always the
        same side, and −1 is backward.
        """
        check_is_fitted(self, "_scale")
        with _one_thread():
            return report.judges_table(self._consensus, self._comparisons)

    @property
    def reliability_(self) -> float:
        """The share of the variance of the compared items' z that the fit has pinned down.

        It is about the verdicts alone, so the validity has no part in it.
        """
        check_is_fitted(self, "_scale")
        with _one_thread():
            return report.reliability(self._consensus)

    @property
    def coef_(self) -> Floats:
        """With `regressor="linear"`, the change in z, in its sds, for a unit of each feature.

        Known values do not change it.
        """
        check_is_fitted(self, "_scale")
        trend = self._consensus.trend
        if self.regressor != "linear" or not isinstance(trend.score, LinearScore):
            raise AttributeError("coef_ exists only after a fit with regressor='linear'.")
        return trend.slope * trend.score.coef

    def _stated_validity(self, source: ScaleSource) -> float | None:
        """None where it is to be inferred. Percentiles are those of the consensus itself."""
        if not isinstance(self.validity, str):
            return float(self.validity)
        return 1.0 if source == "percentiles" else None

    def _mean_function(self) -> MeanFunction:
        if isinstance(self.regressor, str):
            return Ridge if self.regressor == "linear" else default_learner
        return partial(GivenRegressor, self.regressor)

    def _describe_judges(self) -> None:
        consensus = self._consensus
        fitted = consensus.fitted
        self.accuracy_, self.n_held_out_ = report.held_out_accuracy(consensus)
        self.accuracy_of_ = "features" if consensus.has_features else "comparisons"
        self.blur_ = self.flip_rate_ = self.error_rate_ = np.nan
        if self.study_.verdicts.n_checks >= report.MIN_CHECKS:
            self.blur_ = report.median_blur(fitted)
            self.flip_rate_ = (1 - report.mean_over_verdicts(consensus, fitted.judges.care)) / 2
            self.error_rate_ = float(fitted.blur_chances @ report.error_rates(consensus))
        pairs = self._comparisons.pairs
        counts = self._comparisons.weights * (pairs[:, 0] != pairs[:, 1])
        self.tie_rate_ = float(np.average(self._comparisons.ties, weights=counts))
        side_biases = report.side_biases(fitted, self.study_)
        self.side_bias_ = report.mean_over_verdicts(consensus, side_biases)
        self.groups_ = report.unlinked_groups(consensus)
        self.n_iter_ = consensus.features.n_rounds

    def _describe_scale(self, is_validity_open: bool) -> None:
        validity = self._scale.validity
        self.validity_ = validity.mean
        self.validity_interval_ = validity.interval if is_validity_open else (np.nan, np.nan)
        population = self._scale.population
        low, high = np.quantile(population.shifts, [0.05, 0.95])
        self.marginal_shift_ = float(population.shifts.mean())
        self.marginal_shift_interval_ = float(low), float(high)
        self.marginal_stretch_ = float(population.stretches.mean())
        self.known_weight_ = self._scale.known_weight
        self.n_known_ = len(self._scale.known.rows)

    def _describe_rows(
        self, X: Any, comparisons: Comparisons | ArrayLike, features: Floats
    ) -> None:
        ids = X.index if isinstance(X, pd.DataFrame) else _item_names(X, comparisons)
        ids = range(len(features)) if ids is None else ids
        self._ids = ids if isinstance(ids, pd.MultiIndex) else pd.Index(ids, name="id")
        self._feature_means = features.mean(axis=0)

    def _cautions(self, X: Floats, bounds: Ranges, ids: Any) -> Iterator[str]:
        if not bounds.holds(self._ranges):
            row, column = np.argwhere(np.not_equal(X, clip_outliers(X, bounds)))[0]
            yield (
                f"{bounds.rows_outside(X).sum()} of {len(X)} rows have an extreme value: "
                f"{self._describe_cell(X, row, column)}. Each is moved to the end of its column's "
                'ordinary values. If it is a code for "missing", fill it in.'
            )
        yield from report.cautions(self._consensus, ids)
        if self.scale_source_ == "known values" and self.known_weight_ < 0.5:
            yield (
                "The judges do not find the known items typical of the rest, so the scale may be"
                " far off. Measure some items that are chosen at random, or give a marginal."
            )

    def _report(self, fraction: float, stage: str) -> None:
        if callable(self.verbose):
            self.verbose(fraction, stage)
        elif self.verbose:
            print(f"{type(self).__name__}: {fraction:4.0%} {stage}", file=sys.stderr, flush=True)

    def _check_known(self, known: Any, X: Any, comparisons: Comparisons | ArrayLike) -> Known:
        if known is not None and not isinstance(known, Mapping | pd.Series):
            raise ValueError(
                f"known must be a dict or a Series, from items to their values, not {type(known)}."
            )
        if known is None or not len(known):
            return Known(np.empty(0, dtype=np.intp), np.empty(0))
        names, given = zip(*known.items(), strict=True)
        rows = self._rows_named(names, X, comparisons)
        values = finite_numbers(given, "known")
        if values.ndim > 1 or pd.Index(rows[rows >= 0]).has_duplicates:
            raise ValueError("known must give each of its items one value.")
        return Known(rows[rows >= 0], values[rows >= 0])

    def _check_parameters(self) -> None:
        is_number = isinstance(self.validity, Real) and 0 < float(self.validity) <= 1
        if not is_number and not (isinstance(self.validity, str) and self.validity == "auto"):
            raise ValueError(
                f"validity must be 'auto' or a number in (0, 1], not {self.validity!r}."
            )
        if not isinstance(self.random_state, Integral | np.random.RandomState | None):
            raise ValueError(
                "random_state must be an integer, a RandomState or None, not"
                f" {self.random_state!r}."
            )
        if not (callable(self.verbose) or isinstance(self.verbose, Integral | np.bool_ | None)):
            raise ValueError(f"verbose must be True, False or a callable, not {self.verbose!r}.")
        if isinstance(self.regressor, str):
            self._check_choice("regressor", ("auto", "linear"))
        elif not _takes_weights(self.regressor):
            raise ValueError(
                "regressor must be 'auto', 'linear' or a scikit-learn regressor that takes"
                f" sample_weight, not {self.regressor!r}."
            )


def _takes_weights(regressor: Any) -> bool:
    if not (isinstance(regressor, BaseEstimator) and is_regressor(regressor)):
        return False
    _, final_step = weight_keyword(regressor)
    return bool(has_fit_parameter(final_step, "sample_weight"))


def _item_names(X: Any, comparisons: Comparisons | ArrayLike) -> Any:
    """The rows' ids, if the comparisons name them so."""
    if not isinstance(comparisons, Comparisons) or comparisons.ids is None:
        return None
    return comparisons.ids if X is None else X.index.to_numpy()


_thread_pools = cache(ThreadpoolController)


def _one_thread() -> AbstractContextManager[object]:
    """The order of a parallel sum depends on the number of threads, and the results must not."""
    return _thread_pools().limit(limits=1)
