"""The chance of a verdict, ρ + (1 − 2ρ) Φ(t), for a standardised gap t between winner and loser."""

import numpy as np
from scipy.special import ndtr

from uncoupled.arrays import Floats

# The floor keeps every verdict possible. At a flip rate of ½, any order would explain the comparisons.
FLIP_RANGE = (1e-4, 0.49)
FLIP_PULL = 10.0  # An exponential prior with mean 0.1: without evidence, judges do not slip.


class Link:
    """Each verdict's `chance`, and its derivative `by_gap`."""

    def __init__(self, gaps: Floats, flip: float) -> None:
        self.gaps = np.clip(gaps, -12, 12)  # Nothing changes further out, but exp is slow to underflow.
        self.flip = flip
        self.chance = flip + (1 - 2 * flip) * ndtr(self.gaps)
        self.by_gap = (1 - 2 * flip) / np.sqrt(2 * np.pi) * np.exp(-0.5 * self.gaps**2)

    def log_posterior(self, weights: Floats) -> float:
        return float(weights @ np.log(self.chance) - FLIP_PULL * self.flip)

    def curvature(self) -> Floats:
        """−∂² log chance / ∂t². It is negative for an upset that is more likely a slip."""
        slope = self.by_gap / self.chance
        return slope * (slope + self.gaps)

    def scoring(self, slopes: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The gradient and Fisher information in k parameters and then ρ, from the (k, n) slopes of t."""
        odds = np.sqrt(weights / (self.chance * (1 - self.chance)))
        jacobian = np.empty((len(slopes) + 1, len(odds)))
        np.multiply(slopes, self.by_gap * odds, out=jacobian[:-1])
        jacobian[-1] = (1 - 2 * self.chance) / (1 - 2 * self.flip) * odds
        gradient = jacobian @ (odds * (1 - self.chance))
        information = jacobian @ jacobian.T
        gradient[-1] -= FLIP_PULL
        information[-1, -1] += FLIP_PULL**2
        return gradient, information


def bounded_step(gradient: Floats, information: Floats, low: float, high: float) -> Floats:
    """The Newton step whose last coordinate lies in [low, high]."""
    free, coupling = np.linalg.solve(
        information[:-1, :-1], np.column_stack([gradient[:-1], information[:-1, -1]])
    ).T
    remaining = np.maximum(information[-1, -1] - information[-1, :-1] @ coupling, 1e-12)
    last = np.clip((gradient[-1] - information[-1, :-1] @ free) / remaining, low, high)
    return np.append(free - coupling * last, last)
