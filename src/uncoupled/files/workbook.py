"""A sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from datetime import datetime, time
from typing import Any

import numpy as np

from uncoupled.files import limits
from uncoupled.files.errors import InputError, listed, shown
from uncoupled.files.grid import Grid
from uncoupled.files.header import HEAD_ROWS, find_header
from uncoupled.files.spelling import fold, tidy

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLE))


def read_workbook(data: bytes, name: str, sheet: str | int | None, notes: list[str]) -> Grid:
    try:
        import python_calamine as calamine
    except ImportError:
        raise InputError(
            f"{name}: reading Excel needs an extra. Run pip install 'uncoupled[excel]', or save it as CSV."
        ) from None
    try:
        if data.startswith(ZIP):
            _check_size(data, name)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
        chosen = _choose(book, visible, name, sheet, notes)
        cells = chosen.to_python(skip_empty_area=False) if chosen.height else []
    except (calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(
            f"{name} is not a workbook that can be opened ({error}). If it is an archive, unpack it; "
            "otherwise save it again, with no password."
        ) from None

    top = next((i for i, row in enumerate(cells) if any(map(_text, row))), None)
    if top is None:
        raise InputError(f"{name}: sheet {shown(chosen.name)} is empty. Choose another, or export it again.")
    limits.check(chosen.width, limits.COLUMNS, name, "columns", "Remove those that are not needed.")
    head = [[_text(cell) for cell in row] for row in cells[top : top + HEAD_ROWS]]
    first, named = find_header(head)
    start = top + first + named
    columns = [[row[j] for row in cells[start:]] for j in range(len(head[0]))]
    return Grid(
        header=head[first] if named else None,
        width=len(columns),
        height=len(cells) - start,
        text=lambda j: np.array([_text(cell) for cell in columns[j]], dtype=object),
        numbers={
            j: np.array([cell if type(cell) in (int, float) else np.nan for cell in column], dtype=float)
            for j, column in enumerate(columns)
        },
        decimal=None,
        place=lambda i: f"row {top + first + 1 if i < 0 else start + i + 1}",
        short_rows=list,
        skipped=[next(filter(None, row)) for row in head[:first] if any(row)],
        separator=None,
        format=f"sheet {shown(chosen.name)}",
    )


def _choose(book: Any, visible: list[str], name: str, sheet: str | int | None, notes: list[str]) -> Any:
    """The sheet with this name or position (from 0); or else the first that is not just notes."""
    if sheet is not None:
        for position, title in enumerate(book.sheet_names):
            if sheet == position or fold(str(sheet)) == fold(title):
                return book.get_sheet_by_name(title)
        raise InputError(f"{name} has no sheet {shown(sheet)}. Choose from {listed(book.sheet_names)}.")
    sheets = [book.get_sheet_by_name(title) for title in visible or book.sheet_names]
    sheets = [sheet for sheet in sheets if sheet.height] or sheets
    chosen = next((sheet for sheet in sheets if not _is_notes(sheet)), sheets[0])
    if others := [sheet.name for sheet in sheets if sheet is not chosen]:
        notes.append(
            f"{name}: sheet {shown(chosen.name)} was read, not {listed(others)}. Name another if need be."
        )
    return chosen


def _is_notes(sheet: Any) -> bool:
    if re.search(r"\b(notes?|read ?me|about|cover|instructions|info|contents)\b", fold(sheet.name)):
        return True
    return sheet.width <= 1 and not any(
        type(row[0]) in (int, float) for row in sheet.to_python(nrows=50) if row
    )


def _check_size(data: bytes, name: str) -> None:
    """A sheet is held in memory as a full rectangle, however few of its cells are filled."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check(size, limits.BYTES, name, "bytes once unpacked", "Save the sheet as CSV.")
        for member in archive.namelist():
            if member.startswith("xl/worksheets/"):
                with archive.open(member) as xml:
                    extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(4096))
                if extent:
                    width = sum((letter - 64) * 26**k for k, letter in enumerate(reversed(extent[1])))
                    cure = "Delete any stray cells far from the table, or save the sheet as CSV."
                    limits.check(width * int(extent[2]), limits.SHEET_CELLS, name, "cells in a sheet", cure)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return tidy(str(cell))
