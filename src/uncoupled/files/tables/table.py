"""The `Table` that every file becomes: named columns, which can be read as text or as numbers."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoupled.arrays import Floats, Indices
from uncoupled.files.cures import Cure
from uncoupled.files.errors import InputError, MismatchError, counted, listed, shown, warn
from uncoupled.files.missing import NO_VALUE, find_missing_codes
from uncoupled.files.spelling import (
    Texts,
    fits_pattern,
    fold,
    infer_decimal_mark,
    is_number,
    keyword,
    map_cells,
    parse_number,
)
from uncoupled.files.tables.numbers import parse_cells

NOTHING = "nothing"  # As a code for missing values, it says that there is no such code.
ANY = "*"  # As the value of a condition, it keeps every row.
SAMPLE_ROWS = 1000  # So many rows are enough to show what a column holds.
Mask = NDArray[np.bool_]


class Condition(NamedTuple):
    """What `--where` says of a column: COLUMN=VALUE keeps rows, and COLUMN!=VALUE drops them."""

    column: str
    keeps: bool
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a condition as the user writes it."""
        column, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"Write a condition on the rows as COLUMN=VALUE, not {shown(text)}.")
        return cls(column.removesuffix("!"), keeps=not column.endswith("!"), value=value)


@dataclass(frozen=True)
class Column:
    """The cells of one column, for every row of a file. Some may be stored as numbers."""

    text: Callable[[], Texts]  # Called only if needed: the text of a million numbers is costly.
    stored: Floats | None = None  # The cells that are already numbers, and NaN for the others.
    all_stored: bool = False  # Whether those others are all missing values.


@dataclass(frozen=True)
class Table:
    """Some rows of a file. A table never changes: `select` makes another with the same cells.

    Attributes
    ----------
    name, format : str
        What messages call the file and its format.
    cells : dict of Column
        The columns by name, for every row of the file.
    unnamed : list of str
        The columns whose names were made up, such as "column 3".
    repeated : list of str
        The names that several columns had. The later ones are called like "Mean (column 5)".
    rows : ndarray
        Which of the file's rows belong to this table. A row may occur several times.
    lines : ndarray
        For every row of the file, the number by which messages call it.
    unit : str
        What those numbers count, such as "line" or "row".
    separator : str or None
        What separated the cells. It is None for a workbook.
    decimal : str or None
        The user's decimal mark, for the columns that do not show theirs.
    stored_decimal : str or None
        The decimal mark with which a text file wrote the numbers that are stored.
    missing : list of str
        The user's codes for a missing amount.
    captions : dict
        Each column's text in a second header row, as a survey's export has one.
    aliases : dict
        The names of the items that the cells give by number, as PrefLib does.
    is_one_cell : ndarray or None
        For every row of a text file, whether it has no separator.
    """

    name: str
    format: str
    cells: dict[str, Column]
    unnamed: list[str]
    repeated: list[str]
    rows: Indices
    lines: Indices
    unit: str = "row"
    separator: str | None = None
    decimal: str | None = None
    stored_decimal: str | None = None
    missing: Sequence[str] = ()
    captions: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    is_one_cell: Mask | None = None

    def __len__(self) -> int:
        return len(self.rows)

    # Finding columns.

    @property
    def columns(self) -> list[str]:
        """The columns' names, in the order of the file."""
        return list(self.cells)

    def distinctly_named(self) -> Self:
        """Return the table, or refuse it if two of its columns had one name."""
        if self.repeated:
            names = listed(list(dict.fromkeys(self.repeated)))
            raise self.error(
                f"two columns are called {names}."
                " Rename one; or, if the file has no header, add --no-header."
            )
        return self

    def find(self, name: str) -> str:
        """The column called `name`, in any letter case and spacing. "3" finds "column 3"."""
        if name in self.cells:
            return name
        spellings = (fold(str(name)), f"column {name}")
        matches = [column for column in self.cells if fold(column) in spellings]
        if len(matches) != 1:
            advice = f"Choose from {listed(self.columns, 40)}"
            if str(name).isdecimal():
                advice += "; or add --no-header"
            raise MismatchError(f"{self.name} has no column {shown(name)}. {advice}.")
        return matches[0]

    def find_all(self, *names: str | None) -> list[str]:
        """The columns with these names, which must all differ. In a name, * stands for any text.

        A name that is None is passed over.
        """
        found = []
        for name in names:
            if name is not None:
                found += self._fitting(name) or [self.find(name)]
        if len(set(found)) < len(found):
            raise self.error(f"one column is named for two parts ({listed(found)}). Use each once.")
        return found

    def _fitting(self, pattern: str) -> list[str]:
        if "*" not in pattern or pattern in self.cells:
            return []
        return [column for column in self.cells if fits_pattern(column, pattern)]

    def matching(self, pattern: str) -> list[str]:
        """The columns whose names match a regular expression, in the form that `keyword` gives."""
        return [column for column in self.cells if re.fullmatch(pattern, keyword(column))]

    def named(self, flag: str, *patterns: str) -> str | None:
        """The one column that matches the first of these patterns that any column matches.

        If several match it, the user is told to choose with `flag`.
        """
        for pattern in patterns:
            columns = self.matching(pattern)
            if len(columns) > 1:
                raise self.error(f"{listed(columns)} could play the same part. Choose with {flag}.")
            if columns:
                return columns[0]
        return None

    def numeric(self, *skipped: str | None) -> list[str]:
        """The columns that hold numbers and are not just empty, other than the `skipped` ones."""
        return [
            column
            for column in self.cells
            if column not in skipped and self.is_numeric(column) and self._has_a_number(column)
        ]

    def _has_a_number(self, column: str) -> bool:
        if self.cells[column].all_stored:
            return bool(self.filled(column).any())
        return any(map(is_number, self.text(column)))

    # Choosing rows.

    def select(self, rows: Mask | Indices | slice) -> Self:
        """The table of the rows that a mask, their positions or a slice picks."""
        return replace(self, rows=self.rows[rows])

    def head(self, n_rows: int = SAMPLE_ROWS) -> Self:
        """The first rows, which show cheaply what the columns hold."""
        return self.select(slice(n_rows))

    def thinned(self) -> Self:
        """At most 2,000 rows, at even steps through the table."""
        return self.select(slice(None, None, 1 + len(self) // 2000))

    def without(self, rows: Mask, why: str) -> Self:
        """The other rows, with a warning of those that are left out."""
        self.report(rows, why)
        return self.select(~rows)

    def where(self, conditions: Sequence[Condition], *, strict: bool = True) -> Self:
        """The rows that meet the conditions. Several values to keep in a column are alternatives.

        A value that no row has gets a warning. If it is one to keep, `strict` makes that an error.
        """
        by_column: dict[str, list[Condition]] = {}
        for condition in conditions:
            by_column.setdefault(self.find(condition.column), []).append(condition)
        table = self
        for column, its_conditions in by_column.items():
            table = table.select(table._meets(column, its_conditions, strict))
        if strict and not len(table):
            raise self.error("the conditions on its rows leave none. Use fewer.")
        return table

    def _meets(self, column: str, conditions: list[Condition], strict: bool) -> Mask:
        cells = map_cells(fold, self.text(column))
        for condition in conditions:
            if condition.value != ANY and fold(condition.value) not in cells:
                choices = listed(pd.unique(self.text(column)).tolist(), 5)
                problem = f"no {shown(column)} is {shown(condition.value)}. Choose from {choices}."
                if strict and condition.keeps:
                    raise self.error(problem)
                warn(f"{self.name}: {problem}")
        kept = [fold(condition.value) for condition in conditions if condition.keeps]
        dropped = [fold(condition.value) for condition in conditions if not condition.keeps]
        meets = ~np.isin(cells, dropped)
        if kept and ANY not in kept:
            meets &= np.isin(cells, kept)
        return meets

    def data_rows(self) -> Indices:
        """Each row's position below the header, for a table as it was read.

        It counts as pandas does: with the rows of empty cells, and without the blank lines.
        """
        if self.is_one_cell is None:
            return self.rows
        blank_lines = np.setdiff1d(np.flatnonzero(self.is_one_cell), self.rows)
        return self.rows - np.searchsorted(blank_lines, self.rows)

    # Reading cells.

    def text(self, column: str) -> Texts:
        """The cells as written, without stray spaces; "" where empty."""
        return self.cells[self.find(column)].text()[self.rows]

    def filled(self, column: str) -> Mask:
        """Which cells are not empty."""
        if self.cells[self.find(column)].all_stored:
            return ~np.isnan(self._stored_numbers(column))
        return self.text(column) != ""

    def categories(self, column: str) -> Texts:
        """The cells in one spelling and in lower case; None where empty."""
        return map_cells(lambda text: fold(text) or None, self.text(column))

    def rewritten(self, column: str, rewrite: Callable[[str], str]) -> Self:
        """The table in which the text of each cell of this column has gone through `rewrite`."""
        old = self.cells[column]
        new = replace(old, text=cache(lambda: map_cells(rewrite, old.text())))
        return replace(self, cells=self.cells | {column: new})

    def is_numeric(self, column: str) -> bool:
        """Whether at least half of the values are numbers. If so, `numbers` refuses any other."""
        sample = self.thinned()
        n_stored = np.isfinite(sample._stored_numbers(column)).sum()
        texts = [text for text in sample._unstored_text(column) if fold(text) not in NO_VALUE]
        n_numbers = n_stored + sum(map(is_number, texts))
        return 2 * n_numbers >= n_stored + len(texts)

    def numbers(self, column: str, *, missing: Collection[str] = ()) -> Floats:
        """The cells as finite numbers; NaN where empty, or one of the `missing` words or codes."""
        values = self._stored_numbers(column)
        texts = self._unstored_text(column)
        if len(texts):
            missing_words = {*NO_VALUE, *map(fold, missing)}
            values[np.isnan(values)] = parse_cells(self, column, texts, missing_words)
        missing_codes = [parse_number(code) for code in missing]
        values[np.isin(values, missing_codes)] = np.nan
        return values

    def amounts(self, column: str, *missing: str) -> Floats:
        """Numbers, and NaN for the user's codes. What looks like another such code is refused."""
        values = self.numbers(column, missing=[*missing, *self.missing])
        if NOTHING in self.missing:
            return values
        codes = find_missing_codes(values)
        if len(codes):
            written = [f"{code:.0f}" for code in codes]
            cures = [
                Cure("If it is one", {"missing": [*self.missing, *written]}),
                Cure("If it is a real value", {"missing": [*self.missing, NOTHING]}),
            ]
            self.refuse(np.isin(values, codes), column, "looks like a code for no answer.", cures)
        return values

    def counts(self, column: str) -> Floats:
        """Numbers that are neither missing nor negative. They need not be whole."""
        counts = self.numbers(column)
        is_count = (counts >= 0) & (counts <= 1e12)
        self.refuse(~is_count, column, "is not a count from 0 to 1e12. Correct it.")
        return counts

    @cached_property
    def shared_decimal(self) -> str | None:
        """The decimal mark of the columns that show theirs, if they agree."""
        marks = {self.stored_decimal}
        for name, column in self.cells.items():
            if not column.all_stored and self.is_numeric(name):
                marks.add(infer_decimal_mark(self._unstored_text(name)))
        marks.discard(None)
        return marks.pop() if len(marks) == 1 else None

    def _stored_numbers(self, column: str) -> Floats:
        """The numbers that need no parsing, and NaN for the other cells."""
        stored = self.cells[self.find(column)].stored
        return np.full(len(self), np.nan) if stored is None else stored[self.rows]

    def _unstored_text(self, column: str) -> Texts:
        """The text of those other cells, unless they are all known to be missing values."""
        is_unstored = np.isnan(self._stored_numbers(column))
        if self.cells[self.find(column)].all_stored or not is_unstored.any():
            return np.empty(0, dtype=object)
        return self.text(column)[is_unstored]

    # Telling the user.

    def place(self, row: int | Mask) -> str:
        """Where a row is in the file, such as "line 7". Of a mask, the first row that it picks."""
        lines = np.ravel(self.lines[self.rows[row]])
        return f"{self.unit} {lines[0]}"

    def report(self, rows: Mask, why: str) -> None:
        """Warn that these rows, if any, were left out. `why` is like "with no outcome"."""
        if rows.any():
            n_rows = counted(rows.sum(), "row")
            warn(f"{self.name}: left out {n_rows} {why}, first at {self.place(rows)}.")

    def error(
        self, problem: str, row: int | Mask | None = None, cures: Sequence[Cure] = ()
    ) -> InputError:
        """An error to raise, which names the file and any row."""
        where = self.name if row is None else f"{self.name}, {self.place(row)}"
        return InputError(f"{where}: {problem}", cures)

    def refuse(self, faulty: Mask, column: str, problem: str, cures: Sequence[Cure] = ()) -> None:
        """Raise an error if any cell is faulty. `problem` goes on from the first: "is no id."."""
        if not faulty.any():
            return
        cells = self.text(column)
        first, *others = np.flatnonzero(faulty).tolist()
        subject = shown(cells[first]) if cells[first] else "an empty cell"
        message = f"{self.name}, {self.place(first)}, column {shown(column)}: {subject} {problem}"
        if others:
            examples = ", ".join(f"{shown(cells[row])} at {self.place(row)}" for row in others[:5])
            message += f" Likewise {counted(len(others), 'more cell')}: {examples}."
        raise InputError(message, cures)
