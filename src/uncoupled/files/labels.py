"""Brackets and percentiles written in words: "$10,000 to $14,999", "200,000 or more", "p90", "median"."""

import re
from math import inf, isnan, nan

from uncoupled.files.numerals import CURRENCIES, parse
from uncoupled.files.spelling import fold, keyword

_EDGE = rf"(-?[{CURRENCIES}]? ?-?\d(?:[\d.,' ]*\d)?k? ?[{CURRENCIES}]?)"
_CLOSED = re.compile(rf"(?:from |between )?{_EDGE} ?(?:-|–|—|to|and|to under|to less than) ?{_EDGE}")
_INTERVAL = re.compile(r"[\[(] ?(-?[\d.]+|-inf), ?(-?[\d.]+|inf) ?[\])]")
_BELOW = re.compile(
    rf"(?:under|below|less than|up to|<=?|≤) ?{_EDGE}|{_EDGE} ?(?:or|and) (?:less|under|below)"
)
_ABOVE = re.compile(
    rf"(?:over|above|more than|>=?|≥) ?{_EDGE}|{_EDGE} ?(?:\+|(?:or|and) (?:more|over|above|up))"
)
_STATISTICS = {"min": 0, "minimum": 0, "q1": 25, "median": 50, "q3": 75, "max": 100, "maximum": 100}


def bracket_edges(label: str) -> tuple[str, str] | None:
    """The two edges as they are written, with "" for an open one."""
    label = fold(label)
    if found := _CLOSED.fullmatch(label) or _INTERVAL.fullmatch(label):
        lower, upper = ("" if "inf" in edge else edge.strip() for edge in found.groups())
        # In "10-20k", the unit belongs to both.
        return (
            lower + "k" if upper.endswith("k") and re.fullmatch(r"\D?[\d.]{1,3}", lower) else lower
        ), upper
    if found := _BELOW.fullmatch(label):
        return "", (found[1] or found[2]).strip()
    if found := _ABOVE.fullmatch(label):
        return (found[1] or found[2]).strip(), ""
    return None


def edge_value(edge: str, decimal: str) -> float:
    """NaN if it is no number, and infinite if it is open."""
    if not edge:
        return inf
    return parse(edge.replace("k", ""), decimal) * (1000 if "k" in edge else 1)


def percentile_level(label: str) -> float:
    """From 0 to 100, for "p10", "10th percentile", "10%" or "median"; NaN for anything else."""
    if keyword(label) in _STATISTICS:
        return _STATISTICS[keyword(label)]
    words = r"(?:p|pct|percentile)"
    found = re.fullmatch(rf"{words}[ _]?([\d.,]+)|([\d.,]+) ?(?:%|(?:st|nd|rd|th)(?: {words})?)", fold(label))
    level = parse((found[1] or found[2]).replace(",", "."), ".") if found else nan
    return level if isnan(level) or level <= 100 else nan
