"""Finding the columns that hold a pair's items, name its judge, or tell rankings apart.

The patterns match headers in the form that `keyword` gives: lower case, with no punctuation.
"""

from itertools import product

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.files.errors import listed
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table

WINNER_AND_LOSER_NAMES = [
    ("winner", "loser"),
    ("chosen", "notchosen|rejected"),
    ("larger", "smaller"),
    ("higher", "lower"),
]
SIDE_NAMES = [
    ("left", "right"),
    ("a", "b"),
    ("i", "j"),
    ("first", "second"),
    ("1", "2"),
    ("home", "away"),
]
_NOUN = "(?:item|id|model|player|team|candidate|option|object|image|script)?"
# A word alone is preferred to one with a noun, as in "model_a" or "winner_id".
_HEADER_FORMS = ("{word}", _NOUN + "({word})" + _NOUN + "(name)?")
_JUDGE_NAMES = (
    "(judge|rater|ranker|worker|annotator|respondent|voter|reviewer|assessor)(id)?",
    "(person|participant|user|evaluator|coder)(id)?|responseid"
    "|(judge|rater|worker|annotator|reviewer)name",
)


def find_two_columns(
    table: Table, given: tuple[str | None, str | None], names: list[tuple[str, str]], flags: str
) -> list[str]:
    """Two columns: those that the user gave, or else the first pair of `names` that the table has.

    The list is empty if there are none. `flags` tells the user how to choose among several.
    """
    first_given, second_given = given
    for (first_word, second_word), form in product(names, _HEADER_FORMS):
        firsts = [first_given] if first_given else table.matching(form.format(word=first_word))
        seconds = [second_given] if second_given else table.matching(form.format(word=second_word))
        if firsts and seconds:
            candidates = firsts + seconds
            if len(candidates) > 2:
                raise table.error(f"any of {listed(candidates)} could be the ids. Use {flags}.")
            return table.find_all(*candidates)
    return []


def find_left_and_right(table: Table, flags: Flags) -> list[str]:
    """The columns of a pair's left and right item, or an empty list."""
    return find_two_columns(table, (flags.left, flags.right), SIDE_NAMES, "--left and --right")


def find_judge_columns(table: Table, flags: Flags, *taken: str) -> list[str]:
    """The columns that name the judge, other than those that are `taken` for another part."""
    if flags.judge:
        return table.find_all(*taken, *flags.judge)[len(taken) :]
    for pattern in _JUDGE_NAMES:
        for column in table.matching(pattern):
            if column not in taken:
                return [column]
    return []


def judge_names(table: Table, columns: list[str]) -> Texts:
    """A name for each row, such as "north / Ana" if it takes two columns to tell judges apart."""
    first, *others = columns
    names = table.text(first)
    for column in others:
        names = names + " / " + table.text(column)
    return names


def group_rows(table: Table, columns: list[str], *, allow_empty: bool = False) -> Indices:
    """A number for each row, which is the same for rows that agree in these columns.

    A row with an empty cell is refused or, with `allow_empty`, is a group of its own.
    """
    n_rows = len(table)
    groups = np.zeros(n_rows, dtype=np.intp)
    own_labels = -1 - np.arange(n_rows)
    for column in columns:
        if not allow_empty:
            table.refuse(~table.filled(column), column, "leaves the row in no ranking. Fill it in.")
        codes, _ = pd.factorize(table.categories(column))
        groups, _ = pd.factorize(np.where(codes < 0, own_labels, groups * n_rows + codes))
    return groups
