"""The steps by which known values update a scale that was fitted without them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.scale.known import (
    KnownItems,
    MarginalPrior,
    Measured,
    as_normal,
    measure,
)
from uncoupled.estimators.ranking.scale.population import Population
from uncoupled.estimators.ranking.scale.result import Scale, ScaleSource
from uncoupled.estimators.ranking.scale.sampling import Summary, chance_random, chance_typical
from uncoupled.estimators.ranking.scale.update import Observed, SideFeatures, mean_square, update
from uncoupled.estimators.ranking.scale.validity import Validity

BLOCK_SIZE = 100
MAX_MEASURED = 1000  # More known values add little to r, a and s.
MAX_LOADINGS = 20_000_000  # Known values times shared errors, in the update of the other items.


def with_known_values(scale: Scale, X: Floats, source: ScaleSource) -> Scale:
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
    n_errors = before.n_shared_errors + features.shape[1]
    used = _order_of_use(scale)[: max(MAX_LOADINGS // n_errors, BLOCK_SIZE)]
    observed = Observed(rows[used], values[used], noise[used], offset_sd=1 - chance)
    after, beta, explained = update(before, observed, features[used], feature_variance)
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


def _marginal_prior(source: ScaleSource, population: Population) -> MarginalPrior:
    if source == "known values":
        return MarginalPrior.flat()
    if source == "marginal":
        return MarginalPrior.near(population.sampling_error)
    return MarginalPrior.exact()


def _order_of_use(scale: Scale) -> Indices:
    """Positions among the known items, with each group's together.

    They are in the order of a hash, so that one more known value hardly changes which come first.
    """
    rows = scale.known.rows
    groups = scale.error_groups
    keys = rows if groups is None else groups[rows]
    return np.lexsort([rows, pd.util.hash_array(keys)])


def _blocks(scale: Scale) -> list[Indices]:
    order = _order_of_use(scale)[:MAX_MEASURED]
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
