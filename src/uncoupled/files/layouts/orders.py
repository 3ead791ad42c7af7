"""The layouts of rankings whose cells are items. Each row is one ranking."""

import re
from ast import literal_eval

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.files.errors import InputError, listed, shown
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.pairs import two_columns
from uncoupled.files.layouts.rankings import Rankings, check_sizes, direction, expand
from uncoupled.files.layouts.ranks import marked_best_and_worst
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.spelling import Texts, are_missing, tidy
from uncoupled.files.tables import Table

_ORDER = "order|ordering|rankings?|ranked(items)?|votes|ballot"
_OPTION = r"(option|item|alternative|choice|candidate|other|word)(s|\d+|[a-z])?|shown"
_ENDS = [("best", "worst"), ("most(important|preferred)?", "least(important|preferred)?")]
_MARKS = "><|;,\n"  # What parts the items of a list: the first of these that most cells have.


def items_in_order(table: Table, given: Flags) -> Verdicts | None:
    """A list in one cell, or a column for each place."""
    usual = [
        column for column in table.matching(_ORDER) if re.search("[><|;, ]", "".join(table.text(column)))
    ]
    if not given.order and len(usual) != 1:
        return None
    columns, sign = table.find_all(*given.order) or usual, direction(table, given)
    rows, items, places = _listed_items(table, columns)
    meaning = f"in {listed(columns, 4)}, where the first item is the {given.rank_one}"
    return expand(table, Rankings(rows, rows, items, sign * places), columns, meaning)


def best_and_worst(table: Table, given: Flags) -> Verdicts | None:
    """The best beats the other options, and they beat the worst. They are not compared with each other."""
    if not (ends := two_columns(table, given.best, given.worst, _ENDS, "--best and --worst")):
        return None
    if (marked := marked_best_and_worst(table, given, ends)) or given.item or given.ranked_within:
        return marked
    usual = [column for column in table.matching(_OPTION) if column not in ends]
    options = table.find_all(*ends, *given.options)[2:] or usual
    end_rows, chosen, end_places = _listed_items(table, ends)
    rows, items, _ = _listed_items(table, options)
    positions = {*options, *map(str, range(len(options) + 1))}
    if len(rows) and len(chosen) and positions.issuperset(chosen) and set(chosen).isdisjoint(items):
        raise InputError(f"{table.name}: {listed(ends)} seem to number the options. Write the ids instead.")
    between = np.isin(rows, end_rows)
    for end in ends:  # The options either include the chosen items on every row, or on none.
        same = items == table.text(end)[rows]
        absent = ~np.isin(np.arange(len(table)), rows[same]) & ~are_missing(table.text(end))
        table.refuse(
            absent & (same.sum() > max(0, len(table) // 20)), end, "is not one of the options. Use its id."
        )
        between &= ~same
    rows, items = np.concatenate([end_rows, rows[between]]), np.concatenate([chosen, items[between]])
    found = Rankings(rows, rows, items, np.concatenate([2 * end_places, np.ones(between.sum())]), ties=False)
    meaning = f"in which {shown(ends[0])} is the largest and {shown(ends[1])} the smallest"
    return expand(table, found, ends + options, meaning + f", beside {listed(options, 4)}" * bool(options))


def _listed_items(table: Table, columns: list[str]) -> tuple[Indices, Texts, Floats]:
    """The row, the id and the place of every item."""
    cells = np.array([table.text(c) for c in columns], dtype=object).reshape(len(columns), len(table)).T
    filled = ~are_missing(cells.ravel()).reshape(cells.shape)
    (rows, places), cells = np.nonzero(filled), cells[filled]
    if len(columns) != 1:
        check_sizes(table, np.bincount(rows))
        return rows, cells, places.astype(float)

    cells = np.array([re.sub("->|→", ">", cell) for cell in cells], dtype=object)
    uses = {mark: sum(mark in cell for cell in cells) for mark in _MARKS}
    mark = next((mark for mark in _MARKS if 2 * uses[mark] > max(uses.values())), " ")
    check_sizes(table, np.array([1 + cell.count(mark) for cell in cells], dtype=np.intp))
    entries = []
    for row, cell in zip(rows, cells.tolist(), strict=True):
        try:
            entries += [(row, item, k) for k, tied in enumerate(_split(cell, mark)) for item in tied if item]
        except (ValueError, SyntaxError, TypeError, RecursionError):
            table.refuse(np.arange(len(table)) == row, columns[0], "is not a list. Write it like a > b = c.")
    found = np.array(entries, dtype=object).reshape(-1, 3)
    return found[:, 0].astype(np.intp), found[:, 1], found[:, 2].astype(float)


def _split(cell: str, mark: str) -> list[list[str]]:
    """The items at each place of `a, b`, `[1, 2]`, `["a", ["b", "c"]]`, `1. a; 2. b` or `a > b = c`."""
    if re.match(r"""[\[(][\s\[]*["']""", cell):
        places = (place if isinstance(place, list) else [place] for place in literal_eval(cell))
        return [[tidy(str(item)) for item in tied] for tied in places]
    cell = cell[1:-1] if cell[0] + cell[-1] in ("[]", "()") else cell
    if "{" in cell or "[" in cell or ("<" in cell and ">" in cell):
        raise ValueError("Inner brackets may well mark ties, and two directions give no order.")
    parts = cell.split(mark)
    if all(re.match(rf"\s*{k}[.)] ", part) for k, part in enumerate(parts, 1)):
        parts = [part.split(maxsplit=1)[-1] for part in parts]
    return [list(map(tidy, part.split("=") if mark in "<>" else [part])) for part in parts]
