"""Several commands share these kinds of flag, and these checks of their values."""

import argparse
import math
from collections.abc import Callable
from typing import Any

CR_METHODS = ("CR", "CR-linear")
PAPER_METHODS = ("RA", "TT", "SVMRank")
METHODS = CR_METHODS + PAPER_METHODS
MAX_PAIRS = 1_000_000

# These are keywords for `add_argument`. With the first, `--drop a b` is `--drop a --drop b`.
SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
LEFT_AND_RIGHT: dict[str, Any] = {"metavar": ("LEFT", "RIGHT"), "nargs": 2, "default": []}
CONDITION: dict[str, Any] = {"metavar": "COLUMN=VALUE", "action": "append", "default": []}


def method(text: str) -> str:
    """A method's name in its usual letter case. Any other text is left for argparse to refuse."""
    names = {name.lower(): name for name in METHODS}
    return names.get(text.lower(), text)


def validity(text: str) -> float | str:
    """The word "auto", or a positive correlation."""
    if text == "auto":
        return text
    return _number(text, float, lambda r: 0 < r <= 1, "a number above 0 and at most 1")


def coverage(text: str) -> float:
    """A probability that is neither 0 nor 1."""
    return _number(text, float, lambda p: 0 < p < 1, "a number between 0 and 1, such as 0.9")


def target_value(text: str) -> float:
    """Any finite number."""
    return _number(text, float, math.isfinite, "a number such as 12000 or 0.5")


def count(text: str) -> int:
    """A positive whole number."""
    return _number(text, int, lambda n: n >= 1, "a whole number from 1 up")


def batch_size(text: str) -> int:
    """A number of pairs that one run can suggest."""
    expected = f"a whole number from 1 to {MAX_PAIRS:,}"
    return _number(text, int, lambda n: 1 <= n <= MAX_PAIRS, expected)


def seed(text: str) -> int:
    """A number that scikit-learn accepts as a `random_state`."""
    return _number(text, int, lambda n: 0 <= n < 2**32, "a whole number from 0 to 4294967295")


def _number(text: str, kind: type, is_allowed: Callable[[Any], bool], expected: str) -> Any:
    refusal = argparse.ArgumentTypeError(f"must be {expected}, not {text}")
    try:
        value = kind(text)
    except ValueError:
        raise refusal from None
    if not is_allowed(value):
        raise refusal
    return value
