"""From columns of numbers, dates, categories and empty cells to a matrix of finite numbers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files import limits
from uncoupled.files.dates import is_dates, read_dates
from uncoupled.files.errors import InputError, listed, shown, warn
from uncoupled.files.items import Items
from uncoupled.files.spelling import MISSING, Texts, each, fold
from uncoupled.files.tables import Table

MAX_MAGNITUDE = 1e100  # Squares and their sums must stay finite.


@dataclass
class Numeric:
    """Empty cells take the median. A second column marks them, since being empty may itself tell."""

    column: str
    read: Callable[[Table, str], Floats]
    median: float
    n_empty: int

    @property
    def width(self) -> int:
        return 2 if self.n_empty else 1

    def write(self, table: Table, values: Floats, out: Floats) -> None:
        empty = np.isnan(values)
        out[:, 0] = np.where(empty, self.median, values)
        out[:, 1:] = empty[:, None]


@dataclass
class Categorical:
    """A column for each category that recurs, of which "empty" may be one."""

    column: str
    read: Callable[[Table, str], Texts]
    levels: pd.Index
    seen: pd.Index

    @property
    def width(self) -> int:
        return len(self.levels)

    def write(self, table: Table, values: Texts, out: Floats) -> None:
        codes = self.levels.get_indexer(values)
        out[np.flatnonzero(codes >= 0), codes[codes >= 0]] = 1
        rare = values[codes < 0]
        if len(new := pd.unique(rare[self.seen.get_indexer(rare) < 0])):
            warn(
                f"{table.name}, column {shown(self.column)}: no item has {listed(new.tolist(), 3)}, "
                "so such rows count as having none of the known categories."
            )


class Features:
    """The encoding learnt from the items, and `X`, their own matrix."""

    def __init__(self, items: Items, *, drop: Sequence[str] = (), categorical: Sequence[str] = ()) -> None:
        table = items.table
        skipped = {items.id_column, *map(table.find, drop)}
        forced = set(map(table.find, categorical))
        self.encoders: list[Numeric | Categorical] = []
        columns = []
        for column in table.columns:
            if column not in skipped:
                learnt = _learn(table, column, column in forced)
                if isinstance(learnt, str):
                    warn(f"{table.name}: column {shown(column)} is not used: {learnt}.")
                else:
                    self.encoders.append(learnt[0])
                    columns.append(learnt[1])
        self.X = self._matrix(table, columns)

    def encode(self, table: Table) -> Floats:
        """The matrix of another table with the same columns."""
        return self._matrix(table, [encoder.read(table, encoder.column) for encoder in self.encoders])

    def _matrix(self, table: Table, columns: list[np.ndarray]) -> Floats:
        edges = np.cumsum([0] + [encoder.width for encoder in self.encoders])
        cure = "Leave some columns out with --drop, or merge rare categories."
        limits.check(edges[-1], limits.COLUMNS, table.name, "features, with one for each category", cure)
        limits.check(edges[-1] * len(table), limits.FEATURE_CELLS, table.name, "feature values", cure)
        X = np.zeros((len(table), edges[-1]))
        for encoder, values, start in zip(self.encoders, columns, edges, strict=False):
            encoder.write(table, values, X[:, start : start + encoder.width])
        return X


def _learn(table: Table, column: str, categorical: bool) -> tuple[Numeric | Categorical, np.ndarray] | str:
    """The column's encoder and values, or why it is of no use."""
    if column in table.unnamed:
        return "it has no name"
    if not categorical and ((numeric := table.is_numeric(column)) or is_dates(table, column)):
        read = _numbers if numeric else read_dates
        values = read(table, column)
        known = values[~np.isnan(values)]
        if not len(known):
            return "it is empty"
        if len(known) == len(values) and known.min() == known.max():
            return "it is the same for every item"
        return Numeric(column, read, float(np.median(known)), len(values) - len(known)), values

    labels = _labels(table, column)
    codes, seen = pd.factorize(labels)
    levels = np.sort(seen[np.bincount(codes) > 1])
    if len(seen) == 1:
        return "it is the same for every item"
    if not any(levels):
        return "it is text that no two items share"
    cure = "Leave it out with --drop, or merge rare categories."
    limits.check(len(levels), limits.CATEGORIES, f"{table.name}, column {shown(column)}", "categories", cure)
    return Categorical(column, _labels, pd.Index(levels, dtype=object), pd.Index(seen, dtype=object)), labels


def _numbers(table: Table, column: str) -> Floats:
    column = table.find(column)
    try:
        values = table.numbers(column)
    except InputError as error:
        raise InputError(f"{error} If the column holds categories, name it with --categorical.") from None
    table.refuse(np.abs(values) > MAX_MAGNITUDE, column, "is too large. Empty the cell, or change the unit.")
    return values


def _labels(table: Table, column: str) -> Texts:
    def label(cell: str) -> str:
        # As a category, "none" is an answer, and 3.0 is the 3 of a column that had empty cells.
        folded = re.sub(r"^(\d+)\.0$", r"\1", fold(cell))
        return "" if folded in MISSING and folded not in ("none", "na", "-") else folded

    return each(label, table.text(column))
