"""The layouts of rankings whose cells are ranks, or marks for the best and the worst."""

import re
from os.path import commonprefix

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.files import limits
from uncoupled.files.errors import InputError, listed, shown, warn
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.outcomes import yes_or_no
from uncoupled.files.layouts.rankings import Rankings, check_sizes, direction, expand
from uncoupled.files.layouts.verdicts import Verdicts, judge_columns, judge_names
from uncoupled.files.numerals import is_number
from uncoupled.files.spelling import Texts, are_missing, keyword
from uncoupled.files.tables import Table

_ITEM = "(item|candidate|household)(id)?"
_NO_RANKS = "id|weights?|counts?|freq|frequency|left|right|winner|loser"
_PLACE = r"(rank|place|choice|position|column)?(\d\d?(st|nd|rd|th)?|first|second|third)(rank|place|choice)?"
_CURE = (
    "Name the columns of ranks with --ranks. If each row is an item, name it with --item, and any column "
    "within which the ranks start again with --ranked-within. If the cells are items, use --order."
)


def row_for_each_rank(table: Table, given: Flags) -> Verdicts | None:
    rank = given.rank or table.named("--rank", "rank|ranking", "position|place")
    item = rank and (given.item or table.named("--item", "item(id)?", f"id|name|{_ITEM}"))
    if not (rank and item and (given.rank or table.is_numeric(rank))):
        return None
    item, rank, *within = columns = table.find_all(item, rank, *given.ranked_within)
    if not (keys := judge_columns(table, given, *columns) + within) and len(table.columns) > 2:
        raise InputError(f"{table.name}: which of {listed(table.columns)} is the judge? Use --judge.")
    places = direction(table, given) * table.numbers(rank)
    rows = np.flatnonzero(np.isfinite(places) & table.filled(item))
    found = Rankings(rows, _groups(table.select(rows), keys), table.text(item)[rows], places[rows])
    _warn_of_restarts(table.select(rows), found, rank, columns + keys)
    return expand(table, found, columns, f"of {shown(item)}, where {shown(rank)} 1 is the {given.rank_one}")


def marked_best_and_worst(table: Table, given: Flags, ends: list[str]) -> Verdicts | None:
    """A row for each item that was shown, with a yes or no under "best" and under "worst"."""
    best, worst = (yes_or_no(table.text(end)) for end in ends)
    # Items that are called x and y would look like two marks on every row.
    if given.options or not (best.any() and worst.any() and (best + worst).mean() < 1.5):
        return None
    if not (item := given.item or table.named("--item", f"{_ITEM}|option|alternative")):
        raise InputError(f"{table.name}: {listed(ends)} say yes or no. Of which column's items? Use --item.")
    within = given.ranked_within or table.matching("(set|task|block|trial|screen)(id)?")
    columns = table.find_all(*ends, item, *within)
    ranking = _groups(table, judge_columns(table, given, *columns) + columns[3:])
    for end, marks in zip(ends, (best, worst), strict=True):
        again = (marks == 1) & pd.Index(np.where(marks == 1, ranking, -1)).duplicated()
        cure = "Name the columns that tell the sets apart with --ranked-within."
        table.refuse(again, end, f"marks a second item of one set. {cure}")
    table.refuse(best + worst > 1, ends[1], "marks an item that is also the best. Correct the row.")
    found = Rankings(np.arange(len(table)), ranking, table.text(item), worst - best, ties=False)
    meaning = f"of {shown(item)}, where {shown(ends[0])} marks the largest and {shown(ends[1])} the smallest"
    return expand(table, found, columns, meaning)


def columns_of_ranks(table: Table, given: Flags) -> Verdicts | None:
    """A row for each judge and a column for each item or, given a column of items, the other way round."""
    if not (given.ranks or given.rank_one):
        return None
    item = given.item or (None if judge_columns(table, given) else table.named("--item", _ITEM))
    keys = table.find_all(*filter(None, [item]), *given.ranked_within)
    judges = judge_columns(table, given, *keys)
    table, captions = _below_captions(table)
    others = [*keys, *judges, *table.unnamed, *table.matching(_NO_RANKS), given.weight]
    numeric = (c for c in table.columns if c not in others and table.is_numeric(c) and table.filled(c).any())
    if not (columns := table.find_all(*given.ranks) or list(numeric)):
        return None
    limits.check_shape(len(table), len(columns), limits.CELLS, table.name)
    ranks = np.column_stack([table.numbers(column) for column in columns])
    names, (i, j) = _names([captions[column] for column in columns]), np.nonzero(np.isfinite(ranks))
    if item:
        source, used = table.select(i), keys + judges + columns
        ranking = pd.factorize(_groups(source, judges + keys[1:]) * len(columns) + j)[0]
        who = judge_names(source, judges) + " / " + names[j] if judges else names[j]
        found = Rankings(i, ranking, source.text(item), direction(table, given) * ranks[i, j], who)
        meaning = f"of {shown(item)}, one in each of {listed(columns, 4)}"
    else:
        check_sizes(table, np.bincount(i))
        found, used = Rankings(i, i, names[j], direction(table, given) * ranks[i, j]), columns
        meaning = f"of {listed(names.tolist(), 4)}, one in each row"
    _check_ranks(table, found, columns, named=bool(given.ranks))
    return expand(table, found, used, f"{meaning}, where 1 is the {given.rank_one}")


def _check_ranks(table: Table, found: Rankings, columns: list[str], *, named: bool) -> None:
    """Ages, ratings or ids, or ranks that were read the wrong way round, repeat or are out of range."""
    repeats = pd.MultiIndex.from_arrays([found.ranking, found.places]).duplicated()
    tied = 2 * len(set(found.ranking[repeats])) > len(set(found.ranking))
    too_large = np.abs(found.places).max(initial=0) > len(set(found.items))
    if not named and (tied or too_large or all(re.fullmatch(_PLACE, keyword(c)) for c in columns)):
        raise InputError(f"{table.name}: it is unclear whether {listed(columns)} hold ranks. {_CURE}")
    if tied:
        warn(f"{table.name}: most rankings repeat a rank, which counts as a tie. Is that right? {_CURE}")


def _warn_of_restarts(table: Table, found: Rankings, rank: str, used: list[str]) -> None:
    """One judge's rankings of several sets would pass for a single ranking that is full of ties."""
    others = [column for column in table.columns if column not in used]
    if not others or not pd.MultiIndex.from_arrays([found.ranking, found.places]).duplicated().any():
        return
    ranks = pd.Series(table.numbers(rank))
    for column in others:
        sets = ranks.groupby([found.ranking, table.text(column)])
        if (sets.min() == 1).all() and (sets.nunique() > 1).all() and len(sets) > found.ranking.max() + 1:
            cure = "If those are separate rankings, name that column with --ranked-within."
            warn(f"{table.name}: the ranks start again at 1 in each {shown(column)}. {cure}")
            return


def _groups(table: Table, columns: list[str]) -> Indices:
    """A number for each row, which is the same where these columns are."""
    numbers = np.zeros(len(table), dtype=np.intp)
    for column in columns:
        table.refuse(~table.filled(column), column, "leaves the row in no ranking. Fill it in.")
        numbers = pd.factorize(numbers * len(table) + pd.factorize(table.categories(column))[0])[0]
    return numbers


def _below_captions(table: Table) -> tuple[Table, dict[str, str]]:
    """A survey's export has one or two more header rows. The first of them names the items."""
    head = np.column_stack([table.select(slice(2)).text(column) for column in table.columns])
    n = [*(not are_missing(row).any() and not any(map(is_number, row)) for row in head), False].index(False)
    captions = dict(zip(table.columns, head[0] if n else table.columns, strict=True))
    return table.select(slice(n, None)), captions


def _names(captions: list[str]) -> Texts:
    """Without the question in "Order by size - quince", "Order by size [quince]" or "rank_quince"."""
    shared = commonprefix(captions)  # noqa: RUF071 (these are no paths)
    if question := re.match(r".*( - |: | \[)|(rank|column)[_ .]", shared, re.IGNORECASE | re.DOTALL):
        captions = [name[question.end() :].removesuffix("]" * question[0].endswith("[")) for name in captions]
    return np.array(captions, dtype=object)
