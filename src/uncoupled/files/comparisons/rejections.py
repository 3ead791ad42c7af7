"""Rows of comparisons that the file itself rules out, or seems to set apart.

A yes or no column such as `valid` is obeyed. A status such as "Rejected" is refused until the user
says what to do with it. A column such as `question`, whose rows are pooled, gets a warning.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from uncoupled.files.cures import Cure
from uncoupled.files.errors import listed, shown, warn
from uncoupled.files.layouts import Verdicts
from uncoupled.files.layouts.marks import MARKS, read_marks, yes_or_no
from uncoupled.files.sheets import is_sheet_header
from uncoupled.files.spelling import fold, keyword
from uncoupled.files.tables.table import ANY, Condition, Table

_VALID = "(is)?(valid|included?)"
_INVALID = "(is)?(invalid|excluded?|deleted|discarded|spam)"
_APPROVED = "approved|accepted"
_REJECTED = (
    "reject(ed)?|declined|denied|notapproved|disqualified|screenedout|fail(ed)?|returned|timedout"
    "|cancell?ed|withdrawn|void|invalid|excluded?|deleted|discard(ed)?|spam|(survey)?preview"
)
_KINDS_OF_ROW = "question|criterion|attribute|dimension|trait|.*status|(is)?practice"
_MAX_STATUSES = 10  # A column with more values holds comments or topics.


def without_invalid_rows(table: Table, named: Sequence[str]) -> Table:
    """Leave out the rows that a yes or no column rules out, unless the user named that column."""
    for column in table.matching(f"{_VALID}|{_INVALID}"):
        if fold(column) in map(fold, named) or not table.filled(column).any():
            continue
        is_yes_or_no = ~np.isnan(yes_or_no(table.text(column)))
        if is_yes_or_no.mean() <= 0.5:
            continue
        says_yes = read_marks(table, column)
        ruled_out = ~says_yes if column in table.matching(_VALID) else says_yes
        if ruled_out.all():
            raise table.error(f"{shown(column)} rules out every row. Correct it, or remove it.")
        table = table.without(ruled_out, f"that {shown(column)} rules out")
        other_columns = {name: cells for name, cells in table.cells.items() if name != column}
        table = replace(table, cells=other_columns)
    return table


def check_unused_columns(file: Verdicts, where: Sequence[str]) -> None:
    """Refuse or warn, if a column that played no part says that some verdicts are different."""
    table = file.source
    if not len(table) or is_sheet_header(table.columns):  # A sheet's other columns are the items'.
        return
    conditions = [Condition.parse(text) for text in where]
    with_chosen_values = [fold(condition.column) for condition in conditions if condition.keeps]
    with_any_condition = [fold(condition.column) for condition in conditions]
    for column in table.columns:
        if column in file.columns or fold(column) in with_chosen_values:
            continue
        _refuse_rejected_rows(table, column, where)
        if fold(column) not in with_any_condition and _sets_rows_apart(file, column):
            values = listed(pd.unique(table.text(column)).tolist(), 3)
            warn(
                f"{table.name}: the rows of every {shown(column)} are pooled ({values}). If only"
                " some should count, choose one with --where."
            )


def _sets_rows_apart(file: Verdicts, column: str) -> bool:
    """Whether a column of text seems to divide the rows into several kinds."""
    table = file.source
    if re.fullmatch(_KINDS_OF_ROW, keyword(column)):
        return not table.is_numeric(column) and len(set(table.text(column))) > 1
    is_in_json_list = "[]." in column
    return is_in_json_list and not table.is_numeric(column) and _labels_entries(file, column)


def _labels_entries(file: Verdicts, column: str) -> bool:
    """Whether a field of a JSON list tells apart one record's verdicts on one pair."""
    table = file.source
    cells = table.text(column)
    if len(set(cells)) > _MAX_STATUSES or cells[0].startswith(("[", "{")):
        return False
    records = table.lines[table.rows]
    first, second = np.sort(file.ids[file.pairs], axis=1).T
    n_labels = pd.Series(cells).groupby([records, first, second]).nunique()
    return n_labels.max() > 1


def _refuse_rejected_rows(table: Table, column: str, where: Sequence[str]) -> None:
    """Ask what to do with rejected rows, since the word may be about an item or a payment."""
    values = _rejecting_values(table, column)
    if not values:
        return
    dropping = [f"{column}!={value}" for value in values]
    cures = [
        Cure("If such rows should not count", {"where": [*where, *dropping]}),
        Cure("If they should", {"where": [*where, f"{column}={ANY}"]}),
    ]
    problem = f"{shown(column)} is {listed(values)}, which may rule the row out."
    is_rejected = pd.Index(table.text(column)).isin(values)
    raise table.error(problem, is_rejected, cures)


def _rejecting_values(table: Table, column: str) -> list[str]:
    """The values with which a column says that a row was rejected."""
    is_headed_approved = re.fullmatch(f"(is|was)?({_APPROVED})", keyword(column))
    is_headed_rejected = re.fullmatch(f"(is|.*was)?({_REJECTED})", keyword(column))
    if table.cells[column].all_stored and not (is_headed_approved or is_headed_rejected):
        return []
    values = pd.unique(table.text(column)).tolist()
    if len(values) > _MAX_STATUSES:
        return []
    if is_headed_approved:
        return [value for value in values if value and MARKS.get(fold(value)) == 0]
    if is_headed_rejected:
        return [value for value in values if MARKS.get(fold(value)) == 1]
    return [value for value in values if _is_rejected_status(value)]


def _is_rejected_status(value: str) -> bool:
    # A reason may follow, as in "Rejected: too fast".
    status, *_ = re.split(r"[:(,]| - ", value)
    return bool(re.fullmatch(_REJECTED, keyword(status)))
