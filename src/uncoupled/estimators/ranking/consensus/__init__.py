"""The second stage of a fit: the score z = m(x) + u + ε that the judges agree on.

likelihood, judges   the chance of a verdict, and each judge's type
sites, propagation   the posterior of z, by expectation propagation
parameters           v, g, τ and the rest, which are learnt in the same sweeps
direction            which way round each judge is
rounds, trend        the loop that fits m, and its result
shortcut             the same for a linear m on very many verdicts
averaging            the average over τ, with the exact covariance on small studies
items                the belief about each fitted row
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.belief import Belief
from uncoupled.estimators.ranking.consensus import shortcut
from uncoupled.estimators.ranking.consensus.averaging import Average, at_one_blur, average_over_blur
from uncoupled.estimators.ranking.consensus.direction import (
    with_likelier_direction,
    with_likelier_judges,
)
from uncoupled.estimators.ranking.consensus.items import item_belief, selection_offset
from uncoupled.estimators.ranking.consensus.parameters import with_first_tie_margin
from uncoupled.estimators.ranking.consensus.propagation import (
    DAMPING,
    ROUGH_TOLERANCE,
    TOLERANCE,
    Propagation,
)
from uncoupled.estimators.ranking.consensus.rounds import (
    FeatureFit,
    Progress,
    fit_features,
    is_dense,
)
from uncoupled.estimators.ranking.consensus.trend import Trend
from uncoupled.estimators.ranking.learners import MeanFunction
from uncoupled.estimators.ranking.learners.linear import LinearScore, Ridge
from uncoupled.estimators.ranking.study import Study
from uncoupled.estimators.ranking.study.verdicts import Verdicts


class HeldOut(NamedTuple):
    """The verdicts that m was fitted to, and each one's gap as it is predicted without them."""

    verdicts: Verdicts
    gaps: Floats


@dataclass(frozen=True)
class Consensus:
    """What the verdicts and the features say of z, in the units in which it has variance 1.

    Attributes
    ----------
    study : Study
    trend : Trend
        It gives the belief about new rows.
    has_features : bool
    features : FeatureFit
    scores : (n_rows,) numbers
        Each fitted row's score, which is held out if the row was compared.
    prior : Belief
        About the fitted rows, given their features alone.
    selection : (float, float)
        The mean and sd of an offset that the compared rows share.
    fitted : Average
        The posterior given the verdicts that m was fitted to, which may be a part of the study's.
    held_out : HeldOut
    """

    study: Study
    trend: Trend
    has_features: bool
    features: FeatureFit
    scores: Floats
    prior: Belief
    selection: tuple[float, float]
    fitted: Average
    held_out: HeldOut

    @property
    def group_variance(self) -> float:
        """The part of the trend's variance that is u's."""
        return _variance_between_groups(self.study, self.fitted)

    @property
    def epsilons(self) -> Floats:
        """The mean of each fitted row's ε. A row with no verdict has that of its copies, or 0."""
        epsilons = self.prior.means - self.trend.slope * (self.scores - self.trend.centre)
        rows = self.study.verdicts.rows
        epsilons[rows] = self.posterior.residuals.means[: len(rows)]
        return epsilons

    @cached_property
    def posterior(self) -> Average:
        """Given all the verdicts. It is computed on first use, as it can cost more than the fit."""
        if self.held_out.verdicts is self.study.verdicts:
            return self.fitted
        state = self._restart()
        state.run(ROUGH_TOLERANCE)
        return average_over_blur(state)

    @cached_property
    def items(self) -> Belief:
        """The belief about the fitted rows, given their own verdicts too."""
        return self._items_given(self.posterior)

    def rough_items(self) -> Belief:
        """The same, or a single sweep's, where that saves much time and is close enough."""
        if self.held_out.verdicts is self.study.verdicts or is_dense(self.study.verdicts):
            return self.items
        state = self._restart()
        state.sweep(1 / DAMPING, learning=None)
        return self._items_given(at_one_blur(state))

    def _items_given(self, posterior: Average) -> Belief:
        chance_related = self.features.chance_related
        own_share = 1 - self.group_variance / self.trend.variance
        return item_belief(
            self.study, self.prior, own_share, posterior, chance_related, self.selection
        )

    def _restart(self) -> Propagation:
        """The fitted parameters, with all the verdicts still to be taken in."""
        verdicts = self.study.verdicts
        parameters = self.fitted.likeliest
        noise = with_first_tie_margin(parameters.noise, verdicts)
        return Propagation(
            self.study, replace(parameters, scores=self.scores[verdicts.rows], noise=noise)
        )


def infer_consensus(
    study: Study, X: Floats, model: MeanFunction, rng: np.random.Generator, progress: Progress
) -> Consensus:
    """Fit the consensus, with this `model` for m."""
    progress(0.0, "ranking the items")
    useful = study.verdicts
    if study.ties_are_equal_targets and X.shape[1]:
        useful = useful.select(np.flatnonzero(~useful.tied))
    verdicts = useful
    if model is Ridge and X.shape[1]:
        verdicts = shortcut.sample_if_many(useful, X.shape[1], rng)
    has_features = bool((X[verdicts.rows] != X[verdicts.rows[0]]).any())

    state = Propagation(study.with_verdicts(verdicts))
    state.run(ROUGH_TOLERANCE if has_features else TOLERANCE)
    state = with_likelier_judges(with_likelier_direction(state))
    features = FeatureFit(LinearScore(0.0, np.zeros(X.shape[1])))
    if has_features:
        features, state = fit_features(X, state, model, rng, progress)
    held_out = HeldOut(verdicts, _held_out_gaps(state, has_features))

    if has_features and verdicts is not useful:
        features = _refined(features, X, useful, state)
        scores = features.score(X)
    else:
        scores = _scores(features, X, state)
    fitted = average_over_blur(state)
    group_variance = _variance_between_groups(study, fitted)
    trend = _trend(features, fitted, group_variance, scores[study.verdicts.rows])
    prior, _ = trend.belief(X, scores)
    selection = selection_offset(X, prior, study.is_compared, features.chance_related)
    features = replace(features, error=None)  # The trend has it.
    return Consensus(
        study, trend, has_features, features, scores, prior, selection, fitted, held_out
    )


def _held_out_gaps(state: Propagation, has_features: bool) -> Floats:
    """From the features, or else from the other verdicts, less any of the same ranking."""
    verdicts = state.verdicts
    if has_features:
        return verdicts.gaps(state.parameters.scores)
    return state.sites.gaps(state.held_out_cavities()).means


def _refined(
    features: FeatureFit, X: Floats, verdicts: Verdicts, sample: Propagation
) -> FeatureFit:
    assert isinstance(features.score, LinearScore)
    score = shortcut.refine(features.score, X, verdicts, sample)
    # Where the sample holds few of the items, its error in m is far larger than the refined one.
    has_most_items = 2 * sample.verdicts.n_items > verdicts.n_items
    return replace(features, score=score, error=features.error if has_most_items else None)


def _scores(features: FeatureFit, X: Floats, state: Propagation) -> Floats:
    scores = np.zeros(len(X))
    is_other = ~state.study.is_compared
    scores[is_other] = features.score(X[is_other])
    scores[state.verdicts.rows] = state.parameters.scores
    return scores


def _variance_between_groups(study: Study, fitted: Average) -> float:
    """The variance of u among the rows, which is less than its prior's where groups are few."""
    variance = 0.0
    for grouping, prior_variance in zip(study.groupings, fitted.group_variances, strict=True):
        sizes = np.bincount(grouping.labels[grouping.labels >= 0])
        variance += prior_variance * (1 - sizes @ sizes / sizes.sum() ** 2)
    return float(variance)


def _trend(
    features: FeatureFit, fitted: Average, group_variance: float, item_scores: Floats
) -> Trend:
    """The trend, averaged over whether the features are related to z at all."""
    chance = features.chance_related
    # v is an estimate too, which widens the belief as in Student's t.
    n_distinct = len(fitted.likeliest.scores) / features.items_per_row
    inflation = 1 + 4 / n_distinct if fitted.likeliest.scores.any() else 1
    unsure_variance = (1 - chance**2) * fitted.slope**2 * fitted.likeliest.scores.var()
    return Trend(
        score=features.score,
        centre=float(item_scores.mean()),
        slope=chance * fitted.slope,
        variance=inflation * fitted.variance + group_variance + unsure_variance,
        error=None if features.error is None or not fitted.slope else features.error.scaled(chance),
        copies=features.copies,
    )
