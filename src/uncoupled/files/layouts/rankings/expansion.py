"""Expanding rankings into the pairs that they imply."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import MAX_PARTNERS, pairs_in_rankings
from uncoupled.files import limits
from uncoupled.files.errors import counted, shown, warn
from uncoupled.files.layouts.options import resolve_option_labels
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table


@dataclass
class Rankings:
    """Rankings in long form: each array has an entry for each item of each ranking."""

    rows: Indices  # The row of the table that states the entry.
    ranking: Indices  # The number of its ranking.
    items: Texts
    places: Floats  # A lower place is a larger target.
    judges: Texts | None = None  # They are given here only if no column of the table holds them.
    ends_only: bool = False  # Whether the items between the best and the worst are not compared.


def expand(table: Table, entries: Rankings, columns: list[str], meaning: str) -> Verdicts:
    """The verdicts that rankings imply. `meaning` goes on from words such as "3 rankings"."""
    blank = np.bincount(entries.rows, minlength=len(table)) == 0
    table.report(blank, "with no ranked item")
    kept = _without_repeated_items(table, entries)
    sizes = np.bincount(entries.ranking[kept])
    check_number_of_pairs(table, sizes)
    if n_alone := int((sizes == 1).sum()):
        warn(f"{table.name}: no pair comes from {counted(n_alone, 'ranking')} of a single item.")

    in_order = kept[np.lexsort((entries.places[kept], entries.ranking[kept]))]
    if entries.ends_only:
        pairs = in_order[_pairs_with_ends(sizes, entries.places[in_order])]
    else:
        pairs = in_order[pairs_in_rankings(sizes)]
    larger, smaller = pairs.T
    ids, options = resolve_option_labels(table, entries.rows, entries.items, columns)
    return Verdicts(
        source=table.select(entries.rows[larger]),
        meaning=f"{counted(int((sizes > 0).sum()), 'ranking')} {meaning}",
        columns=columns + options,
        ids=ids,
        pairs=pairs,
        ties=entries.places[larger] == entries.places[smaller],
        weights=np.ones(len(pairs)),
        judges=None if entries.judges is None else entries.judges[larger],
        rankings=entries.ranking[larger],
        n_blank=int(blank.sum()),
    )


def check_number_of_pairs(table: Table, sizes: Indices) -> None:
    """Refuse rankings of these sizes if they would expand to too many pairs."""
    n_pairs = int((sizes * np.minimum(sizes - 1, MAX_PARTNERS) // 2).sum())
    advice = "Use a sample of them."
    limits.check(n_pairs, limits.PAIRS, table.name, "pairs in its rankings", advice)


def _without_repeated_items(table: Table, entries: Rankings) -> Indices:
    """The entries to keep. An item that is twice in a ranking stays only if its places agree."""
    item_codes, distinct_items = pd.factorize(entries.items)
    item_in_ranking = entries.ranking * len(distinct_items) + item_codes
    is_repeat = pd.Index(item_in_ranking).duplicated()
    if not is_repeat.any():
        return np.arange(len(item_codes))

    if np.array_equal(entries.ranking, entries.rows):  # Each row is a ranking.
        advice = "Correct the row."
    else:
        advice = (
            "If a judge made several rankings, name the columns that tell them apart with"
            " --ranked-within."
        )
    item = shown(entries.items[is_repeat.argmax()])
    problem = f"{item} is twice in one ranking ({counted(is_repeat.sum(), 'such case')}). {advice}"
    error = table.select(entries.rows).error(problem, is_repeat)
    if 3 * is_repeat.sum() > len(is_repeat):  # They are too many to be slips.
        raise error
    warn(f"{error} Where its places differ, it is left out of that ranking.")
    n_places = pd.Series(entries.places).groupby(item_in_ranking).transform("nunique")
    return np.flatnonzero(~is_repeat & (n_places == 1))


def _pairs_with_ends(sizes: Indices, places: Floats) -> Indices:
    """Pair each entry with the first and the last of its ranking, unless they share its place.

    The rankings are laid end to end, each in its order.
    """
    entries = np.arange(len(places))
    stops = np.cumsum(sizes)
    first = np.repeat(stops - sizes, sizes)
    last = np.repeat(stops - 1, sizes)
    pairs = np.vstack([np.column_stack([first, entries]), np.column_stack([entries, last])])
    earlier, later = pairs.T
    return np.unique(pairs[places[earlier] != places[later]], axis=0)
