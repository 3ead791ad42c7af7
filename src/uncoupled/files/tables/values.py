"""Making cells of Python's and NumPy's values, as a workbook, JSON or a DataFrame holds them."""

import json
from datetime import datetime, time
from functools import cache
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoupled.files.spelling import Texts, tidy
from uncoupled.files.tables.table import Column

_LISTS = (list, tuple, np.ndarray)


def column_of(values: NDArray[Any]) -> Column:
    """A column of these values, in which those that are floats need no parsing."""

    @cache
    def text() -> Texts:
        return np.fromiter(map(as_text, values.tolist()), object, len(values))

    if values.dtype.kind in "iuf" and not np.isinf(values).any():
        return Column(text, values.astype(float), all_stored=True)
    floats = [value if isinstance(value, float) and isfinite(value) else np.nan for value in values]
    stored = np.array(floats, dtype=float)
    return Column(text, None if np.isnan(stored).all() else stored)


def as_text(value: object) -> str:
    """A value as a CSV file would hold it: 7.0 is "7", NaN is "", and a list or a dict is JSON."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bytes):  # Text that was stored without its type, or an id such as a UUID.
        text = value.decode(errors="surrogateescape")
        return tidy(text) if text.isprintable() else value.hex()
    if isinstance(value, (dict, *_LISTS)):
        return json.dumps(_with_text_leaves(value), ensure_ascii=False)
    if pd.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time.min:
        return str(value.date())
    return str(value)


def _with_text_leaves(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _with_text_leaves(part) for key, part in value.items()}
    if isinstance(value, _LISTS):
        return [_with_text_leaves(part) for part in value]
    return as_text(value)
