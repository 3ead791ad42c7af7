"""JSON is written here so that a person can read it, and read so that nothing in it is trusted."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from uncoupled.arrays import Floats

MAX_MAGNITUDE = 1e150  # The square of a number must be finite.


class FieldError(Exception):
    """A field of a document is absent, or has an impossible value."""


def to_json(value: Any, depth: int = 0) -> str:
    """Indented JSON, in which a list of numbers or of texts takes one line."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        entries = [f"{json.dumps(key)}: {to_json(part, depth + 1)}" for key, part in value.items()]
        return _block("{", entries, "}", depth)
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return _block("[", [to_json(part, depth + 1) for part in value], "]", depth)
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _block(opening: str, entries: list[str], closing: str, depth: int) -> str:
    indent = "  " * depth
    body = ",\n".join(f"{indent}  {entry}" for entry in entries)
    return f"{opening}\n{body}\n{indent}{closing}"


class Fields:
    """A JSON object, whose fields are checked as they are read. `path` is its place in the file."""

    def __init__(self, content: Any, path: str = "") -> None:
        if not isinstance(content, dict):
            raise FieldError(f"{path} must be an object")
        self._content = content
        self._prefix = f"{path}." if path else ""

    def require(self, is_met: Any, key: str, expected: str) -> None:
        """Refuse a field unless a condition on it is met."""
        if not is_met:
            raise FieldError(f"{self._prefix}{key} must be {expected}")

    def is_null(self, key: str) -> bool:
        """Whether a field is null. It may not be left out instead."""
        return self._get(key) is None

    def section(self, key: str) -> "Fields":
        """An object within this one."""
        return Fields(self._get(key), self._prefix + key)

    def sections(self, key: str) -> list["Fields"]:
        """A list of one or more objects."""
        parts = self._get(key)
        self.require(isinstance(parts, list) and parts, key, "a list that is not empty")
        return [Fields(part, f"{self._prefix}{key}[{k}]") for k, part in enumerate(parts)]

    def flag(self, key: str) -> bool:
        """True or false."""
        value = self._get(key)
        self.require(isinstance(value, bool), key, "true or false")
        return bool(value)

    def text(self, key: str, choices: Sequence[str] = ()) -> str:
        """A text, which is one of the `choices` if there are any."""
        value = self._get(key)
        self.require(isinstance(value, str), key, "a text")
        self.require(not choices or value in choices, key, f"one of {', '.join(choices)}")
        return str(value)

    def texts(self, key: str) -> list[str]:
        """A list of texts."""
        values = self._get(key)
        are_texts = isinstance(values, list) and all(isinstance(value, str) for value in values)
        self.require(are_texts, key, "a list of texts")
        return list(values)

    def number(self, key: str, low: float = -np.inf, high: float = np.inf) -> float:
        """A finite number from `low` to `high`."""
        value = self._get(key)
        self.require(_is_number(value), key, "a finite number")
        self.require(value >= low, key, f"at least {low:g}")
        self.require(value <= high, key, f"at most {high:g}")
        return float(value)

    def numbers(self, key: str, length: int | None = None, null: float | None = None) -> Floats:
        """A list of finite numbers, of this or any length. `null` is what a null in it means."""
        values = self._get(key)
        self.require(isinstance(values, list), key, "a list of numbers")
        self.require(length in (None, len(values)), key, f"a list of {length} numbers")
        given = [value for value in values if value is not None or null is None]
        self.require(all(_is_number(value) for value in given), key, "a list of finite numbers")
        return np.array([null if value is None else value for value in values], dtype=float)

    def rising_numbers(self, key: str, length: int | None = None) -> Floats:
        """A list of two or more finite numbers, none of which is below the one before."""
        values = self.numbers(key, length)
        self.require(len(values) >= 2, key, "a list of at least two numbers")
        rounding = 1e-9 * np.abs(values[1:])
        self.require((np.diff(values) >= -rounding).all(), key, "in rising order")
        return values

    def matrix(self, key: str, n_rows: int) -> Floats:
        """A list of `n_rows` lists of finite numbers, which are equally long."""
        rows = self._get(key)
        expected = f"{n_rows} equally long lists of finite numbers"
        self.require(isinstance(rows, list) and len(rows) == n_rows, key, expected)
        for row in rows:
            self.require(isinstance(row, list) and len(row) == len(rows[0]), key, expected)
            self.require(all(_is_number(value) for value in row), key, expected)
        return np.array(rows, dtype=float)

    def _get(self, key: str) -> Any:
        if key not in self._content:
            raise FieldError(f"{self._prefix}{key} is missing")
        return self._content[key]


def _is_number(value: Any) -> bool:
    """NaN and infinity fail the comparison. To `isinstance`, true and false would be numbers."""
    return type(value) in (int, float) and abs(value) <= MAX_MAGNITUDE
