"""The error and the warning for a user's input, and the wording that their messages share."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from uncoupled.files.cures import Cure

Part = TypeVar("Part")
Result = TypeVar("Result")

_MAX_PROBLEMS = 10  # That one error lists.
_MAX_SHOWN_LENGTH = 60


class InputError(ValueError):
    """A file or an option cannot be used.

    Parameters
    ----------
    problem : str
        It names the file, the place, and any cure that is not a change of flags.
    cures : list of Cure
        The flags that would work, for each thing that the file may mean.
    """

    def __init__(self, problem: str, cures: Sequence[Cure] = ()) -> None:
        super().__init__(problem)
        self.problem = problem
        self.cures = cures

    def __str__(self) -> str:
        return " ".join([self.problem, *(cure.as_flags() for cure in self.cures)])


class MismatchError(InputError):
    """The flags describe some other table: this one lacks their columns or their codes."""


class InputWarning(UserWarning):
    """Something in a file was skipped or assumed."""


def warn(message: str) -> None:
    """Tell the user that something in a file was skipped or assumed."""
    warnings.warn(message, InputWarning, stacklevel=2)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Yield a list, which holds the message of each InputWarning, once, when the block ends."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        yield messages
    ours = [str(warning.message) for warning in caught or () if warning.category is InputWarning]
    messages.extend(dict.fromkeys(ours))


@contextmanager
def opening(name: str, kind: str, extra: str = "") -> Iterator[None]:
    """Turn whatever a library raises while it opens a file into an InputError.

    `kind` names the format, and `extra` is this package's extra that installs the library.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except ImportError:
        raise InputError(f"{name}: to read {kind}, run pip install 'uncoupled[{extra}]'.") from None
    except Exception as error:
        raise InputError(
            f"{name} is a damaged {kind} file, or none at all ({error}). Download or save it again,"
            " with no password; if it is an archive, unpack it."
        ) from None


def read_each(read: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """Read every column or file, even after one is refused, so that one error names them all."""
    results = []
    errors = []
    for part in parts:
        try:
            results.append(read(part))
        except InputError as error:
            errors.append(error)
    if not errors:
        return results
    problems = [error.problem for error in errors[:_MAX_PROBLEMS]]
    if len(errors) > _MAX_PROBLEMS:
        problems.append(f"And {len(errors) - _MAX_PROBLEMS} more.")
    first_cures = next((error.cures for error in errors if error.cures), ())
    raise InputError("\n".join(problems), first_cures)


def shown(value: object) -> str:
    """A user's text, quoted, cut short, and with control characters made harmless."""
    text = str(value)
    if len(text) > _MAX_SHOWN_LENGTH:
        text = text[: _MAX_SHOWN_LENGTH - 3] + "..."
    return repr(text)


def listed(values: Sequence[object], most: int = 12) -> str:
    """The first few values, quoted, as in "'oak', 'elm' and 3 more"."""
    names = ", ".join(shown(value) for value in values[:most])
    return names if len(values) <= most else f"{names} and {len(values) - most:,} more"


def counted(n: int, noun: str) -> str:
    """A number with its noun, as in "1 row" or "1,200 rows"."""
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"
