"""From the bytes of a text file to UTF-8 with plain line ends."""

import codecs
import re

from uncoupled.files.errors import InputError, shown

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_OTHER_FORMATS = {
    b"\x1f\x8b": "gzip archive",
    b"\xfd7zXZ": "xz archive",
    b"PAR1\x15": "Parquet file",
    b"%PDF-": "PDF",
    b"\x89PNG": "picture",
    b"\x93NUMPY": "NumPy file",
    b"SQLite format": "database",
    b"<!doctype html": "web page",
    b"<!DOCTYPE html": "web page",
    b"<html": "web page",
    b"<?xml": "piece of XML",
    b'{"': "piece of JSON",
    b"[{": "piece of JSON",
}
_CURE = "Save it as CSV UTF-8, or name its encoding (--encoding cp1251, gbk, shift_jis, ...)."


def to_utf8(data: bytes, name: str, encoding: str | None, notes: list[str]) -> bytes:
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{name} is a {kind}, not a table. Save the table as CSV, TSV or Excel.")
    encoding = _evident_encoding(data) or encoding
    try:
        if encoding is None:
            encoding = _western(data, name)
            notes.append(
                f"{name} is not UTF-8, and was read as Windows-1252. If that is wrong, use --encoding."
            )
        if encoding != "ascii" or not data.isascii():
            data = data.decode(encoding).encode()
    except LookupError:
        raise InputError(f"{name}: there is no text encoding called {shown(encoding)}. {_CURE}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: this is not text in the {encoding} encoding. {_CURE}"
        ) from None
    if re.search(rb"[\x01-\x08]", data[:4096]):
        raise InputError(f"{name} is not a text file. Save the table as CSV, TSV or Excel.")
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a").replace(b"\0", b"")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _evident_encoding(data: bytes) -> str | None:
    """What the bytes themselves show. It overrides an option, which may be meant for another file."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    for offset, encoding in enumerate(("utf-16-be", "utf-16-le")):
        if head[offset::2].count(0) > len(head) / 4 > 4 * head[1 - offset :: 2].count(0):
            return encoding
    if data.isascii():
        return "ascii"
    try:
        data.decode()
    except UnicodeDecodeError:
        return None
    return "utf-8"


def _western(data: bytes, name: str) -> str:
    """Western text has an accent here and there. Longer runs are another script, or a mix with UTF-8."""
    if foreign := re.search(rb"[\x80-\xff]{3}|[\xc2\xc3][\x80-\xbf]", data):
        line = data.count(b"\n", 0, foreign.start()) + 1
        raise InputError(f"{name}, line {line}: the file is not UTF-8, and its encoding is unknown. {_CURE}")
    return "cp1252"
