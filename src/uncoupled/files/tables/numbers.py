"""Parsing the text of a table's column as numbers, all with one decimal mark and one currency."""

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.cures import Cure
from uncoupled.files.errors import shown, warn
from uncoupled.files.spelling import (
    CURRENCIES,
    DECIMAL_MARKS,
    Texts,
    fold,
    infer_decimal_mark,
    is_number,
    parse_number,
)

if TYPE_CHECKING:
    from uncoupled.files.tables.table import Table


def parse_cells(table: "Table", column: str, cells: Texts, missing: Collection[str]) -> Floats:
    """The values of some cells of a column: NaN for the `missing` words, or else finite numbers."""
    codes, texts = pd.factorize(cells)
    all_text = "".join(texts)
    currencies = [sign for sign in CURRENCIES if sign in all_text]
    if len(currencies) > 1:
        first, second, *_ = currencies
        in_second = [text for text in texts if second in text]
        _refuse_texts(table, column, in_second, f"is not in {first}. Use one currency.")

    mark = _decimal_mark(table, column, texts)
    if re.fullmatch(r"[-\d.]*" if mark == "." else r"[-\d]*", all_text):
        plain_values = _parse_quickly(texts)
        if plain_values is not None:
            return plain_values[codes]

    values = np.array([parse_number(text, mark or ".") for text in texts])
    unread = [text for text in texts[np.isnan(values)] if fold(text) not in missing]
    problem = (
        "is not a finite number. Correct it, or empty the cell."
        " If it is a grade, number the grades, with 1 for the lowest."
    )
    _refuse_texts(table, column, [text for text in unread if not is_number(text)], problem)
    problem = f"does not fit the decimal mark {mark!r}. Write all numbers the same way."
    _refuse_texts(table, column, unread, problem)
    return values[codes]


def _parse_quickly(texts: Texts) -> Floats | None:
    """The values, if NumPy can read every text as a finite number or as empty."""
    try:
        values = np.where(texts == "", "nan", texts).astype(float)
    except ValueError:
        return None
    return None if np.isinf(values).any() else values


def _refuse_texts(table: "Table", column: str, texts: Sequence[str], problem: str) -> None:
    if texts:
        table.refuse(pd.Index(table.text(column), dtype=object).isin(texts), column, problem)


def _decimal_mark(table: "Table", column: str, texts: Texts) -> str | None:
    """The column's own mark, else the user's, else the other columns'. None if it needs none."""
    mark = infer_decimal_mark(texts) or table.decimal
    if mark:
        return mark
    for text in texts:
        if re.search("[.,]", text) and is_number(text):
            return table.shared_decimal or _assume_point(table, column, text)
    return None


def _assume_point(table: "Table", column: str, text: str) -> str:
    """Settle a number such as 1.234 with nothing else to go by, or refuse it.

    Where commas separate the cells, a point is surely decimal.
    """
    if "," in text or table.separator in (";", None):
        cures = [
            Cure(f"If it is {parse_number(text, mark):g}", {"decimal": mark})
            for mark in DECIMAL_MARKS
        ]
        table.refuse(table.text(column) == text, column, "is ambiguous.", cures)
    if table.separator != ",":
        warn(
            f"{table.name}: {shown(text)} was read with a decimal point."
            " If it marks thousands, name the comma with --decimal."
        )
    return "."
