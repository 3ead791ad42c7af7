"""The layout of a matrix, whose cells count the wins between its rows' and columns' items."""

import re
from dataclasses import replace

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files import limits
from uncoupled.files.layouts.flags import Flags, direction
from uncoupled.files.layouts.pairs.counts import OUTCOMES, verdicts_from_counts
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.spelling import Texts, fold, is_number, keyword, parse_number
from uncoupled.files.tables import Table

# The rows and columns that sum a matrix up.
_MARGIN = "(grand)?totals?|sum|all|(total)?(wins|losses)|points|rank"


def matrix_of_wins(table: Table, flags: Flags) -> Verdicts | None:
    """Read a table whose columns are mostly called as its rows are."""
    if len(table) > limits.COLUMNS:
        return None
    row_items, columns = _row_items_and_columns(table, flags)
    matched = _match_columns_to_rows(columns, row_items)
    min_matched = max(1 if flags.matrix_winner else 2, len(columns) / 2)
    if len(matched) < min_matched:
        return None
    outcome = direction(table, flags, "matrix_winner")  # With the row's item on the left.

    # An item that never won has no row in a cross-table. Margins and remarks have none either.
    margins = table.matching(_MARGIN)
    columns = [
        column
        for column in columns
        if column in matched or (table.is_numeric(column) and column not in margins)
    ]
    column_items = np.array([matched.get(column, column) for column in columns], dtype=object)
    is_item_row = np.array([item in column_items or not _is_margin(item) for item in row_items])
    table = table.select(is_item_row)
    row_items = row_items[is_item_row]

    wins = _read_wins(table, columns, row_items, column_items)
    i, j = np.nonzero(wins)
    verdicts = verdicts_from_counts(
        table.select(i),
        ids=np.column_stack([row_items[i], column_items[j]]),
        counts=np.outer(wins[i, j], np.equal(OUTCOMES, outcome)),
        columns=list(dict.fromkeys([table.columns[0], *columns])),
        meaning=f"a matrix, in which a cell counts the wins of its {flags.matrix_winner}",
    )
    return replace(verdicts, left_won=None)


def _row_items_and_columns(table: Table, flags: Flags) -> tuple[Texts, list[str]]:
    """The item of each row, and the columns that may hold counts."""
    if _is_bare_square(table):
        return np.array(table.columns, dtype=object), table.columns
    first, *others = table.columns
    if flags.matrix_winner and is_number(first):
        raise table.error("a matrix needs the items' ids in its first row. Add them.")
    return table.text(first), others


def _is_bare_square(table: Table) -> bool:
    """Whether the rows have no names, and so are in the order of the columns."""
    n_items = len(table)
    if n_items < 2 or len(table.columns) != n_items:
        return False
    if len(table.numeric(*table.unnamed)) != n_items:
        return False
    diagonal = (table.text(column)[k] for k, column in enumerate(table.columns))
    return not any(parse_number(cell) > 0 for cell in diagonal)  # No item beats itself.


def _match_columns_to_rows(columns: list[str], row_items: Texts) -> dict[str, str]:
    """For each column that is called as a row is, in any letter case, that row's item."""
    by_spelling = {fold(item): item for item in row_items} | {item: item for item in row_items}
    matches = {
        column: by_spelling.get(column) or by_spelling.get(fold(column)) for column in columns
    }
    return {column: item for column, item in matches.items() if item}


def _is_margin(label: str) -> bool:
    return bool(re.fullmatch(_MARGIN, keyword(label)))


def _read_wins(table: Table, columns: list[str], row_items: Texts, column_items: Texts) -> Floats:
    """The counts, with 0 for an empty cell, and for the diagonal whatever it holds."""
    n_cells = len(table) * len(columns)
    limits.check(n_cells, limits.PAIRS, table.name, "cells in its matrix", "List the pairs.")
    wins = np.zeros((len(table), len(columns)))
    for j, column in enumerate(columns):
        rows = np.flatnonzero(row_items != column_items[j])
        rows = rows[~np.isnan(table.select(rows).numbers(column))]
        wins[rows, j] = table.select(rows).counts(column)
    return wins
