"""What is believed about the items' latent scores, and how much a verdict would add to that."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_ndtr

from uncoupled.arrays import Floats, Indices

MAX_GAP = 30  # In sds. Any further, and a verdict's information would underflow to zero.


class Scores(NamedTuple):
    """The posterior of each item's latent score z."""

    means: Floats
    variances: Floats
    slopes: Floats
    """E[dy/dz]. An error in z matters as far as it moves the target y."""
    noise: float = 0.0
    """τ², the variance of a judge's error on a difference."""

    @classmethod
    def unknown(cls, n_items: int) -> Self:
        """The prior, before any comparison: all items are alike."""
        return cls(np.zeros(n_items), np.ones(n_items), np.ones(n_items))


def variance_reductions(scores: Scores, pairs: Indices) -> Floats:
    """By how much a verdict on each of n pairs is expected to lower its items' variances, (n, 2).

    For item i this is I(t) vᵢ² / S². S² is the variance of the difference that the judge sees, t is
    the gap between the means over S, and I(t) = φ(t)² / (Φ(t) Φ(−t)) is the Fisher information.
    """
    variances = scores.variances[pairs]
    difference_variances = variances.sum(axis=1, keepdims=True) + scores.noise
    gaps = np.diff(scores.means[pairs]) / np.sqrt(difference_variances)
    gaps = np.clip(gaps, -MAX_GAP, MAX_GAP)
    information = np.exp(-(gaps**2) - log_ndtr(gaps) - log_ndtr(-gaps)) / (2 * np.pi)
    return information * variances**2 / difference_variances
