"""Following labels such as B or 2 to the columns that hold the items which a judge was shown.

In a row `variety_a=oak, variety_b=elm, best=B`, the best item is elm. The columns `variety_a` and
`variety_b` are called the options.
"""

import re
from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from uncoupled.arrays import Indices
from uncoupled.files.errors import listed, warn
from uncoupled.files.spelling import Texts, fold, keyword, map_cells
from uncoupled.files.tables.table import SAMPLE_ROWS, Table

_NO_OPTIONS = "(rank|score|wins?|rating).*"
_ENDS_IN_LETTER = re.compile(r"[\W_][a-z]$")


def resolve_option_labels(
    table: Table, rows: Indices, items: Texts, used: list[str], named: Sequence[str] | None = None
) -> tuple[Texts, list[str]]:
    """Replace labels with the items that they point to, if they are labels.

    Parameters
    ----------
    table : Table
        It may have columns of options.
    rows, items : ndarray
        Each mention of an item: its row of the table, and its text.
    used : list of str
        The columns that play another part.
    named : list of str, optional
        The columns of --options. It is None in a layout that does not take that flag.

    Returns
    -------
    items : ndarray
        The ids, which are unchanged if they were no labels.
    options : list of str
        The columns that the labels pointed to, if any.
    """
    given = list(named or ())
    labels = set(map(fold, items[:SAMPLE_ROWS]))
    if not labels or not all(len(label) == 1 or label in map(fold, given) for label in labels):
        return items, []
    unused = [c for c in table.columns if c not in used + table.matching(_NO_OPTIONS)]
    values = {column: set(map(fold, table.head().text(column))) for column in given or unused}
    lettered = _lettered_columns(values)
    options = given or max(_overlapping_columns(values), lettered, key=len)
    if len(options) < 2 or any(labels & values[column] for column in options):
        return items, []

    are_letters = "".join(labels).isalpha()
    alphabet = ascii_lowercase if are_letters else "123456789"
    position_of = _positions_by_label(options, labels, alphabet, are_given=bool(given))
    positions = map_cells(lambda item: position_of.get(fold(item), -1), items, int)
    # Numbers that never reach the last option may as well count from 0.
    if positions.min() >= 0 and (are_letters or positions.max() == len(options) - 1):
        warn(
            f"{table.name}: {listed(sorted(labels))} were taken to point to the columns"
            f" {listed(options)}."
        )
        cells = np.column_stack([table.text(column) for column in options])
        return cells[rows, positions], options

    # Of lettered columns, one more may have been missed, for having an empty cell.
    n_plausible = len(options) + 1 if options == lettered else len(options)
    if labels <= {"0", *alphabet[:n_plausible]}:
        advice = "Write the ids instead."
        if named is not None:
            advice = "Name all those columns, in order, with --options; or write the ids instead."
        raise table.error(
            f"{listed(sorted(labels))} seem to number the options in {listed(options)}. {advice}"
        )
    return items, []


def _lettered_columns(values: dict[str, set[str]]) -> list[str]:
    """The columns that are headed like `variety_a`, and have no empty cell."""
    return [
        column
        for column, cells in values.items()
        if _ENDS_IN_LETTER.search(fold(column)) and "" not in cells
    ]


def _overlapping_columns(values: dict[str, set[str]]) -> list[str]:
    """The columns that share several values with another, as those that draw on one set do."""

    def overlap(one: str, other: str) -> bool:
        return one != other and len((values[one] & values[other]) - {""}) > 1

    return [column for column in values if any(overlap(column, other) for other in values)]


def _positions_by_label(
    options: list[str], labels: set[str], alphabet: str, *, are_given: bool
) -> dict[str, int]:
    """The option that each label means. An option goes by its name, and by its last character.

    Options that the user listed go by their order instead, if their last characters do not fit.
    """
    short_names = [keyword(column)[-1:] for column in options]
    if are_given and not labels <= set(short_names):
        short_names = list(alphabet[: len(options)])
    by_short_name = {name: position for position, name in enumerate(short_names)}
    by_full_name = {fold(column): position for position, column in enumerate(options)}
    return by_short_name | by_full_name
