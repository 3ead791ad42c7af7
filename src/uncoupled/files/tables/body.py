"""Building a table from the cells below a header, without empty rows, totals and remarks."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from uncoupled.arrays import Indices
from uncoupled.files.errors import InputError, listed, shown, warn
from uncoupled.files.spelling import DECIMAL_MARKS, keyword, parse_number
from uncoupled.files.tables.table import Column, Table

_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "all"}
_REMARK = re.compile(r"```|# |(sources?|(foot)?notes?):", re.IGNORECASE)
_MAX_FOOTER_ROWS = 100


def build_table(
    name: str,
    format: str,
    names: Sequence[str],
    columns: Sequence[Column],
    lines: Indices,
    **details: Any,
) -> Table:
    """A table of these columns, which has at least one row. `details` are its other fields.

    A column whose name is empty is called by its position, or dropped if it has no cells either.
    """
    cells: dict[str, Column] = {}
    unnamed = []
    repeated = []
    for position, (title, column) in enumerate(zip(names, columns, strict=True), start=1):
        if not title:
            if column.stored is None and not column.text().any():
                continue
            title = f"column {position}"
            unnamed.append(title)
        if title in cells:
            repeated.append(title)
            title = f"{title} (column {position})"
        cells[title] = column
    table = Table(name, format, cells, unnamed, repeated, np.arange(len(lines)), lines, **details)
    table = _without_empty_rows(table)
    table = _without_remarks(table)
    table = _without_totals(table)
    if not len(table):
        raise InputError(
            f"{name} has a header ({listed(table.columns)}) but no rows. Export it again."
        )
    _refuse_repeated_header(table)
    return table


def _without_empty_rows(table: Table) -> Table:
    empty = table
    for column in table.columns:
        empty = empty.select(~empty.filled(column))
    return table.select(np.delete(table.rows, empty.rows))


def _without_remarks(table: Table) -> Table:
    """Cut off a closing remark such as "Source: ...", and any footnotes below it."""
    labels = _closing_labels(table)
    if len(table.columns) < 2:  # It takes other columns to tell footnotes from data.
        labels = labels[:1]
    remarks = [(n_rows, label) for n_rows, label in enumerate(labels, 1) if _REMARK.match(label)]
    if not remarks:
        return table
    n_rows, remark = remarks[-1]
    warn(f"{table.name}, {table.place(-n_rows)}: skipped a remark, {shown(remark)}.")
    return _without_remarks(table.select(slice(-n_rows)))


def _closing_labels(table: Table) -> list[str]:
    """The text of each closing row that has only one cell, from the last row upward."""
    labels = []
    for n_from_end in range(1, min(len(table) - 1, _MAX_FOOTER_ROWS) + 1):
        row = table.select(np.array([-n_from_end]))
        label = _first_text(row)
        if not label or sum(row.filled(column).item() for column in row.columns) > 1:
            break
        labels.append(label)
    return labels


def _first_text(table: Table) -> str:
    """The first filled cell in the columns that are not stored as numbers, or ""."""
    columns = [name for name, column in table.cells.items() if not column.all_stored]
    return next((cell for column in columns for cell in table.text(column) if cell), "")


def _without_totals(table: Table) -> Table:
    """Cut off a last row such as "Total", if any of its figures is the sum of those above."""
    label = _first_text(table.select(slice(-1, None)))
    if keyword(label) in _TOTALS and any(_ends_in_its_sum(table, column) for column in table.cells):
        warn(f"{table.name}, {table.place(-1)}: skipped a row of totals, {shown(label)}.")
        return table.select(slice(-1))
    return table


def _ends_in_its_sum(table: Table, column: str) -> bool:
    for mark in DECIMAL_MARKS:
        *parts, total = (parse_number(cell, mark) for cell in table.text(column))
        if total and np.isclose(np.nansum(parts), total, rtol=1e-3, atol=0):
            return True
    return False


def _refuse_repeated_header(table: Table) -> None:
    names = [column for column in table.columns if column not in table.unnamed]
    # In a file headed `a,b`, two items may well be called a and b.
    are_letters = all(len(name) == 1 for name in names)
    if are_letters or any(table.cells[name].all_stored for name in names):
        return
    repeats = table
    for name in names:
        repeats = repeats.select(repeats.text(name) == name)
    if len(repeats):
        problem = "this repeats the header. Delete it; if there is none, add --no-header."
        raise repeats.error(problem, row=0)
