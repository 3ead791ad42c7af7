"""Reading JSON and JSON Lines: records, rows or columns, in any form that pandas writes."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uncoupled.files import limits
from uncoupled.files.errors import InputError, listed, shown, warn
from uncoupled.files.spelling import is_number
from uncoupled.files.tables.header import HEAD_ROWS, find_header
from uncoupled.files.tables.records import read_frame
from uncoupled.files.tables.table import Table
from uncoupled.files.tables.values import as_text

# An object, or a list of lists, objects or texts. A comment or a code fence may come first.
_OPENING = re.compile(rb'(?:(?:```|//|#).*+\n)?\s*+(\{\s*+["}]|\[\s*+[\[{"])')
_NOT_SPACE = re.compile(r"\S")


def is_json(data: bytes) -> bool:
    """Whether a text starts as JSON does, or is all within square brackets."""
    if _OPENING.match(data):
        return True
    return bool(re.match(rb"\s*+\[", data)) and data[-80:].rstrip().endswith(b"]")


def read_json(data: bytes, name: str, header: bool | None, named: Sequence[str]) -> Table:
    """Read one JSON document that holds a table, or several that are each a record."""
    n_values = sum(data.count(mark) for mark in b",[{\n")
    advice = "Use a random sample, or save it as CSV."
    limits.check(n_values, limits.JSON_VALUES, name, "commas, brackets and lines", advice)
    try:
        documents = _decode_documents(data.decode())
        if len(documents) > 1:
            return read_frame(_as_frame(documents, name, header), name, "JSON Lines")
        (document,) = documents
        if _is_start_of_path(document, named):
            document = [document]
        return read_frame(_as_frame(document, name, header), name, "JSON")
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: this is not JSON ({error.msg}). Mend it."
        ) from None
    except (RecursionError, UnicodeError):
        raise InputError(
            f"{name}: the JSON is nested too deeply, or its text is broken. Save it as CSV."
        ) from None


def _decode_documents(text: str) -> list[Any]:
    # Integers stay text, since pandas rounds long ones in a column that has a gap.
    decoder = json.JSONDecoder(parse_int=str)
    documents = []
    end = 0
    while next_letter := _NOT_SPACE.search(text, end):
        document, end = decoder.raw_decode(text, next_letter.start())
        documents.append(document)
    return documents


def _is_start_of_path(document: Any, named: Sequence[str]) -> bool:
    """Whether a name such as `votes[].winner` picks one of the document's own lists."""
    if not isinstance(document, dict):
        return False
    return any(name.startswith(f"{key}[]") for key in document for name in named)


def _as_frame(document: Any, name: str, header: bool | None) -> pd.DataFrame:
    if isinstance(document, dict):
        return _from_object(document, name, header)
    are_records = [isinstance(entry, dict) for entry in document]
    if all(are_records):
        return _from_records(document, name)
    if any(are_records):
        first_different = are_records.index(not are_records[0])
        raise InputError(
            f"{name}, row {first_different + 1}: this is not like the first record. Remove it."
        )
    return _from_rows(document, name, header)


def _from_records(records: list[dict[str, Any]], name: str) -> pd.DataFrame:
    """A row for each object, with a column such as `left.id` for each field of an inner one."""
    keys = set().union(*records)
    inner_keys = {
        (key, inner_key)
        for record in records
        for key, value in record.items()
        if isinstance(value, dict)
        for inner_key in value
    }
    limits.check_shape(len(records), len(keys) + len(inner_keys), limits.CELLS, name)
    return pd.json_normalize(records)


def _from_rows(entries: list[Any], name: str, header: bool | None) -> pd.DataFrame:
    """A row for each inner list. A list of plain values is one column with no header."""
    if not any(isinstance(entry, list) for entry in entries):
        header = False
    rows = [entry if isinstance(entry, list) else [entry] for entry in entries]
    limits.check_shape(len(rows), max(map(len, rows)), limits.CELLS, name)
    frame = pd.DataFrame(rows, dtype=object)
    head = frame[:HEAD_ROWS].map(as_text).to_numpy().tolist()
    if not any(head[0]):
        raise InputError(f"{name}: the first row is empty. Remove it.")
    found = find_header(head, header)
    return frame[found.first_data_row :].set_axis(found.names, axis=1)


def _from_object(document: dict[str, Any], name: str, header: bool | None) -> pd.DataFrame:
    """The table in an object: under one of its keys, in one of pandas' forms, or as one record."""
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    table_keys = [key for key, entries in lists.items() if isinstance(entries[0], dict | list)]
    if table_keys == ["data"] and "columns" in lists:
        return _from_split_form(lists, name)
    has_only_lists = len(lists) == len(document)
    if has_only_lists and _are_columns(list(lists.values())):
        return pd.DataFrame(lists, dtype=object)
    if len(table_keys) > 1:
        example = shown(f"{table_keys[-1]}[].winner")
        raise InputError(
            f"{name}: any of {listed(table_keys)} could be the table. Save that list alone, or name"
            f" its columns by their paths, as in {example}."
        )
    if table_keys or (has_only_lists and len(lists) == 1):
        (key,) = table_keys or lists
        return _as_frame(lists[key], name, header)
    if document and all(isinstance(value, dict) for value in document.values()):
        inner_keys = set().union(*document.values())
        fewer, more = sorted([len(inner_keys), len(document)])
        limits.check_shape(more, fewer, limits.CELLS, name)
        return _with_items_as_rows(pd.DataFrame(document, dtype=object), name)
    return _from_records([document], name)


def _are_columns(lists: list[list[Any]]) -> bool:
    have_one_length = len({len(entries) for entries in lists}) == 1
    hold_records = any(isinstance(entries[0], dict) for entries in lists)
    return len(lists) > 1 and have_one_length and not hold_records


def _from_split_form(lists: dict[str, list[Any]], name: str) -> pd.DataFrame:
    """What pandas writes with orient="split": the keys `columns`, `data` and perhaps `index`."""
    frame = _as_frame([lists["columns"], *lists["data"]], name, header=True)
    index = lists.get("index", [])
    if len(index) == len(frame):
        frame = frame.set_axis([as_text(label) for label in index])
    if index and _has_numbered_rows(frame):
        return _with_row_numbers_last(frame)
    return frame


def _has_numbered_rows(frame: pd.DataFrame) -> bool:
    return all(str(label).isdecimal() for label in frame.index)


def _with_row_numbers_last(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop an index that counts the rows. Any other may hold ids, and becomes the last column."""
    counts_rows = set(map(str, frame.index)) == set(map(str, range(len(frame))))
    if not counts_rows:
        frame = frame.assign(**{"": frame.index})
    return frame.reset_index(drop=True)


def _with_items_as_rows(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Transpose an object of objects if its outer keys name the rows, and not the columns."""
    if _has_numbered_rows(frame):
        return _with_row_numbers_last(frame)
    is_matrix = frame.columns.isin(frame.index).any()
    if is_matrix or frame.columns.str.isdecimal().all():
        return frame.T
    # Cells are more alike down a column than along a row.
    if min(frame.shape) > 1:
        sizes = frame.iloc[:50, :50].map(_size_of_number)
        alike_down = (np.diff(sizes, axis=0) == 0).mean()
        alike_across = (np.diff(sizes, axis=1) == 0).mean()
        if abs(alike_down - alike_across) > 0.25:
            return frame if alike_down > alike_across else frame.T
    # Failing that, a table has more rows than columns.
    if len(frame) < len(frame.columns):
        frame = frame.T
    warn(
        f"{name}: {listed(list(frame.index), 3)} were taken for the rows."
        " If not so, save a list of records."
    )
    return frame


def _size_of_number(value: object) -> float:
    """The number of digits before the point, plus a half if there is a point; or 0 for text."""
    text = as_text(value)
    if not is_number(text):
        return 0
    whole_part, point, _ = text.partition(".")
    return len(whole_part) + (0.5 if point else 0)
