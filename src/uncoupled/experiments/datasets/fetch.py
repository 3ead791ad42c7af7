"""Reading a file from a place, which is a path or a URL, with timeouts and bounded retries.

requests and urllib3 are imported inside the functions, since every start of the workflow loads this
module, and few of them download.
"""

import os
import time
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

MAX_BYTES = 1 << 30
MAX_SECONDS = 600
FIRST_PAUSE_SECONDS = 0.5  # The pause between attempts doubles each time.
MAX_PAUSE_SECONDS = 30
HEADERS = {"User-Agent": "uncoupled"}
BUSY_STATUSES = (429, *range(500, 600))
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Unavailable(Exception):
    """The place cannot supply the file now."""


class HostDown(Unavailable):
    """The host is silent, or keeps failing, so its other addresses are not worth a wait."""


class _Transient(Exception):
    """The server is busy, or the line was dropped, so it is worth asking again."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


def is_url(place: str) -> bool:
    """Whether a place is a web address, and not a path."""
    return place.startswith(("http://", "https://"))


def may_fetch(place: str) -> bool:
    """Whether `fetch` could succeed, as far as can be told without the network."""
    if not is_url(place):
        # Path.is_file would raise in a folder that cannot be read.
        return os.path.isfile(place)  # noqa: PTH113
    is_online = os.environ.get("UNCOUPLED_OFFLINE", "").lower() in ("", "0", "false", "no")
    return is_online or urlsplit(place).hostname in LOOPBACK


def fetch(place: str, timeout: float, attempts: int) -> bytes:
    """The content of the file at a place. It raises `Unavailable` if that cannot be had."""
    if not is_url(place):
        try:
            return Path(place).read_bytes()
        except OSError as error:
            raise Unavailable(error.strerror) from None
    if not may_fetch(place):
        raise Unavailable("not tried, as UNCOUPLED_OFFLINE is set")
    return _get_with_retries(place, timeout, attempts)


def _get_with_retries(url: str, timeout: float, attempts: int) -> bytes:
    for attempt in range(1, attempts + 1):
        try:
            return _get(url, timeout)
        except _Transient as failure:
            reason = str(failure)
            pause = failure.retry_after or FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)
        if attempt < attempts:
            time.sleep(min(pause, MAX_PAUSE_SECONDS))
    raise HostDown(reason)


def _get(url: str, timeout: float) -> bytes:
    """Ask once. A timeout is not `_Transient`, as the next place is then a better bet."""
    from requests import Timeout
    from urllib3 import Retry
    from urllib3.exceptions import HTTPError, ProtocolError

    try:
        with _start_response(url, timeout) as response:
            if response.ok:
                return _read_body(response.raw)
            reason = f"HTTP {response.status_code} {response.reason}"
            if response.status_code in BUSY_STATUSES:
                raise _Transient(reason, Retry().get_retry_after(response.raw))
            raise Unavailable(reason)
    except (TimeoutError, Timeout):
        raise HostDown(f"timed out after {timeout:g} seconds") from None
    except (OSError, ValueError, HTTPError) as error:
        was_dropped = any(isinstance(cause, ProtocolError) for cause in (error, *error.args))
        if was_dropped:
            raise _Transient(_first_cause(error)) from None
        raise Unavailable(_first_cause(error)) from None


def _start_response(url: str, timeout: float) -> Any:
    """The start of the response, within `timeout` seconds in all.

    The timeout of requests leaves out the look-up of the name, and starts again for each of the
    host's IP addresses. So the request runs in a thread that can be left behind.
    """
    import requests

    verify = os.environ.get("SSL_CERT_FILE") or True
    answer: Future[Any] = Future()

    def ask() -> None:
        try:
            response = requests.get(
                url, headers=HEADERS, timeout=timeout, stream=True, verify=verify
            )
        except Exception as error:
            answer.set_exception(error)
        else:
            answer.set_result(response)

    Thread(target=ask, daemon=True).start()
    return answer.result(timeout)


def _read_body(stream: Any) -> bytes:
    deadline = time.monotonic() + MAX_SECONDS
    body = bytearray()
    # `read1` returns what has arrived, so a trickle cannot outlast the deadline.
    while chunk := stream.read1(1 << 16, decode_content=True):
        body += chunk
        if len(body) > MAX_BYTES or time.monotonic() > deadline:
            raise Unavailable(f"over the limit of {MAX_BYTES >> 20} MiB or {MAX_SECONDS} seconds")
    return bytes(body)


def _first_cause(error: BaseException) -> str:
    """The error under the wrappers of requests and urllib3, such as "Connection refused"."""
    cause = error.__cause__ or error.__context__
    return _first_cause(cause) if cause else str(error)
