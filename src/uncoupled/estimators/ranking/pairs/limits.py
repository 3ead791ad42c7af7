"""The limits that a user sets on a batch of pairs, checked and turned into arrays."""

from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from uncoupled.arrays import Floats, Indices


def check_count(value: object, name: str) -> None:
    """Raise a ValueError that starts with `name`, unless the value is a positive integer."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")


def item_capacities(counts: Floats, items: ArrayLike | None, max_per_item: int | None) -> Floats:
    """How many more comparisons each item may be in, given the `counts` that it is in so far."""
    capacities = np.where(_item_mask(items, len(counts)), np.inf, 0)
    if max_per_item is None:
        return capacities
    check_count(max_per_item, "max_per_item")
    return np.minimum(capacities, max_per_item - counts)


def group_codes(groups: ArrayLike | None, n_items: int) -> Indices:
    """A number from 0 for each item's group. Without `groups`, all items are in one."""
    if groups is None:
        return np.zeros(n_items, dtype=np.intp)
    labels = np.asarray(groups, dtype=object)
    if labels.shape != (n_items,):
        raise ValueError(
            f"groups must have a label for each of the {n_items} rows, not shape {labels.shape}."
        )
    codes, _ = pd.factorize(labels)
    if (codes < 0).any():
        raise ValueError(f"groups has no label for row {np.argmax(codes < 0)}. Give each row one.")
    return codes


def _item_mask(items: ArrayLike | None, n_items: int) -> NDArray[np.bool_]:
    """Whether each item may be asked about, from row positions or from a mask."""
    if items is None:
        return np.ones(n_items, dtype=bool)
    given = np.asarray(items)
    if given.dtype == bool and given.shape == (n_items,):
        return given
    if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= n_items):
        raise ValueError(
            f"items must be row positions from 0 to {n_items - 1}, "
            "or True or False for each of the rows."
        )
    return np.isin(np.arange(n_items), given)
