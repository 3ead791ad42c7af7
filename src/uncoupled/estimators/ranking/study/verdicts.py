"""The comparisons as a set of distinct verdicts on a graph of the compared items."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.ranking.graph import linked_groups


@dataclass(frozen=True)
class Verdicts:
    """An entry for each distinct verdict, in an order that the comparisons' rows do not affect.

    Attributes
    ----------
    rows : (n_items,) integers
        The compared rows of X, which are the items.
    ends : (2, n) integers
        Positions in `rows`, the winner first.
    tied : (n,) booleans
    counts : (n,) numbers
        How many times the verdict was given.
    side : (n,) numbers or None
        1 where the first item stood on the left, −1 on the right, and 0 in a sorted list.
    judge : (n,) integers
        Numbers from 0. Unnamed judges are taken to be one.
    ranking : (n,) integers or None
        Equal for the pairs of one ranking.
    judge_names : labels
        One for each judge's number. There are none if the judges are unnamed.
    """

    rows: Indices
    ends: Indices
    tied: NDArray[np.bool_]
    counts: Floats
    side: Floats | None
    judge: Indices
    ranking: Indices | None
    judge_names: NDArray[Any]

    @classmethod
    def of(cls, comparisons: Comparisons, n_rows: int) -> Self:
        """The verdicts between different rows that have some weight."""
        is_usable = comparisons.pairs[:, 0] != comparisons.pairs[:, 1]
        is_usable &= comparisons.weights > 0
        if not is_usable.any():
            raise ValueError(
                "There are no comparisons between different items with a weight above zero."
            )
        given = comparisons if is_usable.all() else comparisons.select(is_usable)

        # A tie has no winner, so its lower row goes first.
        is_turned = given.ties & (given.pairs[:, 0] > given.pairs[:, 1])
        judge = np.zeros(len(given), dtype=np.intp)
        judge_names = np.empty(0)
        if given.judges is not None:
            judge, judge_names = pd.factorize(given.judges, sort=True)
        return cls(
            rows=np.arange(n_rows),
            ends=np.where(is_turned, given.pairs.T[::-1], given.pairs.T),
            tied=given.ties,
            counts=given.weights,
            side=_sides(given, is_turned),
            judge=judge,
            ranking=None if given.rankings is None else pd.factorize(given.rankings, sort=True)[0],
            judge_names=judge_names,
        ).merged()

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def n_items(self) -> int:
        """The number of compared items."""
        return len(self.rows)

    @property
    def n_judges(self) -> int:
        """The number of judges, which is 1 if they are unnamed."""
        return max(len(self.judge_names), 1)

    def merged(self) -> Self:
        """Sorted, and with equal entries added up."""
        code = (self.ends[0] * self.n_items + self.ends[1]) * 4 + 2 * self.tied
        if self.side is not None:
            code += self.side > 0
        for label in self.judge, self.ranking:
            if label is not None and label.any():
                code = numbered(code) * (label.max() + 1) + label
        order = np.argsort(code)
        starts = np.flatnonzero(np.diff(code[order], prepend=-1))
        counts = np.add.reduceat(self.counts[order], starts)
        return replace(self.select(order[starts]), counts=counts)

    def select(self, which: Indices) -> Self:
        """These verdicts, and only the items that they touch."""
        ends = self.ends.take(which, axis=1)
        is_touched = np.zeros(self.n_items, dtype=bool)
        is_touched[ends] = True
        return replace(
            self,
            rows=self.rows[is_touched],
            ends=(np.cumsum(is_touched) - 1)[ends],
            tied=self.tied[which],
            counts=self.counts[which],
            side=None if self.side is None else self.side[which],
            judge=self.judge[which],
            ranking=None if self.ranking is None else self.ranking[which],
        )

    def gaps(self, values: Floats) -> Floats:
        """The winner's value less the loser's, for each verdict."""
        return values[self.ends[0]] - values[self.ends[1]]

    def item_totals(self, values: Floats) -> Floats:
        """For each item, the sum of the values of its verdicts."""
        as_winner = np.bincount(self.ends[0], values, self.n_items)
        as_loser = np.bincount(self.ends[1], values, self.n_items)
        return np.asarray(as_winner + as_loser, dtype=float)

    def net_wins(self, weights: Floats) -> Floats:
        """For each item, the weight of its wins less that of its losses."""
        decisive = weights * ~self.tied
        wins = np.bincount(self.ends[0], decisive, self.n_items)
        losses = np.bincount(self.ends[1], decisive, self.n_items)
        return np.asarray(wins - losses, dtype=float)

    def weights(self, closeness: Floats | None = None) -> Floats:
        """How many independent verdicts each entry is worth.

        A ranking of k items is k readings, and not k(k − 1)/2 verdicts. By chance, an item's net
        wins over its partners have variance (k² − 1)/3, which a weight of 3/(k + 1) on each pair
        makes that of independent verdicts. A pair that was never in doubt shares no error, so
        partners count by their `closeness`, from 1 down to 0.
        """
        if self.ranking is None or self.are_lone_rankings:
            return self.counts
        both_ends = np.tile(np.ones(len(self)) if closeness is None else closeness, 2)
        readings = self._readings.ravel()
        partners = np.bincount(readings, both_ends) ** 2 / np.bincount(readings, both_ends**2)
        k = partners[self._readings].mean(axis=0) + 1
        return self.counts * 3 / (k + 1)

    @cached_property
    def linked_sets(self) -> Indices:
        """A number for each item, shared by those that a chain of verdicts joins."""
        return linked_groups(self.ends.T, self.n_items)

    @cached_property
    def n_checks(self) -> float:
        """How many verdicts there are beyond those that it takes to link the items.

        Only these can contradict the others. A knockout, a chain or a single ranking has none.
        """
        n_steps = self.counts.sum()
        if self.ranking is not None:
            # A ranking of k items takes k − 1 steps.
            n_pairs = np.bincount(self.ranking)
            is_used = n_pairs > 0
            repeats = np.bincount(self.ranking, self.counts)[is_used] / n_pairs[is_used]
            ranking_of_reading = np.empty(self._readings.max() + 1, dtype=np.intp)
            ranking_of_reading[self._readings] = self.ranking
            n_steps = repeats @ (np.bincount(ranking_of_reading)[is_used] - 1)
        return float(n_steps - self.n_items + self.linked_sets.max() + 1)

    @property
    def are_lone_rankings(self) -> bool:
        """Whether these are rankings that cannot contradict each other, and so are taken as z."""
        return self.ranking is not None and self.n_checks <= 0

    @cached_property
    def _readings(self) -> Indices:
        """(2, n) numbers, which are equal where one ranking holds one item."""
        assert self.ranking is not None
        return numbered(self.ranking * self.n_items + self.ends)


def numbered(codes: Indices) -> Indices:
    """The codes as numbers from 0 with no gaps, in the same order and shape."""
    return np.unique(codes.ravel(), return_inverse=True)[1].reshape(codes.shape)


def _sides(given: Comparisons, is_turned: NDArray[np.bool_]) -> Floats | None:
    # If one side won every time, the table was sorted so, and hides where the items stood.
    if given.left_won is None or len(np.unique(given.left_won[~given.ties])) < 2:
        return None
    return np.where(given.left_won ^ is_turned, 1.0, -1.0)
