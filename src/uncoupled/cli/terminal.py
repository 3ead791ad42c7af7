"""Messages and the progress bar."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

Progress = Callable[[float, str], None]

_BAR = 24


def say(text: str, stream: TextIO) -> None:
    """Print text that holds a user's words: they can neither steer the terminal nor fail to encode."""
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A function of (fraction done, stage), which draws on one line of a terminal and nowhere else."""
    stream = sys.stderr
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda fraction, stage: None
        return

    def draw(fraction: float, stage: str) -> None:
        line = f"[{'#' * round(fraction * _BAR):-<{_BAR}}] {fraction:4.0%} {stage}"
        columns = os.get_terminal_size(stream.fileno()).columns or 80
        print(f"\r{line[: columns - 1]}\x1b[K", end="", file=stream, flush=True)

    try:
        yield draw
    finally:
        print("\r\x1b[K", end="", file=stream, flush=True)
