"""Encoding the items' columns of numbers, dates and categories as a matrix of finite numbers.

`Features` learns an encoder for each column of the items. `encode` needs only the encoders to
build the matrix of any table with the same columns, so a saved model holds them.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files import limits
from uncoupled.files.errors import InputError, counted, listed, read_each, shown, warn
from uncoupled.files.items import Items
from uncoupled.files.missing import MISSING_WORDS, find_missing_codes
from uncoupled.files.spelling import Texts, fold, map_cells
from uncoupled.files.tables.dates import holds_dates, read_days
from uncoupled.files.tables.table import NOTHING, Table

MAX_MAGNITUDE = 1e100  # Squares and their sums must stay finite.
MIN_CATEGORY_SIZE = 2  # A category of one item says nothing about any other.
# As a category, "none" is an answer, and NA may be North America.
_NO_CATEGORY = MISSING_WORDS - {"none", "na", "-"}


@dataclass(frozen=True)
class Numeric:
    """The encoder of a column of numbers or dates.

    An empty cell takes the median. If any item's cell was empty, a second column of the matrix
    marks the empty cells, since being empty may itself say something about the target.
    """

    column: str
    median: float | None  # It is rounded. With None, an empty cell is refused.
    n_empty: int  # Among the items.
    is_date: bool = False  # If so, the values are days since 1970.
    missing_codes: list[str] = field(default_factory=list)  # Numbers that stand for an empty cell.

    @property
    def width(self) -> int:
        """How many columns of the matrix it fills."""
        return 2 if self.n_empty else 1

    def read(self, table: Table) -> Floats:
        """The values in this column of a table, and NaN where a cell is empty."""
        if self.is_date:
            return read_days(table, self.column)
        return _read_numbers(table, self.column, self.missing_codes)

    def write(self, table: Table, values: Floats, out: Floats) -> None:
        """Fill its columns of the matrix, `out`, with the values that were read from the table."""
        is_empty = np.isnan(values)
        if self.median is None:
            problem = "is no number, and the model has none to put in its place. Fill it in."
            table.refuse(is_empty, self.column, problem)
        out[:, 0] = np.where(is_empty, self.median or 0.0, values)
        if self.n_empty:
            out[:, 1] = is_empty
        elif is_empty.any():
            warn(
                f"{table.name}, column {shown(self.column)}: the median was put in"
                f" {counted(is_empty.sum(), 'empty cell')}, first at {table.place(is_empty)}. No"
                " fitted item had one, so the intervals do not allow for it."
            )


@dataclass(frozen=True)
class Categorical:
    """The encoder of a column of categories, of which "empty" may be one.

    Each category that enough items have gets a 0/1 column of the matrix.
    """

    column: str
    levels: list[str]  # The categories that have a column, in the order of those columns.
    rare: list[str] = field(default_factory=list)  # The others, which get no warning. Never saved.

    @property
    def width(self) -> int:
        """How many columns of the matrix it fills."""
        return len(self.levels)

    def read(self, table: Table) -> Texts:
        """The categories in this column of a table, and "" where a cell is empty."""
        return _read_categories(table, self.column)

    def write(self, table: Table, values: Texts, out: Floats) -> None:
        """Fill its columns of the matrix, `out`, with the values that were read from the table."""
        positions = pd.Index(self.levels, dtype=object).get_indexer(values)
        has_level = positions >= 0
        out[np.flatnonzero(has_level), positions[has_level]] = 1
        rare = set(self.rare)
        unseen = [value for value in pd.unique(values[~has_level]) if value not in rare]
        if unseen:
            warn(
                f"{table.name}, column {shown(self.column)}: the model does not know"
                f" {listed(unseen, 3)}, so such rows count as having no known category."
            )


Encoder = Numeric | Categorical


class _EncodedColumn(NamedTuple):
    encoder: Encoder
    values: np.ndarray  # What the encoder reads from the table.


class _UnusedColumn(NamedTuple):
    reason: str


class Features:
    """The encoders that are learnt from the items' columns, and the items' own matrix.

    Parameters
    ----------
    items : Items
        Every column but the id is a feature.
    drop : list of str
        Columns to leave out.
    categorical : list of str
        Columns that hold categories, even if they look like numbers.
    min_category_size : int
        The fewest items that a category must have to get a column.

    Attributes
    ----------
    encoders : list of Numeric or Categorical
        One for each column that is used, in the order of the matrix's columns.
    X : ndarray of shape (n_items, n_features)
        The items' matrix.
    """

    def __init__(
        self,
        items: Items,
        *,
        drop: Sequence[str] = (),
        categorical: Sequence[str] = (),
        min_category_size: int = MIN_CATEGORY_SIZE,
    ) -> None:
        table = items.table
        categorical = [table.find(name) for name in categorical]
        left_out = {items.id_column, *map(table.find, drop)}
        columns = [column for column in table.columns if column not in left_out]
        results = read_each(
            lambda column: _learn(table, column, column in categorical, min_category_size), columns
        )
        used = []
        for column, result in zip(columns, results, strict=True):
            if isinstance(result, _UnusedColumn):
                warn(f"{table.name}: column {shown(column)} is not used: {result.reason}.")
            else:
                used.append(result)
        self.encoders = [column.encoder for column in used]
        self.X = _build_matrix(table, used)

    def encode(self, table: Table) -> Floats:
        """The matrix of another table with the same columns."""
        return encode(self.encoders, table)


def encode(encoders: Sequence[Encoder], table: Table) -> Floats:
    """The matrix of a table's rows, by encoders that were learnt from the items."""
    columns = read_each(lambda encoder: _EncodedColumn(encoder, encoder.read(table)), encoders)
    return _build_matrix(table, columns)


def column_slices(encoders: Sequence[Encoder]) -> list[slice]:
    """Which columns of the matrix each encoder fills."""
    edges = accumulate((encoder.width for encoder in encoders), initial=0)
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _build_matrix(table: Table, columns: list[_EncodedColumn]) -> Floats:
    width = sum(column.encoder.width for column in columns)
    advice = "Leave some columns out with --drop, or merge rare categories."
    limits.check(width, limits.COLUMNS, table.name, "features, with one for each category", advice)
    limits.check(width * len(table), limits.FEATURE_CELLS, table.name, "feature values", advice)
    X = np.zeros((len(table), width))
    slices = column_slices([column.encoder for column in columns])
    for (encoder, values), its_columns in zip(columns, slices, strict=True):
        encoder.write(table, values, X[:, its_columns])
    return X


def _learn(
    table: Table, column: str, is_categorical: bool, min_category_size: int
) -> _EncodedColumn | _UnusedColumn:
    if column in table.unnamed:
        return _UnusedColumn("it has no name")
    if is_categorical:
        return _learn_categories(table, column, min_category_size)
    if table.is_numeric(column):
        return _learn_numbers(table, column)
    if holds_dates(table, column):
        with _advising("Or leave the column out with --drop."):
            return _learn_median(column, read_days(table, column), is_date=True)
    return _learn_categories(table, column, min_category_size)


@contextmanager
def _advising(advice: str) -> Iterator[None]:
    """Add to a refusal a cure that works only before the fit, and so not for new items."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{error.problem} {advice}", error.cures) from None


def _learn_numbers(table: Table, column: str) -> _EncodedColumn | _UnusedColumn:
    """Learn a column of numbers, in which a code such as -99 is taken for an empty cell."""
    with _advising("If the column holds categories, name it with --categorical."):
        values = _read_numbers(table, column)
    codes = [] if NOTHING in table.missing else find_missing_codes(values).tolist()
    missing_codes = [*map(str, codes), *table.missing]
    if codes:
        warn(
            f"{table.name}, column {shown(column)}: {codes[0]:.0f} was taken for an empty cell."
            f" If it is a real value, add --missing {NOTHING}."
        )
        values = _read_numbers(table, column, missing_codes)
    return _learn_median(column, values, missing_codes=missing_codes)


def _learn_median(
    column: str, values: Floats, *, is_date: bool = False, missing_codes: Sequence[str] = ()
) -> _EncodedColumn | _UnusedColumn:
    filled = values[~np.isnan(values)]
    n_empty = len(values) - len(filled)
    if not len(filled):
        return _UnusedColumn("it is empty")
    if not n_empty and filled.min() == filled.max():
        return _UnusedColumn("it is the same for every item")
    encoder = Numeric(column, _rounded_median(filled), n_empty, is_date, list(missing_codes))
    return _EncodedColumn(encoder, values)


def _rounded_median(values: Floats) -> float:
    """The median to two digits of the values' spread, since the exact one is somebody's value."""
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    spread = high - low or np.ptp(values)
    if not spread:
        spread = abs(median) or 1
    decimals = 1 - int(np.floor(np.log10(spread)))
    return round(float(median), decimals)


def _learn_categories(table: Table, column: str, min_size: int) -> _EncodedColumn | _UnusedColumn:
    values = _read_categories(table, column)
    codes, categories = pd.factorize(values)
    if len(categories) == 1:
        return _UnusedColumn("it is the same for every item")
    recurs = np.bincount(codes) >= min_size
    levels = sorted(categories[recurs])
    if not any(levels):
        count = "two" if min_size == 2 else min_size
        return _UnusedColumn(f"it is text that no {count} items share")
    where = f"{table.name}, column {shown(column)}"
    advice = "Leave it out with --drop, or merge rare categories."
    limits.check(len(levels), limits.CATEGORIES, where, "categories", advice)
    return _EncodedColumn(Categorical(column, levels, rare=list(categories[~recurs])), values)


def _read_numbers(table: Table, column: str, missing_codes: Sequence[str] = ()) -> Floats:
    values = table.numbers(column, missing=[*missing_codes, *table.missing])
    too_large = np.abs(values) > MAX_MAGNITUDE
    table.refuse(too_large, column, "is too large. Empty the cell, or change the unit.")
    return values


def _read_categories(table: Table, column: str) -> Texts:
    return map_cells(_category, table.text(column))


def _category(cell: str) -> str:
    # pandas writes 3 as 3.0 in a column that has empty cells.
    category = re.sub(r"^(\d+)\.0$", r"\1", fold(cell))
    return "" if category in _NO_CATEGORY else category
