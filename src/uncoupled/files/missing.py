"""The words and the numbers with which a file says that a cell has no value."""

import re
from string import ascii_lowercase

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.spelling import fold

# All are in the form that `fold` gives.
MISSING_WORDS = frozenset(
    {"", *"?-–—.:", "--", "..", "na", "n/a", "n.a.", "#n/a", "nan", "null", "#null!", "none"}
)
# This adds Stata's .a to .z, which are no numbers, but may be categories.
NO_VALUE = MISSING_WORDS | {f".{letter}" for letter in ascii_lowercase}

# 99, 98, 97, 999, 998 and so on.
_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
_NEGATIVE_CODES = [-code for code in (*_NINES, *range(1, 10), 77, 88, 777, 888)]
_SURVEY_CODES = [*_NINES, *_NEGATIVE_CODES]


def is_missing(text: str) -> bool:
    """Whether a cell that should name an item or an answer says that there is none."""
    return fold(text) in NO_VALUE or bool(re.fullmatch(r"-9+(\.0)?", text))


def find_missing_codes(values: Floats) -> Floats:
    """The numbers that surveys write for no answer, such as -99, that lie far from the rest."""
    integers = pd.unique(values[values == np.trunc(values)])
    codes = np.intersect1d(integers, _SURVEY_CODES)
    if not len(codes):
        return codes
    rest = values[~np.isin(values, codes) & ~np.isnan(values)]
    if not len(rest):
        return np.empty(0)
    return codes[_are_far_above(codes, rest) | (codes < _lowest_real_value(codes, rest))]


def _are_far_above(codes: Floats, rest: Floats) -> np.ndarray:
    """Which codes are at least twice the other values, or five times for those of two digits."""
    low = min(rest.min(), 0)
    high = max(rest.max(), 0)
    factors = np.where(codes < 100, 5, 2)
    shows_a_range = len(np.unique(rest)) > 2
    return (codes > factors * high - low) & shows_a_range


def _lowest_real_value(codes: Floats, rest: Floats) -> float:
    """The bound below which a negative code cannot be one of the column's own values."""
    if rest.min() < 0:
        return min(-9, 3 * rest.min() - max(rest.max(), 0))
    # Small negative codes show only among amounts that are large and otherwise never negative.
    if np.median(rest) > 100:
        return 0
    # Beside other small negative numbers, -9 may be one more of them.
    has_small_negatives = ((codes < 0) & (codes > -9)).any()
    return -9 if has_small_negatives else -8
