"""Checking that the columns which a header chose hold items, whose ids recur.

In preference data, `chosen` may hold a text that never recurs, while `chosen_model` says whose text
it is. The user is then asked which columns are meant.
"""

import re
from collections.abc import Iterator

from uncoupled.files.cures import Cure
from uncoupled.files.errors import listed
from uncoupled.files.layouts import Flags, Verdicts
from uncoupled.files.layouts.columns import SIDE_NAMES, WINNER_AND_LOSER_NAMES
from uncoupled.files.sheets import is_sheet_header
from uncoupled.files.spelling import keyword
from uncoupled.files.tables import Table

# The flags that name a pair of columns, and the words with which a header does.
_NAMES_BY_FLAGS = {("winner", "loser"): WINNER_AND_LOSER_NAMES, ("left", "right"): SIDE_NAMES}


def refuse_unless_items_recur(file: Verdicts, flags: Flags) -> None:
    """Refuse a pair of columns that the header chose, if its cells do not recur and others' do."""
    table = file.source
    chosen = file.columns[:2]
    user_chose = flags.winner or flags.left or flags.matrix_winner
    if user_chose or file.rankings is not None or is_sheet_header(table.columns):
        return
    n_unused = len(table.columns) - len(file.columns)
    if n_unused < 2 or _cells_recur(table, chosen):
        return
    for two_flags, names in _NAMES_BY_FLAGS.items():
        candidates = list(_pairs_of_columns(table, names))
        unused = [pair for pair in candidates if pair[0] not in file.columns]
        alternatives = [pair for pair in unused if _holds_items(table, pair)]
        if chosen in candidates and alternatives:
            cures = [
                Cure(f"If the items are in {listed(pair)}", dict(zip(two_flags, pair, strict=True)))
                for pair in [*alternatives, chosen]
            ]
            raise table.error(f"hardly any item occurs twice in {listed(chosen)}.", cures=cures)


def _pairs_of_columns(table: Table, names: list[tuple[str, str]]) -> Iterator[list[str]]:
    """The columns whose names differ only as one of these pairs of words does."""
    for first_word, second_word in names:
        for first in table.columns:
            if match := re.fullmatch(f"(.*)(?:{first_word})(.*)", keyword(first)):
                prefix, suffix = match.groups()
                for second in table.matching(f"{prefix}(?:{second_word}){suffix}"):
                    yield [first, second]


def _holds_items(table: Table, pair: list[str]) -> bool:
    # Scores and lengths recur too.
    are_amounts = table.is_numeric(pair[0]) and "id" not in keyword(pair[0])
    return not are_amounts and _cells_recur(table, pair)


def _cells_recur(table: Table, pair: list[str]) -> bool:
    cells = [cell for column in pair for cell in table.text(column) if cell]
    return len(set(cells)) < 0.75 * len(cells)
