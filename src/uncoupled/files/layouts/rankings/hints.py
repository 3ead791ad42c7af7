"""Proposing flags for a table of rankings that was refused.

These are only proposals. Each is offered with what it assumes, and the user chooses.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from uncoupled.files.cures import Cure
from uncoupled.files.errors import InputError, listed, shown
from uncoupled.files.layouts.columns import find_judge_columns
from uncoupled.files.layouts.flags import Flags, with_rank_one
from uncoupled.files.layouts.rankings.headers import (
    common_prefix,
    is_place,
    item_names,
    numbered_runs,
    place_runs,
)
from uncoupled.files.layouts.rankings.ranks import (
    are_ranks,
    find_rank_columns,
    has_ordinals,
    most_rows_repeat,
    rank_numbers,
)
from uncoupled.files.missing import is_missing
from uncoupled.files.spelling import fits_pattern, keyword
from uncoupled.files.tables import Table

_MAX_READINGS = 3
# The question in "Size [oak]", "Size - oak" or "Q1_3".
_QUESTION = re.compile(r"(?s).*?\[|.*(?: - |: |_)")


def ranking_cures(table: Table, flags: Flags) -> list[Cure]:
    """The ways in which a table could be read as rankings, each with all the flags it needs."""
    table = table.head()
    readings = [
        *_as_column_for_each_place(table, flags),
        *_as_column_for_each_judge(table, flags),
        *_as_column_for_each_item(table, flags),
        *_as_row_for_each_rank(table, flags),
    ]
    cures = []
    for reading in readings[:_MAX_READINGS]:
        cures += with_rank_one(_without_conflicting_flags(reading, flags), flags)
    return cures


def _without_conflicting_flags(cure: Cure, flags: Flags) -> Cure:
    """The cure, which now also takes away the user's flags for other layouts of rankings."""
    conflicting = ["ranks", "order", "item", "rank"]
    conflicting.append("unranked" if "order" in cure.flags else "options")
    removed = {name: None for name in conflicting if name in flags.given()}
    return Cure(cure.condition, {**removed, **cure.flags})


def _as_column_for_each_place(table: Table, flags: Flags) -> Iterator[Cure]:
    runs = place_runs(table, table.columns)
    # Without --rank-one, columns that are only numbered may as well be a question's options.
    if flags.rank_one and not runs:
        runs = numbered_runs(table, table.columns)
    for columns in runs:
        cells = _text_frame(table, columns)
        if not most_rows_repeat(cells.mask(cells.map(is_missing))):
            condition = f"If {shown(columns[0])} holds the item that came first"
            yield Cure(condition, {"order": _pattern_or_names(table, columns)})


def _as_column_for_each_judge(table: Table, flags: Flags) -> Iterator[Cure]:
    item = table.find(flags.item) if flags.item else table.columns[0]
    judges = find_rank_columns(table, item)
    if len(judges) > 1 and are_ranks(table, judges, downward=True):
        condition = f"If each of {listed(judges, 3)} ranks the items in {shown(item)}"
        yield Cure(condition, {"item": item, "ranks": _pattern_or_names(table, judges)})


def _as_column_for_each_item(table: Table, flags: Flags) -> Iterator[Cure]:
    if flags.item:
        return
    candidates = find_rank_columns(table, *find_judge_columns(table, flags), *table.unnamed)
    for columns in _groups_of_ranks(table, candidates):
        names = item_names(table, columns).tolist()
        # Items may be numbered, but none is called "Rank 1".
        if not all(map(is_place, names)):
            condition = f"If the cells are the ranks of {listed(names, 3)}"
            yield Cure(condition, {"ranks": _pattern_or_names(table, columns)})


def _groups_of_ranks(table: Table, candidates: list[str]) -> list[list[str]]:
    """The groups of these columns that hold a ranking in each row."""
    by_question: dict[str, list[str]] = {}
    for column in candidates:
        question = _QUESTION.match(column)
        by_question.setdefault(question.group() if question else "", []).append(column)
    groups = [columns for columns in by_question.values() if are_ranks(table, columns)]
    if groups:
        return groups
    # They may be one ranking, once an age or a date is left out.
    small = [column for column in candidates if _largest_rank(table, column) <= len(candidates)]
    return [small] if are_ranks(table, small) else []


def _largest_rank(table: Table, column: str) -> float:
    try:
        return float(np.nanmax(rank_numbers(table, column), initial=0))
    except InputError:
        return np.inf


def _as_row_for_each_rank(table: Table, flags: Flags) -> Iterator[Cure]:
    rank = _only_rank_column(table, flags)
    if not rank or len(table.columns) < 2:
        return
    named_item = table.find_all(flags.item or None)
    cells = _text_frame(table, table.columns)
    others = [column for column in table.columns if column not in [rank, *named_item]]
    judges = find_judge_columns(table, flags, rank, *named_item)
    if not judges and len(table.columns) > 2:
        judges = [max(others, key=lambda column: _merit_as_judge(cells, column, rank))]
    candidates = named_item or [column for column in others if column not in judges]
    if not candidates:
        return
    item = max(candidates, key=lambda column: _merit_as_item(cells, column, judges))
    action = f"each {shown(item)} a {shown(rank)}"
    if judges:
        condition = f"If {listed(judges)} gives {action}"
        yield Cure(condition, {"item": item, "rank": rank, "judge": judges})
    else:
        yield Cure(f"If the rows give {action}", {"item": item, "rank": rank})


def _only_rank_column(table: Table, flags: Flags) -> str | None:
    if flags.rank:
        named = table.find_all(flags.rank)
    else:
        named = table.matching(".*rank(ing)?|position|place")
    ranks = [column for column in named if column in table.numeric() or has_ordinals(table, column)]
    return ranks[0] if len(ranks) == 1 else None


def _merit_as_judge(cells: pd.DataFrame, column: str, rank: str) -> tuple[bool, int]:
    """A key to maximise: a judge gives each rank once, and one of them is the first."""
    is_so_named = bool(re.search("ranker|rater|judge|voter", keyword(column)))
    first_rank, *_ = cells[rank].mode()  # It is the commonest.
    n_giving_first = cells[column][cells[rank] == first_rank].nunique()
    most_give_first = 2 * n_giving_first > cells[column].nunique()
    return is_so_named, _n_distinct(cells, column, rank) if most_give_first else 0


def _merit_as_item(cells: pd.DataFrame, column: str, judges: list[str]) -> tuple[bool, bool, int]:
    """A key to maximise: an item is once in a ranking and, unlike a row's number, recurs."""
    n_entries = _n_distinct(cells, *judges, column)
    is_once_per_ranking = n_entries > 0.8 * len(cells)
    recurs = _n_distinct(cells, column) < len(cells)
    return is_once_per_ranking, recurs, n_entries


def _n_distinct(cells: pd.DataFrame, *columns: str) -> int:
    return len(cells.drop_duplicates(list(columns)))


def _text_frame(table: Table, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame({column: table.text(column) for column in columns}, dtype=object)


def _pattern_or_names(table: Table, columns: list[str]) -> list[str]:
    """A pattern for just these columns, if there is one, or else their names."""
    prefix = common_prefix(columns)
    pattern = prefix + "*"
    fitting = {column for column in table.columns if fits_pattern(column, pattern)}
    return [pattern] if prefix and fitting == set(columns) else columns
