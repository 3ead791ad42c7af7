"""Groups of items that are compared mostly among themselves, as villages are.

A set of items is *closed* if it has fewer links to other items than it has spare pairs inside,
beyond those that it takes to join it. Random pairs leave at most one closed set. Starting from
single items, each set that is not closed joins its nearest neighbour, for as long as it has one. If
two or more closed sets remain, then all the sets are groups.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.graph import linked_groups
from uncoupled.estimators.ranking.study.verdicts import Verdicts

# Pairs that were chosen to be close form bands of z. Those are no groups, and have more links.
MAX_LINKS_PER_ITEM = 2
MIN_PARTNERS = 3  # With fewer on average, only sets with no link at all can be told apart.
SAME_GROUPS = 0.7  # The adjusted Rand index from which two groupings count as one.
SMOOTHING_STEPS = 12
WELL_MIXED = 0.5  # Closed sets would keep the points from drawing together as fast as this.


@dataclass(frozen=True)
class Grouping:
    """Each row's group, numbered from 0. A guess has −1 for the rows that were not compared."""

    labels: Indices
    is_declared: bool

    @property
    def n_groups(self) -> int:
        """The number of groups."""
        return int(self.labels.max()) + 1


def groupings(verdicts: Verdicts, n_rows: int, declared: Indices | None) -> tuple[Grouping, ...]:
    """The declared groups and the guessed ones.

    Declared groups replace a guess that is much the same. If they cut across it, as the sexes do
    across villages, then both have their levels.
    """
    guessed = np.full(n_rows, -1)
    guessed[verdicts.rows] = find_groups(verdicts)
    found = [Grouping(guessed, is_declared=False)]
    if declared is not None:
        agreement = adjusted_rand_score(declared[verdicts.rows], guessed[verdicts.rows])
        cutting_across = found if agreement < SAME_GROUPS else []
        found = [Grouping(declared, is_declared=True), *cutting_across]
    return tuple(grouping for grouping in found if grouping.n_groups > 1)


def find_groups(verdicts: Verdicts) -> Indices:
    """A number from 0 for each item's group. It is 0 for all if there are no groups."""
    pairs = _distinct_pairs(verdicts)
    sets = verdicts.linked_sets
    if 2 * pairs.shape[1] >= MIN_PARTNERS * verdicts.n_items:
        positions, last_shrinkage = _positions(verdicts, pairs)
        if last_shrinkage > WELL_MIXED:
            sets = _grow_until_closed(pairs, positions)
    return sets if _is_closed(sets, pairs).sum() > 1 else np.zeros_like(sets)


def _distinct_pairs(verdicts: Verdicts) -> Indices:
    first, second = verdicts.ends
    codes = np.sort(np.minimum(first, second) * verdicts.n_items + np.maximum(first, second))
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return np.array(np.divmod(codes, verdicts.n_items))


def _is_closed(sets: Indices, pairs: Indices) -> NDArray[np.bool_]:
    sizes = np.bincount(sets)
    first, second = sets[pairs]
    inside = np.bincount(first[first == second], minlength=len(sizes))
    ends = np.bincount(first, minlength=len(sizes)) + np.bincount(second, minlength=len(sizes))
    links = ends - 2 * inside
    # The larger a set, the fewer items are left for it to have links with.
    outside_share = 1 - ends / ends.sum()
    return links < outside_share * np.minimum(inside - sizes, MAX_LINKS_PER_ITEM * sizes)


def _positions(verdicts: Verdicts, pairs: Indices) -> tuple[Floats, float]:
    """Points that lie close together within a group, and how far the last step shrank their spread.

    They start scattered, and each repeatedly moves to the mean of itself and its partners. The
    start is a hash of the records of an item and its partners, so its row does not matter.
    """
    n = verdicts.n_items
    first, second = np.hstack([pairs, pairs[::-1], np.tile(np.arange(n), (2, 1))])
    partners = csr_array((np.ones(len(first), dtype=np.uint64), (first, second)), shape=(n, n))
    wins = np.bincount(verdicts.ends[0][~verdicts.tied], minlength=n)
    hashes = pd.util.hash_array(wins * n + np.bincount(first))
    hashes += pd.util.hash_array(partners @ hashes)
    positions = hashes.view(np.int8).reshape(n, -1).astype(float)

    averaging = partners.astype(float) / np.bincount(first)[:, None]
    averaging = averaging.tocsr()
    for _ in range(SMOOTHING_STEPS):
        spread = positions.std(axis=0).sum()
        positions = averaging @ positions
    return positions, positions.std(axis=0).sum() / (spread + 1e-300)


def _grow_until_closed(pairs: Indices, positions: Floats) -> Indices:
    """A number for each item's set, once every set is closed or has no link."""
    n = len(positions)
    sets = np.arange(n)
    while True:
        links = _links_from(sets, pairs, ~_is_closed(sets, pairs))
        if not links.nnz:
            return sets
        centres = csr_array((1 / np.bincount(sets)[sets], (sets, np.arange(n)))) @ positions
        source, target = links.tocoo().coords
        distances = np.linalg.norm(centres[source] - centres[target], axis=1)
        nearest = np.full(len(centres), np.inf)
        np.minimum.at(nearest, source, distances)
        joins = np.column_stack([source, target])[np.isclose(distances, nearest[source], atol=0)]
        sets = linked_groups(joins, len(centres))[sets]


def _links_from(sets: Indices, pairs: Indices, is_source: NDArray[np.bool_]) -> csr_array:
    """The numbers of pairs between some of the sets, as rows, and each other set."""
    source, target = sets[np.hstack([pairs, pairs[::-1]])]
    is_link = (source != target) & is_source[source]
    shape = len(is_source), len(is_source)
    return csr_array((np.ones(is_link.sum()), (source[is_link], target[is_link])), shape=shape)
