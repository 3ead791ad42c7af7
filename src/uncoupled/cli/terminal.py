"""Messages and the progress bar reach the terminal through these functions."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

Progress = Callable[[float, str], None]
"""A function that is told the fraction of the work that is done, and the current stage."""

_CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # Any but a line break.


def say(text: str, stream: TextIO) -> None:
    """Print text that may hold a user's words.

    Control characters, which could steer the terminal, are written as escapes. So are any
    characters that the stream cannot encode.
    """
    text = _CONTROL_CHARACTER.sub(lambda found: repr(found[0]).strip("'"), text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draw progress on one line of a terminal, and erase it at the end. Elsewhere, draw nothing."""
    from tqdm import tqdm

    layout = "{percentage:3.0f}% |{bar:24}| {desc}"
    with tqdm(total=1, bar_format=layout, disable=None, leave=False) as bar:

        def draw(fraction: float, stage: str) -> None:
            bar.n = fraction
            bar.set_description_str(stage)

        yield draw


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one step, which takes the bar from `start` to `end`."""
    return lambda fraction, stage: progress(start + (end - start) * fraction, stage)
