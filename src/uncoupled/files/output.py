"""Writing a table as CSV, in such a way that a spreadsheet takes users' text for text."""

import csv
import sys
from io import StringIO
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from uncoupled.atomic import replacing
from uncoupled.files.spelling import FORMULA, Texts

_BLOCK_ROWS = 65_536  # So many are formatted at a time, to save memory.
_FORMULA_STARTS = list("'=+-@\t\r")
# A spreadsheet may split at any of these, whichever the file uses.
_SEPARATORS = ",;\t\r"


def write_csv(frame: pd.DataFrame, path: str | Path) -> None:
    """Write a table in UTF-8, whole or not at all.

    A name that ends in .tsv gets tabs, and "-" is standard output.
    """
    if path == "-":
        _write(frame, sys.stdout.buffer, ",")
        sys.stdout.buffer.flush()
        return
    with replacing(Path(path).resolve()) as scratch, scratch.open("wb") as stream:
        separator = "\t" if scratch.suffix.lower() == ".tsv" else ","
        _write(frame, stream, separator)


def formulas(texts: Texts) -> list[int]:
    """The positions of the texts that a spreadsheet would run as formulas."""
    first_letters = texts.astype("U1")
    candidates = np.flatnonzero(np.isin(first_letters, _FORMULA_STARTS))
    return [row for row in candidates.tolist() if FORMULA.match(texts[row])]


def _write(frame: pd.DataFrame, stream: IO[bytes], separator: str) -> None:
    # A table with no rows still gets its header.
    for start in range(0, max(len(frame), 1), _BLOCK_ROWS):
        block = frame.iloc[start : start + _BLOCK_ROWS]
        stream.write(_as_csv(block, separator, header=start == 0).encode())


def _as_csv(block: pd.DataFrame, separator: str, *, header: bool) -> str:
    columns = [_cells(column) for _, column in block.items()]
    all_text = "".join("".join(cells) for cells in [block.columns, *columns])
    needs_quotes = any(mark in all_text for mark in _SEPARATORS)
    text = StringIO()
    writer = csv.writer(
        text,
        delimiter=separator,
        quoting=csv.QUOTE_ALL if needs_quotes else csv.QUOTE_MINIMAL,
        lineterminator="\n",
    )
    if header:
        writer.writerow(block.columns)
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue()


def _cells(column: pd.Series) -> list[str]:
    """A column as text, with ten significant digits, and an apostrophe before any formula."""
    to_text = "{:.10g}".format if column.dtype.kind == "f" else str
    cells = np.fromiter(map(to_text, column.tolist()), object, len(column))
    cells[column.isna().to_numpy()] = ""
    if column.dtype.kind not in "fi":
        rows = formulas(cells)
        cells[rows] = "'" + cells[rows]
    return list(cells)
