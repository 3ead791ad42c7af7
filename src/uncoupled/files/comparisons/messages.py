"""Rewording the readers' messages, which name the command's flags, to name Python's keywords."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from uncoupled.files.errors import InputError, InputWarning, collected_warnings

# A user's text is in quotes, and stays as it is even if it looks like a flag.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_FLAG = r"(?<= )--(?P<flag>[a-z][a-z-]*)"
_SWITCHES = ("no_header", "judge_per_file")


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Reword the block's errors and warnings, and point the warnings at the caller's caller."""
    try:
        with collected_warnings() as messages:
            yield
    except InputError as error:
        sentences = [_reworded(error.problem), *(cure.as_keywords() for cure in error.cures)]
        raise InputError(" ".join(sentences)) from None
    for message in messages:
        warnings.warn(_reworded(message), InputWarning, stacklevel=4)


def _reworded(message: str) -> str:
    return re.sub(f"{_QUOTED}|{_FLAG}", _as_keyword, message)


def _as_keyword(match: re.Match[str]) -> str:
    if not match["flag"]:
        return match.group()
    name = match["flag"].replace("-", "_")
    return f"`{name}=True`" if name in _SWITCHES else f"`{name}=`"
