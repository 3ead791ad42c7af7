"""The paper's three synthetic problems, each with the exact distribution of its target."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import stats

from uncoupled.arrays import Floats
from uncoupled.experiments.common import Config
from uncoupled.experiments.protocol.judges import judged_pairs
from uncoupled.experiments.protocol.trial import Labels, Trial, stream

KINDS = ("normal", "uniform", "lognormal")


def draw(kind: str, n: int, d: int, noise: float, rng: np.random.Generator) -> tuple[Floats, Floats, Any]:
    """(n, d) features, their targets, and the targets' frozen scipy distribution.

    With x ~ N(0, I), θ a random unit vector and ε ~ N(0, noise²), "normal" is y = θᵀx + ε and "lognormal" is
    its exponential. "uniform" is y ~ U(0, 1) with x₁ = y + ε. Each call draws a new θ, so training and test
    rows must come from one call.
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
    score, sd = X @ (direction / np.linalg.norm(direction)) + errors, np.hypot(1, noise)
    if kind == "normal":
        return X, score, stats.norm(scale=sd)
    return X, np.exp(score), stats.lognorm(sd)


def synthetic_trials(
    kind: str,
    seeds: list[int],
    conditions: dict[str, Config],
    n_unlabeled: int,
    n_test: int,
    d: int,
    noise: float,
) -> Iterator[tuple[int, Trial, Labels]]:
    """Generated data is quicker to draw again than to store."""
    n = n_unlabeled
    for seed in seeds:
        X, y, marginal = draw(kind, n + n_test, d, noise, stream(seed, "data"))
        # A method that takes a sample gets the exact marginal too, as evenly spaced quantiles.
        quantiles = marginal.ppf((np.arange(n) + 0.5) / n)
        for setting, condition in conditions.items():
            pairs, ties = judged_pairs(y[:n], condition, seed)
            trial = Trial(setting, X[:n], pairs, quantiles, X[n:], exact_marginal=marginal, ties=ties)
            yield seed, trial, Labels(y[:n], y[n:])
