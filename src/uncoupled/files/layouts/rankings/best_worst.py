"""The layouts in which a judge picks the best and the worst of a few options.

The best beats the other options, and they beat the worst. They are not compared with each other.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from uncoupled.files.errors import listed, shown
from uncoupled.files.layouts.columns import find_judge_columns, find_two_columns, group_rows
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.marks import read_marks, yes_or_no
from uncoupled.files.layouts.options import resolve_option_labels
from uncoupled.files.layouts.rankings.by_rank import ITEM_NAMES
from uncoupled.files.layouts.rankings.expansion import Rankings, expand
from uncoupled.files.layouts.rankings.lists import read_listed_items
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.tables.table import Mask, Table

_END_NAMES = [("best", "worst"), ("most(important|preferred)?", "least(important|preferred)?")]
_OPTION_NAMES = r"(option|item|alternative|choice|candidate|other|word)(s|\d+|[a-z])?|shown"
_SET_NAMES = "(set|task|block|trial|screen)(id)?"
# The three places.
_BEST = 0.0
_BETWEEN = 1.0
_WORST = 2.0


def best_and_worst(table: Table, flags: Flags) -> Verdicts | None:
    """Read a table with a column for the best and one for the worst, which hold items or marks."""
    ends = find_two_columns(table, (flags.best, flags.worst), _END_NAMES, "--best and --worst")
    if not ends:
        return None
    if not flags.options and _hold_marks(table, ends):
        return _row_for_each_option(table, flags, ends)
    if flags.item or flags.ranked_within:
        return None
    return _row_for_each_set(table, flags, ends)


def _hold_marks(table: Table, ends: list[str]) -> bool:
    """Whether the two columns say yes or no."""
    best, worst = (yes_or_no(table.text(column)) for column in ends)
    # Items that are called x and y would look like two marks on every row.
    has_one_mark_at_most = best + worst < 2
    return 1 in best and 1 in worst and has_one_mark_at_most.mean() >= 0.5


def _row_for_each_option(table: Table, flags: Flags, ends: list[str]) -> Verdicts:
    """Read rows such as `set=1, item=oak, best=1, worst=0`."""
    best, worst = ends
    item = flags.item or table.named("--item", f"{ITEM_NAMES}|option|alternative")
    if not item:
        raise table.error(f"{listed(ends)} say yes or no. Of which column's items? Use --item.")
    columns = table.find_all(
        best, worst, item, *(flags.ranked_within or table.matching(_SET_NAMES))
    )
    set_columns = columns[3:]
    sets = group_rows(table, find_judge_columns(table, flags, *columns) + set_columns)
    is_best = _read_one_mark_per_set(table, best, sets)
    is_worst = _read_one_mark_per_set(table, worst, sets)
    table.refuse(is_best & is_worst, worst, "marks an item that is also the best. Correct the row.")

    answered_sets = sets[is_best | is_worst]
    rows = np.flatnonzero(np.isin(sets, answered_sets))
    places = np.select([is_best, is_worst], [_BEST, _WORST], _BETWEEN)
    entries = Rankings(rows, sets[rows], table.text(item)[rows], places[rows], ends_only=True)
    meaning = (
        f"of {shown(item)}, where {shown(best)} marks the largest and {shown(worst)} the smallest"
    )
    return expand(table, entries, columns, meaning)


def _read_one_mark_per_set(table: Table, column: str, sets: np.ndarray) -> Mask:
    is_marked = read_marks(table, column)
    is_second = is_marked & pd.Index(np.where(is_marked, sets, -1)).duplicated()
    problem = "marks a second item of a set. Tell the sets apart with --ranked-within."
    table.refuse(is_second, column, problem)
    return is_marked


def _row_for_each_set(table: Table, flags: Flags, ends: list[str]) -> Verdicts:
    """Read rows such as `best=oak, worst=elm, option1=ash, option2=yew`."""
    options = table.find_all(*flags.options) or table.matching(_OPTION_NAMES)
    options = [column for column in options if column not in ends]
    picks = read_listed_items(table, ends)
    picked, pointed_to = resolve_option_labels(table, picks.rows, picks.items, ends, options)
    picks = replace(picks, items=picked, places=np.where(picks.places == 0, _BEST, _WORST))
    options = pointed_to or options
    offered = read_listed_items(table, options)

    best, worst = ends
    is_best = _find_pick_among_options(table, best, picks, _BEST, offered)
    is_worst = _find_pick_among_options(table, worst, picks, _WORST, offered)
    is_between = np.isin(offered.rows, picks.rows) & ~is_best & ~is_worst
    rows = np.concatenate([picks.rows, offered.rows[is_between]])
    entries = Rankings(
        rows,
        ranking=rows,
        items=np.concatenate([picks.items, offered.items[is_between]]),
        places=np.concatenate([picks.places, np.full(is_between.sum(), _BETWEEN)]),
        ends_only=True,
    )
    meaning = f"in which {shown(best)} is the largest and {shown(worst)} the smallest"
    if options:
        meaning += f", beside {listed(options, 4)}"
    return expand(table, entries, ends + options, meaning)


def _find_pick_among_options(
    table: Table, column: str, picks: Rankings, place: float, offered: Rankings
) -> Mask:
    """Which of the offered items was picked for this place, by the cell of `column` in its row.

    The options must include the picked items on every row, or on hardly any.
    """
    is_at_place = picks.places == place
    pick_by_row = pd.Series(picks.items[is_at_place], picks.rows[is_at_place], dtype=object)
    is_picked = offered.items == pick_by_row.reindex(offered.rows).to_numpy()
    options_include_picks = is_picked.sum() > len(table) // 20
    if options_include_picks:
        rows_without_pick = pick_by_row.index.difference(offered.rows[is_picked])
        is_faulty = np.isin(np.arange(len(table)), rows_without_pick)
        table.refuse(is_faulty, column, "is not one of the options. Use its id.")
    return is_picked
