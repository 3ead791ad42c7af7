"""Telling a file's format from its content, and passing it to the reader of that format."""

import gzip
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from uncoupled.files import limits
from uncoupled.files.errors import InputError, opening, shown
from uncoupled.files.spelling import DECIMAL_MARKS
from uncoupled.files.tables.formats.binary import is_parquet, is_stata, read_parquet, read_stata
from uncoupled.files.tables.formats.delimited import read_delimited
from uncoupled.files.tables.formats.encoding import as_utf8, check_encoding
from uncoupled.files.tables.formats.json_text import is_json, read_json
from uncoupled.files.tables.formats.preflib import is_preflib, read_preflib
from uncoupled.files.tables.formats.workbook import is_workbook, read_workbook
from uncoupled.files.tables.table import Table

_GZIP_SIGNATURE = b"\x1f\x8b"


def read_table(
    path: str | Path,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    repeats: bool = False,
    missing: Sequence[str] = (),
    named: Sequence[str] = (),
) -> Table:
    """Read a table. Its content, not its name, shows the format.

    Parameters
    ----------
    path : str or Path
        The file. The name of a workbook's sheet may follow a #.
    decimal : {".", ","}, optional
        The decimal mark of the columns that do not show theirs.
    encoding : str, optional
        The encoding of a text file that is not Unicode.
    sheet : str or int, optional
        A sheet's name, or its position from 0.
    header : bool, optional
        Whether the file has a header, if that is known.
    repeats : bool
        Whether columns may share a name, as they do in published tables.
    missing : list of str
        The codes for a missing amount.
    named : list of str
        The columns that the user named. They settle the separator and the header.

    Returns
    -------
    Table
        It has at least one row.
    """
    name, sheet_in_path = split_sheet(str(path))
    if decimal not in (None, *DECIMAL_MARKS):
        raise InputError(f"{name}: the decimal mark must be '.' or ',', not {shown(decimal)}.")
    check_encoding(encoding, name)
    data = _read_bytes(name)
    if is_workbook(data):
        table = read_workbook(data, name, sheet_in_path if sheet is None else sheet, header, named)
    elif is_parquet(data):
        table = read_parquet(data, name)
    elif is_stata(data):
        table = read_stata(data, name)
    else:
        data = as_utf8(data, name, encoding)
        table = _read_text(data, name, decimal, header, named)
    if not repeats:
        table = table.distinctly_named()
    return replace(table, decimal=decimal, missing=missing)


def split_sheet(source: str) -> tuple[str, str | None]:
    """The file and the sheet in `book.xlsx#name`, unless a file has that very name."""
    for position, letter in enumerate(source):
        if letter == "#" and Path(source[:position]).is_file() and not Path(source).exists():
            return source[:position], source[position + 1 :]
    return source, None


def _read_bytes(name: str) -> bytes:
    """The file's content, unpacked if it is gzip, and refused if it is too large."""
    path = Path(name)
    try:
        limits.check(path.stat().st_size, limits.BYTES, name, "bytes", "Use a sample of the rows.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from None
    limit = limits.COMPACT_BYTES
    if data.startswith(_GZIP_SIGNATURE):
        with opening(name, "gzip"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        limits.check(len(data), limit, name, "bytes or more once unpacked", "Unpack it first.")
    if is_json(data):  # It is checked before it is decoded, which takes several times its size.
        limits.check(len(data), limit, name, "bytes of JSON", "Use a sample, or save as CSV.")
    return data


def _read_text(
    data: bytes, name: str, decimal: str | None, header: bool | None, named: Sequence[str]
) -> Table:
    if is_json(data):
        return read_json(data, name, header, named)
    if is_preflib(data):
        return read_preflib(data, name)
    return read_delimited(data, name, decimal, header, named)
