"""The comparisons as a graph on the compared items."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons

MIN_RECURRENCES = 30
MIN_RECURRING_SHARE = 0.25
MIN_TREE_SIZE = 8  # Random pairs that join this many items, on average, also close cycles.


@dataclass(frozen=True)
class Graph:
    """An edge for each distinct (winner, loser). Both are positions in `rows`, the compared rows of X."""

    rows: Indices
    winners: Indices
    losers: Indices
    weights: Floats
    decisive: Floats
    """The part of each weight that does not come from ties."""

    @classmethod
    def of(cls, comparisons: Comparisons, n_rows: int) -> Self:
        """Repeats become weights and the edges are sorted, so the order of the comparisons cannot matter."""
        winners, losers, weights = comparisons.outcomes()
        decisive = np.zeros(len(weights))
        decisive[: len(comparisons)] = comparisons.weights * ~comparisons.ties
        kept = (winners != losers) & (weights > 0)
        if not kept.any():
            raise ValueError("There are no comparisons between different items with a weight above zero.")
        codes, edge = np.unique((winners * n_rows + losers)[kept], return_inverse=True)
        totals = [np.asarray(np.bincount(edge, part[kept]), dtype=float) for part in (weights, decisive)]
        return cls(np.arange(n_rows), codes // n_rows, codes % n_rows, *totals).subgraph(slice(None))

    def __len__(self) -> int:
        return len(self.weights)

    def subgraph(self, edges: Indices | slice) -> Self:
        """These edges, and only the items that they touch."""
        winners, losers = self.winners[edges], self.losers[edges]
        touched = np.zeros(len(self.rows), dtype=bool)
        touched[winners] = touched[losers] = True
        position = np.cumsum(touched) - 1
        return type(self)(
            self.rows[touched], position[winners], position[losers], self.weights[edges], self.decisive[edges]
        )

    def sample(self, n_edges: int, rng: np.random.Generator) -> Self:
        """All edges of randomly chosen items: in a plain sample of edges, items would no longer recur."""
        if len(self) <= n_edges:
            return self
        turn = rng.random(len(self.rows))
        edge_turn = np.minimum(turn[self.winners], turn[self.losers])
        return self.subgraph(np.flatnonzero(edge_turn <= np.partition(edge_turn, n_edges)[n_edges]))

    def folds(self, n_folds: int, rng: np.random.Generator) -> Indices:
        """A fold for each item. It follows one of the item's edges, so that many edges lie within a fold."""
        tickets = rng.integers(1 << 40, size=len(self.rows))
        edge_tickets = tickets[self.winners] ^ tickets[self.losers]  # The same whoever won.
        lowest = np.full(len(self.rows), 1 << 40)
        np.minimum.at(lowest, self.winners, edge_tickets)
        np.minimum.at(lowest, self.losers, edge_tickets)
        return lowest % n_folds

    def gaps(self, values: Floats) -> Floats:
        """The winner's value less the loser's, for each edge."""
        return values[self.winners] - values[self.losers]

    def totals(self, to_winners: Floats, to_losers: Floats) -> Floats:
        """For each item, the sum of what its edges give it."""
        n = len(self.rows)
        sums = np.bincount(self.winners, to_winners, n) + np.bincount(self.losers, to_losers, n)
        return np.asarray(sums, dtype=float)

    @cached_property
    def degrees(self) -> Floats:
        return self.totals(self.weights, self.weights)

    @cached_property
    def items_recur(self) -> bool:
        """Whether enough items come back to tell their own noise from the judges', which is always fresh."""
        recurrences = np.maximum(self.degrees - 1, 0).sum()
        enough = recurrences >= max(MIN_RECURRENCES, MIN_RECURRING_SHARE * self.degrees.sum())
        return bool(enough) and not self._is_knockout()

    def _is_knockout(self) -> bool:
        """Large trees, such as a cup or a sorted list: no verdict can contradict another."""
        n, total = len(self.rows), self.weights.sum()
        if not n - n / MIN_TREE_SIZE <= total < n:
            return False
        edges = coo_array((self.weights, (self.winners, self.losers)), shape=(n, n))
        return bool(total <= n - connected_components(edges, directed=False)[0])
