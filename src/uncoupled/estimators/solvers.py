"""Minimise a risk against pseudo-targets, over linear scores.

A row's score is θᵀa, where a = (1, whitened x). In these coordinates mean(a aᵀ) is the identity.
So least squares needs no solve, and BFGS starts with a good guess at the Hessian.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from uncoupled.arrays import Floats
from uncoupled.estimators.bregman import Loss
from uncoupled.estimators.whitening import Whitening

# On many rows, a pilot fit to about this many of them gives BFGS its start.
PILOT_ROWS = 30_000
PILOT_TOLERANCE = 1e-4
# There is no pilot if the pseudo-targets' variance would give its scores about this squared error.
PILOT_MAX_ERROR = 0.002
# Nor is there one if a single row has this much leverage on it.
PILOT_MAX_LEVERAGE = 0.01
# This share of the mean curvature is added in every direction, to cover those that the pilot's rows
# miss.
PILOT_CURVATURE_FLOOR = 0.01

# A score of this size saturates its link. If most rows have one, the risk's infimum is at infinity.
SATURATED_SCORE = 20.0
# Once a Newton step could gain no more than this, rounding error stops the line search.
NEGLIGIBLE_GAIN = 1e-13

# A function from θ to a value and its gradient.
Objective = Callable[[Floats], tuple[float, Floats]]


class Solution(NamedTuple):
    """The θ at which a solver stopped. If it did not converge, `failure` says why."""

    theta: Floats
    n_iter: int
    failure: str | None = None


def least_squares(targets: Floats, whitening: Whitening, alpha: float) -> Solution:
    """Solve the ridge regression of the `targets` on a, given `Whitening(X, targets)`."""
    coefficients = whitening.covariances / (1 + alpha * whitening.ridge)
    return Solution(np.append(targets.mean(), coefficients), n_iter=1)


def penalised_risk(
    X: Floats, targets: Floats, whitening: Whitening, loss: Loss, alpha: float
) -> Objective:
    """The mean loss plus the ridge penalty. Each evaluation makes one pass over X."""
    penalty = alpha * np.append(0, whitening.ridge)  # The intercept is not penalised.

    def objective(theta: Floats) -> tuple[float, Floats]:
        intercept, coef = whitening.on_blocks(theta)
        loss_sum = 0.0
        slope_sum = 0.0
        slope_products = np.zeros(X.shape[1])
        for rows, block in whitening.blocks(X):
            block_loss, slopes = loss.risk(block @ coef + intercept, targets[rows])
            loss_sum += block_loss
            slope_sum += slopes.sum()
            slope_products += slopes @ block
        value = loss_sum / len(X) + penalty @ theta**2
        gradient = whitening.from_blocks(slope_sum, slope_products) / len(X) + 2 * penalty * theta
        return value, gradient

    return objective


def minimise_risk(
    X: Floats,
    targets: Floats,
    whitening: Whitening,
    loss: Loss,
    alpha: float,
    tol: float,
    max_iter: int,
) -> Solution:
    """Minimise `penalised_risk` by BFGS, from θ = 0.

    On many rows, a pilot fit to a few of them comes first, which saves most passes over the rest.
    """
    stride = max(len(X) // PILOT_ROWS, 1)
    few_rows = X[::stride]

    def diverges(theta: Floats) -> bool:
        return alpha == 0 and _saturates(theta, few_rows, whitening)

    start = np.zeros(1 + len(whitening.ridge))
    penalty_hessian = np.diag(2 * alpha * np.append(0, whitening.ridge))
    # At θ = 0 every score is 0, so the loss's Hessian is its curvature at 0 times the identity.
    hessian = np.diag(loss.curvature(start)) + penalty_hessian

    design = _pilot_design(few_rows, targets, whitening) if stride > 2 else None
    if design is not None:
        pilot_risk = penalised_risk(
            np.ascontiguousarray(few_rows), targets[::stride], whitening, loss, alpha
        )
        pilot = bfgs(pilot_risk, start, hessian, max(tol, PILOT_TOLERANCE), max_iter, diverges)
        if pilot.failure is None:
            start = pilot.theta
            hessian = _pilot_hessian(design, loss.curvature(design @ start), penalty_hessian)

    risk = penalised_risk(X, targets, whitening, loss, alpha)
    return bfgs(risk, start, hessian, tol, max_iter, diverges)


def _saturates(theta: Floats, X: Floats, whitening: Whitening) -> bool:
    """Whether most rows have a score at which the link is flat."""
    # The norm of θ is the scores' root mean square. It is a cheap first test, but a few outliers
    # are enough to pass it.
    if np.linalg.norm(theta) < SATURATED_SCORE / 2:
        return False
    intercept, coef = whitening.on_features(theta)
    return bool(np.median(np.abs(X @ coef + intercept)) > SATURATED_SCORE)


def _pilot_design(few_rows: Floats, targets: Floats, whitening: Whitening) -> Floats | None:
    """The vector a of each of the pilot's rows, or None if a fit to them could mislead."""
    n_rows = len(few_rows)
    n_coefficients = 1 + len(whitening.ridge)
    # With few comparisons, the pseudo-targets are spikes, and a part says little about the whole.
    if targets.var() * n_coefficients >= PILOT_MAX_ERROR * n_rows:
        return None
    design = np.column_stack([np.ones(n_rows), whitening.transform(few_rows)])
    # A coefficient that rests on a handful of rows could end where the link is flat, and stay.
    squared_norms = np.einsum("ij,ij->i", design, design)
    if squared_norms.max() >= PILOT_MAX_LEVERAGE * n_rows:
        return None
    return design


def _pilot_hessian(design: Floats, curvature: Floats, penalty_hessian: Floats) -> Floats:
    """Estimate the whole risk's Hessian from the loss's curvature at each of the pilot's rows."""
    loss_hessian = (design.T * curvature) @ design / len(design)
    floor = PILOT_CURVATURE_FLOOR * curvature.mean() * np.eye(len(loss_hessian))
    return loss_hessian + penalty_hessian + floor


def bfgs(
    objective: Objective,
    start: Floats,
    hessian: Floats,
    tol: float,
    max_iter: int,
    diverges: Callable[[Floats], bool] = lambda theta: False,
) -> Solution:
    """Descend from `start`, with `hessian` as the first guess at the Hessian.

    The descent stops when the gradient's norm is under `tol`, or when θ `diverges`.
    """
    inverse = np.linalg.inv(hessian)
    symmetric_inverse = (inverse + inverse.T) / 2  # SciPy refuses even a rounding error.
    options = {"gtol": tol, "norm": 2, "maxiter": max_iter, "hess_inv0": symmetric_inverse}

    def stop_if_diverging(theta: Floats) -> None:
        if diverges(theta):
            raise StopIteration

    result = minimize(
        objective, start, jac=True, method="BFGS", options=options, callback=stop_if_diverging
    )
    gradient = result.jac
    converged = np.linalg.norm(gradient) <= tol or gradient @ inverse @ gradient < NEGLIGIBLE_GAIN
    failure = None
    if diverges(result.x):
        failure = "the coefficients grow without bound. Add comparisons, or set alpha above 0."
    elif not converged:
        failure = (
            f"the gradient is not zero after {result.nit} iterations. Raise max_iter or alpha."
        )
    return Solution(result.x, result.nit, failure)
