"""The one error that bad input raises, and the wording that its messages share."""

from collections.abc import Sequence


class InputError(ValueError):
    """A file or an option cannot be used. The message names the file, the place and the cure."""


def shown(value: object) -> str:
    """A user's text, quoted, cut short, and with control characters made harmless."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(values: Sequence[object], most: int = 12) -> str:
    names = ", ".join(shown(value) for value in values[:most])
    return names if len(values) <= most else f"{names} and {len(values) - most:,} more"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")
