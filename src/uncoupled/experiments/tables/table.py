"""A table twice over: tidy data for programs, and a grid of text for people."""

import math
from dataclasses import dataclass, field

import pandas as pd


class Bold(str):
    """A cell to print in bold."""


@dataclass
class Table:
    data: pd.DataFrame
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    text_columns: tuple[int, ...] = (0,)
    """These align left, and the others right."""


def significant(value: float, digits: int = 4, like: float | None = None) -> str:
    """`value` with as many decimals as give `like`, by default itself, that many significant digits."""
    size = abs(value if like is None else like)
    if math.isnan(value):
        return "–"
    if size and not 1e-4 <= size < 1e7:
        return f"{value:.{digits - 1}e}"
    return f"{value:.{max(digits - 1 - math.floor(math.log10(size or 1)), 0)}f}"


def percent(share: float) -> str:
    """A setting, with all of its digits."""
    return f"{100 * share:g}%"


def mean_and_sd(mean: float, sd: float) -> str:
    return "–" if math.isnan(mean) else f"{significant(mean)} ({significant(sd, like=mean)})"


def grid(
    cells: dict[tuple[str, ...], dict[str, str]], corner: list[str]
) -> tuple[list[str], list[list[str]]]:
    """The header and rows for `cells[row's keys][column]`."""
    columns = list(dict.fromkeys(column for row in cells.values() for column in row))
    return [*corner, *columns], [[*keys, *(row.get(c, "–") for c in columns)] for keys, row in cells.items()]
