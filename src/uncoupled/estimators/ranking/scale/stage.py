"""Putting a consensus on the target's scale."""

from dataclasses import replace

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.consensus import Consensus
from uncoupled.estimators.ranking.learners.linear import LinearScore
from uncoupled.estimators.ranking.predictor import Predictor
from uncoupled.estimators.ranking.scale.calibration import Calibration
from uncoupled.estimators.ranking.scale.population import Population, census_size
from uncoupled.estimators.ranking.scale.quantiles import Quantiles
from uncoupled.estimators.ranking.scale.result import Known, Scale, ScaleSource
from uncoupled.estimators.ranking.scale.update import Correction
from uncoupled.estimators.ranking.scale.validity import Discount, Validity
from uncoupled.estimators.ranking.scale.with_known import with_known_values
from uncoupled.marginals.base import Marginal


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
    # Only a linear model can be saved, and so only it must hide the marginal's values.
    population = Population.of(
        marginal,
        n_items,
        may_differ=source in ("marginal", "known values"),
        is_pooled=bool(X.shape[1]) and isinstance(consensus.trend.score, LinearScore),
    )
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
        census = marginal.ppf(priors.quantiles(len(X)))
        population = replace(population, quantiles=Quantiles.of_census(census))
    scale = Scale(consensus, predictor, population, validity, known)
    return with_known_values(scale, X, source) if len(known.rows) else scale


def _inferred_validity(consensus: Consensus, population: Population) -> Validity:
    blur_variances = consensus.fitted.blurs**2
    # r multiplies the consensus, so each τ counts by how far it spreads the items.
    chances = consensus.fitted.blur_chances * consensus.fitted.signals + 1e-300
    if not consensus.fitted.likeliest.noise.tie_margin:
        # Equal targets were put in a random order, which is no error.
        blur_variances = np.maximum(blur_variances - 2 * population.tied_variance, 0)
    return Validity.inferred(blur_variances, chances / chances.sum())
