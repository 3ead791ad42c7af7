"""Turning a DataFrame into a table. JSON, Parquet and Stata files all come this way."""

import numpy as np
import pandas as pd

from uncoupled.files.tables.body import build_table
from uncoupled.files.tables.table import Column, Table
from uncoupled.files.tables.values import as_text, column_of


def read_frame(
    frame: pd.DataFrame, name: str, format: str, *, index: bool = False, first: int = 1
) -> Table:
    """Make a table of a DataFrame.

    Parameters
    ----------
    frame : DataFrame
        An index that holds more than row numbers becomes the first column.
    name, format : str
        What messages call the table and its format.
    index : bool
        Whether even an index of unnamed integers becomes a column.
    first : int
        The number by which messages call the first row.

    Returns
    -------
    Table
    """
    if index or any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = _with_index_as_columns(frame)
    names = [as_text(label) for label in frame.columns]
    columns = [_as_column(series) for _, series in frame.items()]
    lines = first + np.arange(len(frame))
    # A number in quotes is read as it would be in a comma-separated file.
    return build_table(name, format, names, columns, lines, separator=",")


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    names = ["" if level in frame.columns else level or "" for level in frame.index.names]
    return frame.rename_axis(names).reset_index(allow_duplicates=True)


def _as_column(series: pd.Series) -> Column:
    if series.dtype in (np.float64, np.int64):
        return column_of(series.to_numpy())
    return column_of(series.to_numpy(object))
