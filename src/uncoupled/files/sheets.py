"""Recognising the sheets of pairs that `uncoupled suggest` writes for judges to fill in."""

from collections.abc import Sequence

_MAIN_COLUMNS = {"left", "right", "winner"}


def has_sheet_columns(columns: Sequence[str]) -> bool:
    """Whether a header has the three columns that every sheet has, among any others."""
    return _MAIN_COLUMNS.issubset(columns)


def is_sheet_header(columns: Sequence[str]) -> bool:
    """Whether these are exactly the columns that `suggest` writes, in its order."""
    suffixes = [column.removeprefix("left") for column in columns if column.startswith("left_")]
    left = ["left" + suffix for suffix in ("", *suffixes)]
    right = ["right" + suffix for suffix in ("", *suffixes)]
    header = [*left, *right, "winner"]
    return list(columns) in (header, [*header, "judge"])
