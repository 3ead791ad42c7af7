"""Reading items that are listed in order: in one cell, as in `oak > elm`, or in several columns."""

import re
from ast import literal_eval

import numpy as np

from uncoupled.arrays import Indices
from uncoupled.files.layouts.rankings.expansion import Rankings, check_number_of_pairs
from uncoupled.files.missing import is_missing
from uncoupled.files.spelling import Texts, map_cells, tidy
from uncoupled.files.tables import Table

_SEPARATORS = "><|;,\n"  # In the order of preference.
_QUOTED_LIST = re.compile(r"""[\[(][\s\[]*["']""")


def read_listed_items(table: Table, columns: list[str]) -> Rankings:
    """A ranking for each row, with places from 0. A single column holds a list in each cell."""
    cells = np.empty((len(table), len(columns)), dtype=object)
    for j, column in enumerate(columns):
        cells[:, j] = table.text(column)
    filled = ~map_cells(is_missing, cells.ravel(), bool).reshape(cells.shape)
    rows, places = np.nonzero(filled)
    if len(columns) == 1:
        return _split_lists(table, columns[0], rows, cells[filled])
    check_number_of_pairs(table, np.bincount(rows))
    return Rankings(rows, ranking=rows, items=cells[filled], places=places.astype(float))


def _split_lists(table: Table, column: str, rows: Indices, cells: Texts) -> Rankings:
    lists = [re.sub("->|→", ">", cell) for cell in cells]
    separator = _find_separator(lists)
    sizes = np.array([1 + text.count(separator) for text in lists], dtype=np.intp)
    check_number_of_pairs(table, sizes)
    entries = []
    for row, text in zip(rows, lists, strict=True):
        try:
            for place, tied in enumerate(_split(text, separator)):
                entries += [(row, item, place) for item in tied if item]
        except (ValueError, SyntaxError, TypeError, RecursionError):
            is_this_row = np.arange(len(table)) == row
            table.refuse(is_this_row, column, "is not a list. Write it like a > b = c.")
    entry_rows, items, places = np.array(entries, dtype=object).reshape(-1, 3).T
    rows = entry_rows.astype(np.intp)
    return Rankings(rows, ranking=rows, items=items, places=places.astype(float))


def _find_separator(lists: list[str]) -> str:
    """The first separator that is in over half as many lists as the commonest, or else a space."""
    n_lists = {separator: sum(separator in text for text in lists) for separator in _SEPARATORS}
    most = max(n_lists.values())
    return next((separator for separator in _SEPARATORS if 2 * n_lists[separator] > most), " ")


def _split(text: str, separator: str) -> list[list[str]]:
    """The items at each place of a list.

    It may be written `a, b`, `[1, 2]`, `["a", ["b", "c"]]`, `1. a; 2. b` or `a > b = c`.
    """
    if _QUOTED_LIST.match(text):
        places = (place if isinstance(place, list) else [place] for place in literal_eval(text))
        return [[tidy(str(item)) for item in tied] for tied in places]
    if text[0] + text[-1] in ("[]", "()"):
        text = text[1:-1]
    if "{" in text or "[" in text or ("<" in text and ">" in text):
        raise ValueError("Inner brackets may well mark ties, and two directions give no order.")
    parts = text.split(separator)
    is_numbered = all(re.match(rf"\s*{k}[.)] ", part) for k, part in enumerate(parts, start=1))
    if is_numbered:
        parts = [part.split(maxsplit=1)[-1] for part in parts]
    if separator in "<>":
        return [[tidy(item) for item in part.split("=")] for part in parts]
    return [[tidy(part)] for part in parts]
