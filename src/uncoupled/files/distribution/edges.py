"""Reading the edges of brackets from labels such as "$10,000 to $14,999" or "200k or more"."""

import re

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.cures import Cure
from uncoupled.files.spelling import CURRENCIES, DECIMAL_MARKS, fold, parse_number
from uncoupled.files.tables import Table

_EDGE = rf"(-?[{CURRENCIES}]? ?-?\d(?:[\d.,' ]*\d)?k? ?[{CURRENCIES}]?)"
_TO = "-|–|—|to|and|(?:to |and |but )?(?:under|less than)"
_CLOSED = re.compile(rf"(?:from |between )?{_EDGE} ?(?:{_TO}) ?{_EDGE}")
_INTERVAL = re.compile(r"[\[(] ?(-?[\d.]+|-inf), ?(-?[\d.]+|inf) ?[\])]")  # As pandas writes one.
_OPEN_BOTTOM = re.compile(
    rf"(?:under|below|less than|up to|<=?|≤|.* to (?=.* or loss)) ?{_EDGE}(?:or loss)?"
    rf"|{_EDGE} ?(?:or|and) (?:less|under|below)"
)
_OPEN_TOP = re.compile(
    rf"(?:over|above|more than|at least|>=?|≥) ?{_EDGE}"
    rf"|{_EDGE} ?(?:\+|(?:or|and) (?:more|over|above|up|older))"
)
_UNIT = re.compile(r" (years?|dollars|euros?|usd|eur)\b")
_INDENT = re.compile(r"^[.…]{2,} ?")  # Dots indent the rows of printed tables.
# Such as "Earners with pay of" before a bracket, and a footnote's number after it.
_PROSE = re.compile(
    r"^(?!.*\bnot?\b)[a-z ]+ (?:of|with [a-z ]+?(?= under| over| less| more)) | \(\d\d?\)$"
)
_NUMBERS_AROUND_A_WORD = re.compile(r"\d [a-zà]{1,5} \D?\d")  # A bracket in another language.


def holds_brackets(table: Table, column: str) -> bool:
    """Whether a column of text is meant for brackets, even if some of them cannot be read."""
    cells = table.head().text(column)
    share = np.mean(
        [bool(is_bracket(cell) or _NUMBERS_AROUND_A_WORD.search(cell)) for cell in cells]
    )
    are_few_and_distinct = len(table) < 100 and len(set(cells)) == len(table)
    return bool(share > 0.5 or (share > 0 and are_few_and_distinct))


def is_bracket(label: str) -> bool:
    """Whether a label is written in one of the known forms of a bracket."""
    return _written_edges(label) is not None


def read_edges(table: Table, column: str) -> tuple[Floats, Floats]:
    """The lower and the upper edge of each label in a column, and NaN where one is open."""
    written = [_written_edges(label) for label in table.text(column)]
    marks = [table.decimal] if table.decimal else DECIMAL_MARKS
    readings = [_parse_edges(written, mark) for mark in marks]
    edges, *other_readings = sorted(readings, key=lambda reading: np.isnan(reading).sum())
    problem = (
        "is not a bracket. Write it like '10 to 19', 'under 10' or '20 or more', or delete the row."
        " Grades must be numbers."
    )
    table.refuse(np.isnan(edges).sum(axis=1) > 0, column, problem)
    for other in other_readings:
        if not np.isnan(other).any():
            cures = [Cure(f"If {mark!r} is the decimal mark", {"decimal": mark}) for mark in marks]
            table.refuse((edges != other).any(axis=1), column, "is ambiguous.", cures)
    lower, upper = np.where(np.isinf(edges), np.nan, edges).T
    return lower, upper


def _written_edges(label: str) -> tuple[str, str] | None:
    """The two edges as they are written, with "" for an open one."""
    label = _UNIT.sub("", fold(label[:200])).rstrip(". …:")
    label = _PROSE.sub("", _INDENT.sub("", label))
    if match := _CLOSED.fullmatch(label) or _INTERVAL.fullmatch(label):
        lower, upper = ("" if "inf" in edge else edge.strip() for edge in match.groups())
        if upper.endswith("k") and re.fullmatch(r"\D?[\d.]{1,3}", lower):  # As in "10-20k".
            lower += "k"
        return lower, upper
    if match := _OPEN_BOTTOM.fullmatch(label):
        return "", _only_edge(match)
    if match := _OPEN_TOP.fullmatch(label):
        return _only_edge(match), ""
    return None


def _only_edge(match: re.Match[str]) -> str:
    after_the_words, before_the_words = match.groups()
    return (after_the_words or before_the_words).strip()


def _parse_edges(written: list[tuple[str, str] | None], decimal: str) -> Floats:
    """Two numbers for each label: infinite for an open edge, and NaN for an unreadable one."""
    edges = np.full((len(written), 2), np.nan)
    for row, texts in enumerate(written):
        if texts:
            edges[row] = [_parse_edge(text, decimal) for text in texts]
    return edges


def _parse_edge(text: str, decimal: str) -> float:
    if not text:
        return np.inf
    multiplier = 1000 if "k" in text else 1
    return multiplier * parse_number(text.replace("k", ""), decimal)
