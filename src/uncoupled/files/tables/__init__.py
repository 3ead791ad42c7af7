"""The first step of reading: a file, as people save it, becomes a `Table` of named columns.

`read_table` tells the format from the bytes, and hands them to a reader in `formats`. A format that
has only cells leaves it to `header` to find the row of names. One that names its own columns goes
through a DataFrame, in `records`. Either way, `body` then builds the table, without empty rows and
closing remarks.

`table` defines the result, whose columns can be read as text, as `numbers` or as `dates`. `values`
makes a column of Python's values, and `nested` adds columns for paths into the JSON in a cell.
"""

from uncoupled.files.tables.formats import read_table, split_sheet
from uncoupled.files.tables.table import Table

__all__ = ["Table", "read_table", "split_sheet"]
