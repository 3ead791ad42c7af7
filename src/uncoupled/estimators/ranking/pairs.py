"""Which pairs to ask next: items that are uncertain, each against one that it may well equal.

A batch is built in passes. Each pass takes the items with most to gain, sorts them by their
posterior means plus some noise, and pairs neighbours. It then lowers their variances by what the
verdicts are expected to teach, so that the next pass moves on to other items. No step looks at all
n² pairs.
"""

import warnings
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import log_ndtr

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.ranking.graph import linked_groups

# The noise on an item's mean, in its posterior sds. Exact neighbours say little about m.
JITTER = 0.6
GOOD_SHARE = 0.9  # Of a pass's median gain. The items of a poorer pair wait for better partners.
MIN_POOL = 64  # Among fewer items, close partners are scarce.
MIN_PASSES = 4
# A pass takes at most this share of the items, so that the uncertain get more turns.
POOL_SHARE = 0.5


class Scores(NamedTuple):
    """What is believed about each item's latent score z."""

    means: Floats
    variances: Floats
    slopes: Floats
    """E[dy/dz]: an error in z matters as far as it moves the target."""
    noise: float = 0.0
    """The variance of a judge's error on a difference."""

    @classmethod
    def unknown(cls, n_items: int) -> "Scores":
        return cls(np.zeros(n_items), np.ones(n_items), np.ones(n_items))


def choose_pairs(
    n: int,
    scores: Scores,
    asked: Comparisons | None,
    *,
    items: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    max_per_item: int | None = None,
    ask_again: bool = False,
    random_state: int | np.random.Generator | None = 0,
) -> Indices:
    """(n, 2) row positions: distinct pairs of distinct items, in random order and on random sides.

    Pairs that link unlinked items are chosen first. If nothing has been `asked`, they form one
    chain. If the limits leave fewer than n pairs, a warning says so, and if they leave none, a
    ValueError. `CalibratedRanking.suggest_pairs` describes the limits.
    """
    check_count(n, "The number of pairs")
    n_items, rng = len(scores.means), np.random.default_rng(random_state)
    old, weights = np.empty((0, 2), dtype=np.intp), np.empty(0)
    if asked is not None:
        real = (asked.weights > 0) & (asked.pairs[:, 0] != asked.pairs[:, 1])
        old, weights = asked.pairs[real], asked.weights[real]
    room = np.where(_askable(items, n_items), np.inf, 0)
    if max_per_item is not None:
        check_count(max_per_item, "max_per_item")
        room = np.minimum(
            room, max_per_item - np.bincount(old.ravel(), np.repeat(weights, 2), n_items)
        )

    batch = _Batch(n, scores, _group_codes(groups, n_items), room, rng)
    if asked is None and max_per_item != 1:
        batch.chain()
    else:
        batch.link(old)
    if not ask_again and batch.missing:
        batch.fill(_Unused(np.vstack([old, batch.pairs]), n_items), n)
    n_new = len(batch.pairs)
    batch.fill(_Unused(batch.pairs, n_items), n)

    if not len(batch.pairs):
        raise ValueError(
            "No pair can be suggested: the limits leave no two items that may be compared. "
            "Allow more items, larger groups or more comparisons for each item."
        )
    if batch.missing:
        warnings.warn(
            f"Only {len(batch.pairs):,} of the {n:,} pairs were found: the items and limits allow"
            " no more.",
            stacklevel=3,
        )
    if not ask_again and (n_repeats := len(batch.pairs) - n_new):
        warnings.warn(
            f"New pairs ran out, so the batch has {n_repeats:,} that were asked before.",
            stacklevel=3,
        )
    return rng.permuted(rng.permutation(batch.pairs), axis=1)


def missing_links(labels: Indices, groups: Indices) -> int:
    """How many more pairs it takes to link each group, given the items' `linked_groups` labels."""
    return len(pd.unique(groups * (labels.max(initial=0) + 1) + labels)) - len(pd.unique(groups))


class _Unlinked:
    """Allows a pair if no chain of comparisons joins its items."""

    max_reach: float = 1  # If all neighbours are linked, then so is every pair.

    def __init__(self, labels: Indices) -> None:
        self._labels = labels

    def allows(self, first: Indices, second: Indices) -> NDArray[np.bool_]:
        return self._labels[first] != self._labels[second]

    def take(self, pairs: Indices) -> Indices:
        """Those that earlier ones among them have not already linked."""
        ends = self._labels[pairs]
        touched = np.unique(ends).tolist()
        merged = DisjointSet(touched)
        pairs = pairs[[merged.merge(*labels) for labels in ends.tolist()]]
        renamed = np.arange(len(self._labels))
        renamed[touched] = [merged[label] for label in touched]
        self._labels = renamed[self._labels]
        return pairs


class _Unused:
    """Allows a pair if it is not among the given ones, either way round."""

    max_reach = np.inf

    def __init__(self, pairs: Indices, n_items: int) -> None:
        self._n_items = n_items
        # The last ends every search.
        self._used = np.sort(np.append(self._codes(*pairs.T), n_items**2))

    def allows(self, first: Indices, second: Indices) -> NDArray[np.bool_]:
        codes = self._codes(first, second)
        return self._used[self._used.searchsorted(codes)] != codes

    def take(self, pairs: Indices) -> Indices:
        codes = np.sort(self._codes(*pairs.T))
        self._used = np.insert(self._used, self._used.searchsorted(codes), codes)
        return pairs

    def _codes(self, first: Indices, second: Indices) -> Indices:
        return np.minimum(first, second) * self._n_items + np.maximum(first, second)


class _Batch:
    """The pairs chosen so far, and the variances that their verdicts are expected to leave."""

    def __init__(
        self, n: int, scores: Scores, groups: Indices, room: Floats, rng: np.random.Generator
    ) -> None:
        self.pairs = np.empty((0, 2), dtype=np.intp)
        self._n, self._scores, self._groups, self._room, self._rng = n, scores, groups, room, rng
        self._variances = scores.variances + 1e-12
        # By its square, the slope would spend everything on the tails, and leave m unknown
        # elsewhere.
        slopes = np.abs(scores.slopes) / (np.abs(scores.slopes).max() or 1)
        # The small random part settles ties, so that the order of the rows does not.
        self._stakes = (slopes + 1e-4) * (1 + 1e-6 * rng.random(len(room)))

    @property
    def missing(self) -> int:
        return self._n - len(self.pairs)

    def chain(self) -> None:
        """Put each group's items in a random order, and pair each with the next. The groups take
        turns."""
        rows = self._rng.permutation(self._open_rows())
        rows = rows[np.argsort(self._groups[rows], kind="stable")]
        groups = self._groups[rows]
        turns = np.arange(len(rows)) - np.searchsorted(groups, groups)
        links = np.flatnonzero(groups[:-1] == groups[1:])
        links = links[np.lexsort([self._rng.random(len(links)), turns[links]])[: self.missing]]
        self._add(np.column_stack([rows[links], rows[links + 1]]))

    def link(self, old: Indices) -> None:
        """Join the items that the `old` pairs leave unlinked."""
        labels, rows = linked_groups(old, len(self._room)), self._open_rows()
        self.fill(_Unlinked(labels), missing_links(labels[rows], self._groups[rows]))

    def fill(self, rule: _Unlinked | _Unused, most: int) -> None:
        """Add up to `most` pairs, in passes, until the batch is full or the rule allows no more."""
        goal = min(len(self.pairs) + most, self._n)
        size = max(
            int(min(2 * self._n / MIN_PASSES, POOL_SHARE * len(self._open_rows()))), MIN_POOL
        )
        enough = size / 4
        while len(self.pairs) < goal:
            rows = self._open_rows()
            offered = self._neighbours(self._most_to_gain(rows, size), rule)
            if len(offered):
                gains = (self._stakes[offered] * self._reductions(offered)).sum(axis=1)
                n_good = np.count_nonzero(gains >= GOOD_SHARE * np.median(gains))
                best = np.argsort(-gains, kind="stable")[: min(n_good, goal - len(self.pairs))]
                self._add(rule.take(offered[best]))
            elif size >= len(rows):
                return
            if len(offered) < enough:
                size = min(2 * size, len(rows))

    def _open_rows(self) -> Indices:
        return np.flatnonzero(self._room >= 1)

    def _most_to_gain(self, rows: Indices, size: int) -> Indices:
        """The items whose targets a verdict against an equal would tell most about."""
        if len(rows) <= size:
            return rows
        variances = self._variances[rows]
        gains = self._stakes[rows] * variances**2 / (2 * variances + self._scores.noise)
        return np.sort(rows[np.argpartition(-gains, size)[:size]])

    def _neighbours(self, pool: Indices, rule: _Unlinked | _Unused) -> Indices:
        """Sort each group's items, and pair neighbours. Those that the rule leaves over reach
        further."""
        jitter = (
            JITTER * np.sqrt(self._scores.variances[pool]) * self._rng.standard_normal(len(pool))
        )
        pool = pool[np.lexsort([self._scores.means[pool] + jitter, self._groups[pool]])]
        pairs, reach = [np.empty((0, 2), dtype=np.intp)], 1
        while reach <= rule.max_reach:
            same_group = self._groups[pool[:-reach]] == self._groups[pool[reach:]]
            if not same_group.any():
                break
            allowed = np.flatnonzero(same_group & rule.allows(pool[:-reach], pool[reach:]))
            free = np.ones(len(pool), dtype=bool)
            # Pairs that start in every other block of `reach` items cannot overlap.
            for parity in 0, 1:
                starts = allowed[
                    (allowed // reach % 2 == parity) & free[allowed] & free[allowed + reach]
                ]
                free[starts] = free[starts + reach] = False
                pairs.append(np.column_stack([pool[starts], pool[starts + reach]]))
            pool, reach = pool[free], reach + 1
        return np.vstack(pairs)

    def _reductions(self, pairs: Indices) -> Floats:
        """(n, 2): by how much each verdict is expected to lower the variances of its two items."""
        variances = self._variances[pairs]
        total = variances.sum(axis=1, keepdims=True) + self._scores.noise
        gaps = np.clip(np.diff(self._scores.means[pairs]) / np.sqrt(total), -30, 30)
        # A verdict's Fisher information about the standardised gap t: φ(t)² / (Φ(t) Φ(−t)).
        information = np.exp(-(gaps**2) - log_ndtr(gaps) - log_ndtr(-gaps)) / (2 * np.pi)
        return information * variances**2 / total

    def _add(self, pairs: Indices) -> None:
        np.multiply.at(self._variances, pairs, 1 - self._reductions(pairs) / self._variances[pairs])
        np.subtract.at(self._room, pairs, 1)
        self.pairs = np.vstack([self.pairs, pairs])


def check_count(value: object, name: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")


def _askable(items: ArrayLike | None, n_items: int) -> NDArray[np.bool_]:
    given = np.ones(n_items, dtype=bool) if items is None else np.asarray(items)
    if given.dtype == bool and given.shape == (n_items,):
        return given
    if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= n_items):
        raise ValueError(
            f"items must be row positions from 0 to {n_items - 1}, or True or False for each of the"
            " rows."
        )
    return np.isin(np.arange(n_items), given)


def _group_codes(groups: ArrayLike | None, n_items: int) -> Indices:
    if groups is None:
        return np.zeros(n_items, dtype=np.intp)
    labels = np.asarray(groups, dtype=object)
    if labels.shape != (n_items,):
        raise ValueError(
            f"groups must have a label for each of the {n_items} rows, not shape {labels.shape}."
        )
    codes = pd.factorize(labels)[0]
    if (codes < 0).any():
        raise ValueError(f"groups has no label for row {np.argmax(codes < 0)}. Give each row one.")
    return codes
