"""The paper's three synthetic problems, each with the exact distribution of its target."""

from typing import Any

import numpy as np
from scipy import stats

from uncoupled.arrays import Floats

KINDS = ("normal", "uniform", "lognormal")


def draw(
    kind: str, n: int, d: int, noise: float, rng: np.random.Generator
) -> tuple[Floats, Floats, Any]:
    """Draw (n, d) features and their targets, and give the targets' frozen SciPy distribution.

    With x ~ N(0, I), θ a random unit vector and ε ~ N(0, noise²), "normal" is y = θᵀx + ε and
    "lognormal" is its exponential. "uniform" is y ~ U(0, 1) with x₁ = y + ε. Each call draws a new
    θ, so training and test rows must come from one call.
    """
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(map(repr, KINDS))}, not {kind!r}.")
    direction = rng.standard_normal(d)  # First, so that a seed gives the same problem at every n.
    X = rng.standard_normal((n, d))
    errors = noise * rng.standard_normal(n)
    if kind == "uniform":
        y = rng.random(n)
        X[:, 0] = y + errors
        return X, y, stats.uniform()
    theta = direction / np.linalg.norm(direction)
    score = X @ theta + errors
    sd = np.hypot(1, noise)
    if kind == "normal":
        return X, score, stats.norm(scale=sd)
    return X, np.exp(score), stats.lognorm(sd)
