"""Fit the line y ≈ c₁ F(y) + c₂ (1 − F(y)), which is RA's first step.

F is the marginal's CDF, so F(y) is the rank of the target y, from 0 to 1. The line has the
intercept c₂ and the slope c₁ − c₂. Appendix A.1 of the paper fits it by least absolute deviations,
and the authors' released code by least squares.
"""

import numpy as np

from uncoupled.arrays import Floats

MAX_BISECTIONS = 100
TOLERANCE = 1e-12  # A relative difference under this is rounding error.


def least_squares_line(ranks: Floats, y: Floats, weights: Floats) -> tuple[float, float]:
    """The c₁ and c₂ that minimise Σ weights · (y − c₁F − c₂(1 − F))², where F is `ranks`."""
    slope, c2 = np.polyfit(ranks, y, 1, w=np.sqrt(np.maximum(weights, 0)))
    return float(c2 + slope), float(c2)


def l1_line(ranks: Floats, y: Floats, weights: Floats) -> tuple[float, float]:
    """The c₁ and c₂ that minimise Σ weights · |y − c₁F − c₂(1 − F)|, where F is `ranks`.

    For a given slope, the best intercept is a weighted median. The error that remains is convex in
    the slope, so bisection on its derivative finds the best slope. Of several, it finds the least.
    """
    low = 0.0
    high = float(np.ptp(y))
    while _is_too_flat(high, ranks, y, weights):
        low = high
        high *= 2
    for _ in range(MAX_BISECTIONS):
        if high - low <= TOLERANCE * high:
            break
        middle = (low + high) / 2
        if _is_too_flat(middle, ranks, y, weights):
            low = middle
        else:
            high = middle
    slope = high
    c2 = _weighted_median(y - slope * ranks, weights)
    return c2 + slope, c2


def _is_too_flat(slope: float, ranks: Floats, y: Floats, weights: Floats) -> bool:
    """Whether a steeper line has less absolute error, when each line has its best intercept."""
    half_weight = weights.sum() / 2
    order = np.argsort(y - slope * ranks, kind="stable")
    sorted_weights = weights[order]
    # A point's weight counts as positive above the line, and as negative below it. The median
    # point lies on the line, and its weight is split between the two sides.
    weight_above = np.clip(np.cumsum(sorted_weights) - half_weight, 0, sorted_weights)
    signed_weights = 2 * weight_above - sorted_weights
    return bool(signed_weights @ ranks[order] > TOLERANCE * half_weight)


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values, kind="stable")
    middle = np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)
    return float(values[order[middle]])
