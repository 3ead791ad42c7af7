"""Converting a text file to UTF-8 with Unix line ends, which the readers of text expect."""

import io
import re

from bs4 import UnicodeDammit

from uncoupled.files import limits
from uncoupled.files.errors import InputError, shown, warn

# Control characters, a web page, XML or a PDF.
_NO_TABLE = re.compile(r"[\x01-\x08]|\A\s*<(!doctype html|html|\?xml)|\A%PDF-", re.IGNORECASE)


def check_encoding(encoding: str | None, name: str) -> None:
    """Refuse an encoding that Python does not know."""
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise InputError(
            f"{name}: there is no text encoding called {shown(encoding)}. Try cp1252."
        ) from None


def as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """The text in UTF-8. A file that is empty, or that is not text, is refused."""
    n_lines = max(data.count(b"\n"), data.count(b"\r"))
    limits.check_shape(n_lines - 1, 1, limits.ROWS, name)
    decoded = UnicodeDammit(data, user_encodings=_encodings_to_try(data, encoding))
    text = (decoded.unicode_markup or "").rstrip("\0\x1a")  # Old programs pad the end with these.
    if not data or not text or text.isspace():
        raise InputError(f"{name} is empty. Export the table again.")
    is_garbled = text.count("\0") > 1 or decoded.contains_replacement_characters
    if is_garbled or _NO_TABLE.search(text[:4096]):
        raise InputError(
            f"{name} is no table in text: it may be a web page, a PDF, a program's own format, or"
            " UTF-16 with no byte-order mark. Save it as CSV UTF-8, or name its --encoding, such"
            " as utf-16-le."
        )
    used_encoding = decoded.original_encoding or "utf-8"
    if not used_encoding.startswith("utf"):
        warn(
            f"{name} is not UTF-8, and was read as {used_encoding}."
            " If that is wrong, name another with --encoding."
        )
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    return line_ends.decode(text.replace("\0", ""), final=True).encode()


def _encodings_to_try(data: bytes, encoding: str | None) -> list[str]:
    if encoding and b"\0" in data:  # UTF-8 would accept the zeros of UTF-16.
        return [encoding]
    # UTF-8 comes first, since the user's encoding may be meant for another of their files.
    return ["utf-8", encoding or "windows-1252"]
