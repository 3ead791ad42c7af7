"""A column of dates, as days since 1970."""

import re

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.spelling import MISSING, are_missing, fold
from uncoupled.files.tables import Table

_DATE = re.compile(r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|\d\d?[- ][A-Za-z]{3}[- ]\d{4})([ T]\d\d?:\d\d.*)?")
_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%m-%y", "%m-%d-%y")


def is_dates(table: Table, column: str) -> bool:
    cells = [cell for cell in table.text(column)[:: 1 + len(table) // 2000] if fold(cell) not in MISSING]
    return sum(bool(_DATE.fullmatch(cell)) for cell in cells) > len(cells) / 2


def read_dates(table: Table, column: str) -> Floats:
    """Any time of day is ignored. Day and month may come in either order, if the values show which."""
    codes, cells = pd.factorize(table.text(column))
    days = [re.sub("[/. ]", "-", found[1]) if (found := _DATE.fullmatch(cell)) else "" for cell in cells]
    filled = ~are_missing(cells)
    readings = [
        pd.to_datetime(days, format=form, errors="coerce").to_numpy("datetime64[D]") for form in _FORMATS
    ]
    best, other, *_ = sorted(readings, key=lambda reading: np.isnat(reading).sum())
    faulty, problem = np.isnat(best) & filled, "is not a date like the others"
    if not faulty.any() and not (np.isnat(other) & filled).any():
        faulty, problem = filled & (best != other), "is ambiguous: the day or the month may come first"
    cure = "Write dates as 2024-01-31, or leave the column out with --drop."
    table.refuse(faulty[codes], column, f"{problem}. {cure}")
    return np.where(filled, best.astype(float), np.nan)[codes]
