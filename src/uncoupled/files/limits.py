"""The sizes past which a file is refused, before it can exhaust the memory."""

from uncoupled.files.errors import InputError

BYTES = 2**31
COMPACT_BYTES = 2**28  # Of JSON, and of gzip and Parquet once unpacked.
JSON_VALUES = 20_000_000
ROWS = 10_000_000
COLUMNS = 5_000  # In a file, and among the features once categories are columns.
TEXT_CELLS = 500_000_000
CELLS = 50_000_000  # In a sheet, JSON or Parquet, whose empty cells take no room in the file.
CATEGORIES = 1_000
FEATURE_CELLS = 500_000_000
PAIRS = 10_000_000  # That the rankings or the matrix of one file expand to.


def check(count: int, limit: int, where: str, what: str, advice: str) -> None:
    """Refuse the file called `where` if it has more than `limit` of `what`, such as "rows"."""
    if count > limit:
        raise InputError(f"{where}: {count:,} {what}, but the limit is {limit:,}. {advice}")


def check_shape(n_rows: int, n_columns: int, max_cells: int, where: str) -> None:
    """Refuse a table that has too many rows, columns or cells."""
    check(n_rows, ROWS, where, "rows", "Use a random sample of them.")
    check(n_columns, COLUMNS, where, "columns", "Remove those that are not needed.")
    advice = "Delete stray cells, and columns that are not needed."
    check(n_rows * n_columns, max_cells, where, "cells", advice)
