"""Make a marginal from brackets with counts, such as a census table of incomes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uncoupled.arrays import Floats, Indices, finite_numbers
from uncoupled.marginals.piecewise import PiecewiseMarginal

# Below this index a Pareto tail has no variance, and the squared error of a prediction no meaning.
MIN_PARETO_INDEX = 2.0
# A top edge is only a bound if at most this share of a tail would lie beyond it.
MAX_SHARE_BEYOND_BOUND = 0.01
# A point's depth in a tail is −log of the share of the tail that lies further out. A tail is
# tabulated at these depths, and the last one stands for its end.
_DEPTHS = np.linspace(0, 25, 2501)
_SHARES_FURTHER_OUT = np.append(np.exp(-_DEPTHS[:-1]), 0)


class BracketMarginal(PiecewiseMarginal):
    """A distribution that is uniform within each closed bracket, and has a tail in each open one.

    A tail thins out at the same rate as the counts do across the nearest closed bracket that is
    not empty. With positive edges, the top is a Pareto tail with an index of at least 2, and the
    bottom is a power law that ends at zero. Otherwise a tail is exponential.

    A closed top bracket also gets a tail, which ends at its edge, if it is over twice as wide as
    the one before and would hold 99% of that tail. Its edge is then only a bound, such as
    9,999,999.

    Parameters
    ----------
    lower : array-like, shape (n_brackets,)
        The lower edge of each bracket. None, NaN or infinity leaves the lowest bracket open. The
        brackets may come in any order. A gap between two, as from 9,999 to 10,000, holds nothing.
    upper : array-like, shape (n_brackets,)
        The upper edge of each bracket. None, NaN or infinity leaves the highest bracket open. A
        bracket with equal edges is a single value.
    counts : array-like, shape (n_brackets,)
        The count or the share in each bracket. Counts must not be negative.

    Attributes
    ----------
    lower : ndarray
        The lower edges, in rising order. An open edge is infinite.
    upper : ndarray
        The upper edges, in the same order.
    counts : ndarray
        The counts, in the same order.

    Examples
    --------
    >>> from uncoupled import BracketMarginal
    >>> incomes = BracketMarginal(lower=[0, 20, 50], upper=[20, 50, None], counts=[40, 50, 10])
    >>> incomes.cdf([10, 50])
    array([0.2, 0.9])
    >>> incomes.ppf([0.65, 0.99]).round()
    array([ 35., 158.])
    """

    def __init__(self, lower: ArrayLike, upper: ArrayLike, counts: ArrayLike) -> None:
        self.lower, self.upper, self.counts = _sorted_brackets(lower, upper, counts)
        filled = self.counts > 0
        shares = self.counts[filled] / self.counts[filled].sum()
        super().__init__(*_points_of_cdf(self.lower[filled], self.upper[filled], shares))


class BracketError(ValueError):
    """A fault in one bracket, whose position lets a file reader name the line."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(f"Bracket {position} {problem}")
        self.position = position
        self.problem = problem


def _points_of_cdf(lows: Floats, highs: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The values and levels of the CDF, from sorted brackets of which none is empty."""
    if not np.isfinite(highs - lows).any():
        raise ValueError(
            "The brackets give no scale for their open ends: no closed bracket has a count."
        )
    # Each bracket gives two points, one at each edge. A tail replaces both of its bracket's.
    boundaries = np.cumsum(shares)[:-1]
    values = np.column_stack([lows, highs]).ravel()
    levels = np.concatenate([[0], np.repeat(boundaries, 2), [1]])
    if np.isinf(highs[-1]) or _ends_in_a_bound(lows, highs, shares):
        tail_values = np.minimum(_top_tail(lows, shares), highs[-1])
        tail_levels = 1 - shares[-1] * _SHARES_FURTHER_OUT
        values = np.concatenate([values[:-2], tail_values])
        levels = np.concatenate([levels[:-2], tail_levels])
    if np.isinf(lows[0]):
        tail_values = _bottom_tail(highs, shares)
        tail_levels = shares[0] * _SHARES_FURTHER_OUT
        values = np.concatenate([tail_values[::-1], values[2:]])
        levels = np.concatenate([tail_levels[::-1], levels[2:]])
    return values, levels


def _ends_in_a_bound(lows: Floats, highs: Floats, shares: Floats) -> bool:
    """Whether the top bracket is closed by a maximum so far out that it only bounds a tail."""
    widths = highs - lows
    if len(widths) < 2 or not 0 < 2 * widths[-2] < widths[-1]:
        return False
    depth = -np.log(MAX_SHARE_BEYOND_BOUND)
    value_at_depth = np.interp(depth, _DEPTHS, _top_tail(lows, shares))
    return bool(value_at_depth < highs[-1])


def _top_tail(lows: Floats, shares: Floats) -> Floats:
    """The values of the top bracket's tail, from its lower edge upward."""
    edge = lows[-1]
    nearest = _brackets_that_give_a_rate(np.isfinite(lows) & (lows < edge)).max()
    return _tail(lows[nearest], edge, mass_ratio=shares[nearest:].sum() / shares[-1])


def _bottom_tail(highs: Floats, shares: Floats) -> Floats:
    """The values of the bottom bracket's tail, from its upper edge downward."""
    edge = highs[0]
    nearest = _brackets_that_give_a_rate(np.isfinite(highs) & (highs > edge)).min()
    return _tail(highs[nearest], edge, mass_ratio=shares[: nearest + 1].sum() / shares[0])


def _brackets_that_give_a_rate(is_usable: NDArray[np.bool_]) -> Indices:
    """The positions of the brackets whose far edge is a finite, positive distance from a tail."""
    if not is_usable.any():
        raise ValueError("The brackets give no scale for an open end: close it, or add a bracket.")
    return np.flatnonzero(is_usable)


def _tail(inner: float, edge: float, mass_ratio: float) -> Floats:
    """The values at `_DEPTHS` of a tail that starts at `edge`, and runs away from `inner`.

    The mass beyond `inner` is `mass_ratio` times the mass beyond `edge`. The tail goes on thinning
    at that rate: per unit of log y if both points are positive, and otherwise per unit of y.
    """
    depth_between = max(np.log(mass_ratio), 1e-3)
    if min(inner, edge) <= 0:
        return edge + _DEPTHS * (edge - inner) / depth_between
    inverse_index = min(np.log(edge / inner) / depth_between, 1 / MIN_PARETO_INDEX)
    return edge * np.exp(_DEPTHS * inverse_index)


def _sorted_brackets(
    lower: ArrayLike, upper: ArrayLike, counts: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """Check the brackets, make their open edges infinite, and put them in rising order."""
    sizes = finite_numbers(counts, "counts")
    lows = np.asarray(lower, dtype=float)
    highs = np.asarray(upper, dtype=float)
    if not (sizes.ndim == 1 and sizes.shape == lows.shape == highs.shape):
        raise ValueError(
            "lower, upper and counts must have one value for each bracket, "
            f"not shapes {lows.shape}, {highs.shape} and {sizes.shape}."
        )
    lows = np.where(np.isnan(lows), -np.inf, lows)
    highs = np.where(np.isnan(highs), np.inf, highs)
    order = np.lexsort((highs, lows))
    overlaps = np.zeros(len(order), dtype=bool)
    overlaps[order[1:]] = lows[order[1:]] < highs[order[:-1]]

    _refuse_any(sizes < 0, "has a negative count. Correct it.")
    _refuse_any(np.isinf(lows) & np.isinf(highs), "has no edge at all. Give it one, or remove it.")
    _refuse_any(lows > highs, "has its lower edge above its upper edge. Swap them.")
    _refuse_any(
        overlaps, "overlaps another. Give the brackets of one population, open only at the ends."
    )
    if not sizes.any():
        raise ValueError("The brackets are empty: at least one count must be above zero.")
    return lows[order], highs[order], sizes[order]


def _refuse_any(is_faulty: NDArray[np.bool_], problem: str) -> None:
    if is_faulty.any():
        raise BracketError(int(is_faulty.argmax()), problem)
