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

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.consensus.judges import JudgeEstimates
from uncoupled.estimators.ranking.consensus.parameters import BLUR_RANGE, Parameters
from uncoupled.estimators.ranking.consensus.propagation import ROUGH_TOLERANCE, Propagation
from uncoupled.estimators.ranking.consensus.sites import ExactSites, Normals

MAX_EXACT_UNKNOWNS = 1000
MANY_CHECKS = 1000  # So many verdicts pin τ down, and one point of the grid is enough.
GRID_STEP = 0.8  # In log τ.
NEGLIGIBLE = 5.0  # The walk along the grid ends this far below the best log posterior.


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
        The posterior of τ, in sds of z.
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
    for step in -GRID_STEP, GRID_STEP:
        points += _walk(state.snapshot(), step, max(point.log_posterior for point in points))
    return _mixture(points)


def at_one_blur(state: Propagation) -> Average:
    """The posterior as it stands, with no average."""
    return _mixture([_grid_point(state, 0.0)])


def _walk(state: Propagation, step: float, best: float) -> Iterator[GridPoint]:
    """The points on one side of the start, until they no longer matter."""
    lowest, highest = np.log(BLUR_RANGE)
    while lowest <= state.parameters.log_blur + step <= highest:
        state.parameters = state.parameters.with_log_blur(state.parameters.log_blur + step)
        state.solve()
        # The evidence's error grows with the square of the drift, summed over the items.
        state.run(min(ROUGH_TOLERANCE, 0.3 / np.sqrt(state.verdicts.n_items)), learning=False)
        point = _grid_point(state, _log_posterior(state))
        yield point
        best = max(best, point.log_posterior)
        if point.log_posterior < best - NEGLIGIBLE:
            return


def _log_posterior(state: Propagation) -> float:
    return state.log_evidence() + state.parameters.log_blur_prior()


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
        lower = sum(chance * point.covariance for chance, point in zip(chances, points, strict=True))
        covariance = np.tril(lower) + np.tril(lower, -1).T + deviations.T @ deviations

    care, care_sd, lean = np.array([point.judges for point in points]).swapaxes(0, 1)
    mean_care = chances @ care
    care_variances = chances @ (care_sd**2 + (care - mean_care) ** 2)
    parameters = [point.parameters for point in points]
    return Average(
        blurs=np.sqrt([each.noise.blur_variance for each in parameters]),
        blur_chances=chances,
        likeliest=parameters[chances.argmax()],
        slope=float(chances @ [each.slope for each in parameters]),
        residual_variance=float(chances @ [each.residual_variance for each in parameters]),
        residuals=Normals(mean, variances + (deviations**2).sum(axis=0)),
        covariance=covariance,
        judges=JudgeEstimates(mean_care, np.sqrt(care_variances), chances @ lean),
    )
