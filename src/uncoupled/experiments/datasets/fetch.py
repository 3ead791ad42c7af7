"""Reading a file from a folder or a URL, with timeouts and bounded retries."""

import http.client
import io
import os
import string
import time
import urllib.error
import urllib.request
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

MAX_BYTES = 1 << 30
MAX_SECONDS = 600
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Unavailable(Exception):
    """This place cannot supply the file now."""


def fetch(place: str, timeout: float, attempts: int) -> bytes:
    if not place.startswith(("http://", "https://")):
        try:
            return Path(place).expanduser().read_bytes()
        except OSError as error:
            raise Unavailable(error.strerror) from None
    offline = os.environ.get("UNCOUPLED_OFFLINE", "").lower() not in ("", "0", "false", "no")
    if offline and urlsplit(place).hostname not in LOOPBACK:
        raise Unavailable("not tried, as UNCOUPLED_OFFLINE is set")
    for attempt in range(attempts):
        time.sleep(0.25 * (2**attempt - 1))
        try:
            return _get(place, timeout)
        except (OSError, ValueError, http.client.HTTPException) as error:
            failure = error
            if not _is_transient(error):
                break
    raise Unavailable(str(failure))


def _get(url: str, timeout: float) -> bytes:
    deadline, body = time.monotonic() + MAX_SECONDS, bytearray()
    request = urllib.request.Request(quote(url, safe=string.punctuation), headers={"User-Agent": "uncoupled"})
    with urllib.request.urlopen(request, timeout=timeout) as response:
        while chunk := response.read1(1 << 16):
            body += chunk
            if len(body) > MAX_BYTES or time.monotonic() > deadline:
                raise Unavailable(f"over the limit of {MAX_BYTES >> 20} MiB or {MAX_SECONDS} seconds")
        if response.length:
            raise http.client.IncompleteRead(bytes(body), response.length)
    return bytes(body)


def _is_transient(error: Exception) -> bool:
    """A busy server or a dropped line may recover. A timeout is not retried: it would double the wait."""
    if isinstance(error, urllib.error.HTTPError):
        return error.code >= 500 or error.code == 429
    return isinstance(error, http.client.IncompleteRead | ConnectionResetError)


def zip_members(content: bytes, name: str) -> list[bytes]:
    """The members called `name`, if the content is a zip."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [info for info in archive.infolist() if PurePosixPath(info.filename).name == name]
            return [archive.read(info) for info in members if info.file_size <= MAX_BYTES]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return []
