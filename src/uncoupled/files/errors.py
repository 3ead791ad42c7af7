"""The error and the warning for a user's input, and the wording that their messages share."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """A file or an option cannot be used. The message names the file, the place and the cure."""


class MismatchError(InputError):
    """The flags describe some other table: this one lacks their columns or their codes."""


class InputWarning(UserWarning):
    """Something in a file was skipped or assumed."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """A list that holds the message of each InputWarning, once, when the block ends."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        yield messages
    messages += dict.fromkeys(str(found.message) for found in caught or () if found.category is InputWarning)


def shown(value: object) -> str:
    """A user's text, quoted, cut short, and with control characters made harmless."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(values: Sequence[object], most: int = 12) -> str:
    names = ", ".join(shown(value) for value in values[:most])
    return names if len(values) <= most else f"{names} and {len(values) - most:,} more"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")
