"""The result of the third stage: the fitted rows' estimates, intervals and draws."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.belief import Belief, Factor
from uncoupled.estimators.ranking.consensus import Consensus
from uncoupled.estimators.ranking.predictor import Predictor, empty_draws
from uncoupled.estimators.ranking.scale.calibration import Calibration, with_moments
from uncoupled.estimators.ranking.scale.population import Population
from uncoupled.estimators.ranking.scale.validity import Validity, truth

MAX_SLOPE = 2  # Of c in a standardised z, but for the steps that few items make.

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
        z_sd = np.sqrt(z.means.var() + z.variances.mean())
        return with_moments(z, means, variances, MAX_SLOPE / z_sd)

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
            order = np.argsort(t)
            values = population.draw_sorted(len(t), rng)
            if population.is_census:  # The known items have taken their values out of it.
                order = order[~np.isin(order, self.known.rows)]
                values = _without(values, self.known.values)
            draw[order] = values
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


def _without(ordered: Floats, values: Floats) -> Floats:
    """The sorted array, less an entry for each of the values: its own, or the next free one."""
    ranks = np.arange(len(values))
    places = np.searchsorted(ordered, np.sort(values))
    others_below = np.minimum(np.maximum.accumulate(places - ranks), len(ordered) - len(values))
    return np.delete(ordered, others_below + ranks)
