"""Reading Parquet and Stata files, whose columns have names and types."""

import io
import re
from typing import Any

import pandas as pd

from uncoupled.files import limits
from uncoupled.files.errors import opening
from uncoupled.files.tables.records import read_frame
from uncoupled.files.tables.table import Table

_STATA_SIGNATURE = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")


def is_parquet(data: bytes) -> bool:
    """Whether a file starts as Parquet does."""
    return data.startswith(b"PAR1\x15")


def read_parquet(data: bytes, name: str) -> Table:
    """Read Parquet, with a column such as `left.id` for each field of a nested one."""
    with opening(name, "Parquet", extra="parquet"):
        from pyarrow import parquet

        metadata = parquet.read_metadata(io.BytesIO(data))
        _check_parquet_size(metadata, name)
        # As a dictionary, a column holds each repeated text once.
        flat_columns = [column.path for column in metadata.schema if "." not in column.path]
        table = parquet.ParquetFile(io.BytesIO(data), read_dictionary=flat_columns).read()
        frame = table.flatten().to_pandas(integer_object_nulls=True)  # Floats would round long ids.
    return read_frame(frame, name, "Parquet")


def _check_parquet_size(metadata: Any, name: str) -> None:
    groups = [metadata.row_group(k) for k in range(metadata.num_row_groups)]
    limits.check_shape(metadata.num_rows, metadata.num_columns, limits.CELLS, name)
    # A cell that holds a list has many values.
    chunks = [group.column(j) for group in groups for j in range(group.num_columns)]
    n_values = sum(chunk.num_values for chunk in chunks)
    limits.check(n_values, limits.CELLS, name, "values", "Use a random sample of the rows.")
    n_bytes = sum(group.total_byte_size for group in groups)
    limits.check(n_bytes, limits.COMPACT_BYTES, name, "bytes once unpacked", "Save it as CSV.")


def is_stata(data: bytes) -> bool:
    """Whether a file starts as Stata's do, in any version."""
    return bool(_STATA_SIGNATURE.match(data))


def read_stata(data: bytes, name: str) -> Table:
    """Read Stata. A column whose values all have labels holds those labels, as Stata shows it."""
    with opening(name, "Stata"):
        frame = pd.read_stata(io.BytesIO(data), convert_categoricals=False)
    try:
        labelled = pd.read_stata(io.BytesIO(data)).select_dtypes("category")
    except ValueError:  # Labels that repeat cannot stand for the values.
        return read_frame(frame, name, "Stata")
    for column, labels in labelled.items():
        if labels.cat.categories.inferred_type == "string":
            frame[column] = labels
    return read_frame(frame, name, "Stata")
