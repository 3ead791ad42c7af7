"""Items that a row lists: one in each of several columns, or all in one cell."""

import re
from ast import literal_eval

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.files.layouts.expansion import check_sizes
from uncoupled.files.spelling import Texts, are_missing, tidy
from uncoupled.files.tables import Table

_QUOTED = re.compile(r"""[\[(]\s*["']""")


def listed_items(table: Table, columns: list[str]) -> tuple[Indices, Texts, Floats]:
    """The row, the id and the place of every item."""
    cells = (
        np.array([table.text(column) for column in columns], dtype=object).reshape(len(columns), len(table)).T
    )
    filled = ~are_missing(cells.ravel()).reshape(cells.shape)
    rows, places = np.nonzero(filled)
    if len(columns) != 1:
        check_sizes(table, filled.sum(axis=1))
        return rows, cells[filled], places.astype(float)

    lists = cells[filled]
    mark = next((mark for mark in "><|;,\n" if 2 * sum(mark in cell for cell in lists) > len(lists)), None)
    mark = mark or next((mark for mark in "><|;,\n" if any(mark in cell for cell in lists)), " ")
    check_sizes(table, np.array([1 + cell.count(mark) for cell in lists], dtype=np.intp))
    entries = []
    for row, cell in zip(rows, lists, strict=True):
        try:
            entries += [
                (row, item, place) for place, tied in enumerate(_split(cell, mark)) for item in tied if item
            ]
        except (ValueError, SyntaxError, TypeError, RecursionError):
            table.refuse(np.arange(len(table)) == row, columns[0], "is not a list. Write it like a, b, c.")
    found = np.array(entries, dtype=object).reshape(-1, 3)
    return found[:, 0].astype(np.intp), found[:, 1], found[:, 2].astype(float)


def _split(cell: str, mark: str) -> list[list[str]]:
    """The items at each place of `a, b`, `[1, 2]`, `["a", "b"]` or `a > b = c`."""
    if _QUOTED.match(cell):
        return [[tidy(str(item))] for item in literal_eval(cell)]
    if cell[0] + cell[-1] in ("[]", "()"):
        cell = cell[1:-1]
    if any(bracket in cell for bracket in "{["):  # They may well mark ties.
        raise ValueError(cell)
    return [list(map(tidy, part.split("=") if mark in "<>" else [part])) for part in cell.split(mark)]
