"""Undoing what statistical offices do to their tables: footnote marks, and Eurostat's keys."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from uncoupled.files.errors import shown, warn
from uncoupled.files.tables.table import Column, Table

# Letters that could be a unit, as k, m and bn could, are no footnotes.
_MARK = r" (?!bn)[bcdefnprsuz]{1,3}| ?\*+| ?\[\w{1,7}]| ?\([a-z]\)"
_MARKED_FIGURE = re.compile(rf"^(?P<figure>[\d:][\d,. ]*?)(?:{_MARK})$")


def without_footnote_marks(table: Table) -> Table:
    """The table without marks after its figures, as in `9000 b`. A single column keeps them."""
    if len(table.columns) < 2:
        return table
    for name, column in table.cells.items():
        if column.all_stored:
            continue
        example = next(filter(_MARKED_FIGURE.match, table.head().text(name)), None)
        if example:
            warn(
                f"{table.name}: marks after figures, as in {shown(example)}, were taken for"
                " footnotes."
            )
            table = table.rewritten(name, partial(_MARKED_FIGURE.sub, r"\g<figure>"))
    return table


def with_keys_unpacked(table: Table) -> Table:
    r"""The table with a column for each key that Eurostat packs into one, as `unit,geo\time`."""
    packed = table.columns[0]
    names_of_keys, backslash, _ = packed.partition("\\")
    if not backslash or any(cell.count(",") != packed.count(",") for cell in table.text(packed)):
        return table
    names = names_of_keys.split(",")
    other_columns = dict(table.cells)
    cells = other_columns.pop(packed).text()
    # A row that was skipped, such as an empty one, may have too few keys, so each is padded.
    keys = np.array([[*cell.split(","), *names][: len(names)] for cell in cells], dtype=object)
    key_columns = {name: Column(text=keys[:, j].copy) for j, name in enumerate(names)}
    return replace(table, cells=key_columns | other_columns)
