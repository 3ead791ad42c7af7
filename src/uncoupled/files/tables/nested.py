"""Adding columns for paths into the JSON that cells hold, such as `votes[].answer.side`."""

import json
import re
from ast import literal_eval
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from uncoupled.arrays import Indices
from uncoupled.files import limits
from uncoupled.files.errors import listed
from uncoupled.files.tables.table import Column, Table
from uncoupled.files.tables.values import column_of

_STEP = re.compile(r"\[(?P<index>\d*)]|\.")
_HOLDS_OBJECT = re.compile(r"[\[\s]*\{\s*[\"']")
# Numbers stay text, so that a long id is not rounded.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_NOT_JSON = (ValueError, SyntaxError, TypeError, RecursionError)


def follow_paths(table: Table, named: Sequence[str]) -> Table:
    """Add a column for each name that is a path.

    Parameters
    ----------
    table : Table
        Some of its cells may hold JSON, or lists and dicts as Python writes them.
    named : list of str
        After a column's name, `.key` takes a field, `[0]` the first entry of a list, and `[]`
        makes a row of each entry. A name that leads nowhere is left for `Table.find` to refuse.

    Returns
    -------
    Table
        It also has a column for every other field of the objects on the way.
    """
    paths = [name for name in named if name not in table.cells]
    # Each path up to its last [], with the outer lists first.
    lists = sorted({path[: path.rindex("[]") + 2] for path in paths if "[]" in path}, key=len)
    if not all(lists[-1].startswith(outer) for outer in lists):
        raise table.error(
            f"{listed(lists)} are separate lists, and only one can give the rows. Pick single"
            " entries of the others, with [0] or [1]."
        )
    for path in paths:
        table = _follow(table, path)
    return table


def paths_in(table: Table, columns: Sequence[str]) -> list[str]:
    """The paths to the values in the first JSON cell of each of these columns."""
    paths: list[str] = []
    for column in columns:
        cells = table.head(100).text(column)
        first_with_object = next(filter(_HOLDS_OBJECT.match, cells), "")
        with suppress(*_NOT_JSON):
            paths += _paths_to_leaves(_decode(first_with_object), column)
    return list(dict.fromkeys(paths))


def _paths_to_leaves(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _paths_to_leaves(part, f"{path}.{key}")
    elif isinstance(value, list):
        for part in value:
            yield from _paths_to_leaves(part, f"{path}[]")
    else:
        yield path


def _follow(table: Table, path: str) -> Table:
    """Add a column for each step of a path, such as `votes[]` and then `votes[].side`."""
    for step in _STEP.finditer(path):
        outer = path[: step.start()]
        inner = path[: step.end()]
        if inner in table.cells or outer not in table.cells:
            continue
        values = _decode_column(table, outer)
        if step.group() == ".":
            table = _with_fields(table, outer, values)
            continue
        if not any(isinstance(value, list) for value in values):
            break
        lists = [value if isinstance(value, list) else [] for value in values]
        if step["index"]:
            index = int(step["index"])
            picked = [entries[index] if index < len(entries) else None for entries in lists]
            table = _with_column(table, inner, picked)
        else:
            table = _row_for_each_entry(table, inner, lists)
    return table


def _decode_column(table: Table, column: str) -> list[Any]:
    """The list or the object in each row's cell, and None where there is neither."""
    values = []
    for row, cell in enumerate(table.text(column)):
        try:
            values.append(_decode(cell) if cell.startswith(("[", "{")) else None)
        except _NOT_JSON:
            problem = "is not JSON, so no path leads into it. Correct the cell, or the name."
            table.refuse(np.arange(len(table)) == row, column, problem)
    return values


def _decode(cell: str) -> Any:
    try:
        return _DECODER.decode(cell)
    except ValueError:
        return literal_eval(cell)  # pandas writes lists and objects as Python does.


def _with_fields(table: Table, column: str, values: list[Any]) -> Table:
    """Add a column for each key of the objects in this one."""
    objects = [value if isinstance(value, dict) else {} for value in values]
    keys = dict.fromkeys(key for fields in objects for key in fields)
    limits.check_shape(len(table), len(table.cells) + len(keys), limits.CELLS, table.name)
    for key in keys:
        name = f"{column}.{key}"
        if name not in table.cells:
            table = _with_column(table, name, [fields.get(key) for fields in objects])
    return table


def _with_column(table: Table, name: str, values: list[Any]) -> Table:
    cells = np.full(len(table.lines), None, dtype=object)
    cells[table.rows] = np.fromiter(values, object, len(values))
    return replace(table, cells=table.cells | {name: column_of(cells)})


def _row_for_each_entry(table: Table, name: str, lists: list[list[Any]]) -> Table:
    """Repeat each row for each entry of its list, and put the entries in a new column."""
    # An empty list keeps its row, so that it is counted among those with no answer.
    lists = [entries or [None] for entries in lists]
    sources = np.repeat(table.rows, list(map(len, lists)))
    limits.check_shape(len(sources), len(table.cells), limits.CELLS, table.name)
    cells = {title: _repeated(column, sources) for title, column in table.cells.items()}
    table = replace(table, cells=cells, rows=np.arange(len(sources)), lines=table.lines[sources])
    return _with_column(table, name, [entry for entries in lists for entry in entries])


def _repeated(column: Column, sources: Indices) -> Column:
    stored = None if column.stored is None else column.stored[sources]
    return Column(cache(lambda: column.text()[sources]), stored, column.all_stored)
