"""The file that a flag names is opened here, in the way that the other flags say."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from uncoupled.files.distribution.typed import is_typed, read_figures
from uncoupled.files.errors import collected_warnings, listed
from uncoupled.files.items import look_up
from uncoupled.files.spelling import is_number
from uncoupled.files.tables import Table, read_table, split_sheet
from uncoupled.files.tables.table import NOTHING, Condition

_SINGLE_FILE_FLAGS = ("items", "marginal", "known", "predict", "only", "model")


def input_files(options: Namespace) -> list[tuple[str, str]]:
    """The flag and the path of each file that a command reads, without the name of any sheet."""
    given = vars(options)
    sources = [(flag, given[flag]) for flag in _SINGLE_FILE_FLAGS if given.get(flag) is not None]
    sources += [("comparisons", source) for source in given.get("comparisons", [])]
    files = []
    for flag, source in sources:
        if not (flag == "marginal" and is_typed(source)):
            path, _sheet = split_sheet(source)
            files.append((flag, path))
    return files


def load_table(options: Namespace, flag: str, source: str | None = None) -> Table:
    """The table of a flag such as "items". By default its `source` is the flag's value."""
    source = source or getattr(options, flag)
    if flag == "marginal" and is_typed(source):
        return read_figures(source)
    return read_table(
        source,
        header=False if has_no_header(options, flag) else None,
        named=_named_columns(options, flag),
        repeats=flag == "marginal",
        **spelling_options(options),
    )


def load_listing(options: Namespace, flag: str, source: str, ids: pd.Index) -> Table:
    """A table about some of the items, such as their known values.

    It has no header if its first row is an item's id, alone or beside numbers.
    """
    table = load_table(options, flag, source)
    first, *others = table.columns
    if table.unnamed or not all(is_number(name) for name in others):
        return table
    with collected_warnings():  # They are given when the ids are read in earnest.
        (row,) = look_up(np.array([first], dtype=object), ids, source)
    if row < 0:
        return table
    return read_table(source, header=False, **spelling_options(options))


def spelling_options(options: Namespace) -> dict[str, Any]:
    """The keywords of `read_table` that say how every file writes its text and numbers."""
    return {"decimal": options.decimal, "encoding": options.encoding, "missing": options.missing}


def has_no_header(options: Namespace, flag: str) -> bool:
    """Whether --no-header covers this flag's files. On its own, it covers the comparisons."""
    if options.no_header is None:
        return False
    return flag in (options.no_header or ["comparisons"])


def describe_source(table: Table) -> str:
    """A table's name and format, such as "items.csv (comma-separated)"."""
    return f"{table.name} ({table.format})"


def describe_unused(table: Table, used: list[str]) -> list[str]:
    """The summary's line on the other columns of a table, if it has any."""
    unused = [column for column in table.columns if column not in used]
    return [f"columns not used: {listed(unused, 100)}"] if unused else []


def _named_columns(options: Namespace, flag: str) -> list[str]:
    """The columns that the user named in this flag's file. They help to find its header."""
    if flag == "marginal":
        named = [options.sample]
        if options.sample_weight != NOTHING:
            named.append(options.sample_weight)
        named += [*options.brackets, *options.percentiles]
        named += [Condition.parse(condition).column for condition in options.marginal_where]
    elif flag == "items":
        named = [options.id, options.groups, *options.drop, *options.categorical]
    else:
        named = [options.id]
    return [name for name in named if name]
