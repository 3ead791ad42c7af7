"""When two spellings are the same text."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Texts = NDArray[np.object_]

MISSING = frozenset({"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"})
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\u200b\u200e\u200f\u2060\ufeff]")
# What a spreadsheet would run, after any apostrophes that prevent it. A negative number is harmless.
FORMULA = re.compile(r"'*(?!-\d+(\.\d+)?$)[=+@\t\r-]")


def tidy(text: str) -> str:
    """Without stray spaces, invisible marks or the apostrophe before a formula; one form for each accent."""
    if not text.isascii() or "\x1b" in text:
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    text = text.strip()
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def fold(text: str) -> str:
    """The same for any letter case, letter width and spacing, with or without a full stop."""
    folded = " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())
    return folded.removesuffix(".") if folded[-2:-1].isalpha() and folded.count(".") == 1 else folded


def keyword(text: str) -> str:
    """For headers and outcomes, where `Not chosen`, `not_chosen` and `notChosen` are one word."""
    return re.sub(r"[\W_]", "", fold(text))


def each(function: Callable[[str], Any], texts: Texts, dtype: type = object) -> NDArray[Any]:
    """Map a column through `function`, which is called once for each distinct text."""
    codes, distinct = pd.factorize(texts)
    return np.array([function(text) for text in distinct], dtype=dtype)[codes]


def are_missing(texts: Texts) -> NDArray[np.bool_]:
    return each(lambda text: fold(text) in MISSING, texts, bool)
