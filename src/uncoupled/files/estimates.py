"""Writing the estimates."""

import csv
import re
from collections.abc import Iterator
from typing import TextIO

from uncoupled.arrays import Floats
from uncoupled.files.spelling import Texts

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_BLOCK = 65_536


def looks_like_formula(text: str) -> bool:
    return text.startswith(_FORMULA_STARTS) and not re.fullmatch(r"-\d+(\.\d+)?", text)


def write_estimates(stream: TextIO, ids: Texts, values: Floats, separator: str = ",") -> None:
    """`values` has a column of estimates and, where there are intervals, one for each end."""
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerow(["id", "estimate", "lower", "upper"][: 1 + values.shape[1]])
    for start in range(0, len(ids), _BLOCK):
        block = slice(start, start + _BLOCK)
        numbers = (map("%.10g".__mod__, column) for column in values[block].T.tolist())
        writer.writerows(zip(_as_text(ids[block]), *numbers, strict=True))


def _as_text(ids: Texts) -> Iterator[str]:
    """A leading apostrophe keeps a spreadsheet from running an id."""
    return ("'" + text if looks_like_formula(text) else text for text in ids)
