"""The flags that would let a refused file be read, written for a shell or for Python.

Such a change of flags is called a cure. An error offers one for each thing that its file may mean.
"""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

# These take one value each time that they are given.
_REPEATED_FLAGS = ("where", "marginal_where")


@dataclass(frozen=True)
class Cure:
    """The flags with which a file would be read, if it means what `condition` says.

    Parameters
    ----------
    condition : str
        The start of a sentence, such as "If the cells are ranks".
    flags : mapping
        Each flag's whole new value, under its name in Python. True turns a switch on, and None
        takes a flag away.
    """

    condition: str
    flags: Mapping[str, str | Sequence[str] | bool | None]

    def as_flags(self) -> str:
        """A sentence such as "If the cells are ranks, use `--ranks oak elm`."."""
        removed = [as_flag(name) for name in self._removed()]
        return self._sentence(f"`{shlex.join(self._arguments())}`", removed)

    def as_keywords(self) -> str:
        """A sentence such as "If the cells are ranks, use ranks=['oak', 'elm']."."""
        keywords = [f"{name}={value!r}" for name, value in self.flags.items() if value is not None]
        removed = [f"`{name}`" for name in self._removed()]
        return self._sentence(", ".join(keywords), removed)

    def as_command(self, arguments: Sequence[str]) -> str:
        """The condition, and below it the user's whole command with these flags.

        Parameters
        ----------
        arguments : list of str
            What followed `uncoupled` in the command that was refused.

        Returns
        -------
        str
            Two lines, of which the second can be pasted into a shell.
        """
        changed = set(map(as_flag, self.flags))
        kept = []
        flag = ""  # The one that the current argument belongs to.
        for argument in arguments:
            if argument.startswith("--"):
                flag = argument.partition("=")[0]
            if flag not in changed:
                kept.append(argument)
        command = shlex.join(["uncoupled", *kept, *self._arguments()])
        return f"{self.condition}, run:\n  {command}"

    def _removed(self) -> list[str]:
        return [name for name, value in self.flags.items() if value is None]

    def _arguments(self) -> Iterator[str]:
        for name, value in self.flags.items():
            if value is None:
                continue
            if isinstance(value, bool):
                yield as_flag(name)
            elif isinstance(value, str):
                yield from (as_flag(name), value)
            elif name in _REPEATED_FLAGS:
                for one in value:
                    yield from (as_flag(name), one)
            else:
                yield from (as_flag(name), *value)

    def _sentence(self, added: str, removed: list[str]) -> str:
        instead = f" instead of {' and '.join(removed)}" if removed else ""
        return f"{self.condition}, use {added}{instead}."


def as_flag(name: str) -> str:
    """The command's flag for a keyword: `rank_one` is --rank-one."""
    return "--" + name.replace("_", "-")
