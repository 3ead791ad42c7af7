"""Reading a file from a folder or a URL, with timeouts and bounded retries."""

import os
import time
from pathlib import Path
from urllib.parse import urlsplit

MAX_BYTES = 1 << 30
MAX_SECONDS = 600
MAX_RETRY_AFTER = 30
BUSY_STATUSES = (429, *range(500, 600))
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Unavailable(Exception):
    """This place cannot supply the file now."""


def is_url(place: str) -> bool:
    return place.startswith(("http://", "https://"))


def may_fetch(place: str) -> bool:
    """Whether `fetch` could succeed, as far as can be told without the network."""
    if not is_url(place):
        return os.path.isfile(place)  # noqa: PTH113 (Path.is_file raises in a folder that cannot be read)
    online = os.environ.get("UNCOUPLED_OFFLINE", "").lower() in ("", "0", "false", "no")
    return online or urlsplit(place).hostname in LOOPBACK


def fetch(place: str, timeout: float, attempts: int) -> bytes:
    if not is_url(place):
        try:
            return Path(place).read_bytes()
        except OSError as error:
            raise Unavailable(error.strerror) from None
    if not may_fetch(place):
        raise Unavailable("not tried, as UNCOUPLED_OFFLINE is set")
    return _download(place, timeout, retries=attempts - 1)


def _download(url: str, timeout: float, retries: int) -> bytes:
    # Imported here, since every start of the workflow loads this module, and few of them download.
    import requests
    from urllib3 import Retry
    from urllib3.exceptions import HTTPError, ProtocolError

    # Only a busy server is asked again. After a timeout or a bad certificate, the next place is a better bet.
    retry = Retry(
        total=retries,
        connect=0,
        read=False,
        other=0,
        status_forcelist=BUSY_STATUSES,
        backoff_factor=0.5,
        backoff_max=MAX_RETRY_AFTER,
        retry_after_max=MAX_RETRY_AFTER,
        raise_on_status=False,
    )
    deadline, body = time.monotonic() + MAX_SECONDS, bytearray()
    try:
        with requests.Session() as session:
            session.headers["User-Agent"] = "uncoupled"
            session.verify = os.environ.get("SSL_CERT_FILE") or True
            for scheme in ("http://", "https://"):
                session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
            with session.get(url, timeout=timeout, stream=True) as response:
                if not response.ok:
                    raise Unavailable(f"HTTP {response.status_code} {response.reason}")
                # `read1` returns what has arrived, so a trickle cannot outlast the deadline.
                while chunk := response.raw.read1(1 << 16, decode_content=True):
                    body += chunk
                    if len(body) > MAX_BYTES or time.monotonic() > deadline:
                        raise Unavailable(f"over the limit of {MAX_BYTES >> 20} MiB or {MAX_SECONDS} seconds")
    except (OSError, ValueError, HTTPError) as error:
        # `Retry` ends with the headers, and cannot tell a dropped line from a timeout.
        if not retries or not any(isinstance(cause, ProtocolError) for cause in (error, *error.args)):
            raise Unavailable(_first_cause(error)) from None
    else:
        return bytes(body)
    return _download(url, timeout, retries - 1)


def _first_cause(error: BaseException) -> str:
    """The error under the wrappers of requests and urllib3, such as "Connection refused"."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error)
