"""How people spell words and numbers.

Texts are compared in one of four forms. `tidy` removes only what nobody meant to write. `fold` also
ignores letter case and spacing. `keyword` ignores punctuation as well, and is for headers.
`loose_id` is `fold` for ids, which a spreadsheet may have rewritten as numbers.

`parse_number` reads numbers such as 1,234.5, 1.234,5, (12), $5 and 7%.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice
from math import isfinite, nan
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Texts = NDArray[np.object_]

CURRENCIES = "$€£¥₹₩₽"
DECIMAL_MARKS = (".", ",")
# What a spreadsheet would run, after any apostrophes that prevent it. Not a negative number.
FORMULA = re.compile(r"'*(?!-\d+(\.\d+)?$)[=+@\t\r-]")
# A terminal's colour codes, and characters of no width.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\u200b\u200e\u200f\u2060\ufeff]")


def tidy(text: str) -> str:
    """The text without outer spaces, invisible marks or the apostrophe before a formula.

    Each accented letter is also put in one form.
    """
    if not text.isascii() or "\x1b" in text:
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    text = text.strip()
    is_escaped_formula = text.startswith("'") and FORMULA.match(text)
    return text[1:] if is_escaped_formula else text


def fold(text: str) -> str:
    """One form for any letter case, letter width and spacing, with or without a full stop."""
    words = unicodedata.normalize("NFKC", tidy(text)).casefold().split()
    folded = " ".join(words)
    # The last point of "n.a." or "1." is no full stop.
    if folded[-2:-1].isalpha() and folded.count(".") == 1:
        return folded.removesuffix(".")
    return folded


@lru_cache(2**14)
def keyword(text: str) -> str:
    """Only the letters and digits, in lower case: `Not chosen` and `not_chosen` are one word."""
    return re.sub(r"[\W_]", "", fold(text))


def loose_id(identifier: str) -> str:
    """One form for an id in any letter case, and for 120, 120.0 and 1.2E+02."""
    folded = fold(identifier)
    if re.fullmatch(r"\d+\.\d+(e\+?\d\d?)?", folded):
        number = Decimal(folded)
        if number == int(number):
            return str(int(number))
    return folded


def fits_pattern(column: str, pattern: str) -> bool:
    """Whether a column's name fits a pattern in which * stands for any text."""
    return fnmatchcase(fold(column), fold(pattern).replace("[", "[[]"))


def map_cells(function: Callable[[str], Any], cells: Texts, dtype: type = object) -> NDArray[Any]:
    """Apply a function to each cell. For speed, it is called once for each distinct text."""
    codes, distinct = pd.factorize(cells)
    return np.array([function(text) for text in distinct], dtype=dtype)[codes]


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    in_thousands = rf"[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+"
    in_lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}"  # India groups digits like 12,34,567.
    whole_part = rf"\d+|{in_thousands}|{in_lakhs}"
    digits = rf"(?:{whole_part})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?\d+)?")


# For each decimal mark, what a number looks like, and how to spell it for Python.
_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_FOR_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_PLAIN_SYMBOLS = str.maketrans({"−": "-", "–": "-", "’": "'"} | dict.fromkeys(CURRENCIES))


def parse_number(text: str, decimal: str = ".") -> float:
    """The value of `text` with this decimal mark, or NaN if it is not a finite number."""
    pattern = _NUMBER[decimal]
    divisor = 1
    if not pattern.fullmatch(text):
        text = _with_plain_sign(text)
        if text.endswith("%"):
            text = text[:-1].strip()
            divisor = 100
        if not pattern.fullmatch(text):
            return nan
    try:
        value = float(text.translate(_FOR_PYTHON[decimal])) / divisor
    except ValueError:
        return nan
    return value if isfinite(value) else nan


def _with_plain_sign(text: str) -> str:
    """The text without a currency, and with an accountant's (12) or 12- written as -12."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SYMBOLS).strip()
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1].strip()
    if text.endswith("-"):
        return "-" + text[:-1].strip()
    return text


def is_number(text: str) -> bool:
    """Whether the text is a finite number with either decimal mark."""
    return isfinite(parse_number(text, ".")) or isfinite(parse_number(text, ","))


def infer_decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of most of a column's first unambiguous numbers, or None if none shows."""
    counts = Counter[str]()
    marks_before_zeros = set()
    has_small_integer = False
    for text in islice(texts, 10_000):
        marks = _possible_decimal_marks(text)
        if len(marks) == 1:
            counts[marks[0]] += 1
            if counts[marks[0]] > 100:
                break
        elif text.endswith((",000", ".000")):
            marks_before_zeros.add(text[-4])
        has_small_integer |= text.isdecimal() and len(text) <= 3
    if counts:
        return max(counts, key=counts.__getitem__)
    # Whoever writes 500 with no decimals does not write ten as 10,000.
    if has_small_integer and len(marks_before_zeros) == 1:
        return "." if "," in marks_before_zeros else ","
    return None


def _possible_decimal_marks(text: str) -> list[str]:
    if "." not in text and "," not in text:
        return []
    return [mark for mark in DECIMAL_MARKS if isfinite(parse_number(text, mark))]
