"""Comparisons as a file states them: by id, before the ids are looked up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from uncoupled.arrays import Floats, Indices
from uncoupled.files.errors import shown
from uncoupled.files.spelling import Texts
from uncoupled.files.table import Table

MAX_WEIGHT = 1e12


@dataclass
class Judgements:
    table: Table
    layout: str  # How the file was understood, in words for the user.
    columns: list[str]  # Those that were used.
    ids: Texts  # Each id once, in the order of the file.
    pairs: Indices  # (n, 2) positions in `ids`, the larger first.
    ties: NDArray[np.bool_]
    weights: Floats
    rows: Indices  # The row of the table that each came from.


def read_counts(table: Table, column: str) -> Floats:
    counts = table.numbers(column)
    if (faulty := ~((counts >= 0) & (counts <= MAX_WEIGHT))).any():
        row = int(np.argmax(faulty))
        cell = shown(table.text(column)[row])
        raise table.error(row, column, f"{cell} is not a count. Write a number from 0 to {MAX_WEIGHT:g}.")
    return counts
