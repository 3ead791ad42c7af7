"""The greedy search for a batch of informative pairs, which never looks at all n² of them.

A batch is built in passes. Each pass takes a pool of the items with most to gain, sorts them by
their posterior means plus some noise, and pairs neighbours. It then lowers their variances by what
the verdicts are expected to teach, so that the next pass moves on to other items.
"""

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.graph import linked_groups
from uncoupled.estimators.ranking.pairs.rules import LinkingPairs, Rule, missing_links
from uncoupled.estimators.ranking.pairs.scores import Scores, variance_reductions

# The noise on an item's mean, in its posterior sds. Exact neighbours say little about the features.
JITTER = 0.6
# A pair needs this share of its pass's median gain. Otherwise its items wait for better partners.
MIN_GAIN_SHARE = 0.9
# A pool is small enough for the most uncertain items to get several turns: it fills at most a
# quarter of the batch, and holds at most half of the items.
MIN_PASSES = 4
MAX_POOL_SHARE = 0.5
MIN_POOL = 64  # Among fewer items, close partners are scarce. This overrides the two above.


def no_pairs() -> Indices:
    """An empty (0, 2) array of row positions."""
    return np.empty((0, 2), dtype=np.intp)


class Batch:
    """The pairs chosen so far, and the variances that their verdicts are expected to leave.

    Only items with the same number in `groups` are paired. `capacities` says how many more pairs
    each item may be in.
    """

    def __init__(
        self,
        size: int,
        scores: Scores,
        groups: Indices,
        capacities: Floats,
        rng: np.random.Generator,
    ) -> None:
        self.pairs = no_pairs()
        self._size = size
        self._groups = groups
        self._capacities = capacities.copy()
        self._rng = rng
        self._scores = scores
        # As expected after the batch's verdicts. The tiny addition keeps the variances positive.
        self._expected = scores._replace(variances=scores.variances + 1e-12)
        self._item_weights = _item_weights(scores.slopes, rng)

    @property
    def n_missing(self) -> int:
        """How many more pairs would fill the batch."""
        return self._size - len(self.pairs)

    def add_chains(self) -> None:
        """Put each group's items in a random order, and pair each with the next.

        The groups take turns, so that a small batch is spread evenly over them.
        """
        items = self._rng.permutation(self._available_items())
        items = items[np.argsort(self._groups[items], kind="stable")]
        groups = self._groups[items]
        place_in_group = np.arange(len(items)) - np.searchsorted(groups, groups)
        starts = np.flatnonzero(groups[:-1] == groups[1:])
        tie_breakers = self._rng.random(len(starts))
        order = np.lexsort([tie_breakers, place_in_group[starts]])
        starts = starts[order[: self.n_missing]]
        self._add(np.column_stack([items[starts], items[starts + 1]]))

    def add_links(self, asked: Indices) -> None:
        """Join the items that the `asked` pairs leave unlinked."""
        components = linked_groups(asked, len(self._groups))
        items = self._available_items()
        n_links = missing_links(components[items], self._groups[items])
        self.add_best(LinkingPairs(components), n_links)

    def add_best(self, rule: Rule, max_pairs: int) -> None:
        """Add up to `max_pairs`, in passes, until the batch is full or the rule allows no more."""
        goal = min(len(self.pairs) + max_pairs, self._size)
        pool_size = self._first_pool_size()
        # If a pass pairs less than half of that many items, the pool is too small for the rule.
        min_candidates = pool_size / 4
        while len(self.pairs) < goal:
            items = self._available_items()
            pool = self._sort_with_jitter(self._most_to_gain(items, pool_size))
            candidates = _pair_neighbours(pool, self._groups, rule)
            if len(candidates):
                best = self._best_first(candidates)[: goal - len(self.pairs)]
                self._add(rule.take(best))
            elif pool_size >= len(items):
                return
            if len(candidates) < min_candidates:
                pool_size = min(2 * pool_size, len(items))

    def _available_items(self) -> Indices:
        return np.flatnonzero(self._capacities >= 1)

    def _first_pool_size(self) -> int:
        for_batch = 2 * self._size / MIN_PASSES
        for_items = MAX_POOL_SHARE * len(self._available_items())
        return max(int(min(for_batch, for_items)), MIN_POOL)

    def _most_to_gain(self, items: Indices, n: int) -> Indices:
        """The n items whose targets a verdict against an equal would tell most about."""
        if len(items) <= n:
            return items
        variances = self._expected.variances[items]
        gains = self._item_weights[items] * variances**2 / (2 * variances + self._scores.noise)
        return np.sort(items[np.argpartition(-gains, n)[:n]])

    def _sort_with_jitter(self, items: Indices) -> Indices:
        """Sort the items by group, and within it by their means plus noise."""
        sds = np.sqrt(self._scores.variances[items])
        jitter = JITTER * sds * self._rng.standard_normal(len(items))
        return items[np.lexsort([self._scores.means[items] + jitter, self._groups[items]])]

    def _best_first(self, pairs: Indices) -> Indices:
        """Sort the pairs by their gain, and drop those that are clearly below the median."""
        reductions = variance_reductions(self._expected, pairs)
        gains = (self._item_weights[pairs] * reductions).sum(axis=1)
        n_good = np.count_nonzero(gains >= MIN_GAIN_SHARE * np.median(gains))
        return pairs[np.argsort(-gains, kind="stable")[:n_good]]

    def _add(self, pairs: Indices) -> None:
        variances = self._expected.variances
        remaining_shares = 1 - variance_reductions(self._expected, pairs) / variances[pairs]
        np.multiply.at(variances, pairs, remaining_shares)
        np.subtract.at(self._capacities, pairs, 1)
        self.pairs = np.vstack([self.pairs, pairs])


def _item_weights(slopes: Floats, rng: np.random.Generator) -> Floats:
    """How much each item's variance matters: in proportion to its slope, but never not at all.

    The squared slope would minimise the items' own error. But it would spend every pair on the
    tails, and leave the features' effect unknown elsewhere.
    """
    steepness = np.abs(slopes) / (np.abs(slopes).max() or 1)
    tie_breakers = 1 + 1e-6 * rng.random(len(slopes))  # Or the order of the rows would settle ties.
    return (steepness + 1e-4) * tie_breakers


def _pair_neighbours(pool: Indices, groups: Indices, rule: Rule) -> Indices:
    """Pair items that are next to each other in a sorted pool, each at most once.

    The items that the rule leaves over then try partners two places away, then three, and so on.
    """
    pairs = [no_pairs()]
    distance = 1
    while distance <= rule.max_distance:
        first = pool[:-distance]
        second = pool[distance:]
        same_group = groups[first] == groups[second]
        if not same_group.any():
            break
        allowed = np.flatnonzero(same_group & rule.allows(first, second))
        is_free = np.ones(len(pool), dtype=bool)
        # Pairs that start in every other block of `distance` items cannot share an item.
        for parity in (0, 1):
            starts = allowed[allowed // distance % 2 == parity]
            starts = starts[is_free[starts] & is_free[starts + distance]]
            is_free[starts] = False
            is_free[starts + distance] = False
            pairs.append(np.column_stack([first[starts], second[starts]]))
        pool = pool[is_free]
        distance += 1
    return np.vstack(pairs)
