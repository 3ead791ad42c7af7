"""Minimising a risk against pseudo-targets, over linear scores θᵀa with a = (1, whitened x)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from uncoupled.arrays import Floats
from uncoupled.estimators.bregman import Loss
from uncoupled.estimators.whitening import Whitening

PILOT_ROWS = 30_000
# A score with this sd saturates its link on nearly every row: the risk's infimum lies at infinity.
RUNAWAY_SCORE = 100.0

Objective = Callable[[Floats], tuple[float, Floats]]


class Solution(NamedTuple):
    theta: Floats
    n_iter: int
    failure: str | None = None


def least_squares(X: Floats, targets: Floats, whitening: Whitening, alpha: float) -> Solution:
    """Solve mean(a aᵀ) θ = mean(t a). Whitened, the matrix is the identity, plus the penalty."""
    mean = targets.mean()
    products = sum((targets[rows] - mean) @ block for rows, block in whitening.blocks(X))
    theta = whitening.from_blocks(0.0, np.asarray(products)) / len(X)
    theta[0] = mean
    theta[1:] /= 1 + alpha * whitening.ridge
    return Solution(theta, 1)


def penalised_risk(X: Floats, targets: Floats, whitening: Whitening, loss: Loss, alpha: float) -> Objective:
    """θ ↦ the risk and its gradient, in one pass over X."""
    penalty = alpha * np.concatenate([[0], whitening.ridge])

    def objective(theta: Floats) -> tuple[float, Floats]:
        intercept, coef = whitening.on_blocks(theta)
        risk, total, products = 0.0, 0.0, np.zeros(X.shape[1])
        for rows, block in whitening.blocks(X):
            value, slopes = loss.risk(block @ coef + intercept, targets[rows])
            risk += value
            total += slopes.sum()
            products += slopes @ block
        gradient = whitening.from_blocks(total, products) / len(X)
        return risk / len(X) + penalty @ theta**2, gradient + 2 * penalty * theta

    return objective


def minimise_risk(
    X: Floats, targets: Floats, whitening: Whitening, loss: Loss, alpha: float, tol: float, max_iter: int
) -> Solution:
    """BFGS from θ = 0. On many rows, a fit to a few of them first saves most passes over the rest."""
    stride = max(len(X) // PILOT_ROWS, 1)
    few_rows, few_targets = np.ascontiguousarray(X[::stride]), targets[::stride]
    a = np.column_stack([np.ones(len(few_rows)), whitening.transform(few_rows)])
    penalty = 2 * alpha * np.concatenate([[0], whitening.ridge])

    def descend(rows: Floats, t: Floats, start: Floats, tolerance: float) -> Solution:
        curvature = loss.curvature(a @ start)
        # The floor covers directions that the few rows miss.
        hessian = (a.T * curvature) @ a / len(a) + np.diag(penalty + 0.01 * curvature.mean())
        return bfgs(penalised_risk(rows, t, whitening, loss, alpha), start, hessian, tolerance, max_iter)

    start = np.zeros(a.shape[1])
    # With few comparisons the pseudo-targets are spikes, and a part of them says little about the whole.
    if stride > 2 and targets.var() * len(start) < 0.002 * len(few_rows):
        pilot = descend(few_rows, few_targets, start, max(tol, 1e-4))
        if pilot.failure is None:
            start = pilot.theta
    return descend(X, targets, start, tol)


def bfgs(objective: Objective, start: Floats, hessian: Floats, tol: float, max_iter: int) -> Solution:
    """Descend until the gradient's norm is under `tol`, from a first guess at the Hessian."""
    inverse = np.linalg.inv(hessian)
    options = {"gtol": tol, "norm": 2, "maxiter": max_iter, "hess_inv0": (inverse + inverse.T) / 2}

    def stop_runaway(theta: Floats) -> None:
        if np.linalg.norm(theta) > RUNAWAY_SCORE:
            raise StopIteration

    result = minimize(objective, start, jac=True, method="BFGS", options=options, callback=stop_runaway)
    failure = None
    if np.linalg.norm(result.x) > RUNAWAY_SCORE:
        failure = "the coefficients grow without bound. Add comparisons, or set alpha above 0."
    elif np.linalg.norm(result.jac) > max(tol, 1e-7):  # Below that, rounding stops the line search.
        failure = f"the gradient is not zero after {result.nit} iterations. Raise max_iter or alpha."
    return Solution(result.x, result.nit, failure)
