"""The posterior of z, averaged over the judges' blur τ.

Verdicts often cannot show τ: a knockout has no upset to count, and the log of a good sort looks like
coin flips. So the posterior is found at each point of a grid of τ, and the points are weighed by
their prior and their evidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from scipy.stats import norm

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.consensus.judges import CARES, JudgeEstimates
from uncoupled.estimators.ranking.consensus.parameters import BLUR_RANGE, Parameters
from uncoupled.estimators.ranking.consensus.propagation import ROUGH_TOLERANCE, Propagation
from uncoupled.estimators.ranking.consensus.sites import ExactSites, Normals

MAX_EXACT_UNKNOWNS = 1000
MANY_CHECKS = 1000  # So many verdicts pin τ down, and one point of the grid is enough.
GRID_STEP = 0.8  # In log τ.
EXACT_BLUR = 0.002  # It stands for 0, at which the sweeps would not settle.
NEGLIGIBLE = 5.0  # The walk along the grid ends this far below the best log posterior.
# Coin flips and an exact sort are two modes with a shallow dip between them. So the walk goes on
# while the log evidence for each verdict is this close to that of chance.
NEAR_CHANCE = 0.03


class GridPoint(NamedTuple):
    """The posterior at one τ. `covariance` is a lower triangle, or None if it is not kept."""

    log_posterior: float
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
        The posterior of τ, in sds of z within a group.
    likeliest : Parameters
        Those at the likeliest point.
    slope, residual_variance : float
        The means of those parameters.
    residuals : Normals
        Of each item's ε, followed by each group's u.
    covariance : square array or None
        Of the same, where it is kept.
    judges : JudgeEstimates
    """

    blurs: Floats
    blur_chances: Floats
    likeliest: Parameters
    slope: float
    residual_variance: float
    residuals: Normals
    covariance: Floats | None
    judges: JudgeEstimates


def average_over_blur(state: Propagation) -> Average:
    """Go on from a settled, factorised state, with the exact covariance if that is affordable."""
    verdicts = state.verdicts
    # With fewer verdicts than items, the graph is nearly a forest, where factorising loses nothing.
    is_exact = state.sites.design.n_unknowns <= MAX_EXACT_UNKNOWNS
    is_exact &= len(verdicts) >= verdicts.n_items
    if is_exact:
        state = state.with_exact_covariance()
        state.run(ROUGH_TOLERANCE)
    elif verdicts.n_checks >= MANY_CHECKS:
        return at_one_blur(state)
    points = [_grid_point(state, _log_posterior(state))]
    for blurs in _grid_below(state.parameters.log_blur), _grid_above(state.parameters.log_blur):
        points += _walk(state.snapshot(), blurs, max(point.log_posterior for point in points))
    return _mixture(points)


def at_one_blur(state: Propagation) -> Average:
    """The posterior as it stands, with no average."""
    return _mixture([_grid_point(state, 0.0)])


def _grid_below(start: float) -> Floats:
    return np.append(np.arange(start, np.log(BLUR_RANGE[0]), -GRID_STEP)[1:], np.log(EXACT_BLUR))


def _grid_above(start: float) -> Floats:
    return np.arange(start, np.log(BLUR_RANGE[1]), GRID_STEP)[1:]


def _walk(state: Propagation, log_blurs: Floats, best: float) -> Iterator[GridPoint]:
    """The points at each log τ in turn, until they no longer matter."""
    # The evidence's error grows with the square of the drift, summed over the items.
    tolerance = min(ROUGH_TOLERANCE, 0.3 / np.sqrt(state.verdicts.n_items))
    by_chance = _log_chance_of_coin_flips(state)
    margin = NEAR_CHANCE * state.weights.sum()
    could_be_sort = best < by_chance + margin and len(state.verdicts) >= state.verdicts.n_items
    for log_blur in log_blurs:
        state.parameters = state.parameters.with_log_blur(log_blur)
        state.solve()
        if could_be_sort:  # Until its order has formed, a sort would pass for guesses.
            state.run(tolerance, learning=False, care=CARES[-1])
        state.run(tolerance, learning=False)
        point = _grid_point(state, _log_posterior(state))
        yield point
        best = max(best, point.log_posterior)
        is_in_dip = could_be_sort and point.log_posterior > by_chance - margin
        if point.log_posterior < best - NEGLIGIBLE and not is_in_dip:
            return


def _log_chance_of_coin_flips(state: Propagation) -> float:
    tie_rate = state.parameters.noise.tie_rate
    return float(
        state.weights @ np.log(np.where(state.verdicts.tied, tie_rate, (1 - tie_rate) / 2))
    )


def _log_posterior(state: Propagation) -> float:
    """Up to a constant, the log posterior chance of this point's cell of the grid."""
    log_blur = state.parameters.log_blur
    density = norm.pdf(log_blur, np.log(priors.BLUR_MEDIAN), priors.BLUR_LOG_SD)
    prior = (1 - priors.EXACT_JUDGES) * density * GRID_STEP
    if np.isclose(log_blur, np.log(EXACT_BLUR)):
        prior = priors.EXACT_JUDGES
    return state.log_evidence() + float(np.log(prior))


def _grid_point(state: Propagation, log_posterior: float) -> GridPoint:
    sites = state.sites
    return GridPoint(
        log_posterior=log_posterior,
        parameters=state.parameters,
        unknowns=Normals(sites.posterior.means - sites.prior.means, sites.posterior.variances),
        covariance=sites.covariance if isinstance(sites, ExactSites) else None,
        judges=state.panel.estimates,
    )


def _mixture(points: list[GridPoint]) -> Average:
    chances = softmax([point.log_posterior for point in points])
    means = np.array([point.unknowns.means for point in points])
    mean = chances @ means
    deviations = np.sqrt(chances)[:, None] * (means - mean)
    variances = chances @ np.array([point.unknowns.variances for point in points])
    covariance = None
    if points[0].covariance is not None:
        lower = sum(
            chance * point.covariance for chance, point in zip(chances, points, strict=True)
        )
        covariance = np.tril(lower) + np.tril(lower, -1).T + deviations.T @ deviations

    care, care_sd, lean = np.array([point.judges for point in points]).swapaxes(0, 1)
    mean_care = chances @ care
    care_variances = chances @ (care_sd**2 + (care - mean_care) ** 2)
    parameters = [point.parameters for point in points]
    return Average(
        blurs=np.array([each.blur for each in parameters]),
        blur_chances=chances,
        likeliest=parameters[chances.argmax()],
        slope=float(chances @ [each.slope for each in parameters]),
        residual_variance=float(chances @ [each.residual_variance for each in parameters]),
        residuals=Normals(mean, variances + (deviations**2).sum(axis=0)),
        covariance=covariance,
        judges=JudgeEstimates(mean_care, np.sqrt(care_variances), chances @ lean),
    )
