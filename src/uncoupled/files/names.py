"""Recognising a column by the names that people give it."""

import re

from uncoupled.files.errors import InputError, listed
from uncoupled.files.spelling import keyword
from uncoupled.files.table import Table


def matching(table: Table, pattern: str) -> list[str]:
    """The columns whose names match, in lower case and without spaces or punctuation."""
    return [column for column in table.columns if re.fullmatch(pattern, keyword(column))]


def named(table: Table, flag: str, *patterns: str) -> str | None:
    """The column that matches the first pattern that any does. If several do, the user must choose."""
    for pattern in patterns:
        if len(columns := matching(table, pattern)) > 1:
            raise InputError(f"{table.name}: {listed(columns)} could play the same part. Choose with {flag}.")
        if columns:
            return columns[0]
    return None


def distinct(table: Table, *columns: str) -> list[str]:
    """Find the columns that the user named, each for another part."""
    found = [table.find(column) for column in columns]
    if len(set(found)) < len(found):
        raise InputError(f"{table.name}: one column is named for two parts ({listed(found)}). Use each once.")
    return found
