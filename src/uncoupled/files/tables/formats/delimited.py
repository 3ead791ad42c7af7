"""Reading CSV and its relatives.

The comments at the top go first. Then `separators` finds the separator, and `splitting` cuts the
text into cells. This module finds the header among them, and checks that the rows fit it.
"""

import io
import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from uncoupled.files.errors import InputError, counted, warn
from uncoupled.files.tables.body import build_table
from uncoupled.files.tables.formats.separators import (
    NO_SEPARATOR,
    SEPARATORS,
    find_lines_with_names,
    find_separator,
)
from uncoupled.files.tables.formats.splitting import TextRows
from uncoupled.files.tables.header import (
    HEAD_ROWS,
    Header,
    Row,
    count_comments,
    find_header,
    first_filled_cell,
    warn_of_titles,
)
from uncoupled.files.tables.table import Column, Mask, Table

# Excel takes a first line such as "sep=;" for the separator.
_DECLARATION = re.compile(rb'"?sep=(?P<separator>[\t !#-~])"?[,;\t]*(?=\n)')
_MARKDOWN_RULE = re.compile(r"[|:]*--[-|:]*")


def read_delimited(
    data: bytes, name: str, decimal: str | None, header: bool | None, named: Sequence[str]
) -> Table:
    """Read UTF-8 text whose cells are separated by commas, semicolons, tabs, bars or spaces."""
    declaration = _DECLARATION.match(data)
    if declaration:
        data = data[declaration.end() :]
    header_lines = find_lines_with_names(data, named) if named and header is not False else {}
    comments, data = _split_comments(data, header, min(header_lines.values(), default=None))
    if declaration:
        separator = declaration["separator"].decode()
    else:
        separator = find_separator(data, decimal, candidates=list(header_lines))

    rows = TextRows(data, name, separator, first_line=len(comments) + 1)
    head = rows.head()
    if not any(map(any, head)):
        raise InputError(f"{name} is empty. Export the table again.")
    found = find_header(head, header, named)
    titles = [first_filled_cell(row) for row in head[: found.first_row]]
    warn_of_titles(name, f"line {rows.lines[found.first_row]}", comments + titles)
    return _read_body(rows, head, found, decimal)


def _split_comments(
    data: bytes, header: bool | None, header_line: int | None
) -> tuple[list[str], bytes]:
    """The comments, and the rest of the text. They go first, as they would hide the separator."""
    lines = (line[:4096].decode(errors="ignore").replace('"', "") for line in io.BytesIO(data))
    n_comments = count_comments((re.split("[,;\t|]", line) for line in lines), header)
    if header_line is not None:
        n_comments = min(n_comments, header_line)
    stream = io.BytesIO(data)
    comments = [line.decode().strip(" \n,;\t|") for line in islice(stream, n_comments)]
    return comments, stream.read()


def _read_body(rows: TextRows, head: list[Row], header: Header, decimal: str | None) -> Table:
    """The table below the header. It is as wide as the header's widest row."""
    header_rows = range(header.first_row, max(header.first_data_row, header.first_row + 1))
    widest_row = max(header_rows, key=lambda row: rows.widths[row])
    width = rows.widths[widest_row]
    start = header.first_data_row
    if rows.separator == "|" and start < len(head) and _is_markdown_rule(head[start]):
        start += 1

    assume_point = rows.separator == "," and decimal != ","
    columns, stored_decimal = rows.columns(start, head[start:], assume_point=assume_point)
    _refuse_long_rows(rows, start, columns[width:], widest_row)
    _warn_of_stray_quotes(rows, start, columns[:width])
    table = build_table(
        rows.name,
        _format_name(rows.separator),
        header.names[:width],
        columns[:width],
        rows.lines[start:],
        unit="line",
        separator=rows.separator,
        stored_decimal=stored_decimal,
        is_one_cell=rows.widths[start:] == 1,
    )
    last_named = max((j for j, cell in enumerate(head[widest_row]) if cell), default=0)
    _check_short_rows(table, is_short=rows.widths[start:][table.rows] <= last_named)
    return table


def _is_markdown_rule(row: Row) -> bool:
    return bool(_MARKDOWN_RULE.fullmatch("|".join(row)))


def _format_name(separator: str) -> str:
    if separator == NO_SEPARATOR:
        return "text"
    return f"{SEPARATORS.get(separator, 'space')}-separated"


def _refuse_long_rows(
    rows: TextRows, start: int, extra_columns: list[Column], header_row: int
) -> None:
    """Refuse the first row that has a filled cell to the right of the header."""
    filled_rows = [np.flatnonzero(column.text()) for column in extra_columns]
    first_filled = [filled[0] for filled in filled_rows if len(filled)]
    if first_filled:
        row = start + min(first_filled)
        raise InputError(
            f"{rows.name}, line {rows.lines[row]}: {rows.widths[row]} cells, but line"
            f" {rows.lines[header_row]} has {rows.widths[header_row]}. Name every column, and quote"
            " any cell that holds a separator."
        )


def _warn_of_stray_quotes(rows: TextRows, start: int, columns: list[Column]) -> None:
    """Warn of a cell that seems to hold whole rows, which two stray quotes would swallow."""
    n_separators = len(columns) - 1
    for row in np.flatnonzero(rows.n_lines[start:] > 1)[:HEAD_ROWS]:
        cells = (column.text()[row] for column in columns if not column.all_stored)
        if any("\n" in cell and cell.count(rows.separator) >= n_separators for cell in cells):
            warn(
                f"{rows.name}, line {rows.lines[start + row]}: a quoted cell spans several lines."
                " If they are rows, remove the quotes."
            )
            return


def _check_short_rows(table: Table, is_short: Mask) -> None:
    """Warn of rows with too few cells. Many programs omit the empty cells at the end of a row."""
    if not is_short.any():
        return
    problem = f"fewer cells than the header has ({counted(is_short.sum(), 'such row')})"
    if table.separator == " ":  # Spaces cannot show which of the cells is the empty one.
        raise table.error(f"{problem}. Complete the row, or delete it.", is_short)
    if not is_short.all():
        warn(
            f"{table.name}, {table.place(is_short)}: {problem}."
            " The last ones count as empty. If the row is damaged, correct it."
        )
