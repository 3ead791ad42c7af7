"""The few items whose target was measured."""

from contextlib import suppress

import numpy as np
import pandas as pd

from uncoupled.files.errors import InputError, listed
from uncoupled.files.items import find_id_column, read_items
from uncoupled.files.matching import look_up
from uncoupled.files.tables import Table


def read_known(table: Table, ids: pd.Index, id_column: str | None = None) -> dict[int, float]:
    """The value at each of these positions in `ids`. `id_column` is that of the items, which it may share."""
    items = read_items(table, id_column if id_column in table.columns else _id_column(table, ids))
    numeric = [
        c for c in table.columns if c != items.id_column and table.is_numeric(c) and table.filled(c).any()
    ]
    if len(columns := table.matching("values?") or numeric) != 1:
        raise InputError(
            f"{table.name}: which of {listed(table.columns)} is the measured value? Call it 'value'."
        )
    values, rows = table.numbers(columns[0]), look_up(items.ids, ids, table.name)
    blank = np.isnan(values)
    if not (used := ~blank & (rows >= 0)).any():
        raise InputError(
            f"{table.name} has no value for any item, such as {listed(ids[:3].tolist())}. Use their ids."
        )
    table.report(blank, "with no value")
    table.report(~blank & ~used, "whose id is not one of the items")
    table.refuse(
        used & pd.Index(rows).duplicated(), items.id_column, "names an item again. Give each one row."
    )
    return dict(zip(rows[used].tolist(), values[used].tolist(), strict=True))


def _id_column(table: Table, ids: pd.Index) -> str:
    """The one that the header shows. Failing that, the one that holds the items' ids."""
    with suppress(InputError):
        return find_id_column(table)
    if table.unnamed == table.columns:
        return table.columns[0]
    if len(found := [c for c in table.columns if (ids.get_indexer(table.text(c)) >= 0).mean() > 0.5]) != 1:
        raise InputError(f"{table.name}: which of {listed(table.columns)} is the id? Call it 'id'.")
    return found[0]
