"""Cutting a text into rows and cells, once its separator is known. pandas does the cutting."""

import io
import re
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.files import limits
from uncoupled.files.errors import InputError
from uncoupled.files.missing import NO_VALUE
from uncoupled.files.spelling import DECIMAL_MARKS, Texts, infer_decimal_mark, tidy
from uncoupled.files.tables.header import HEAD_ROWS, Row
from uncoupled.files.tables.table import Column

# From this size, pandas converts plain decimals itself, which saves time and memory.
LARGE_BYTES = 2**21
_HEAD_CELLS = 2**17  # Fewer rows of a wide file are looked at.
_MISSING_SPELLINGS = sorted(
    {form for word in NO_VALUE for form in (word, word.upper(), word.title())} | {"NaN"}
)


class TextRows:
    """The rows of a text file, measured but not yet split into cells.

    Attributes
    ----------
    widths : ndarray
        Each row's number of cells.
    n_lines : ndarray
        Each row's number of lines, which is over 1 if a quoted cell has a line break.
    lines : ndarray
        The number of each row's first line in the file.
    """

    def __init__(self, data: bytes, name: str, separator: str, first_line: int) -> None:
        if separator == " ":  # Spaces at the ends of a line separate nothing.
            data = re.sub(rb"(?m)^ +|(?<! ) +$", b"", data)
        self.data = data
        self.name = name
        self.separator = separator
        self.widths, self.n_lines = _measure_rows(data, separator)
        self.lines = first_line + np.cumsum(self.n_lines) - self.n_lines
        self.max_width = int(self.widths.max())
        limits.check_shape(len(self.widths) - 1, self.max_width, limits.TEXT_CELLS, name)

    def head(self) -> list[Row]:
        """The cells of the first rows, among which the header is sought."""
        n_rows = min(HEAD_ROWS, _HEAD_CELLS // self.max_width)
        return [list(map(tidy, row)) for row in self._split(0, nrows=n_rows).to_numpy()]

    def columns(
        self, start: int, sample: list[Row], *, assume_point: bool
    ) -> tuple[list[Column], str | None]:
        """The columns from row `start` on, and the decimal mark of any that are stored as numbers.

        `sample` is the first few of those rows. `assume_point` says that 1.234 is a decimal if
        nothing shows otherwise.
        """
        if len(self.data) >= LARGE_BYTES:
            mark, numeric = _find_plain_decimals(sample, assume_point)
            frame = self._split_with_numbers(start, numeric, mark)
            if frame is not None:
                return self._as_columns(frame, start, numeric), mark if numeric else None
        return self._as_columns(self._split(start), start, numeric=set()), None

    def _split_with_numbers(self, start: int, numeric: set[int], mark: str) -> pd.DataFrame | None:
        """The cells, with these columns as floats; or None if one holds anything else."""
        dtypes = {j: float if j in numeric else object for j in range(self.max_width)}
        missing = dict.fromkeys(numeric, _MISSING_SPELLINGS)
        try:
            frame = self._split(start, dtypes, decimal=mark, na_values=missing)
        except ValueError:
            return None
        return None if any(np.isinf(frame[j]).any() for j in numeric) else frame

    def _as_columns(self, frame: pd.DataFrame, start: int, numeric: set[int]) -> list[Column]:
        untidy_bytes = set(b" \t'\"\x1b") - {ord(self.separator)}
        is_tidy = self.data.isascii() and not any(byte in self.data for byte in untidy_bytes)

        def text(j: int) -> Texts:
            # The text of a column of numbers is seldom needed, so it is read again if it is.
            source = self._split(start) if j in numeric else frame
            cells = source[j].to_numpy(object)
            return cells if is_tidy else np.fromiter(map(tidy, cells), object, len(cells))

        columns = []
        for j in frame:
            stored = frame[j].to_numpy() if j in numeric else None
            columns.append(Column(cache(partial(text, j)), stored, all_stored=j in numeric))
        return columns

    def _split(self, start: int, dtype: Any = object, **options: Any) -> pd.DataFrame:
        stream = io.BytesIO(self.data)
        skipped_lines = islice(stream, self.n_lines[:start].sum())
        stream.seek(sum(map(len, skipped_lines)))
        try:
            return pd.read_csv(
                stream,
                sep=self.separator,
                names=range(self.max_width),
                dtype=dtype,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            )
        except pd.errors.ParserError:  # An open quote makes one row of all that follows it.
            raise InputError(
                f'{self.name}, line {self.lines[-1]}: a quote (") is open. Close it.'
            ) from None


def _measure_rows(data: bytes, separator: str) -> tuple[Indices, Indices]:
    """How many cells and how many lines each row has, which pandas does not tell.

    All is deleted but the separators and the line ends, which NumPy can then count.
    """
    separator_byte = separator.encode()
    if b'"' in data:
        quoted_cell = rb'(?<![^\n%s]) *+"[^"]*+(?:""[^"]*+)*+"?' % re.escape(separator_byte)
        # The line ends within a cell become \r, of which the text has none.
        data = re.sub(quoted_cell, lambda cell: b'"' + b"\r" * cell.group().count(b"\n"), data)
    if separator == " ":
        data = re.sub(b" +", b" ", data)
    other_bytes = bytes(set(range(256)) - set(separator_byte + b"\r\n"))
    skeleton = data.translate(None, delete=other_bytes)
    if not data.endswith(b"\n"):
        skeleton += b"\n"
    marks = np.frombuffer(skeleton, np.uint8)
    row_ends = np.flatnonzero(marks == ord("\n"))
    inner_breaks = np.flatnonzero(marks == ord("\r"))
    n_inner_breaks = np.bincount(np.searchsorted(row_ends, inner_breaks), minlength=len(row_ends))
    n_marks = np.diff(row_ends, prepend=-1)
    return n_marks - n_inner_breaks, 1 + n_inner_breaks


def _find_plain_decimals(rows: list[Row], assume_point: bool) -> tuple[str, set[int]]:
    """The commoner decimal mark, and the columns that hold nothing but decimals that use it."""
    # A column has the mark None if it is like 1.234 all the way down.
    columns_by_mark: dict[str | None, set[int]] = {".": set(), ",": set(), None: set()}
    for j, cells in enumerate(zip(*rows, strict=True)):
        if all(map(_is_plain_number, cells)) and any(re.search(r"[.,]\d", cell) for cell in cells):
            columns_by_mark[infer_decimal_mark(cells)].add(j)
    if assume_point and not columns_by_mark[","]:
        columns_by_mark["."] |= columns_by_mark[None]
    mark = max(DECIMAL_MARKS, key=lambda mark: len(columns_by_mark[mark]))
    return mark, columns_by_mark[mark]


def _is_plain_number(cell: str) -> bool:
    return cell in _MISSING_SPELLINGS or bool(re.fullmatch(r"[-+.,\deE]+", cell))
