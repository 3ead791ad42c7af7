"""Reading ranks as people write them, such as 2, "2nd" or "second choice"."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.cures import Cure
from uncoupled.files.errors import InputError, read_each
from uncoupled.files.missing import NO_VALUE, is_missing
from uncoupled.files.spelling import fold, is_number, map_cells
from uncoupled.files.tables.table import NOTHING, Mask, Table

_UNRANKED_CODES = [9, 77, 88, 97, 98, 99, 997, 998, 999, 9999]  # As surveys write "not ranked".
_ORDINAL_WORDS = (
    "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth"
    "|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth"
)
# An ordinal number, with the endings of several languages.
NTH = rf"\d+(?:st|nd|rd|th|\.?[oa°]|er|s?te|de|[eè](?:me|re)?)|{_ORDINAL_WORDS}"
PLACE_WORDS = (
    "rank(?:ing)?|place|pos(?:ition)?|choice|pref(?:erence)?|priority|pick|top"
    "|rang|platz|puesto|choix"
)
_NTH_PLACE = rf"(?:{NTH})(?: (?:{PLACE_WORDS}|best))?"  # "2nd" or "second choice".
_PLACE_N = rf"(?:(?:{PLACE_WORDS}|no\.?) #?|#)?\d+"  # "2", "rank 2" or "#2".
_LABEL = r" ?\(\D*\)| ?[-–:=] ?[^\W\d]\D*"  # As in "1 (best)" or "1 - best".
_RANK = re.compile(rf"(?:{_NTH_PLACE}|{_PLACE_N})(?:{_LABEL})?")


def ordinal(cell: str) -> int | None:
    """The rank that a cell gives in words, such as "2nd". None for any other, and for a number."""
    text = fold(cell)
    return first_number_in(text) if _RANK.fullmatch(text) and not is_number(text) else None


def first_number_in(text: str) -> int:
    """The first number in a text that has one, in digits or as a word such as "second"."""
    number, *_ = re.findall(rf"\d{{1,9}}|{_ORDINAL_WORDS}", text)
    return int(number) if number.isdecimal() else _ORDINAL_WORDS.split("|").index(number) + 1


def has_ordinals(table: Table, column: str) -> bool:
    """Whether a column has ranks in words, and at least half its values are those or numbers."""
    if table.cells[column].all_stored:
        return False
    counts = pd.Series(table.head().text(column), dtype=object).value_counts()
    answers = {cell: n for cell, n in counts.items() if not is_missing(cell)}
    n_ordinals = sum(n for cell, n in answers.items() if ordinal(cell) is not None)
    n_numbers = sum(n for cell, n in answers.items() if is_number(cell))
    return n_ordinals > 0 and 2 * (n_ordinals + n_numbers) >= sum(answers.values())


def find_rank_columns(table: Table, *skipped: str | None) -> list[str]:
    """The columns that could hold ranks, as numbers or ordinals, other than the `skipped` ones.

    A question such as "Size [oak]" is taken whole, so that a rank that cannot be read is refused,
    and its item is not passed over.
    """
    columns = [column for column in table.columns if column not in skipped]
    found = table.numeric(*skipped)
    in_words = [column for column in columns if has_ordinals(table, column)]
    # Beside a whole ranking in digits, "7th" is rather the judge's year at school.
    if in_words and not are_ranks(table, found):
        found += in_words
    questions = tuple(before_bracket(column) + "[" for column in found if column.endswith("]"))
    return [
        column
        for column in columns
        if column in found or (column.startswith(questions) and table.filled(column).any())
    ]


def before_bracket(header: str) -> str:
    """The question in a header such as "Size [oak]"."""
    question, _, _ = header.partition("[")
    return question


def rank_numbers(table: Table, column: str, unranked: Sequence[str] = ()) -> Floats:
    """A column's numbers, among which "2nd" is 2. They are NaN where an item has no rank."""
    no_rank = {*NO_VALUE, *map(fold, unranked)}

    def is_unreadable(cell: str) -> bool:
        return not (is_number(cell) or fold(cell) in no_rank or ordinal(cell) is not None)

    if not table.cells[column].all_stored:
        problem = (
            "is no rank. Write it like 2, 2nd or second."
            " If it means 'not ranked', list it with --unranked."
        )
        table.refuse(map_cells(is_unreadable, table.text(column), bool), column, problem)
    return table.rewritten(column, _in_digits).numbers(column, missing=unranked)


def _in_digits(cell: str) -> str:
    rank = ordinal(cell)
    return cell if rank is None else str(rank)


def are_ranks(table: Table, columns: list[str], *, downward: bool = False) -> bool:
    """Whether each row, or if `downward` each column, is a ranking: from 1, with few repeats."""
    try:
        ranks = pd.DataFrame({column: rank_numbers(table.head(), column) for column in columns})
    except InputError:
        return False
    if downward:
        ranks = ranks.T
    n_items = len(ranks.columns)
    in_range = n_items > 1 and ranks.min(axis=None) == 1 and ranks.max(axis=None) <= n_items
    return bool(in_range and not most_rows_repeat(ranks))


def most_rows_repeat(cells: pd.DataFrame) -> bool:
    """Whether most rows have some value twice."""
    has_repeat = cells.nunique(axis=1) < cells.count(axis=1)
    return bool(has_repeat.mean() > 0.5)


def read_ranks(table: Table, columns: list[str], n_items: int, unranked: Sequence[str]) -> Floats:
    """The ranks in these columns, as a matrix with NaN where an item has no rank.

    A number that may be a code for "not ranked" is refused, until `unranked` says whether it is.
    """
    by_column = read_each(lambda column: rank_numbers(table, column, unranked), columns)
    ranks = np.column_stack(by_column)
    doubtful = _may_be_codes(ranks, n_items, has_named_codes=bool(unranked))
    if doubtful.any() and NOTHING not in unranked:
        codes = [f"{code:g}" for code in np.unique(ranks[doubtful])[:9]]
        cures = [
            Cure("If it means 'not ranked'", {"unranked": [*unranked, *codes]}),
            Cure("If it is a place", {"unranked": [*unranked, NOTHING]}),
        ]
        j = doubtful.any(axis=0).argmax()
        table.refuse(doubtful[:, j], columns[j], f"is no rank from 1 to {n_items}.", cures)
    return ranks


def _may_be_codes(ranks: Floats, n_items: int, *, has_named_codes: bool) -> Mask:
    """Which ranks are like 99 and far beyond the others, like -99, or not positive."""
    is_high_code = np.isin(ranks, _UNRANKED_CODES) & (ranks > n_items + 1)
    last_real_rank = ranks.max(where=~is_high_code & ~np.isnan(ranks), initial=0)
    doubtful = is_high_code & (ranks > 1 + 1.25 * last_real_rank)
    doubtful |= np.isin(-ranks, _UNRANKED_CODES)
    if not has_named_codes and not has_fractions(ranks):  # Scores may well be 0 or less.
        doubtful |= ranks <= 0
    return doubtful


def has_fractions(ranks: Floats) -> bool:
    """Whether some number is neither whole nor a half, which a shared rank may be."""
    return bool((ranks % 0.5 > 0).any())
