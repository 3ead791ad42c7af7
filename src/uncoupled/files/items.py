"""A table of items: an id for each, and whatever else is known about it."""

import re
from dataclasses import dataclass

import pandas as pd

from uncoupled.files.errors import InputError, listed
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table

# A name such as household_id, householdId or "Household ID", but not valid or acid.
_ID_SUFFIX = re.compile(r".*(?:[\W_](?i:id)|[a-z]I[dD])")


@dataclass
class Items:
    table: Table
    id_column: str
    ids: Texts
    index: pd.Index


def read_items(table: Table, id_column: str | None = None) -> Items:
    column = table.find(id_column) if id_column else find_id_column(table)
    ids = table.text(column)
    table.refuse(ids == "", column, "is no id. Fill it in, or delete the row.")
    index = pd.Index(ids, dtype=object)
    if not index.is_unique:
        first = table.place(ids == ids[index.duplicated()][0])
        cure = "Give each item one row, or name the id column with --id."
        table.refuse(index.duplicated(), column, f"is a duplicate of {first}. {cure}")
    return Items(table, column, ids, index)


def find_id_column(table: Table) -> str:
    if column := table.named("--id", "id", "itemid", "item|identifier"):
        return column
    suffixed = [column for column in table.columns if _ID_SUFFIX.fullmatch(column)]
    if len(unique := [c for c in suffixed if len(set(table.text(c))) == len(table)]) == 1:
        return unique[0]
    # Numbers in the first column may as well be a feature, or the row numbers of an export.
    first = table.columns[0]
    if not suffixed and (len(table.columns) == 1 or not table.is_numeric(first)):
        return first
    raise InputError(f"{table.name}: which of {listed(table.columns)} is the id? Name it with --id.")
