"""Make a marginal from a few published percentiles, such as a wage survey's.

A percentile's normal score is Φ⁻¹ of its level, where Φ is the standard normal CDF. Against these
scores, the quantiles of a normal distribution lie on a straight line, and so do the logarithms of a
log-normal one's. The given points are joined, and continued into the tails, on that scale.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from uncoupled.arrays import Floats, finite_numbers
from uncoupled.marginals.piecewise import PiecewiseMarginal

# The normal scores at which the curve is tabulated.
_SCORES = np.linspace(-7, 7, 2801)


class PercentileMarginal(PiecewiseMarginal):
    """A distribution that passes through published percentiles, and continues into the tails.

    The percentiles are joined by straight lines on a normal probability plot. The plot is of the
    values' logarithms if they are positive and lie straighter that way. So a normal or a log-normal
    distribution is recovered exactly from three percentiles. If all the values are positive, the
    lower tail stays positive.

    Parameters
    ----------
    percentiles : array-like, shape (n,)
        Numbers from 0 to 100, in any order. 0 and 100 give the minimum and the maximum, which cut
        a tail off but do not change its shape. With fewer than two other percentiles, there is no
        line to continue, and the distribution is uniform between the given ones.
    values : array-like, shape (n,)
        The target at each percentile. A value that repeats has a probability of its own.

    Attributes
    ----------
    percentiles : ndarray
        The percentiles, in rising order.
    values : ndarray
        The target at each.

    Examples
    --------
    >>> from uncoupled import PercentileMarginal
    >>> wages = PercentileMarginal([10, 50, 90], [10, 20, 40])
    >>> wages.ppf([0.5, 0.99]).round()
    array([20., 70.])
    """

    def __init__(self, percentiles: ArrayLike, values: ArrayLike) -> None:
        self.percentiles, self.values = _sorted_percentiles(percentiles, values)
        super().__init__(*_points_of_cdf(self.values, self.percentiles / 100))


def _points_of_cdf(given_values: Floats, given_levels: Floats) -> tuple[Floats, Floats]:
    """The values and levels of a whole CDF that passes through the given ones."""
    has_minimum = given_levels[0] == 0
    has_maximum = given_levels[-1] == 1
    is_inner = (given_levels > 0) & (given_levels < 1)
    if is_inner.sum() < 2:
        if not (has_minimum and has_maximum):
            raise ValueError(
                "Give two percentiles between 0 and 100, or both the minimum and maximum."
            )
        return given_values, given_levels

    given_scores = ndtri(given_levels[is_inner])
    scores = np.union1d(_SCORES, given_scores)
    values = _values_at_scores(scores, given_scores, given_values[is_inner])
    levels = ndtr(scores)
    # Rounding must not move the given points.
    positions = np.searchsorted(scores, given_scores)
    values[positions] = given_values[is_inner]
    levels[positions] = given_levels[is_inner]

    if has_minimum:
        n_below = positions[0]
        values, levels = _cut_off_below(values, levels, n_below, minimum=given_values[0])
    if has_maximum:
        n_above = len(scores) - 1 - positions[-1]
        values, levels = _cut_off_above(values, levels, n_above, maximum=given_values[-1])
    return np.r_[values[0], values, values[-1]], np.r_[0, levels, 1]


def _values_at_scores(scores: Floats, given_scores: Floats, given_values: Floats) -> Floats:
    """Join the given points by straight lines, in the values or in their logarithms."""
    normal = _extended_line(scores, given_scores, given_values)
    if given_values[0] <= 0:
        return normal
    logarithms = np.log(given_values)
    with np.errstate(over="ignore"):
        log_normal = np.exp(_extended_line(scores, given_scores, logarithms))
    if len(given_values) == 2:  # Two points lie straight on either scale.
        return log_normal
    if _nonlinearity(given_scores, logarithms) < _nonlinearity(given_scores, given_values):
        return log_normal
    # A normal lower tail would reach negative values.
    return np.where(scores < given_scores[0], log_normal, normal)


def _cut_off_below(
    values: Floats, levels: Floats, n_tail: int, minimum: float
) -> tuple[Floats, Floats]:
    """The points of a CDF whose tail, the first `n_tail` points, is truncated at `minimum`.

    What is left of the tail keeps its shape, and is scaled up to hold the tail's whole share.
    """
    tail_share = levels[n_tail]
    kept = np.flatnonzero(values[:n_tail] > minimum)
    lost_share = np.interp(minimum, values[: n_tail + 1], levels[: n_tail + 1], left=0)
    tail_levels = tail_share * (levels[kept] - lost_share) / (tail_share - lost_share)
    return (
        np.r_[minimum, values[kept], values[n_tail:]],
        np.r_[0, tail_levels, levels[n_tail:]],
    )


def _cut_off_above(
    values: Floats, levels: Floats, n_tail: int, maximum: float
) -> tuple[Floats, Floats]:
    """The points of a CDF whose tail, the last `n_tail` points, is truncated at `maximum`."""
    values, levels = _mirrored(values, levels)
    values, levels = _cut_off_below(values, levels, n_tail, minimum=-maximum)
    return _mirrored(values, levels)


def _mirrored(values: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """The points of the CDF of −Y, from those of Y."""
    return -values[::-1], 1 - levels[::-1]


def _extended_line(at: Floats, x: Floats, y: Floats) -> Floats:
    """Interpolate linearly, and continue the first and the last segment beyond the ends."""
    slopes = np.diff(y) / np.diff(x)
    before_start = slopes[0] * np.minimum(at - x[0], 0)
    after_end = slopes[-1] * np.maximum(at - x[-1], 0)
    return np.interp(at, x, y) + before_start + after_end


def _nonlinearity(x: Floats, y: Floats) -> float:
    """One less the correlation of rising points, which is 0 if they lie on a straight line."""
    if y[0] == y[-1]:
        return 0.0
    return 1 - np.corrcoef(x, y)[0, 1]


def _sorted_percentiles(percentiles: ArrayLike, values: ArrayLike) -> tuple[Floats, Floats]:
    """Check the percentiles and their values, and put both in rising order."""
    percents = finite_numbers(percentiles, "percentiles")
    targets = finite_numbers(values, "values")
    if percents.ndim != 1 or percents.shape != targets.shape or len(percents) < 2:
        raise ValueError("Give at least two percentiles, and one value for each.")
    order = np.argsort(percents)
    percents = percents[order]
    targets = targets[order]
    if percents[0] < 0 or percents[-1] > 100:
        raise ValueError(
            f"Percentiles run from 0 to 100, not from {percents[0]:g} to {percents[-1]:g}."
        )
    if percents[-1] <= 1:
        raise ValueError(
            "Percentiles run from 0 to 100, but these look like fractions: multiply by 100."
        )
    repeats = np.diff(percents) == 0
    if repeats.any():
        raise ValueError(f"Percentile {percents[repeats.argmax()]:g} is given twice. Keep one.")
    falls = np.diff(targets) < 0
    if falls.any():
        k = falls.argmax()
        raise ValueError(
            f"Percentile {percents[k + 1]:g} ({targets[k + 1]:g}) is below percentile"
            f" {percents[k]:g} ({targets[k]:g}). Correct one: the values must not decrease."
        )
    return percents, targets
