"""Removing the further header rows that survey tools, such as Qualtrics, write above the data."""

import re
from dataclasses import replace

import numpy as np

from uncoupled.files.missing import is_missing
from uncoupled.files.tables import Table

_MAX_EXTRA_ROWS = 2
_QUESTION = re.compile(r"(Open-Ended )?Response$|.*\w \w.*\?$")


def without_extra_headers(table: Table, *, holds_rankings: bool) -> Table:
    """The table below any such rows. The first of them gives each column its caption."""
    n_rows = _count_extra_headers(table, holds_rankings)
    captions = {column: table.text(column)[0] for column in table.columns} if n_rows else {}
    is_header = np.arange(len(table)) < n_rows
    return replace(table, captions=captions).without(is_header, "with more of the header")


def _count_extra_headers(table: Table, holds_rankings: bool) -> int:
    n_headers = 0
    for position in range(min(_MAX_EXTRA_ROWS, len(table) - 1)):
        row = table.select(slice(position, position + 1))
        if row.numeric():
            break
        cells = {column: row.text(column).item() for column in row.columns}
        cells = {column: cell for column, cell in cells.items() if not is_missing(cell)}
        # Qualtrics ends its header with a row of these, so any row above it is a header too.
        has_import_ids = any(cell.startswith('{"ImportId"') for cell in cells.values())
        follows_header = n_headers == position
        below = table.select(slice(position + 1, 100))
        if has_import_ids or (follows_header and _are_captions(cells, below, holds_rankings)):
            n_headers = position + 1
    return n_headers


def _are_captions(cells: dict[str, str], below: Table, holds_rankings: bool) -> bool:
    """Whether a row's cells are questions, or words above ranks, and none recurs below."""
    n_questions = sum(bool(_QUESTION.match(cell)) for cell in cells.values())
    are_questions = 2 * n_questions > len(cells)
    are_above_ranks = holds_rankings and not cells.keys().isdisjoint(below.numeric())
    if not (are_questions or are_above_ranks):
        return False
    return not any(cell in below.text(column) for column, cell in cells.items())
