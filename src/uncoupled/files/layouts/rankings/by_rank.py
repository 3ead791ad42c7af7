"""The layouts of rankings whose cells are ranks: one in each row, or several columns of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files import limits
from uncoupled.files.cures import Cure
from uncoupled.files.errors import InputError, listed, shown, warn
from uncoupled.files.layouts.columns import find_judge_columns, group_rows, judge_names
from uncoupled.files.layouts.flags import Flags, direction
from uncoupled.files.layouts.rankings.expansion import Rankings, check_number_of_pairs, expand
from uncoupled.files.layouts.rankings.headers import is_place, item_names, numbered_runs, place_runs
from uncoupled.files.layouts.rankings.hints import ranking_cures
from uncoupled.files.layouts.rankings.ranks import (
    find_rank_columns,
    has_fractions,
    has_ordinals,
    rank_numbers,
    read_ranks,
)
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.spelling import Texts, keyword
from uncoupled.files.tables.table import NOTHING, Mask, Table

ITEM_NAMES = "(item|candidate|household)(id)?"
_NAMES_OF_OTHER_NUMBERS = "id|weights?|counts?|freq|frequency|left|right|winner|loser"
_ADVICE = (
    "Name the columns of ranks with --ranks. If each row is an item, name it with --item, and any"
    " column within which the ranks start again with --ranked-within. If the cells are items, use"
    " --order."
)


def row_for_each_rank(table: Table, flags: Flags) -> Verdicts | None:
    """Read rows such as `judge=Ana, item=oak, rank=1`."""
    item_and_rank = _find_item_and_rank(table, flags)
    if not item_and_rank:
        return None
    columns = table.find_all(*item_and_rank, *flags.ranked_within)
    item, rank, *within = columns
    keys = find_judge_columns(table, flags, *columns) + within  # These tell the rankings apart.
    if not keys and len(table.columns) > 2:
        problem = f"which of {listed(table.columns)} is the judge? Name it with --judge."
        raise table.error(problem, cures=ranking_cures(table, flags))
    _refuse_row_numbers(table, flags, item)

    sign = direction(table, flags, "rank_one")
    items = table.text(item)
    ranks = _read_single_ranks(table, flags, rank, keys, n_items=len(set(items)))
    rows = np.flatnonzero(np.isfinite(ranks) & (items != ""))
    ranked = table.select(rows)
    entries = Rankings(rows, group_rows(ranked, keys), items[rows], sign * ranks[rows])
    unused = [column for column in table.columns if column not in columns + keys]
    _warn_of_restarts(ranked, entries, ranks[rows], unused)

    meaning = f"of {shown(item)}, where {shown(rank)} 1 is the {flags.rank_one}"
    judges = judge_names(ranked, keys) if keys else np.full(len(rows), "", dtype=object)
    verdicts = expand(table, entries, columns, meaning)
    return replace(verdicts, first_ranks=_first_ranks(entries, judges))


def _find_item_and_rank(table: Table, flags: Flags) -> tuple[str, str] | None:
    rank = flags.rank or table.named("--rank", "rank|ranking", "position|place")
    if not rank:
        return None
    item = flags.item or table.named("--item", "item(id)?", f"id|name|{ITEM_NAMES}")
    if item and (flags.rank or table.is_numeric(rank) or has_ordinals(table, rank)):
        return item, rank
    return None


def _refuse_row_numbers(table: Table, flags: Flags, item: str) -> None:
    """Refuse a column `id` that never recurs, if another column could hold the items."""
    if flags.item or keyword(item) != "id" or len(set(table.text(item))) < len(table):
        return
    cures = [cure for cure in ranking_cures(table, flags) if "item" in cure.flags]
    if not cures:
        return
    other_column = str(cures[0].flags["item"])
    if 2 * len(set(table.text(other_column))) <= len(table):
        cures.append(Cure(f"If {shown(item)} holds the items", {"item": item}))
        raise table.error(f"no item occurs twice in {shown(item)}.", cures=cures)


def _read_single_ranks(
    table: Table, flags: Flags, column: str, keys: list[str], n_items: int
) -> Floats:
    """Each row's rank, or NaN. A rank of 0 is a place if every ranking counts up from it."""
    numbers = pd.Series(rank_numbers(table, column, flags.unranked))
    position_in_ranking = numbers.groupby(group_rows(table, keys, allow_empty=True)).cumcount()
    unranked = flags.unranked
    if not unranked and (numbers == position_in_ranking).all():
        unranked = [NOTHING]
    ranks = read_ranks(table, [column], n_items, unranked).ravel()
    if numbers.min() > n_items:
        warn(
            f"{table.name}: {shown(column)} starts at {numbers.min():g}, which is more like a score"
            f" than a rank. Its smallest number was taken for the {flags.rank_one} target. If that"
            " is wrong, change --rank-one."
        )
    return ranks


def _warn_of_restarts(table: Table, entries: Rankings, ranks: Floats, unused: list[str]) -> None:
    """Warn if one judge's rankings of several sets were taken for one that is full of ties."""
    if not unused or not _shares_a_place(entries).any():
        return
    n_rankings = entries.ranking.max() + 1
    for column in unused:
        sets = pd.Series(ranks).groupby([entries.ranking, table.text(column)])
        are_rankings = (sets.min() == 1).all() and (sets.nunique() > 1).all()
        if are_rankings and len(sets) > n_rankings:
            warn(
                f"{table.name}: the ranks start again at 1 in each {shown(column)}."
                " If those are separate rankings, name that column with --ranked-within."
            )


def columns_of_ranks(table: Table, flags: Flags) -> Verdicts | None:
    """Read a grid of ranks, with a row for each judge or, beside a column of items, each item."""
    if not (flags.ranks or flags.rank_one):
        return None
    item = flags.item
    if not item and not find_judge_columns(table, flags):
        item = table.named("--item", ITEM_NAMES)
    keys = table.find_all(item or None, *flags.ranked_within)
    judges = find_judge_columns(table, flags, *keys)
    other_numbers = table.matching(_NAMES_OF_OTHER_NUMBERS)
    no_ranks = [*keys, *judges, *table.unnamed, *other_numbers, flags.weight]
    columns = table.find_all(*flags.ranks) or find_rank_columns(table, *no_ranks)
    if not columns:
        return None
    limits.check_shape(len(table), len(columns), limits.CELLS, table.name)
    if not flags.ranks and (places := place_runs(table, table.columns)):
        raise _unclear(table, flags, f"{listed(places[0], 3)} are headed like places.")
    if item:
        return _column_for_each_judge(table, flags, columns, item, within=keys[1:], judges=judges)
    return _column_for_each_item(table, flags, columns)


def _column_for_each_item(table: Table, flags: Flags, columns: list[str]) -> Verdicts | None:
    """Read rows such as `judge=Ana, oak=1, elm=2`."""
    names = item_names(table, columns)
    if place_runs(table, columns):
        hold_words = set(columns).isdisjoint(find_rank_columns(table))
        if hold_words or all(map(is_place, names)):
            raise _unclear(table, flags, f"{listed(columns, 3)} are places, which hold items.")
    # One column is no ranking of items, and one that is called "rank" is no item.
    if len(columns) == 1 or not set(columns).isdisjoint(table.matching("rank|ranking")):
        return None

    sign = direction(table, flags, "rank_one")
    places = sign * read_ranks(table, columns, len(columns), flags.unranked)
    rows, j = np.nonzero(np.isfinite(places))
    check_number_of_pairs(table, np.bincount(rows))
    entries = Rankings(rows, ranking=rows, items=names[j], places=places[rows, j])
    _check_that_cells_are_ranks(table, flags, columns, entries)
    if not flags.ranks and numbered_runs(table, columns):
        warn(
            f"{table.name}: {listed(columns, 3)} were taken for items, and their cells for ranks."
            " If they are places, name them with --order; if not, --ranks confirms it."
        )
    meaning = f"of {listed(names.tolist(), 4)}, one in each row, where 1 is the {flags.rank_one}"
    return expand(table, entries, columns, meaning)


def _column_for_each_judge(
    table: Table, flags: Flags, columns: list[str], item: str, within: list[str], judges: list[str]
) -> Verdicts:
    """Read rows such as `item=oak, Ana=1, Ben=2`.

    A column starts a new ranking wherever `within` or `judges` change. The values of `judges` also
    become part of the judge's name, as in "north / Ana".
    """
    sign = direction(table, flags, "rank_one")
    n_items = len(set(table.text(item)))
    places = sign * read_ranks(table, columns, n_items, flags.unranked)
    rows, j = np.nonzero(np.isfinite(places))
    ranked = table.select(rows)
    ranking, _ = pd.factorize(group_rows(ranked, judges + within) * len(columns) + j)
    names = item_names(table, columns)[j]
    if judges:
        names = judge_names(ranked, judges) + " / " + names
    entries = Rankings(rows, ranking, ranked.text(item), places[rows, j], judges=names)
    _check_that_cells_are_ranks(table, flags, columns, entries)
    meaning = (
        f"of {shown(item)}, one in each of {listed(columns, 4)}, where 1 is the {flags.rank_one}"
    )
    used = [*table.find_all(item), *within, *judges, *columns]
    verdicts = expand(table, entries, used, meaning)
    return replace(verdicts, first_ranks=_first_ranks(entries, names))


def _check_that_cells_are_ranks(
    table: Table, flags: Flags, columns: list[str], entries: Rankings
) -> None:
    """Refuse numbers that repeat or are out of range, unless the user named their columns.

    They may be ages, ratings or ids, or ranks that were read the wrong way round.
    """
    rankings_with_ties = set(entries.ranking[_shares_a_place(entries)])
    mostly_tied = 2 * len(rankings_with_ties) > len(set(entries.ranking))
    too_large = (np.abs(entries.places) > len(set(entries.items))).any()
    if not flags.ranks and (mostly_tied or too_large or has_fractions(entries.places)):
        raise _unclear(table, flags, f"it is unclear whether {listed(columns)} hold ranks.")
    if mostly_tied:
        warn(
            f"{table.name}: most rankings repeat a rank, which counts as a tie."
            f" Is that right? {_ADVICE}"
        )


def _unclear(table: Table, flags: Flags, problem: str) -> InputError:
    """An error with the flags that would read the table, or else with general advice."""
    cures = ranking_cures(table, flags)
    return table.error(problem if cures else f"{problem} {_ADVICE}", cures=cures)


def _shares_a_place(entries: Rankings) -> Mask:
    """Which entries have the place of an earlier one in their ranking."""
    return pd.MultiIndex.from_arrays([entries.ranking, entries.places]).duplicated()


def _first_ranks(entries: Rankings, judges: Texts) -> dict[str, float]:
    return pd.Series(np.abs(entries.places)).groupby(judges).min().to_dict()
