"""Numbers as people write them: 1,234.5 and 1.234,5, (12), $5, 7%."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import isfinite, nan

CURRENCIES = "$€£¥₹₩₽"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two are India's lakhs and crores.
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = str.maketrans({"−": "-", "–": "-", "’": "'"} | dict.fromkeys(CURRENCIES))
_DIGITS = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def parse(text: str, decimal: str) -> float:
    """The value of `text` with this decimal mark, or NaN if it is not a finite number."""
    pattern, scale = _PATTERNS[decimal], 1
    if not pattern.fullmatch(text):
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN).strip()
        if text.startswith("(") and text.endswith(")"):
            text = "-" + text[1:-1].strip()
        elif text.endswith("-"):
            text = "-" + text[:-1].strip()
        if text.endswith("%"):
            text, scale = text[:-1].strip(), 100
        if not pattern.fullmatch(text):
            return nan
    try:
        value = float(text.translate(_DIGITS[decimal])) / scale
    except ValueError:
        return nan
    return value if isfinite(value) else nan


def is_number(text: str) -> bool:
    return isfinite(parse(text, ".")) or isfinite(parse(text, ","))


def _evident_decimal(text: str) -> str | None:
    """The decimal mark, if `text` is a number with one and not with the other."""
    if "." not in text and "," not in text:
        return None
    marks = [mark for mark in ".," if isfinite(parse(text, mark))]
    return marks[0] if len(marks) == 1 else None


def usual_decimal(texts: Iterable[str]) -> str | None:
    """The decimal mark that a column shows: that of most of its first unambiguous numbers."""
    votes, padded, whole = Counter[str](), set(), False
    for text in islice(texts, 10_000):
        if mark := _evident_decimal(text):
            votes[mark] += 1
            if votes[mark] > 100:
                break
        elif text[-4:] in (",000", ".000"):
            padded.add(text[-4])
        whole |= text.isdecimal() and len(text) <= 3
    if votes:
        return votes.most_common(1)[0][0]
    # Whoever writes 500 with no decimals does not write ten as 10,000.
    return {",": ".", ".": ","}[padded.pop()] if whole and len(padded) == 1 else None
