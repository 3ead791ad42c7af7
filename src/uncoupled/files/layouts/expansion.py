"""From rankings to every pair that one of them orders."""

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.files import limits
from uncoupled.files.errors import counted, shown, warn
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table


def check_sizes(table: Table, sizes: Indices) -> None:
    cure = "Use a sample of the rankings, or split long ones into random groups of items (--ranked-within)."
    limits.check(
        int((sizes * (sizes - 1) // 2).sum()), limits.PAIRS, table.name, "pairs in its rankings", cure
    )


def expand(
    source: Table,
    ranking: Indices,
    items: Texts,
    places: Floats,
    *,
    meaning: str,
    columns: list[str],
    judges: Texts | None = None,
    n_blank: int = 0,
    ties: bool = True,
) -> Verdicts:
    """Each row of `source` puts an item at a place in a ranking. A lower place is a larger target.

    Two items at one place are a tie or, without `ties`, not compared.
    """
    codes, ids = pd.factorize(items)
    kept = _placed_once(source, ranking * len(ids) + codes, items, places)
    order = kept[np.lexsort((places[kept], ranking[kept]))]
    sizes = np.bincount(ranking[order])
    check_sizes(source, sizes)
    if alone := int((sizes == 1).sum()):
        warn(f"{source.name}: no pair comes from {counted(alone, 'ranking')} of a single item.")
    # Each row, in that order, is paired with those that follow it in its ranking.
    followers = np.repeat(np.cumsum(sizes), sizes) - np.arange(len(order)) - 1
    first = np.repeat(np.arange(len(order)), followers)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(followers) - followers, followers)
    compared = ties | (places[order[first]] != places[order[second]])
    larger, smaller = order[first[compared]], order[second[compared]]
    return Verdicts(
        source.select(larger),
        f"{counted(int((sizes > 0).sum()), 'ranking')} {meaning}",
        columns,
        ids,
        pairs=np.column_stack([codes[larger], codes[smaller]]),
        ties=places[larger] == places[smaller],
        weights=np.ones(len(larger)),
        judges=None if judges is None else judges[larger],
        rankings=ranking[larger],
        n_blank=n_blank,
    )


def _placed_once(source: Table, entries: Indices, items: Texts, places: Floats) -> Indices:
    """The rows to keep. An item at two places in a ranking has neither; at the same place, it counts once."""
    if not (repeats := pd.Index(entries).duplicated()).any():
        return np.arange(len(entries))
    warn(
        f"{source.name}, {source.place(repeats)}: {shown(items[repeats][0])} is twice in one ranking "
        f"({counted(repeats.sum(), 'such case')}). Where its places differ, it is left out of that ranking. "
        "If a judge made several rankings, name the columns that tell them apart with --ranked-within."
    )
    return np.flatnonzero(
        ~repeats & (pd.Series(places).groupby(entries).transform("nunique") == 1).to_numpy()
    )
