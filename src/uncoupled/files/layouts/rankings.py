"""From rankings to every pair that one of them orders."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.files import limits
from uncoupled.files.errors import InputError, counted, shown, warn
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table


@dataclass
class Rankings:
    """What every layout of rankings is reshaped to: an entry for each item of each ranking."""

    rows: Indices  # Of the table.
    ranking: Indices
    items: Texts
    places: Floats  # A lower place is a larger target.
    judges: Texts | None = None  # If they are not in a column of the table.
    ties: bool = True  # Whether two items at one place are a tie, or not compared.


def direction(table: Table, given: Flags) -> int:
    if not given.rank_one:
        raise InputError(
            f"{table.name} does not show which end of a ranking is high. Use --rank-one highest if the item "
            "that is ranked first has the largest target, or --rank-one lowest."
        )
    return 1 if given.rank_one == "highest" else -1


def check_sizes(table: Table, sizes: Indices) -> None:
    cure = "Use a sample of the rankings, or split long ones into random groups of items (--ranked-within)."
    n_pairs = int((sizes * (sizes - 1) // 2).sum())
    limits.check(n_pairs, limits.PAIRS, table.name, "pairs in its rankings", cure)


def expand(table: Table, found: Rankings, columns: list[str], meaning: str) -> Verdicts:
    blank = np.bincount(found.rows, minlength=len(table)) == 0
    table.report(blank, "with no ranked item")
    (codes, ids), ranking, places = pd.factorize(found.items), found.ranking, found.places
    kept = _placed_once(table.select(found.rows), ranking * len(ids) + codes, found)
    sizes = np.bincount(ranking[kept])
    check_sizes(table, sizes)
    if alone := int((sizes == 1).sum()):
        warn(f"{table.name}: no pair comes from {counted(alone, 'ranking')} of a single item.")
    # Each entry, in this order, is paired with those that follow it in its ranking.
    order = kept[np.lexsort((places[kept], ranking[kept]))]
    followers = np.repeat(np.cumsum(sizes), sizes) - np.arange(len(order)) - 1
    first = np.repeat(np.arange(len(order)), followers)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(followers) - followers, followers)
    compared = found.ties | (places[order[first]] != places[order[second]])
    larger, smaller = order[first[compared]], order[second[compared]]
    return Verdicts(
        table.select(found.rows[larger]),
        f"{counted(int((sizes > 0).sum()), 'ranking')} {meaning}",
        columns,
        found.items,
        pairs=np.column_stack([larger, smaller]),
        ties=places[larger] == places[smaller],
        weights=np.ones(len(larger)),
        judges=None if found.judges is None else found.judges[larger],
        rankings=ranking[larger],
        n_blank=int(blank.sum()),
    )


def _placed_once(source: Table, keys: Indices, found: Rankings) -> Indices:
    """The entries to keep. An item at two places in a ranking has neither; at one place, it counts once."""
    if not (repeats := pd.Index(keys).duplicated()).any():
        return np.arange(len(keys))
    problem = (
        f"{source.name}, {source.place(repeats)}: {shown(found.items[repeats][0])} is twice in one ranking "
        f"({counted(repeats.sum(), 'such case')})."
    )
    cure = "If a judge made several rankings, name the columns that tell them apart with --ranked-within."
    if 3 * repeats.sum() > len(keys):  # Too many for slips.
        raise InputError(f"{problem} {cure}")
    warn(f"{problem} Where its places differ, it is left out of that ranking. {cure}")
    return np.flatnonzero(~repeats & (pd.Series(found.places).groupby(keys).transform("nunique") == 1))
