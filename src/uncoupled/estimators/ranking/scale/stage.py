"""Putting a consensus on the target's scale, and the fitted rows' estimates on that scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.belief import Belief, Factor
from uncoupled.estimators.ranking.consensus import Consensus
from uncoupled.estimators.ranking.predictor import Predictor, empty_draws
from uncoupled.estimators.ranking.scale.calibration import Calibration, with_moments
from uncoupled.estimators.ranking.scale.known import (
    KnownItems,
    MarginalPrior,
    Measured,
    as_normal,
    measure,
)
from uncoupled.estimators.ranking.scale.population import Population, census_size
from uncoupled.estimators.ranking.scale.quantiles import Quantiles
from uncoupled.estimators.ranking.scale.sampling import Summary, chance_random, chance_typical
from uncoupled.estimators.ranking.scale.update import (
    Correction,
    Observed,
    SideFeatures,
    mean_square,
    update,
)
from uncoupled.estimators.ranking.scale.validity import (
    Discount,
    Validity,
    truth,
)
from uncoupled.marginals.base import Marginal

MAX_SLOPE = 2  # Of c in a standardised z, but for the steps that few items make.
BLOCK_SIZE = 100
MAX_MEASURED = 1000  # More known values add little to r, a and s. All of them update the items.

ScaleSource = Literal["marginal", "census", "known values", "percentiles"]
"""What gives the estimates their units. Only a marginal or known values leave a and s open."""


class Known(NamedTuple):
    """The rows whose targets were measured, and those values."""

    rows: Indices
    values: Floats


@dataclass(frozen=True)
class Scale:
    """The fitted rows' targets, and the `predictor` of new rows' targets.

    Attributes
    ----------
    consensus : Consensus
    predictor : Predictor
    population : Population
        That of the fitted rows. It differs from the predictor's by holding a census whole.
    validity : Validity
    known : Known
    known_weight : float
        The chance that the known items are a random sample.
    updated_truth : Belief or None
        The belief about the fitted rows' t, if known values have updated it.
    """

    consensus: Consensus
    predictor: Predictor
    population: Population
    validity: Validity
    known: Known
    known_weight: float = np.nan
    updated_truth: Belief | None = None

    @cached_property
    def normal_scores(self) -> Belief:
        """The belief about the fitted rows' c. One that was never compared is like a new row."""
        predictor = self.predictor
        z = predictor.discount.apply(self.consensus.items, self.consensus.epsilons)
        means, variances = Calibration.of(z.means, z.variances).moments(z.means, z.variances)
        others = ~self.consensus.study.is_compared
        means[others], variances[others] = predictor.calibration.moments(
            z.means[others], z.variances[others]
        )
        return with_moments(
            z, means, variances, MAX_SLOPE / np.sqrt(z.means.var() + z.variances.mean())
        )

    @cached_property
    def truth(self) -> Belief:
        """The belief about the fitted rows' t."""
        belief = self.updated_truth or self.truth_from_verdicts(self.validity)
        return belief.plus(Factor.common(self.validity.sd * self.normal_scores.means))

    @property
    def error_groups(self) -> Indices | None:
        """The groups whose items share a part of e: those that were compared together, if any."""
        groupings = self.consensus.study.groupings
        return groupings[-1].labels if groupings else None

    def truth_from_verdicts(self, validity: Validity, feature_share: float = 0.0) -> Belief:
        """The same before any update by known values, and without the doubt about r."""
        share = (1 - feature_share) * priors.GROUP_ERROR_SHARE
        return truth(self.normal_scores, validity.mean, validity.sd, self.error_groups, share)

    def means(self) -> Floats:
        """E[y] for each fitted row."""
        return self._with_known(self.population.means(self.truth.means, self.truth.variances))

    def intervals(self, coverage: float) -> Floats:
        """(n, 2) central intervals."""
        intervals = self.population.intervals(self.truth.means, self.truth.variances, coverage)
        return self._with_known(intervals)

    def draws(self, n_draws: int, rng: np.random.Generator) -> Floats:
        """(n, n_draws) joint draws. Each gives the population's values to the rows in its order."""
        population = self.population
        known_scores = population.bounds(self.known.values).clip(-4, 4).mean(axis=0)
        known_t = (known_scores - population.shifts.mean()) / population.stretches.mean()
        draws = empty_draws(n_draws, len(self.truth.means))
        for draw, t in zip(draws, self.truth.draws(rng), strict=False):
            t[self.known.rows] = known_t
            draw[np.argsort(t)] = population.draw_sorted(len(t), rng)
        return self._with_known(draws.T)

    def target_slopes(self, z: Belief) -> Floats:
        """Roughly E[dy/dz] for each fitted row: an error in z matters as far as it moves y."""
        knots = np.linspace(z.means.min() - 1, z.means.max() + 1, 200)
        smooth = Calibration.of(z.means, np.full(len(z.means), z.variances.mean()))
        scores, _ = smooth.moments(knots, np.zeros(len(knots)))
        targets = self.population.quantiles(scores)
        sds = np.sqrt(z.variances)
        rises = np.interp(z.means + sds, knots, targets) - np.interp(z.means - sds, knots, targets)
        rises[self.known.rows] = 0
        return rises / (2 * sds)

    def _with_known(self, values: Floats) -> Floats:
        values.T[..., self.known.rows] = self.known.values
        return values


def fit_scale(
    consensus: Consensus,
    X: Floats,
    bounds: Ranges,
    marginal: Marginal,
    source: ScaleSource,
    stated_validity: float | None,
    known: Known,
) -> Scale:
    """Put the consensus on the marginal's scale. X was clipped to these `bounds`."""
    is_whole_census = census_size(marginal) == len(X)
    n_items = np.inf if is_whole_census else len(X) / consensus.features.items_per_row
    population = Population.of(marginal, n_items, may_differ=source in ("marginal", "known values"))
    if stated_validity is None:
        validity = _inferred_validity(consensus, population)
        discount = Discount.of(validity.mean, consensus.trend.variance, consensus.group_variance)
    else:
        validity = Validity.stated(stated_validity)
        discount = Discount()

    z = discount.apply(consensus.prior, np.zeros(len(X)))
    predictor = Predictor(
        bounds=bounds,
        trend=consensus.trend,
        discount=discount,
        calibration=Calibration.of(z.means, z.variances),
        validity=validity.mean,
        validity_sd=validity.sd,
        correction=Correction.none(X.shape[1]),
        population=population,
    )
    if is_whole_census:
        census = marginal.ppf((np.arange(len(X)) + 0.5) / len(X))
        population = replace(population, quantiles=Quantiles.of_census(census))
    scale = Scale(consensus, predictor, population, validity, known)
    return _with_known_values(scale, X, source) if len(known.rows) else scale


def _inferred_validity(consensus: Consensus, population: Population) -> Validity:
    blur_variances = consensus.fitted.blurs**2
    # r multiplies the consensus, so each τ counts by how far it spreads the items.
    chances = consensus.fitted.blur_chances * consensus.fitted.signals + 1e-300
    if not consensus.fitted.likeliest.noise.tie_margin:
        # Equal targets were put in a random order, which is no error.
        blur_variances = np.maximum(blur_variances - 2 * population.tied_variance, 0)
    return Validity.inferred(blur_variances, chances / chances.sum())


def _marginal_prior(source: ScaleSource, population: Population) -> MarginalPrior:
    if source == "known values":
        return MarginalPrior.flat()
    if source == "marginal":
        return MarginalPrior.near(population.sampling_error)
    return MarginalPrior.exact()


def _blocks(scale: Scale) -> list[Indices]:
    """Positions among the known items, in blocks that keep a group together."""
    rows = scale.known.rows
    groups = scale.error_groups
    keys = rows if groups is None else groups[rows]
    # By a hash, so that one more known value hardly changes which are used.
    order = np.lexsort([rows, pd.util.hash_array(keys)])[:MAX_MEASURED]
    return np.split(order, range(BLOCK_SIZE, len(order), BLOCK_SIZE))


def _chance_random(scale: Scale, source: ScaleSource, bounds: Floats) -> float:
    """The chance that the known items are a random sample, as judged from their first block."""
    some = _blocks(scale)[0]
    rows = scale.known.rows[some]
    c = scale.normal_scores.means
    consensus = Summary.of((c[rows] - c.mean()) / (c.std() + 1e-12))
    if source == "known values":
        return chance_typical(consensus)
    # A value that many items share stands for the mean of their scores.
    scores, noise = as_normal(bounds[:, some], np.zeros(len(rows)), np.ones(len(rows)))
    values = Summary.of(scores / (1 + noise) / np.sqrt(1 - scale.population.tied_variance))
    correlation = min(scale.validity.mean * c.std(), 0.99)
    errors = scale.truth.covariance(rows)
    return chance_random(
        values, consensus, correlation, errors, _marginal_prior(source, scale.population)
    )


def _measure(
    scale: Scale, source: ScaleSource, features: Floats, bounds: Floats, chance: float
) -> Measured:
    """The posterior of r, a, s and φ, from the known rows' `features` and `bounds`."""
    only_errors = scale.truth_from_verdicts(Validity.stated(0))
    blocks = []
    for block in _blocks(scale):
        rows = scale.known.rows[block]
        items = KnownItems(
            bounds=bounds[:, block],
            consensus=scale.normal_scores.means[rows],
            consensus_covariance=scale.normal_scores.covariance(rows),
            feature_covariance=features[block] @ features[block].T,
            error_covariance=only_errors.covariance(rows),
            chance_random=chance,
        )
        blocks.append(items)
    # With no marginal to fall back on, even untypical items must count in full.
    weight = 1 if source == "known values" else chance
    return measure(blocks, scale.validity, _marginal_prior(source, scale.population), weight)


def _with_known_values(scale: Scale, X: Floats, source: ScaleSource) -> Scale:
    """First find r, a and s. Then, at their means, update the other items."""
    rows = scale.known.rows
    c = scale.normal_scores
    side_features = SideFeatures.of(X, c.means)
    features = side_features.at(X[rows], c.means[rows])
    bounds = scale.population.bounds(scale.known.values)
    chance = _chance_random(scale, source, bounds)
    measured = _measure(scale, source, features, bounds, chance)

    validity = measured.validity
    feature_share = chance * measured.feature_share
    before = scale.truth_from_verdicts(validity, feature_share * mean_square(features))
    t_bounds = (bounds - measured.shifts.mean()) / measured.stretches.mean()
    values, noise = as_normal(t_bounds, before.means[rows], before.variances[rows])
    feature_variance = feature_share * (1 - validity.mean**2 - validity.sd**2)
    observed = Observed(rows, values, noise, offset_sd=1 - chance)
    after, beta, explained = update(before, observed, features, feature_variance)
    correction = side_features.correction(beta, explained)

    predictor = replace(
        scale.predictor,
        validity=validity.mean,
        validity_sd=validity.sd,
        correction=correction,
        population=scale.predictor.population.moved(measured.shifts, measured.stretches),
    )
    return replace(
        scale,
        predictor=predictor,
        population=scale.population.moved(measured.shifts, measured.stretches),
        validity=validity,
        known_weight=chance,
        updated_truth=correction.apply(after, X, c.means),
    )
