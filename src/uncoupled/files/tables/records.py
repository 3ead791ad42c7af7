"""Formats that name their own columns: JSON, JSON Lines, Parquet, PrefLib and a DataFrame."""

import io
import json
import re
from typing import Any

import numpy as np
import pandas as pd

from uncoupled.files import limits
from uncoupled.files.errors import InputError, listed
from uncoupled.files.tables.body import as_text, build_table, column_of
from uncoupled.files.tables.header import HEAD_ROWS, find_header
from uncoupled.files.tables.table import Table

PREFLIB = re.compile(rb"(?:#.*+\n){0,20}# DATA TYPE: [st]o[ci]")
_SPACE = re.compile(r"\s*")


def read_frame(frame: pd.DataFrame, name: str, format: str, *, index: bool = False, first: int = 1) -> Table:
    """An index that holds more than row numbers becomes the first column. `index` makes any do so."""
    if index or any(frame.index.names) or frame.index.dtype.kind not in "iu":
        names = ["" if level in frame.columns else level or "" for level in frame.index.names]
        frame = frame.rename_axis(names).reset_index(allow_duplicates=True)
    columns = [
        column_of(column.to_numpy(None if column.dtype in (np.float64, np.int64) else object))
        for _, column in frame.items()
    ]
    lines = first + np.arange(len(frame))
    # A number in quotes is written as in a comma-separated file.
    return build_table(name, format, list(map(as_text, frame.columns)), columns, lines, separator=",")


def read_parquet(data: bytes, name: str) -> Table:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        cure = "Run pip install 'uncoupled[parquet]', or save it as CSV."
        raise InputError(f"{name}: reading Parquet needs an extra. {cure}") from None
    try:
        about = parquet.read_metadata(io.BytesIO(data))
        groups = list(map(about.row_group, range(about.num_row_groups)))
        limits.check_shape(about.num_rows, about.num_columns, limits.CELLS, name)
        values = sum(group.column(j).num_values for group in groups for j in range(group.num_columns))
        limits.check(values, limits.CELLS, name, "values", "Use a random sample of the rows.")
        size = sum(group.total_byte_size for group in groups)
        limits.check(size, limits.COMPACT_BYTES, name, "bytes once unpacked", "Save it as CSV.")
        # As dictionaries, a text that is repeated is held once.
        paths = [column.path for column in about.schema]
        frame = parquet.ParquetFile(io.BytesIO(data), read_dictionary=paths).read().flatten().to_pandas()
    except InputError:
        raise
    except (ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Download or save it again.") from None
    return read_frame(frame, name, "Parquet")


def read_preflib(data: bytes, name: str) -> Table:
    """Below its comments, each line is a count and a ranking with any ties in braces: `3: 1,{2,4},5`."""
    rows, lines = [], []
    for number, line in enumerate(data.decode().split("\n"), 1):
        if not line.startswith("#"):
            count, _, order = line.partition(":")
            places = re.findall(r"\{([^{}]*)\}|([^,{}\s]+)", order)
            rows.append((count, " > ".join(tied.replace(",", " = ") + alone for tied, alone in places)))
            lines.append(number)
    columns = list(map(column_of, np.array(rows, dtype=object).reshape(-1, 2).T))
    return build_table(name, "PrefLib", ["count", "order"], columns, np.array(lines), unit="line")


def is_json(data: bytes) -> bool:
    opens = re.match(rb'(?:(?:```|//|#).*+\n)?\s*+(\{\s*+["}]|\[\s*+[\[{"])', data)
    return bool(opens or (re.match(rb"\s*+\[", data) and data[-80:].rstrip().endswith(b"]")))


def read_json(data: bytes, name: str, header: bool | None) -> Table:
    cure = "Use a random sample, or save it as CSV."
    limits.check(sum(map(data.count, b",[{\n")), limits.JSON_VALUES, name, "commas, brackets and lines", cure)
    text, documents, end, decoder = data.decode(), [], 0, json.JSONDecoder()
    try:
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            document, end = decoder.raw_decode(text, start)
            documents.append(document)
        frame = _frame(documents if len(documents) > 1 else documents[0], name, header)
        return read_frame(frame, name, "JSON Lines" if len(documents) > 1 else "JSON")
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: this is not JSON ({error.msg}). Correct it."
        ) from None
    except RecursionError:
        raise InputError(f"{name}: the JSON is nested too deeply. Save a list of records.") from None


def _frame(document: Any, name: str, header: bool | None) -> pd.DataFrame:
    if isinstance(document, dict):
        return _keyed_frame(document, name, header)
    if all(isinstance(row, dict) for row in document):
        records = [_flat(row) if dict in map(type, row.values()) else row for row in document]
        limits.check_shape(len(records), len(set().union(*records)), limits.CELLS, name)
        return pd.DataFrame(records, dtype=object)
    if any(odd := [isinstance(row, dict) != isinstance(document[0], dict) for row in document]):
        raise InputError(f"{name}, row {odd.index(True) + 1}: this is not like the first record. Remove it.")
    rows = [row if isinstance(row, list) else [row] for row in document]
    limits.check_shape(len(rows), max(map(len, rows)), limits.CELLS, name)
    frame = pd.DataFrame(rows, dtype=object)
    head = frame[:HEAD_ROWS].map(as_text).to_numpy().tolist()
    if not any(head[0]):
        raise InputError(f"{name}: the first row is empty. Remove it.")
    found = find_header(head, header if list in map(type, document) else False)
    return frame[found.start :].set_axis(found.names, axis=1)


def _keyed_frame(document: dict[str, Any], name: str, header: bool | None) -> pd.DataFrame:
    """Records under some key, the forms that pandas writes, or a single record."""
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    tables = [key for key, value in lists.items() if isinstance(value[0], dict | list)]
    if tables == ["data"] and "columns" in lists:
        return _frame([lists["columns"], *lists["data"]], name, True)
    by_column = len(lists) == len(document) > 1 and len(set(map(len, lists.values()))) == 1
    if by_column and not any(isinstance(values[0], dict) for values in lists.values()):
        return _frame(
            [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)], name, True
        )
    if len(tables) > 1:
        raise InputError(f"{name}: any of {listed(tables)} could be the table. Save that list alone.")
    if tables or len(lists) == len(document) == 1:
        return _frame(lists[(tables or list(lists))[0]], name, header)
    if document and all(isinstance(value, dict) for value in document.values()):
        inner = set().union(*document.values())
        by_column = all(map(str.isdecimal, inner))
        short, long = sorted((len(inner), len(document)))
        limits.check_shape(long, short, limits.CELLS, name)
        frame = pd.DataFrame(document, dtype=object)
        return frame.reset_index(drop=True) if by_column else frame.T
    return _frame([document], name, header)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"left": {"id": 7}} has a column called left.id."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
