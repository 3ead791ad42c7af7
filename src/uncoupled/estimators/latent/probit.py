"""The fast path: a probit regression of the verdicts on the differences of their items' features.

Averaged over ε, z₁ − z₂ ~ N(θᵀ(x₁ − x₂), 2v). So a linear m can be fitted without any item's
posterior.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.likelihood import Likelihood, Percept
from uncoupled.estimators.latent.observations import Observations
from uncoupled.estimators.latent.posterior import Posterior
from uncoupled.estimators.ranking.learners.linear import LinearScore
from uncoupled.estimators.whitening import Whitening

GRADIENT_TOLERANCE = 2  # In standard errors of θ.


def refine(
    score: LinearScore, X: Floats, observations: Observations, pilot: Posterior
) -> LinearScore:
    """The direction that suits all `observations`, with the mean and spread that the pilot gave the
    score.

    The probit treats verdicts as independent, so its own scale is too small on pairs chosen to be
    close.
    """
    if not pilot.scale or not score.coef.any():
        return score
    noise = pilot.noise._replace(flip_rate=pilot.flip_rate)

    def likelihood(verdicts: Observations, gaps: Floats) -> Likelihood:
        return Likelihood(Percept(verdicts, gaps, 2 * pilot.variance, noise))

    # L-BFGS works in units of θ's standard errors, so the pilot's curvature leaves it a few passes
    # to make.
    few, start = pilot.observations, pilot.scale * score.coef
    whitening = Whitening(X)
    differences = few.gaps(whitening.transform(X[few.rows]))
    slopes = likelihood(few, few.gaps(X[few.rows] @ start)).slope
    information = (differences.T * (few.weights * slopes**2)) @ differences
    information *= observations.weights.sum() / few.weights.sum()
    # For rare features, which the pilot may have missed.
    floor = 1 + 0.05 * information.diagonal().mean()
    root = np.linalg.cholesky(information + floor * np.eye(len(information)))
    basis = solve_triangular(root, whitening.basis.T, lower=True).T
    first, second = observations.rows[observations.ends]

    def objective(step: Floats) -> tuple[float, Floats]:
        scores = X @ (start + basis @ step)
        verdicts = likelihood(observations, scores[first] - scores[second])
        slopes = observations.weights * verdicts.slope
        by_row = np.bincount(first, slopes, len(X)) - np.bincount(second, slopes, len(X))
        return -observations.weights @ np.log(verdicts.chance), -by_row @ X @ basis

    options = {"gtol": GRADIENT_TOLERANCE, "ftol": 0, "maxiter": 50}
    newton = -objective(np.zeros(len(root)))[1]
    result = minimize(objective, newton, jac=True, method="L-BFGS-B", options=options)
    step = result.x - result.jac
    coef, rows = start + basis @ step, X[few.rows]
    coef *= score(rows).std() / (rows @ coef).std()
    return LinearScore(score(rows).mean() - (rows @ coef).mean(), coef)
