"""The posterior of z, averaged over the judges' blur τ.

Verdicts often cannot show τ: a knockout has no upset to count, and the log of a good sort looks
like coin flips. So the posterior is found at each point of a grid of τ, and the points are weighed
by their prior and their evidence.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln, softmax
from scipy.stats import norm

from uncoupled.arrays import Floats
from uncoupled.estimators.copula import normal_quantiles
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.consensus.judges import MAX_CARE, JudgeEstimates
from uncoupled.estimators.ranking.consensus.parameters import BLUR_RANGE, Parameters, learn_trend
from uncoupled.estimators.ranking.consensus.propagation import ROUGH_TOLERANCE, Propagation
from uncoupled.estimators.ranking.consensus.sites import ExactSites, Normals
from uncoupled.estimators.ranking.study.verdicts import Verdicts

MAX_EXACT_UNKNOWNS = 1000
MANY_CHECKS = 10_000  # So many verdicts pin τ down, and one point of the grid is enough.
GRID_STEP = 0.8  # In log τ.
EXACT_BLUR = 0.002  # It stands for 0, at which the sweeps would not settle.
NEGLIGIBLE = 5.0  # The walk along the grid ends this far below the best log posterior.
# Coin flips and an exact sort are two modes with a shallow dip between them. So the walk goes on
# while the log evidence for each verdict is this close to that of chance.
NEAR_CHANCE = 0.03


class GridPoint(NamedTuple):
    """The posterior at one τ. `covariance` is a lower triangle, or None if it is not kept."""

    log_posterior: float
    blur: float
    signal: float
    parameters: Parameters
    unknowns: Normals
    covariance: Floats | None
    judges: JudgeEstimates


@dataclass(frozen=True)
class Average:
    """The moments of the mixture over the grid.

    Attributes
    ----------
    blurs, blur_chances : (n_points,) numbers
        The posterior of τ, in sds of z, less any differences between groups that no link shows.
        The first point is that of coin flips.
    signals : (n_points,) numbers
        The sd of the items' means at each point.
    likeliest : Parameters
        Those at the likeliest point, coin flips apart.
    slope, variance, group_variances : numbers
        The means of those parameters.
    residuals : Normals
        Of each item's ε, followed by each group's u.
    covariance : square array or None
        Of the same, where it is kept.
    judges : JudgeEstimates
    """

    blurs: Floats
    blur_chances: Floats
    signals: Floats
    likeliest: Parameters
    slope: float
    variance: float
    group_variances: Floats
    residuals: Normals
    covariance: Floats | None
    judges: JudgeEstimates


def average_over_blur(state: Propagation) -> Average:
    """Go on from a settled, factorised state, with the exact covariance if that is affordable."""
    verdicts = state.verdicts
    if verdicts.are_lone_rankings:
        return _with_prior_blur(at_one_blur(state))
    coin_flips = _coin_flips(state)
    # With fewer verdicts than items, the graph is nearly a forest, where factorising loses nothing.
    has_cycles = len(verdicts) >= verdicts.n_items
    is_small = state.sites.design.n_unknowns <= MAX_EXACT_UNKNOWNS
    is_exact = is_small and has_cycles and verdicts.ranking is None
    if is_exact:
        state = state.with_exact_covariance()
        state.run(ROUGH_TOLERANCE)
    start = _grid_point(state, _log_posterior(state))
    margin = NEAR_CHANCE * state.weights.sum()
    is_near_chance = start.log_posterior < coin_flips.log_posterior + margin
    could_be_sort = is_exact and is_near_chance and _is_acyclic(verdicts)
    floor = coin_flips.log_posterior - margin if could_be_sort else None

    points = [coin_flips, start]
    # The evidence of rankings is too rough for more than to tell them from coin flips.
    is_open = verdicts.n_checks < MANY_CHECKS and verdicts.ranking is None
    if is_exact or is_near_chance or is_open:
        log_blur = state.parameters.log_blur
        lowest, highest = np.log(BLUR_RANGE)
        below = np.append(np.arange(log_blur, lowest, -GRID_STEP)[1:], np.log(EXACT_BLUR))
        above = np.arange(log_blur, highest, GRID_STEP)[1:]
        points += _walk(state.snapshot(), below, points, floor)
        points += _walk(state.snapshot(), above, points, floor=None)
    return _mixture(points)


def at_one_blur(state: Propagation) -> Average:
    """The posterior as it stands, with no average."""
    point = _grid_point(state, 0.0)
    return _mixture([point._replace(log_posterior=-np.inf), point])


def _with_prior_blur(average: Average) -> Average:
    """A lone ranking's errors are a part of z, so τ's prior bears only on the validity."""
    blurs = priors.BLUR_MEDIAN * np.exp(priors.BLUR_LOG_SD * normal_quantiles(10))
    blurs *= np.sqrt(average.likeliest.variance / average.likeliest.within_variance)
    chances = np.full(len(blurs), (1 - priors.EXACT_JUDGES) / len(blurs))
    return replace(
        average,
        blurs=np.append([1 / EXACT_BLUR, EXACT_BLUR], blurs),
        blur_chances=np.append([0, priors.EXACT_JUDGES], chances),
        signals=np.ones(len(blurs) + 2),
    )


def _coin_flips(state: Propagation) -> GridPoint:
    """The point at which the verdicts say nothing of the items."""
    state = state.snapshot()
    state.parameters = replace(state.parameters, slope=0).with_log_blur(np.log(1 / EXACT_BLUR))
    state.sites.keep(np.zeros(len(state.verdicts), dtype=bool))
    state.solve()
    return _grid_point(state, state.log_evidence() + np.log(priors.COIN_FLIPS))


def _walk(
    state: Propagation, log_blurs: Floats, others: list[GridPoint], floor: float | None
) -> list[GridPoint]:
    """The points at each log τ in turn, until they are negligible.

    Where the verdicts could be a sort's, the walk goes on while the log posterior is above `floor`.
    """
    # The evidence's error grows with the square of the drift, summed over the items.
    tolerance = min(ROUGH_TOLERANCE, 0.3 / np.sqrt(state.verdicts.n_items))
    points: list[GridPoint] = []
    for log_blur in log_blurs:
        state.parameters = state.parameters.with_log_blur(log_blur)
        state.solve()
        if floor is not None:  # Until its order has formed, a sort would pass for guesses.
            state.run(tolerance, learning=learn_trend, care=MAX_CARE)
        state.run(tolerance, learning=learn_trend)
        points.append(_grid_point(state, _log_posterior(state)))
        best = max(point.log_posterior for point in others + points)
        lowest_wanted = best - NEGLIGIBLE if floor is None else min(best - NEGLIGIBLE, floor)
        if points[-1].log_posterior < lowest_wanted:
            break
    return points


def _log_posterior(state: Propagation) -> float:
    """Up to a constant, the log posterior chance of this point's cell of the grid."""
    log_blur = state.parameters.log_blur
    density = norm.pdf(log_blur, np.log(priors.BLUR_MEDIAN), priors.BLUR_LOG_SD)
    prior = (1 - priors.EXACT_JUDGES - priors.COIN_FLIPS) * density * GRID_STEP
    log_evidence = state.log_evidence()
    if np.isclose(log_blur, np.log(EXACT_BLUR)):
        prior = priors.EXACT_JUDGES
        log_evidence = max(log_evidence, _log_chance_of_one_order(state.verdicts))
    return log_evidence + float(np.log(prior))


def _log_chance_of_one_order(verdicts: Verdicts) -> float:
    """A bound on the evidence for exact judges, which propagation underrates on a sort's log.

    If no verdicts go round in a circle, then at least one of the n! orders agrees with them all.
    """
    if verdicts.tied.any() or verdicts.ranking is not None or not _is_acyclic(verdicts):
        return -np.inf
    # Each judge who never slips makes the next one likelier to, as in Pólya's urn.
    earlier = np.arange(verdicts.n_judges)
    chances = (priors.PRIOR_JUDGES * priors.NEVER_SLIPS + earlier) / (priors.PRIOR_JUDGES + earlier)
    return float(np.log(chances).sum() - gammaln(verdicts.n_items + 1))


def _is_acyclic(verdicts: Verdicts) -> bool:
    n = verdicts.n_items
    decisive = ~verdicts.tied
    wins = coo_array((verdicts.counts[decisive], tuple(verdicts.ends[:, decisive])), shape=(n, n))
    n_parts, _ = connected_components(wins, connection="strong")
    return bool(n_parts == n)


def _grid_point(state: Propagation, log_posterior: float) -> GridPoint:
    sites = state.sites
    parameters = state.parameters
    seen_variance = parameters.within_variance + state.group_levels().var()
    return GridPoint(
        log_posterior=log_posterior,
        blur=float(np.sqrt(parameters.noise.blur_variance / seen_variance)),
        signal=float(state.item_means().std()),
        parameters=parameters,
        unknowns=Normals(sites.posterior.means - sites.prior.means, sites.posterior.variances),
        covariance=sites.covariance if isinstance(sites, ExactSites) else None,
        judges=state.panel.estimates,
    )


def _mixture(points: list[GridPoint]) -> Average:
    """The first point is that of coin flips."""
    chances = softmax([point.log_posterior for point in points])
    means = np.array([point.unknowns.means for point in points])
    variances = np.array([point.unknowns.variances for point in points])
    # Only the order of z matters later, so the points' different spreads are no doubt about it.
    spreads = np.mean(means**2 + variances, axis=1)
    ratios = chances @ spreads / spreads
    means *= np.sqrt(ratios)[:, None]
    mean = chances @ means
    deviations = np.sqrt(chances)[:, None] * (means - mean)
    weights = chances * ratios
    covariance = None
    if points[-1].covariance is not None:
        lower = np.diag(weights[0] * variances[0])
        for weight, point in zip(weights[1:], points[1:], strict=True):
            lower += weight * point.covariance
        covariance = np.tril(lower) + np.tril(lower, -1).T + deviations.T @ deviations

    care, care_sd, lean = np.array([point.judges for point in points]).swapaxes(0, 1)
    mean_care = chances @ care
    care_variances = chances @ (care_sd**2 + (care - mean_care) ** 2)
    parameters = [point.parameters for point in points]
    return Average(
        blurs=np.array([point.blur for point in points]),
        blur_chances=chances,
        signals=np.array([point.signal for point in points]),
        likeliest=parameters[1 + chances[1:].argmax()],
        slope=float(chances @ [each.slope for each in parameters]),
        variance=float(chances @ [each.variance for each in parameters]),
        group_variances=chances @ np.array([each.group_variances for each in parameters]),
        residuals=Normals(mean, weights @ variances + (deviations**2).sum(axis=0)),
        covariance=covariance,
        judges=JudgeEstimates(mean_care, np.sqrt(care_variances), chances @ lean),
    )
