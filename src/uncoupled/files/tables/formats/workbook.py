"""Reading one sheet of an Excel or OpenDocument workbook, with the calamine library."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from uncoupled.files import limits
from uncoupled.files.errors import InputError, listed, opening, shown, warn
from uncoupled.files.spelling import fold
from uncoupled.files.tables.body import build_table
from uncoupled.files.tables.header import (
    HEAD_ROWS,
    Row,
    count_comments,
    find_header,
    first_filled_cell,
    has_names,
    warn_of_titles,
)
from uncoupled.files.tables.table import Table
from uncoupled.files.tables.values import as_text, column_of

_ZIP_SIGNATURE = b"PK\x03\x04"  # Of xlsx, xlsb and ods.
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # Of xls.
_NOTES_TITLE = re.compile(r"\b(notes?|read ?me|about|cover|instructions|info|contents)\b")

# These match the XML of a sheet in xlsx.
_ADDRESS = rb"(?P<column>[A-Z]+)(?P<row>\d+)"
_EXTENT = re.compile(rb'<dimension ref="\w+:%s"' % _ADDRESS)
_ERROR = rb'[^>]*t="e"[^>]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>(?P<error>[^<]+)'
_UNCOMPUTED = rb'(?![^>]*t="str")[^>]*><f[^>]*>(?:(?P<formula>[^<]*)</f>)?(?:<v ?/>|<v></v>)?</c>'
_FAULTY_CELL = re.compile(rb'<c r="%s"(?:%s|%s)' % (_ADDRESS, _ERROR, _UNCOMPUTED))

Grid = NDArray[np.object_]


class _FaultyCell(NamedTuple):
    """An error such as #DIV/0!, or a formula with no stored value. calamine leaves both empty."""

    row: int
    column: int
    text: str


def is_workbook(data: bytes) -> bool:
    """Whether a file starts as a workbook does. So does any other zip archive."""
    return data.startswith((_ZIP_SIGNATURE, _OLE_SIGNATURE))


def read_workbook(
    data: bytes, name: str, sheet: str | int | None, header: bool | None, named: Sequence[str]
) -> Table:
    """Read the sheet with this name or position, or else the first that is not just notes."""
    worksheet, faulty_cells = _open_sheet(data, name, sheet)
    grid = _read_grid(worksheet, faulty_cells, name)
    n_comments = _count_comment_rows(grid, header, named)
    head = list(_as_rows(grid[n_comments : n_comments + HEAD_ROWS]))
    if not any(map(any, head)):
        raise InputError(
            f"{name}: sheet {shown(worksheet.name)} is empty. Choose another, or export it again."
        )
    found = find_header(head, header, named)
    first_row = n_comments + found.first_row
    titles = [first_filled_cell(row) for row in _as_rows(grid[:first_row])]
    warn_of_titles(name, f"row {first_row + 1}", titles)

    start = n_comments + found.first_data_row
    _fill_merged_cells(grid, worksheet.merged_cell_ranges or (), start)
    columns = [column_of(cells) for cells in grid[start:].T]
    lines = np.arange(start, len(grid)) + 1
    return build_table(name, f"sheet {shown(worksheet.name)}", found.names, columns, lines)


def _open_sheet(data: bytes, name: str, sheet: str | int | None) -> tuple[Any, list[_FaultyCell]]:
    with opening(name, "Excel", extra="excel"):
        import python_calamine as calamine

        archive = ZipFile(io.BytesIO(data)) if data.startswith(_ZIP_SIGNATURE) else None
        if archive:
            _check_size(archive, name)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is None:
            visible = calamine.SheetVisibleEnum.Visible
            titles = [about.name for about in book.sheets_metadata if about.visible == visible]
            worksheet = _first_data_sheet(book, titles or book.sheet_names, name)
        else:
            worksheet = _named_sheet(book, sheet, name)
        return worksheet, list(_find_faulty_cells(archive, worksheet.name)) if archive else []


def _named_sheet(book: Any, sheet: str | int, name: str) -> Any:
    for position, title in enumerate(book.sheet_names):
        if sheet == position or fold(str(sheet)) == fold(title):
            return book.get_sheet_by_name(title)
    raise InputError(f"{name} has no sheet {shown(sheet)}. Choose from {listed(book.sheet_names)}.")


def _first_data_sheet(book: Any, titles: list[str], name: str) -> Any:
    sheets = [book.get_sheet_by_name(title) for title in titles]
    sheets = [sheet for sheet in sheets if sheet.height] or sheets
    chosen = next((sheet for sheet in sheets if not _is_notes(sheet)), sheets[0])
    others = [sheet.name for sheet in sheets if sheet is not chosen]
    if others:
        warn(
            f"{name}: sheet {shown(chosen.name)} was read, not {listed(others)}."
            " Name another if need be."
        )
    return chosen


def _is_notes(sheet: Any) -> bool:
    """Whether a sheet is called like "Notes", or is one column with no numbers."""
    if _NOTES_TITLE.search(fold(sheet.name)):
        return True
    cells = (cell for row in sheet.to_python(nrows=50) for cell in row)
    return sheet.width <= 1 and not any(type(cell) in (int, float) for cell in cells)


def _read_grid(worksheet: Any, faulty_cells: list[_FaultyCell], name: str) -> Grid:
    """All the sheet's values from A1 on, with "" where a cell is empty."""
    corners = [worksheet.end or (0, 0), *((cell.row, cell.column) for cell in faulty_cells)]
    last_row, last_column = np.max(corners, axis=0)
    limits.check_shape(last_row, last_column + 1, limits.CELLS, name)
    grid = np.full((last_row + 1, last_column + 1), "", dtype=object)
    if worksheet.height:
        for i, row in enumerate(worksheet.to_python(skip_empty_area=False)):
            grid[i, : len(row)] = row
    for cell in faulty_cells:
        grid[cell.row, cell.column] = cell.text
    return grid


def _as_rows(grid: Grid) -> Iterator[Row]:
    return ([as_text(value) for value in row] for row in grid)


def _count_comment_rows(grid: Grid, header: bool | None, named: Sequence[str]) -> int:
    """How many rows to skip. A row with the columns that the user named is no comment."""
    n_comments = count_comments(_as_rows(grid), header)
    if named and header is not False:
        for i, row in enumerate(_as_rows(grid[:n_comments])):
            if has_names(row, named):
                return i
    return n_comments


def _fill_merged_cells(grid: Grid, ranges: Any, start: int) -> None:
    """Copy each merged cell to its whole range, from row `start` on."""
    n_rows, n_columns = grid.shape
    for (top, left), (bottom, right) in ranges:
        if not (start <= top < n_rows and left < n_columns):
            continue
        is_remark = right > left and (grid[top] != "").sum() == 1
        if not is_remark:
            grid[top : bottom + 1, left : right + 1] = grid[top, left]


def _check_size(archive: ZipFile, name: str) -> None:
    """Refuse a sheet whose full rectangle, which is held in memory, is too large."""
    n_bytes = sum(member.file_size for member in archive.infolist())
    limits.check(n_bytes, limits.BYTES, name, "bytes once unpacked", "Save the sheet as CSV.")
    for member in archive.namelist():
        with archive.open(member) as xml:
            extent = _EXTENT.search(xml.read(4096))
        if extent:
            n_cells = _column_number(extent["column"]) * int(extent["row"])
            advice = "Delete any cells far from the table."
            limits.check(n_cells, limits.CELLS, name, "cells in a sheet", advice)


def _find_faulty_cells(archive: ZipFile, title: str) -> Iterator[_FaultyCell]:
    if "xl/workbook.xml" not in archive.namelist():  # It is not xlsx.
        return
    for cell in _FAULTY_CELL.finditer(archive.read(_path_of_sheet(archive, title))):
        text = cell["error"] or b"=" + (cell["formula"] or b"")
        yield _FaultyCell(
            row=int(cell["row"]) - 1,
            column=_column_number(cell["column"]) - 1,
            text=html.unescape(text.decode()),
        )


def _path_of_sheet(archive: ZipFile, title: str) -> str:
    """Where an xlsx archive holds the XML of the sheet with this title."""
    book = ElementTree.XML(archive.read("xl/workbook.xml"))
    links = ElementTree.XML(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == title)
    link_id = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column_number(letters: bytes) -> int:
    """1 for column A, and 28 for column AB."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
