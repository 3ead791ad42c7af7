"""What a column of outcomes says about each pair: an id, a side, a code or a grade."""

import re
from collections.abc import Sequence
from math import isfinite

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.errors import InputError, MismatchError, listed, shown
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.numerals import is_number, parse
from uncoupled.files.spelling import MISSING, Texts, each, fold, keyword
from uncoupled.files.tables import Table

LEFT, RIGHT, TIE = 1.0, -1.0, 0.0
_BLANK = 2.0  # In this file, NaN is a cell that cannot be read.
_TIES = {"tie", "tied", "equal", "draw", "same", "tiebothbad", "bothbad"}
_CURE = "Say what the values mean with --outcome-codes LEFT RIGHT [TIE], or for a scale --grades LEFT RIGHT"


def read_outcomes(table: Table, left: str, right: str, column: str, given: Flags) -> tuple[Floats, str]:
    """LEFT, RIGHT, TIE or, if blank, NaN for each row; and in words how the column was understood."""
    cells, codes = table.text(column), given.outcome_codes or given.grades
    if given.outcome_codes and given.grades:
        raise InputError("Use --outcome-codes or --grades, not both.")
    if codes:
        sides = (_by_code if given.outcome_codes else _by_grade)(cells, codes)
        senses = zip(codes, (f"{shown(left)} is larger", f"{shown(right)} is larger", "a tie"), strict=False)
        reading = "where " + ", ".join(f"{shown(code)} means {sense}" for code, sense in senses)
        expected = f"one of {listed(codes)}" if given.outcome_codes else f"a grade from {' to '.join(codes)}"
        plain = _by_word(cells, left, right), _by_id(cells, table.text(left), table.text(right))
        if (given.grades or np.isnan(sides).any()) and any(
            np.isin(other, (LEFT, RIGHT)).any() and not np.isnan(other).any() for other in plain
        ):
            raise MismatchError(f"{table.name}, column {shown(column)} names the winners. It needs no codes.")
    else:
        sides, reading = _by_word_or_id(table, left, right, column)
        expected = "an id of this row, 'left', 'right' or 'tie'"
    table.refuse(np.isnan(sides), column, f"is not {expected}. {_CURE}, or correct the cell.")
    return np.where(sides == _BLANK, np.nan, sides), reading


def yes_or_no(cells: Texts) -> Floats:
    """1 for yes, 0 for no or an empty cell, and NaN for anything else."""
    meanings = dict.fromkeys((1, "true", "yes", "y", "t", "x", *_TIES), 1.0)
    meanings |= dict.fromkeys((0, "false", "no", "n", "f", ""), 0.0)
    return each(lambda cell: meanings.get(_code(cell), np.nan), cells, float)


def _by_word_or_id(table: Table, left: str, right: str, column: str) -> tuple[Floats, str]:
    cells = table.text(column)
    by_word, by_id = _by_word(cells, left, right), _by_id(cells, table.text(left), table.text(right))
    unread_words, unread_ids = np.isnan(by_word).sum(), np.isnan(by_id).sum()
    values = [value for value in pd.unique(cells) if fold(value) not in MISSING]
    # With few items, codes such as 0, 1 and 2 can all pass for ids.
    coded = 0 < len(values) <= 3 and all(is_number(v) and abs(parse(v, ".")) <= 2 for v in values)
    if (coded and (unread_ids or keyword(column) in ("outcome", "result"))) or (
        unread_words == unread_ids == 0 and not np.array_equal(by_word, by_id)
    ):
        raise InputError(
            f"{table.name}, column {shown(column)}: {listed(sorted(values))} do not show which direction "
            f"wins. {_CURE}: for example, --outcome-codes 1 -1 0 if 1 means that {shown(left)} is larger, "
            f"-1 that {shown(right)} is, and 0 a tie. If they are ids, call the column 'winner'."
        )
    return (by_word, "the winning side") if unread_words < unread_ids else (by_id, "the winner's id")


def _by_code(cells: Texts, codes: Sequence[str]) -> Floats:
    """Commas part several codes with one meaning, unless a cell holds them too."""
    listings = [[code] if code in cells else code.split(",") for code in codes]
    meanings = {
        _code(code): side for found, side in zip(listings, (LEFT, RIGHT, TIE), strict=False) for code in found
    }
    if len(codes) < 2 or len(meanings) < sum(map(len, listings)):
        raise InputError(f"--outcome-codes takes two or three different values, not {listed(codes)}.")
    return each(lambda cell: meanings.get(_code(cell), _neither(cell)), cells, float)


def _by_grade(cells: Texts, ends: Sequence[str]) -> Floats:
    """A grade is a win for the nearer end of its scale, and the middle is a tie."""
    left, right = (parse(end, ".") for end in ends)
    if not abs(left - right) > 0:
        raise InputError(f"--grades takes the two ends of the scale, such as -2 2, not {listed(ends)}.")

    def side(cell: str) -> float:
        grade = parse(cell.replace(",", "."), ".")
        inside = min(left, right) <= grade <= max(left, right)
        return np.sign(round(abs(grade - right) - abs(grade - left), 9)) if inside else _neither(cell)

    return each(side, cells, float)


def _by_word(cells: Texts, left: str, right: str) -> Floats:
    words = {"left": LEFT, "right": RIGHT, "first": LEFT, "second": RIGHT}
    if keyword(left).endswith("a") and keyword(right).endswith("b"):
        words |= {"a": LEFT, "b": RIGHT}
    if re.search("right|second", keyword(left)) or re.search("left|first", keyword(right)):
        words = {word: -side for word, side in words.items()}  # The user named the columns the other way.
    words |= {keyword(left): LEFT, keyword(right): RIGHT}
    return each(lambda cell: words.get(keyword(cell), _neither(cell)), cells, float)


def _by_id(cells: Texts, left: Texts, right: Texts) -> Floats:
    filled = cells != ""
    sides = np.select([filled & (cells == left), filled & (cells == right)], [LEFT, RIGHT], np.nan)
    if len(rest := np.flatnonzero(np.isnan(sides))):
        cell, first, second = (each(_code, texts[rest]) for texts in (cells, left, right))
        clear = (first != second) & (cell != "")
        neither = each(_neither, cells[rest], float)
        sides[rest] = np.select([clear & (cell == first), clear & (cell == second)], [LEFT, RIGHT], neither)
    return sides


def _code(cell: str) -> str | float:
    return number if isfinite(number := parse(cell, ".")) else fold(cell)


def _neither(cell: str) -> float:
    if keyword(cell) in _TIES or cell == "=":
        return TIE
    return _BLANK if fold(cell) in MISSING else np.nan
