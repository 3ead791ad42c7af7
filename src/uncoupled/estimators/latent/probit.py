"""Probit regression on pair differences, with a flip rate and a ridge penalty that the data choose."""

from typing import NamedTuple

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.link import FLIP_RANGE, Link, bounded_step

ALPHA_RANGE = (1e-6, 1e4)
MAX_STEPS = 40
TOLERANCE = 1e-3  # Of the log posterior: the last step was a small part of a standard error.


class Probit(NamedTuple):
    theta: Floats
    flip: float
    alpha: float
    information: Floats
    """Of θ, without the penalty."""
    n_iter: int


def fit_probit(
    differences: Floats,
    weights: Floats,
    ridge: Floats,
    *,
    start: Probit | None = None,
    flip: float | None = None,
    alpha: float | None = None,
) -> Probit:
    """Fisher scoring for θ ~ N(0, 1 / (α · ridge)), from (k, n) differences of winners' and losers' features.

    Unless they are given, ρ is fitted with θ, and α by MacKay's update of the evidence.
    """
    slopes = differences / np.sqrt(2)
    k = len(slopes)
    flips = FLIP_RANGE if flip is None else (flip, flip)
    theta, strength = (start.theta, start.alpha) if start else (np.zeros(k), 1.0)
    link = Link(theta @ slopes, flips[0])
    for n_iter in range(1, MAX_STEPS + 1):
        gradient, information = link.scoring(slopes, weights)
        of_theta = information[:k, :k].copy()
        previous = strength
        if alpha is not None:
            strength = alpha
        elif n_iter > 2:
            determined = np.trace(np.linalg.solve(of_theta + np.diag(strength * ridge), of_theta))
            strength = float(np.clip(determined / (ridge @ theta**2 + 1e-100), *ALPHA_RANGE))
        penalty = strength * ridge
        gradient[:k] -= penalty * theta
        information[:k, :k] += np.diag(penalty)
        step = bounded_step(gradient, information, flips[0] - link.flip, min(flips[1] - link.flip, 0.1))

        before = link.log_posterior(weights) - penalty @ theta**2 / 2
        for size in 0.5 ** np.arange(12):
            moved = theta + size * step[:k]
            trial = Link(moved @ slopes, link.flip + size * step[k])
            gain = trial.log_posterior(weights) - penalty @ moved**2 / 2 - before
            if gain >= 0:
                theta, link = moved, trial
                break
        settled = alpha is not None or (n_iter > 2 and abs(np.log(strength / previous)) < 0.05)
        if gain < TOLERANCE and settled:
            break
    return Probit(theta, float(link.flip), strength, of_theta, n_iter)
