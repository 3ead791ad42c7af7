"""What a column of outcomes says about each pair: an id, a side, or a code that the user explains."""

import re
from collections.abc import Sequence
from math import isfinite

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.errors import InputError, listed, shown
from uncoupled.files.numerals import is_number, parse
from uncoupled.files.spelling import MISSING, Texts, each, fold, keyword
from uncoupled.files.table import Table

LEFT, RIGHT, TIE, UNANSWERED = 1.0, -1.0, 0.0, 2.0
_TIES = {"tie", "tied", "equal", "draw", "same", "tiebothbad", "bothbad"}
_CURE = "Say what each value means with --outcome-codes LEFT RIGHT [TIE]"


def read_outcomes(
    table: Table, left: str, right: str, column: str, codes: Sequence[str]
) -> tuple[Floats, str]:
    """LEFT, RIGHT, TIE or UNANSWERED for each row, and in words how the column was understood."""
    cells = table.text(column)
    if codes:
        meanings = dict(zip(map(_code, codes), (LEFT, RIGHT, TIE), strict=False))
        if not 2 <= len(meanings) == len(codes):
            raise InputError(f"--outcome-codes takes two or three different values, not {listed(codes)}.")
        sides = each(lambda cell: meanings.get(_code(cell), _neither(cell)), cells, float)
        senses = zip(codes, (f"{shown(left)} is larger", f"{shown(right)} is larger", "a tie"), strict=False)
        reading = "where " + ", ".join(f"{shown(code)} means {sense}" for code, sense in senses)
    else:
        by_word, by_id = _by_word(cells, left, right), _by_id(cells, table.text(left), table.text(right))
        unread_words, unread_ids = np.isnan(by_word).sum(), np.isnan(by_id).sum()
        sides, reading = (
            (by_word, "the winning side") if unread_words < unread_ids else (by_id, "the winner's id")
        )
        values = [value for value in pd.unique(cells) if fold(value) not in MISSING]
        # With few items, codes such as 0, 1 and 2 can all pass for ids.
        coded = 0 < len(values) <= 3 and all(is_number(v) and abs(parse(v, ".")) <= 2 for v in values)
        if (coded and (unread_ids or keyword(column) in ("outcome", "result"))) or (
            unread_words == unread_ids == 0 and not np.array_equal(by_word, by_id)
        ):
            raise InputError(
                f"{table.name}, column {shown(column)}: {listed(sorted(values))} do not show which direction "
                f"wins. {_CURE}: for example, --outcome-codes 1 -1 0 if 1 means that {shown(left)} is "
                f"larger, -1 that {shown(right)} is, and 0 a tie. "
                "If they are ids, call the column 'winner'."
            )
    if np.isnan(sides).any():
        row = int(np.argmax(np.isnan(sides)))
        expected = f"one of {listed(codes)}" if codes else "an id of this row, 'left', 'right' or 'tie'"
        raise table.error(
            row, column, f"{shown(cells[row])} is not {expected}. {_CURE}, or correct the cell."
        )
    return sides, reading


def read_flags(table: Table, column: str) -> Floats:
    """A column of yes and no, as 1 and 0."""
    meanings = dict.fromkeys((1, "true", "yes", "y", "t", "x", *_TIES), 1.0)
    meanings |= dict.fromkeys((0, "false", "no", "n", "f", ""), 0.0)
    flags = each(lambda cell: meanings.get(_code(cell), np.nan), table.text(column), float)
    if np.isnan(flags).any():
        row = int(np.argmax(np.isnan(flags)))
        raise table.error(row, column, f"{shown(table.text(column)[row])} is not clear. Write yes or no.")
    return flags


def _code(cell: str) -> str | float:
    return number if isfinite(number := parse(cell, ".")) else fold(cell)


def _neither(cell: str) -> float:
    if keyword(cell) in _TIES or cell == "=":
        return TIE
    return UNANSWERED if fold(cell) in MISSING else np.nan


def _by_word(cells: Texts, left: str, right: str) -> Floats:
    words = {"left": LEFT, "right": RIGHT, "first": LEFT, "second": RIGHT}
    if keyword(left).endswith("a") and keyword(right).endswith("b"):
        words |= {"a": LEFT, "b": RIGHT}
    if re.search("right|second", keyword(left)) or re.search("left|first", keyword(right)):
        words = {word: -side for word, side in words.items()}  # The user named the columns the other way.
    words |= {keyword(left): LEFT, keyword(right): RIGHT}
    return each(lambda cell: words.get(keyword(cell), _neither(cell)), cells, float)


def _by_id(cells: Texts, left: Texts, right: Texts) -> Floats:
    sides = np.select(
        [(cells == left) & (cells != ""), (cells == right) & (cells != "")], [LEFT, RIGHT], np.nan
    )
    rest = np.flatnonzero(np.isnan(sides))
    if len(rest):
        cell, first, second = (each(_code, texts[rest]) for texts in (cells, left, right))
        clear = (first != second) & (cell != "")
        neither = each(_neither, cells[rest], float)
        sides[rest] = np.select([clear & (cell == first), clear & (cell == second)], [LEFT, RIGHT], neither)
    return sides
