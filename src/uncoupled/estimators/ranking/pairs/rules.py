"""The two rules for which pairs a batch may take: those that link items, and those that are new.

Two items are linked if a chain of comparisons joins them. A component is a set of linked items.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from uncoupled.arrays import Indices


def missing_links(labels: Indices, groups: Indices) -> int:
    """How many more pairs it takes to link all the items within each group.

    `labels` numbers each item's component, as `linked_groups` does.
    """
    n_labels = labels.max(initial=0) + 1
    group_and_label = groups * n_labels + labels
    return len(pd.unique(group_and_label)) - len(pd.unique(groups))


class LinkingPairs:
    """Allows a pair if its items are in different components."""

    # If every item is linked to the next in some order, then all are linked. So a search need not
    # look beyond neighbours.
    max_distance: float = 1

    def __init__(self, components: Indices) -> None:
        self._components = components

    def allows(self, first: Indices, second: Indices) -> NDArray[np.bool_]:
        """Whether each item of `first` may be paired with its counterpart in `second`."""
        return self._components[first] != self._components[second]

    def take(self, pairs: Indices) -> Indices:
        """Record the pairs in order, and return those that earlier ones did not already link."""
        ends = self._components[pairs]
        touched = np.unique(ends).tolist()
        merged = DisjointSet(touched)
        is_link = [merged.merge(first, second) for first, second in ends.tolist()]
        new_numbers = np.arange(len(self._components))
        new_numbers[touched] = [merged[component] for component in touched]
        self._components = new_numbers[self._components]
        return pairs[is_link]


class NewPairs:
    """Allows a pair if it is not among the used ones, either way round."""

    max_distance: float = np.inf

    def __init__(self, used: Indices, n_items: int) -> None:
        self._n_items = n_items
        sentinel = n_items**2  # Larger than any code, so that a search never runs off the end.
        self._used = np.sort(np.append(self._codes(*used.T), sentinel))

    def allows(self, first: Indices, second: Indices) -> NDArray[np.bool_]:
        """Whether each item of `first` may be paired with its counterpart in `second`."""
        codes = self._codes(first, second)
        return self._used[self._used.searchsorted(codes)] != codes

    def take(self, pairs: Indices) -> Indices:
        """Record the pairs as used, and return them all."""
        codes = np.sort(self._codes(*pairs.T))
        self._used = np.insert(self._used, self._used.searchsorted(codes), codes)
        return pairs

    def _codes(self, first: Indices, second: Indices) -> Indices:
        """A number for each pair, which does not depend on its sides."""
        return np.minimum(first, second) * self._n_items + np.maximum(first, second)


Rule = LinkingPairs | NewPairs
