"""The first step: a file, as people save it, becomes a table of named columns."""

import codecs
import gzip
import io
import re
import zlib
from dataclasses import replace
from pathlib import Path

from bs4 import UnicodeDammit

from uncoupled.files import limits
from uncoupled.files.errors import InputError, shown, warn
from uncoupled.files.tables.delimited import read_delimited
from uncoupled.files.tables.records import PREFLIB, is_json, read_json, read_parquet, read_preflib
from uncoupled.files.tables.table import Table
from uncoupled.files.tables.workbook import OLE, ZIP, read_workbook

__all__ = ["Table", "read_table", "split_sheet"]


def read_table(
    path: str | Path,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    repeats: bool = False,
) -> Table:
    """Read a table. Its content, not its name, shows the format.

    `decimal` ("." or ","), `encoding` and `header` (whether there is one) settle what the content leaves
    open. `sheet` is a name, or a position from 0; it may also follow a # in `path`. `repeats` lets columns
    share a name, as they do in published tables.
    """
    name, named_sheet = split_sheet(str(path))
    if decimal not in (None, ".", ","):
        raise InputError(f"{name}: the decimal mark must be '.' or ',', not {shown(decimal)}.")
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise InputError(f"{name}: there is no text encoding called {shown(encoding)}. Try cp1252.") from None

    data = _read_bytes(name)
    if is_json(data):  # Before it is decoded, which takes several times its size.
        limits.check(
            len(data), limits.COMPACT_BYTES, name, "bytes of JSON", "Use a sample, or save it as CSV."
        )
    if data.startswith((ZIP, OLE)):
        table = read_workbook(data, name, named_sheet if sheet is None else sheet, header)
    elif data.startswith(b"PAR1\x15"):
        table = read_parquet(data, name)
    elif is_json(data := _as_utf8(data, name, encoding)):
        table = read_json(data, name, header)
    elif PREFLIB.match(data):
        table = read_preflib(data, name)
    else:
        table = read_delimited(data, name, decimal, header)
    return replace(table if repeats else table.distinctly_named(), decimal=decimal)


def split_sheet(source: str) -> tuple[str, str | None]:
    """`book.xlsx#name` is a sheet, unless a file has that very name."""
    for position, letter in enumerate(source):
        if letter == "#" and Path(source[:position]).is_file() and not Path(source).exists():
            return source[:position], source[position + 1 :]
    return source, None


def _read_bytes(name: str) -> bytes:
    try:
        limits.check(Path(name).stat().st_size, limits.BYTES, name, "bytes", "Use a sample of the rows.")
        data = Path(name).read_bytes()
        if not data.startswith(b"\x1f\x8b"):
            return data
        # Seeking measures the content without holding it in memory.
        size = gzip.GzipFile(fileobj=io.BytesIO(data)).seek(limits.COMPACT_BYTES + 1)
        limits.check(size, limits.COMPACT_BYTES, name, "bytes or more once unpacked", "Unpack it first.")
        return gzip.decompress(data)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Download or pack it again.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from None


def _as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """A file that is Unicode is read as such, since `encoding` may be meant for another file."""
    if not data.strip(codecs.BOM_UTF8 + codecs.BOM_UTF16):
        raise InputError(f"{name} is empty. Export the table again.")
    lines = data.count(b"\n") or data.count(b"\r")
    limits.check(lines - 1, limits.ROWS, name, "rows", "Use a random sample of them.")
    other = encoding or "windows-1252"
    # Zero bytes are valid UTF-8, so a UTF-16 that the user names would never get its turn.
    decoded = UnicodeDammit(data, user_encodings=[other] if encoding and b"\0" in data else ["utf-8", other])
    text, used = (decoded.unicode_markup or "").rstrip("\0\x1a"), decoded.original_encoding or "utf-8"
    cure = "Save the table as CSV UTF-8, or name its encoding, such as --encoding cp1251 or utf-16-le."
    # Read in another encoding, UTF-16 has a zero for every line end. A stray one is dropped.
    zeros = "\0" in text and text.count("\0") >= max(lines - 1, 2)
    if zeros or re.search("[\x01-\x08]", text[:4096]):
        raise InputError(f"{name} is not a text file, or is UTF-16 with no byte-order mark. {cure}")
    if re.match(r"\s*<(!doctype html|html|\?xml)|%PDF-", text, re.IGNORECASE):
        raise InputError(f"{name} is a web page, XML or a PDF, not a table. Save the table as CSV or Excel.")
    is_unicode = used in ("utf-8", decoded.detector.sniffed_encoding)
    if decoded.contains_replacement_characters or not (
        is_unicode or codecs.lookup(used) == codecs.lookup(other)
    ):
        raise InputError(f"{name} is neither Unicode nor text in the {other} encoding. {cure}")
    if not is_unicode:
        warn(f"{name} is not UTF-8, and was read as {other}. If that is wrong, name another with --encoding.")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text.replace("\0", ""), True).encode()
