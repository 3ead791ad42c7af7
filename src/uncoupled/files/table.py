"""The one table reader: a CSV, TSV or Excel file, as people save it."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoupled.arrays import Floats, Indices
from uncoupled.files import limits
from uncoupled.files.decoding import to_utf8
from uncoupled.files.delimited import read_delimited
from uncoupled.files.errors import InputError, counted, listed, shown
from uncoupled.files.grid import Grid
from uncoupled.files.numerals import CURRENCIES, is_number, parse, usual_decimal
from uncoupled.files.spelling import MISSING, Texts, each, fold, keyword
from uncoupled.files.workbook import is_workbook, read_workbook

_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "all"}


def read_table(
    path: str | Path,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> "Table":
    """Read a table. The format, separator, header row, encoding and decimal mark come from its content.

    `decimal` ("." or ",") and `encoding` settle what the content leaves open. `sheet` is a name, or a
    position from 0.
    """
    name, notes = str(path), list[str]()
    if decimal not in (None, ".", ","):
        raise InputError(f"{name}: the decimal mark must be '.' or ',', not {shown(decimal)}.")
    try:
        limits.check(Path(path).stat().st_size, limits.BYTES, name, "bytes", "Use a sample of the rows.")
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from None
    if is_workbook(data):
        grid = read_workbook(data, name, sheet, notes)
    else:
        grid = read_delimited(to_utf8(data, name, encoding, notes), name, decimal, notes)
    return Table(name, grid, decimal, notes)


class Table:
    """Named columns, each of which can be read as text, as categories or as numbers.

    Attributes
    ----------
    name, format : the file, and how it was split into cells
    decimal : the decimal mark of the columns that do not show theirs, if it is known
    columns : the names in the header; an unnamed column is called "column 3"
    unnamed : the names that were made up in that way
    notes : what was skipped or assumed, in words for the user
    """

    def __init__(self, name: str, grid: Grid, decimal: str | None, notes: list[str]) -> None:
        self.name, self.format, self.notes = name, grid.format, notes
        self._grid, self.decimal = grid, decimal
        self._rows: Indices = np.arange(grid.height)
        self._name_columns()
        if grid.skipped:
            notes.append(
                f"{name}: the table starts at {grid.place(-1)}; skipped above it: {listed(grid.skipped, 3)}."
            )
        self._drop_empty_rows()
        self._drop_footer()
        if not len(self):
            raise InputError(f"{name} has a header ({listed(self.columns)}) but no rows. Export it again.")
        self._check_rows()

    def __len__(self) -> int:
        return len(self._rows)

    def find(self, name: str) -> str:
        """The column called `name`, whatever its letter case and spacing."""
        if name in self._positions:
            return name
        matches = [column for column in self.columns if fold(column) == fold(str(name))]
        if len(matches) != 1:
            raise InputError(
                f"{self.name} has no column {shown(name)}. Choose from {listed(self.columns, 40)}."
            )
        return matches[0]

    def text(self, column: str) -> Texts:
        """The cells as written, without stray spaces; "" where empty."""
        return self._grid.text(self._positions[self.find(column)])[self._rows]

    def categories(self, column: str) -> Texts:
        """The cells in one spelling and in lower case; None where empty."""
        return each(lambda text: fold(text) or None, self.text(column))

    def is_empty(self, column: str) -> bool:
        return not self._filled(self._positions[self.find(column)], self._rows).any()

    def is_numeric(self, column: str) -> bool:
        """Whether at least half of the values are numbers. If so, `numbers` names any that is not."""
        known, unread = self._known(column)
        if not unread.any():
            return True
        # An even spread of the cells is enough to find the majority.
        step = 1 + len(self) // 2000
        texts = [text for text in self.text(column)[unread][::step] if fold(text) not in MISSING]
        return 2 * sum(map(is_number, texts)) + np.isfinite(known[::step]).sum() >= len(texts)

    def numbers(self, column: str, *, missing: Collection[str] = ()) -> Floats:
        """The cells as finite numbers, and NaN where a value is missing or is one of these words."""
        values, unread = self._known(column)
        if unread.any():
            codes, distinct = pd.factorize(self.text(column)[unread])
            values[unread] = self._parse(distinct, column, missing)[codes]
        return values

    def keep(self, rows: NDArray[np.bool_]) -> None:
        """Forget the other rows. Messages still give the lines of the file."""
        self._rows = self._rows[rows]

    def place(self, row: int) -> str:
        return self._grid.place(int(self._rows[row]))

    def error(self, row: int, column: str, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.place(row)}, column {shown(column)}: {problem}")

    def _known(self, column: str) -> tuple[Floats, NDArray[np.bool_]]:
        """The numbers that need no parsing, and which cells do."""
        known = self._grid.numbers.get(self._positions[self.find(column)])
        if known is None:
            return np.full(len(self), np.nan), np.ones(len(self), dtype=bool)
        known = known[self._rows]
        return known, np.isnan(known) & (self._grid.decimal is None)

    def _parse(self, texts: Texts, column: str, missing: Collection[str]) -> Floats:
        joined = "".join(texts)
        if re.fullmatch(r"[-\d]*", joined):
            with suppress(ValueError):
                if np.isfinite(whole := np.where(texts == "", "nan", texts).astype(float))[texts != ""].all():
                    return whole
        if len(symbols := [symbol for symbol in CURRENCIES if symbol in joined]) > 1:
            odd = next(text for text in texts if symbols[1] in text)
            raise self._refusal(
                column, odd, f"is in {symbols[1]}, but other cells are in {symbols[0]}. Use one currency."
            )

        mark = usual_decimal(texts) or self.decimal
        doubtful = next((text for text in texts if re.search("[.,]", text) and is_number(text)), None)
        if doubtful and not mark:
            mark = self._file_decimal or self._assumed_decimal(doubtful, column)
        mark = mark or "."
        values = np.array([parse(text, mark) for text in texts])
        for text in texts[np.isnan(values)]:
            if is_number(text):
                raise self._refusal(
                    column, text, f"does not fit the decimal mark {mark!r}. Write all numbers the same way."
                )
            if fold(text) not in MISSING and fold(text) not in missing:
                raise self._refusal(
                    column, text, "is not a finite number. Correct it, empty the cell, or delete the row."
                )
        return values

    @cached_property
    def _file_decimal(self) -> str | None:
        """The decimal mark of the columns that show theirs, if they agree."""
        written = [c for c, j in self._positions.items() if not self._typed(j) and self.is_numeric(c)]
        marks = {usual_decimal(self.text(c)[self._known(c)[1]]) for c in written} | {self._grid.decimal}
        marks.discard(None)
        return marks.pop() if len(marks) == 1 else None

    def _assumed_decimal(self, text: str, column: str) -> str:
        """For 1.234 or 1,234 with nothing else to go by. Where commas separate cells, a point is decimal."""
        if "," in text or self._grid.separator in (";", None):
            readings = f"{parse(text, '.'):g} or {parse(text, ','):g}"
            cure = "Name the decimal mark (--decimal . or --decimal ,)."
            raise self._refusal(column, text, f"is ambiguous: it may be {readings}. {cure}")
        if self._grid.separator != ",":
            self.notes.append(
                f"{self.name}: the point in {shown(text)} was read as a decimal point. "
                "If it separates thousands, use --decimal ,"
            )
        return "."

    def _refusal(self, column: str, text: str, problem: str) -> InputError:
        return self.error(int(np.argmax(self.text(column) == text)), column, f"{shown(text)} {problem}")

    def _typed(self, j: int) -> bool:
        """Whether the whole column is known as numbers, so that reading its text would be a waste."""
        return self._grid.decimal is not None and j in self._grid.numbers

    def _filled(self, j: int, rows: Indices) -> NDArray[np.bool_]:
        if self._typed(j):
            return ~np.isnan(self._grid.numbers[j][rows])
        return self._grid.text(j)[rows] != ""

    def _name_columns(self) -> None:
        self._positions: dict[str, int] = {}
        self.unnamed: list[str] = []
        for j, name in enumerate(self._grid.header or [""] * self._grid.width):
            if not name:
                if not self._filled(j, self._rows).any():
                    continue
                self.unnamed.append(name := f"column {j + 1}")
            if name in self._positions:
                raise InputError(
                    f"{self.name}, {self._grid.place(-1)}: two columns are called {shown(name)}. "
                    "Rename one, or add a header if this is not it."
                )
            self._positions[name] = j
        self.columns = list(self._positions)

    def _drop_empty_rows(self) -> None:
        empty = self._rows
        for j in self._positions.values():
            if len(empty):
                empty = empty[~self._filled(j, empty)]
        self._rows = np.delete(self._rows, empty)

    def _drop_footer(self) -> None:
        """Remove a code fence, remarks and a row of totals from the end."""
        texts = [j for j in self._positions.values() if not self._typed(j)]
        for _ in range(min(len(self) - 1, 10) if texts else 0):
            last = self._rows[-1:]
            label = next(filter(None, (self._grid.text(j)[last[0]] for j in texts)), "")
            remark = re.match(r"```|# |(sources?|notes?):", label, re.IGNORECASE)
            if remark and sum(self._filled(j, last)[0] for j in self._positions.values()) == 1:
                kind = "a remark"
            elif keyword(label) in _TOTALS and any(map(self._ends_in_its_sum, self.columns)):
                kind = "a row of totals"
            else:
                return
            self.notes.append(f"{self.name}, {self.place(-1)}: skipped {kind}, {shown(label)}.")
            self._rows = self._rows[:-1]

    def _ends_in_its_sum(self, column: str) -> bool:
        for mark in ".,":
            values = np.array([parse(text, mark) for text in self.text(column)])
            if values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3, atol=0):
                return True
        return False

    def _check_rows(self) -> None:
        """Refuse rows that were cut short, and a header repeated where two files were joined."""
        if not self._filled(max(self._positions.values()), self._rows).all():
            short = np.flatnonzero(np.isin(self._rows, self._grid.short_rows()))
            if len(short):
                raise InputError(
                    f"{self.name}, {self.place(short[0])}: fewer cells than the header has "
                    f"({counted(len(short), 'such row')}). Complete the row, or delete it."
                )
        repeats = self._rows
        for column, j in self._positions.items():
            if column not in self.unnamed and len(repeats):
                repeats = repeats[:0] if self._typed(j) else repeats[self._grid.text(j)[repeats] == column]
        # In a file headed `a,b`, two items may well be called a and b.
        if len(repeats) and any(len(column) > 1 for column in self.columns if column not in self.unnamed):
            raise InputError(
                f"{self.name}, {self._grid.place(int(repeats[0]))}: this repeats the header. Delete the row, "
                "or add a header if the file has none."
            )
