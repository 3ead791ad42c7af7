"""Reading a column that says which item of each pair won: by id, by side, as a code or as a grade.

Here a cell is read as LEFT, RIGHT, TIE or _BLANK, or as NaN if it cannot be understood.
"""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice
from math import isfinite

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.cures import Cure
from uncoupled.files.errors import InputError, MismatchError, listed, shown
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.marks import TIE_WORDS
from uncoupled.files.layouts.pairs.counts import LEFT, OUTCOMES, RIGHT, TIE
from uncoupled.files.missing import is_missing
from uncoupled.files.spelling import Texts, fold, is_number, keyword, map_cells, parse_number
from uncoupled.files.tables import Table
from uncoupled.files.tables.nested import paths_in

_BLANK = 2.0
_SIDE_WORDS = {"left": LEFT, "right": RIGHT, "l": LEFT, "r": RIGHT, "first": LEFT, "second": RIGHT}
_NO_ANSWER = {"notsure", "unsure", "skip", "skipped", "pass", "dontknow", "cantsay", "canttell"}
_ADVICE = (
    "List the values that mean left, right and a tie with --outcome-codes, or the two ends of a"
    " scale with --grades"
)


def read_outcomes(
    table: Table, left: str, right: str, column: str, flags: Flags
) -> tuple[Floats, str]:
    """Read `column`, which chooses between the items in the columns `left` and `right`.

    Returns
    -------
    outcomes : ndarray
        LEFT, RIGHT or TIE for each row, or NaN if it is blank.
    reading : str
        How the column was understood, in words for the user.
    """
    if flags.outcome_codes and flags.grades:
        raise InputError("Use --outcome-codes or --grades, not both.")
    if flags.outcome_codes or flags.grades:
        outcomes = _read_codes_or_grades(table, left, right, column, flags)
        reading = f"where {_describe_codes(flags.outcome_codes or flags.grades, left, right)}"
    else:
        outcomes = _read_winners(table, left, right, column)
        reading = "the winner's id or side"
    return np.where(outcomes == _BLANK, np.nan, outcomes), reading


def _read_codes_or_grades(table: Table, left: str, right: str, column: str, flags: Flags) -> Floats:
    cells = table.text(column)
    if flags.grades:
        outcomes = _by_grade(cells, flags.grades)
        expected = f"a grade from {' to '.join(flags.grades)}"
    else:
        outcomes = _by_code(cells, flags.outcome_codes)
        expected = f"one of {listed(flags.outcome_codes)}"
    # The codes may be meant for another file. Numeric ids could even pass for grades.
    winners, _ = _by_side_or_id(table, left, right, cells)
    names_winners = _has_a_win(winners) and _all_understood(winners)
    if names_winners and (flags.grades or not _all_understood(outcomes)):
        raise MismatchError(
            f"{table.name}, column {shown(column)} names the winners. It needs no codes."
        )
    _refuse_unread(table, column, outcomes, expected)
    return outcomes


def _read_winners(table: Table, left: str, right: str, column: str) -> Floats:
    """Read cells that give the winner's id or side, and refuse those that seem to be codes."""
    cells = table.text(column)
    outcomes, is_contradictory = _by_side_or_id(table, left, right, cells)
    values = list(islice(filterfalse(is_missing, pd.unique(cells)), 12))
    # With few items, codes such as 0, 1 and 2 can all pass for ids.
    may_be_ids = not is_contradictory and _all_understood(outcomes)
    is_headed_like_codes = keyword(column) in ("outcome", "result")
    if is_contradictory or (_look_like_codes(values) and (is_headed_like_codes or not may_be_ids)):
        problem = (
            f"{table.name}, column {shown(column)}: {listed(sorted(values))} do not show which"
            f" direction wins. {_ADVICE}."
        )
        if may_be_ids:
            problem += " If they are ids, call the column 'winner'."
        raise InputError(problem, _cures_for_codes(values, left, right))

    cures = []
    if not _has_a_win(outcomes):
        unread = pd.unique(cells[np.isnan(outcomes)]).tolist()
        cures = _cures_for_codes(unread, left, right)
    _refuse_unread(table, column, outcomes, "an id of this row, 'left', 'right' or 'tie'", cures)
    return outcomes


def _has_a_win(outcomes: Floats) -> bool:
    return bool(np.isin(outcomes, (LEFT, RIGHT)).any())


def _all_understood(outcomes: Floats) -> bool:
    return not np.isnan(outcomes).any()


def _look_like_codes(values: list[str]) -> bool:
    are_small = all(is_number(value) and abs(parse_number(value)) <= 2 for value in values)
    return are_small and 1 <= len(values) <= 3


def _refuse_unread(
    table: Table, column: str, outcomes: Floats, expected: str, cures: Sequence[Cure] = ()
) -> None:
    if _all_understood(outcomes):
        return
    advice = f"{_ADVICE}, or correct the cell."
    if paths := paths_in(table, [column]):
        advice = "Name the path to the answer within it."
        cures = [Cure(f"If that is {shown(path)}", {"outcome": path}) for path in paths[:5]]
    table.refuse(np.isnan(outcomes), column, f"is not {expected}. {advice}", cures)


def _describe_codes(codes: Sequence[str], left: str, right: str) -> str:
    meanings = (f"{shown(left)} is larger", f"{shown(right)} is larger", "a tie")
    explained = zip(codes, meanings, strict=False)
    return ", ".join(f"{shown(code)} means {meaning}" for code, meaning in explained)


def _cures_for_codes(values: list[str], left: str, right: str) -> list[Cure]:
    """What two values may mean; or three numbers, of which the middle one or 0 is a tie."""
    if len(values) == 2:
        readings = [sorted(values)]
    elif len(values) == 3 and all(isfinite(parse_number(value)) for value in values):
        low, middle, high = sorted(values, key=parse_number)
        readings = [[low, high, middle]]
        if parse_number(low) == 0:
            readings.append([middle, high, low])
    else:
        return []
    return [
        Cure(f"If {_describe_codes(codes, left, right)}", {"outcome_codes": codes})
        for one, other, *tie in readings
        for codes in ([one, other, *tie], [other, one, *tie])
    ]


def _by_side_or_id(table: Table, left: str, right: str, cells: Texts) -> tuple[Floats, bool]:
    """The outcomes, by whichever of the two readings fits every cell, or else by both.

    The second result is whether the readings fit equally well, but contradict each other.
    """
    words = _words_for_sides(left, right)
    by_side = map_cells(lambda cell: words.get(keyword(cell), np.nan), cells, float)
    by_id = _by_id(cells, table.text(left), table.text(right))
    all_are_ids = _all_understood(by_id)
    all_are_sides = _all_understood(by_side[~np.isin(by_id, (TIE, _BLANK))])
    if not (all_are_ids or all_are_sides):
        # Among ids, a word that is the id of another row is more likely a slip than a side.
        is_some_id = pd.Index(cells).isin([*table.text(left), *table.text(right)])
        by_side[is_some_id & np.isnan(by_id)] = np.nan
    outcomes = by_id if all_are_ids else np.where(np.isnan(by_side), by_id, by_side)
    disagree = bool((by_side == -by_id).any())
    return outcomes, disagree and all_are_ids == all_are_sides


def _words_for_sides(left: str, right: str) -> dict[str, float]:
    """The words that name a side, among which are the names of the pair's own columns."""
    left = keyword(left)
    right = keyword(right)
    words = dict(_SIDE_WORDS)
    if left.endswith("a") and right.endswith("b"):
        words |= {"a": LEFT, "b": RIGHT}
    is_swapped_by_user = re.search("right|second", left) or re.search("left|first", right)
    if is_swapped_by_user:
        words = {word: -side for word, side in words.items()}
    return words | {left: LEFT, right: RIGHT}


def _by_id(cells: Texts, left_ids: Texts, right_ids: Texts) -> Floats:
    filled = cells != ""
    is_exact = [filled & (cells == left_ids), filled & (cells == right_ids)]
    outcomes = np.select(is_exact, [LEFT, RIGHT], np.nan)
    rest = np.isnan(outcomes)
    if rest.any():
        outcomes[rest] = _by_id_in_any_spelling(cells[rest], left_ids[rest], right_ids[rest])
    return outcomes


def _by_id_in_any_spelling(cells: Texts, left_ids: Texts, right_ids: Texts) -> Floats:
    winner, left, right = (map_cells(_normalised, texts) for texts in (cells, left_ids, right_ids))
    is_clear = (left != right) & (winner != "")
    matches = [is_clear & (winner == left), is_clear & (winner == right)]
    return np.select(matches, [LEFT, RIGHT], map_cells(_tie_or_blank, cells, float))


def _by_code(cells: Texts, codes: Sequence[str]) -> Floats:
    """The outcomes by the user's codes for left, right and a tie."""
    # Commas part several codes with one meaning, unless a cell holds them too.
    synonyms = [[code] if code in cells else code.split(",") for code in codes]
    outcome_of = {
        _normalised(code): outcome
        for outcome, its_codes in zip(OUTCOMES, synonyms, strict=False)
        for code in its_codes
    }
    if len(codes) < 2 or len(outcome_of) < sum(map(len, synonyms)):
        raise InputError(
            f"--outcome-codes takes two or three different values, not {listed(codes)}."
        )
    return map_cells(
        lambda cell: outcome_of.get(_normalised(cell), _tie_or_blank(cell)), cells, float
    )


def _by_grade(cells: Texts, ends: Sequence[str]) -> Floats:
    """The outcomes of grades: each is a win for the nearer end, and the middle is a tie."""
    left_end, right_end = map(parse_number, ends)
    if not abs(left_end - right_end) > 0:
        raise InputError(
            f"--grades takes the two ends of the scale, such as -2 2, not {listed(ends)}."
        )

    def outcome(cell: str) -> float:
        grade = parse_number(cell.replace(",", "."))
        if not min(left_end, right_end) <= grade <= max(left_end, right_end):
            return _tie_or_blank(cell)
        lean_to_left = abs(grade - right_end) - abs(grade - left_end)
        return np.sign(round(lean_to_left, 9))

    return map_cells(outcome, cells, float)


def _normalised(cell: str) -> str | float:
    """One form for 1 and 1.0, and for a word in any letter case."""
    number = parse_number(cell)
    return number if isfinite(number) else fold(cell)


def _tie_or_blank(cell: str) -> float:
    """What a cell that names neither item says."""
    if keyword(cell) in TIE_WORDS or cell == "=":
        return TIE
    if is_missing(cell) or keyword(cell) in _NO_ANSWER:
        return _BLANK
    return np.nan
