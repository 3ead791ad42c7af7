"""Telling from their headers whether the columns of a ranking are items or places.

Under an item, such as "Size [oak]", the cells are ranks. Under a place, such as "Rank 1", they are
items. Where both are numbers, only the header shows which way round a table is.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from uncoupled.files.layouts.rankings.ranks import (
    NTH,
    PLACE_WORDS,
    before_bracket,
    first_number_in,
    ordinal,
)
from uncoupled.files.spelling import Texts, fold
from uncoupled.files.tables import Table

# "Size [Rank 2]", "choice_2" or "Your second choice"; or a bare "2nd", "2." or "[2]".
_PLACE_HEADER = re.compile(
    rf"(?<![a-z])(?:(?:{PLACE_WORDS}|column)[\W_]*\d|(?:{NTH})[\W_]*(?:{PLACE_WORDS}))"
    rf"|(?:^|\[| - |: |#)(?:{NTH}|\d+)(?:]?$|\. | \()"
)
_NUMBER = re.compile(rf"(?<![a-z])(?:{NTH})(?![a-z])|\d+")
_ENDS_IN_PLACE_WORD = re.compile(rf"(?:{PLACE_WORDS})[\W_]*$")
_QUESTION = re.compile(r"(?is).*( - |: | \[)|(rank|column)[_ .]")


def is_place(name: str) -> bool:
    """Whether a name is surely no item's. "Rank 1" is a place, but "Choice 1" may be an item."""
    return ordinal(name) is not None and not fold(name).startswith("choice")


def item_names(table: Table, columns: Sequence[str]) -> Texts:
    """The items in headers such as "Size - oak", "Size [oak]" or "rank_oak"."""
    names = [_caption(table, column) for column in columns]
    if question := _QUESTION.match(common_prefix(names)):
        closing = "]" if question.group().endswith("[") else ""
        names = [name[question.end() :].removesuffix(closing) for name in names]
    return np.array(names, dtype=object)


def common_prefix(names: Sequence[str]) -> str:
    """The longest text with which all the names start."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in shared)


def numbered_runs(table: Table, columns: Sequence[str]) -> list[list[str]]:
    """Each run of columns whose headers differ only by a number that counts from 0 or 1, in order.

    In any language, that is how the places of a ranking are headed. But items may be numbered too.
    """
    runs: dict[tuple[str, str], dict[str, int]] = {}
    for column in columns:
        caption = fold(_caption(table, column))
        numbers = list(_NUMBER.finditer(caption))
        if not numbers:
            continue
        number = numbers[-1]
        before = caption[: number.start()]
        after = caption[number.end() :]
        # What follows a place only describes it, as in "Rank 1 - best".
        if not number.group().isdecimal() or _ENDS_IN_PLACE_WORD.search(before):
            after = ""
        # The number may stand twice, as in "Q1[2]. Size [Rank 2]".
        run = runs.setdefault((before_bracket(before), after), {})
        run[column] = first_number_in(number.group())
    return [sorted(run, key=run.__getitem__) for run in runs.values() if _is_count(run)]


def _is_count(run: dict[str, int]) -> bool:
    numbers = set(run.values())
    return len(run) > 1 and len(numbers) == len(run) and min(numbers) <= 1


def place_runs(table: Table, columns: Sequence[str]) -> list[list[str]]:
    """The runs of numbered columns whose headers say that they are places."""
    runs = numbered_runs(table, columns)
    return [run for run in runs if _PLACE_HEADER.search(fold(_caption(table, run[0])))]


def _caption(table: Table, column: str) -> str:
    return table.captions.get(column) or column
