"""Tables with a row for each item: the items' ids, and the known values of some of them."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.files.errors import InputError, counted, listed, shown, warn
from uncoupled.files.spelling import Texts, loose_id
from uncoupled.files.tables import Table

# A name such as household_id, householdId or "Household ID", but not valid or acid.
_ENDS_IN_ID = re.compile(r".*(?:[\W_](?i:id)|[a-z]I[dD])")


@dataclass
class Items:
    """A table in which each row has an id of its own."""

    table: Table
    id_column: str
    ids: Texts
    index: pd.Index  # The same ids, for looking them up.


def read_items(table: Table, id_column: str | None = None) -> Items:
    """Find the column of ids, unless it is given, and refuse an empty or repeated id."""
    column = table.find(id_column) if id_column else _find_id_column(table)
    ids = table.text(column)
    table.refuse(ids == "", column, "is no id. Fill it in, or delete the row.")
    index = pd.Index(ids, dtype=object)
    if not index.is_unique:
        is_repeat = index.duplicated()
        first_place = table.place(ids == ids[is_repeat.argmax()])
        advice = "Give each item one row, or name the id column with --id."
        table.refuse(is_repeat, column, f"is a duplicate of {first_place}. {advice}")
    return Items(table, column, ids, index)


def _find_id_column(table: Table) -> str:
    if column := table.named("--id", "id", "itemid", "item|identifier"):
        return column
    ending_in_id = [column for column in table.columns if _ENDS_IN_ID.fullmatch(column)]
    distinct = [column for column in ending_in_id if len(set(table.text(column))) == len(table)]
    if len(distinct) == 1:
        return distinct[0]
    # Numbers in the first column may as well be a feature, or the row numbers of an export.
    first = table.columns[0]
    if not ending_in_id and (len(table.columns) == 1 or not table.is_numeric(first)):
        return first
    raise table.error(f"which of {listed(table.columns)} is the id? Name it with --id.")


def look_up(named: Texts, ids: pd.Index, where: str) -> Indices:
    """The position in `ids` of each id that the file called `where` names, or -1.

    An id that is only spelled in another way is matched, with a warning.
    """
    n_ids = len(ids)
    # This is twice as fast as get_indexer. The known ids come first, so they keep their positions.
    codes, distinct = pd.factorize(np.concatenate([ids, named]))
    unknown = distinct[n_ids:]
    positions = np.concatenate([np.arange(n_ids), _look_up_loosely(unknown, ids, where)])
    return positions[codes[n_ids:]]


def _look_up_loosely(unknown: Texts, ids: pd.Index, where: str) -> Indices:
    """The position of the one id that differs from each only in spelling, or -1."""
    if not any(unknown):
        return np.full(len(unknown), -1)
    loose_ids = pd.Index(map(loose_id, ids), dtype=object)
    by_loose_id = pd.Series(range(len(ids)), index=loose_ids)
    unambiguous = by_loose_id[~loose_ids.duplicated(keep=False)]
    positions = unambiguous.reindex(list(map(loose_id, unknown)), fill_value=-1).to_numpy()
    matched = np.flatnonzero(positions >= 0)
    if len(matched):
        first = matched[0]
        warn(
            f"{where}: matched {counted(len(matched), 'id')} spelled in another way, such as"
            f" {shown(unknown[first])} to {shown(ids[positions[first]])}."
        )
    return positions


def read_known(
    table: Table, ids: pd.Index, id_column: str | None = None
) -> tuple[dict[int, float], list[str]]:
    """Read the known values: the targets of the items that were measured.

    Parameters
    ----------
    table : Table
        It has a column of ids and a column of values.
    ids : pandas.Index
        The ids of all the items.
    id_column : str, optional
        What the column of ids is called in the table of all the items.

    Returns
    -------
    known : dict
        The value for each measured item, by its position in `ids`.
    columns : list of str
        The two columns that were used.
    """
    if id_column not in table.columns:
        id_column = _find_column_of_known_ids(table, ids)
    measured = read_items(table, id_column)
    value_column = _find_value_column(table, measured.id_column)
    values = table.amounts(value_column)
    rows = look_up(measured.ids, ids, table.name)
    blank = np.isnan(values)
    used = ~blank & (rows >= 0)
    if not used.any():
        examples = listed(ids[:3].tolist())
        raise table.error(f"no value for any item, such as {examples}. Use their ids.")
    table.report(blank, "with no value")
    table.report(~blank & ~used, "whose id is not one of the items")
    is_repeat = used & pd.Index(rows).duplicated()
    table.refuse(is_repeat, measured.id_column, "names an item again. Give it one row.")
    known = dict(zip(rows[used].tolist(), values[used].tolist(), strict=True))
    return known, [measured.id_column, value_column]


def _find_column_of_known_ids(table: Table, ids: pd.Index) -> str:
    """The column that the header shows to hold ids, or else the one that holds the items' ids."""
    try:
        return _find_id_column(table)
    except InputError:
        if table.unnamed == table.columns:
            return table.columns[0]
    candidates = [
        column
        for column in table.columns
        if (ids.get_indexer(table.text(column)) >= 0).mean() > 0.5
    ]
    if len(candidates) != 1:
        raise table.error(f"which of {listed(table.columns)} is the id? Call it 'id'.")
    return candidates[0]


def _find_value_column(table: Table, id_column: str) -> str:
    others = [column for column in table.columns if column != id_column]
    candidates = table.matching("values?") or table.numeric(id_column) or others
    if len(candidates) != 1:
        raise table.error(f"which of {listed(table.columns)} is the known value? Call it 'value'.")
    return candidates[0]
