"""Which items a chain of comparisons joins."""

import numpy as np

from uncoupled.arrays import Indices


def linked_groups(pairs: Indices, n_items: int) -> Indices:
    """A number from 0 for each item, shared by the items that a chain of pairs joins.

    Each pass hooks sets onto lower neighbours. On 10⁶ pairs, SciPy's search would double
    CR-linear's time.
    """
    parents = np.arange(n_items, dtype=np.int32)
    first, second = pairs.T.astype(np.int32)
    while len(first):
        np.minimum.at(parents, np.maximum(first, second), np.minimum(first, second))
        grandparents = parents.take(parents)
        while not np.array_equal(parents, grandparents):
            parents = grandparents
            grandparents = parents.take(parents)
        first = parents.take(first)
        second = parents.take(second)
        apart = np.flatnonzero(first != second)
        first = first.take(apart)
        second = second.take(apart)
    is_root = parents == np.arange(n_items)
    return (np.cumsum(is_root) - 1).take(parents)
