"""Reading a column of dates as numbers of days."""

import re

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.missing import is_missing
from uncoupled.files.spelling import map_cells
from uncoupled.files.tables.table import Table

_DAY = r"\d{1,4}(?P<mark>[-/.])\d\d?(?P=mark)\d{1,4}|\d\d?[- ][A-Za-z]{3}[- ]\d{4}"
_DATE = re.compile(rf"(?P<day>{_DAY})([ T]\d\d?:\d\d.*)?")
_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%m-%y", "%m-%d-%y")
_ADVICE = "Write dates as 2024-01-31."


def holds_dates(table: Table, column: str) -> bool:
    """Whether most of a column's values look like dates."""
    cells = [cell for cell in table.thinned().text(column) if not is_missing(cell)]
    n_dates = sum(bool(_DATE.fullmatch(cell)) for cell in cells)
    return n_dates > len(cells) / 2


def read_days(table: Table, column: str) -> Floats:
    """The days since 1970, and NaN where a cell is empty. Any time of day is ignored.

    Day and month may come in either order, as long as the values show which.
    """
    codes, cells = pd.factorize(table.text(column))
    filled = ~map_cells(is_missing, cells, bool)
    days = list(map(_day_with_hyphens, cells))
    readings = [
        pd.to_datetime(days, format=format, errors="coerce").to_numpy("datetime64[D]")
        for format in _FORMATS
    ]
    best, second_best, *_ = sorted(readings, key=lambda reading: np.isnat(reading).sum())
    unreadable = filled & np.isnat(best)
    table.refuse(unreadable[codes], column, f"is not a date like the others. {_ADVICE}")
    if not np.isnat(second_best[filled]).any():
        ambiguous = filled & (best != second_best)
        problem = "is ambiguous: the day or the month may come first."
        table.refuse(ambiguous[codes], column, f"{problem} {_ADVICE}")
    return np.where(filled, best.astype(float), np.nan)[codes]


def _day_with_hyphens(cell: str) -> str:
    date = _DATE.fullmatch(cell)
    return re.sub("[/. ]", "-", date["day"]) if date else ""
