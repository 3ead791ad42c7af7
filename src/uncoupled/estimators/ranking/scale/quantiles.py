"""The marginal as a table from normal scores to targets, y = F⁻¹(Φ(t))."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from uncoupled.arrays import Floats, Indices
from uncoupled.marginals.base import Marginal

EDGE = 5.25  # Some distributions are slow or inexact further out, where a line continues them.
KNOTS_PER_SD = 64
TAIL = np.array([0.25, 0.5, 1, 2, 4, 8, 16])  # The knots beyond an edge.
MAX_BINS = 64
MIN_BIN = 5  # A pooled sample's bins have this many values, so that none can be read off.


@dataclass(frozen=True)
class Quantiles:
    """Straight lines between the targets `values` at the normal `scores`, which may repeat."""

    scores: Floats
    values: Floats

    def __call__(self, scores: Floats) -> Floats:
        """The targets at these normal scores."""
        return np.interp(scores, self.scores, self.values)

    @classmethod
    def of_distribution(cls, marginal: Marginal) -> Self:
        """For a marginal that is no sample."""
        scores = np.linspace(-EDGE, EDGE, int(2 * EDGE * KNOTS_PER_SD) + 1)
        values = marginal.ppf(ndtr(scores))
        with np.errstate(divide="ignore"):
            support = marginal.ppf([0.0, 1.0])
        has_few_values = 1 < len(np.unique(values)) < len(values) / 2
        if has_few_values:
            return cls._steps((scores[1:] + scores[:-1]) / 2, values)
        return cls(scores, values)._with_tails(support)

    @classmethod
    def of_census(cls, ordered: Floats) -> Self:
        """For the items' own values, where a rank fixes a value."""
        return cls._steps(ndtri(np.arange(1, len(ordered)) / len(ordered)), ordered)

    @classmethod
    def of_sample(cls, ordered: Floats, *, is_pooled: bool = True) -> Self:
        """For a sorted sample, whose tails are continued unless they end in a repeated value.

        A bin gives a knot at its mean. If most of it has one value, it gives a step at that value.
        A sample with no negative value has a tail that only approaches 0.
        """
        n = len(ordered)
        rank_scores = ndtri(np.arange(1, n + 1) / (n + 1))
        edges = _bin_edges(ordered, MIN_BIN if is_pooled else 1)
        edge_scores = ndtri(np.clip(edges, 0.5, n - 0.5) / n)
        knots = []
        for k, (start, stop) in enumerate(pairwise(edges)):
            values = ordered[start:stop]
            middle = values[len(values) // 2]
            if np.count_nonzero(values == middle) >= max(MIN_BIN, len(values) / 2):
                knots += [(edge_scores[k], middle), (edge_scores[k + 1], middle)]
            else:
                knots.append((rank_scores[start:stop].mean(), values.mean()))
        scores, values = np.array(knots).T
        is_closed = values[[0, -1]] == values[[1, -2]]
        support = np.where(is_closed, values[[0, -1]], [-np.inf, np.inf])
        table = cls(scores, values)._with_tails(support)
        return table._kept_above_zero(values[0] / 8) if ordered[0] >= 0 else table

    @classmethod
    def _steps(cls, jumps: Floats, values: Floats) -> Self:
        """The `values` in turn, with a jump to the next at each of these scores."""
        at = np.flatnonzero(np.diff(values))
        return cls(np.repeat(jumps[at], 2), np.column_stack([values[at], values[at + 1]]).ravel())

    def _kept_above_zero(self, floor: float) -> Self:
        """Below the floor, the line gives way to a hyperbola with the same slope there."""
        values = self.values.copy()
        is_low = values < floor
        values[is_low] = floor**2 / (2 * floor - values[is_low])
        return type(self)(self.scores, values)

    def _with_tails(self, support: Floats) -> Self:
        """Continued within the support, by the lines through the outer 1.5 sds."""
        ends = self.scores[[0, -1]]
        reach = min(1.5, ends[1] - ends[0])
        slopes = np.abs(self.values[[0, -1]] - self(ends + np.array([reach, -reach]))) / reach
        lower = self.values[0] - slopes[0] * TAIL
        upper = self.values[-1] + slopes[1] * TAIL
        scores = np.concatenate([ends[0] - TAIL[::-1], self.scores, ends[1] + TAIL])
        values = np.concatenate([lower[::-1], self.values, upper])
        return type(self)(scores, np.clip(values, *support))


def can_be_pooled(ordered: Floats) -> bool:
    """Whether a sorted sample fills two bins, so that its table hides every rare value."""
    return bool(np.diff(_bin_edges(ordered, MIN_BIN)).min() >= MIN_BIN)


def _bin_edges(ordered: Floats, min_bin: int) -> Indices:
    """Positions from 0 to n, evenly spaced in normal scores, that never part equal values."""
    n = len(ordered)
    smallest = min(min_bin, n // 2)
    outermost = ndtri(smallest / n)
    ranks = np.round(n * ndtr(np.linspace(outermost, -outermost, MAX_BINS - 1))).astype(np.intp)
    at_ranks = ordered[np.minimum(ranks, n - 1)]
    starts = np.searchsorted(ordered, at_ranks, "left")
    stops = np.searchsorted(ordered, at_ranks, "right")
    edges = [0]
    for edge in np.union1d(starts, stops[stops - starts >= MIN_BIN]):
        if edges[-1] + smallest <= edge <= n - smallest:
            edges.append(edge)
    if len(edges) == 1:  # Nearly all the values are equal.
        edges.append(np.flatnonzero(np.diff(ordered))[0] + 1)
    return np.array([*edges, n])
