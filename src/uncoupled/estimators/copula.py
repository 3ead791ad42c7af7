"""Relate a ranker's accuracy to the target, through a Gaussian copula.

A value's normal score is Φ⁻¹ of its rank, where Φ is the standard normal CDF. The copula takes the
normal scores of a ranker's output and of the target to be jointly normal, with correlation r.
`ShrunkRanker` finds r from the ranker's accuracy, and then predicts the target's conditional mean.
"""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from uncoupled.arrays import Floats
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import mid_rank

# The conditional mean is tabulated at these normal scores.
GRID, GRID_STEP = np.linspace(-5, 5, 2001, retstep=True)
# The pairs of this many evenly spaced quantiles stand for random pairs of items.
N_QUANTILES = 256


def copula_correlation(observed_accuracy: float, marginal: Marginal, tie_share: float) -> float:
    """The correlation r under which a ranker has the `observed_accuracy` on random pairs.

    For a continuous target and no ties, r = sin(π (accuracy − ½)). The accuracy is that on the
    pairs which were not called a tie, and `tie_share` is the share that were. If the accuracy is
    NaN, or at most ½, the result is 0.
    """
    if np.isnan(observed_accuracy) or observed_accuracy <= 0.5:
        return 0.0
    gaps = _gaps_of_decided_pairs(marginal, tie_share)

    def excess_accuracy(correlation: float) -> float:
        noise_sd = np.sqrt(2 * (1 - correlation**2))
        expected_accuracy = ndtr(correlation * gaps / noise_sd).mean()
        return float(expected_accuracy - observed_accuracy)

    almost_one = 1 - 1e-9
    if excess_accuracy(almost_one) <= 0:
        return 1.0
    return float(brentq(excess_accuracy, 0, almost_one, xtol=1e-6))


def _gaps_of_decided_pairs(marginal: Marginal, tie_share: float) -> Floats:
    """The gaps between the targets' normal scores, in random pairs that were not called a tie.

    The ties are taken to be the closest pairs. Two equal targets get a gap of 0, since any ranker
    puts them in the judge's order half of the time.
    """
    scores = normal_quantiles(N_QUANTILES)
    targets = marginal.ppf(ndtr(scores))
    lower, higher = np.triu_indices(N_QUANTILES, 1)
    score_gaps = scores[higher] - scores[lower]
    target_gaps = targets[higher] - targets[lower]
    closest_first = np.lexsort((score_gaps, target_gaps))
    n_ties = min(int(tie_share * len(closest_first)), len(closest_first) - 1)
    decided = closest_first[n_ties:]
    return np.where(target_gaps > 0, score_gaps, 0)[decided]


def conditional_mean(scores: Floats, correlation: float, marginal: Marginal) -> Floats:
    """The target's mean, given each of a ranker's normal `scores`.

    For a score s, it is the mean of F⁻¹(Φ(r s + √(1 − r²) e)) over e ~ N(0, 1). That is the curve
    F⁻¹(Φ(·)), smoothed by a Gaussian kernel and read at r s.
    """
    noise_sd = np.sqrt(1 - correlation**2)
    targets = np.asarray(marginal.ppf(ndtr(GRID)), dtype=float)
    means = gaussian_filter(targets, noise_sd / GRID_STEP, mode="nearest", truncate=GRID[-1])
    return np.interp(correlation * scores, GRID, means)


def normal_scores(ordered: Floats, values: Floats) -> Floats:
    """Φ⁻¹ of each value's mid-rank in the sorted sample `ordered`.

    A value beyond the sample gets the rank of the nearest end, so that its score is finite.
    """
    within_sample = np.clip(values, ordered[0], ordered[-1])
    return ndtri(mid_rank(ordered, within_sample))


def normal_quantiles(n: int) -> Floats:
    """An ideal standard normal sample: the quantiles at `n` evenly spaced mid-ranks."""
    return ndtri((np.arange(n) + 0.5) / n)
