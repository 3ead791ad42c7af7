"""What a presenter returns, and how the numbers in its tables are written."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

EMPTY = "–"
TUNED = " §"  # It follows a result on data that the method was tuned on.

# The text of each cell, by the row's labels and then by the column's heading.
Cells = dict[tuple[str, ...], dict[str, str]]


class Bold(str):
    """The text of a cell that is printed in bold."""


class Grid(NamedTuple):
    """A table for people to read, which is written as Markdown and as LaTeX.

    Parameters
    ----------
    header : list of str
        The columns' headings.
    rows : list of list of str
        The text of each cell. A cell may be `Bold`.
    n_text_columns : int, default=1
        This many leading columns align left, and the others align right.
    title : str, default=""
        A sentence to print above the table.
    """

    header: list[str]
    rows: list[list[str]]
    n_text_columns: int = 1
    title: str = ""


class Plot(NamedTuple):
    """A figure that is drawn only when it is saved.

    Parameters
    ----------
    caption : str
        The text to print under the figure.
    draw : callable
        A function without arguments that returns a Matplotlib figure.
    """

    caption: str
    draw: Callable[[], Any]


class Outputs(NamedTuple):
    """Everything that is shown of one experiment.

    Parameters
    ----------
    data : pandas.DataFrame
        The table for programs, which is saved as `tables/NAME.csv`.
    grids : sequence of Grid, default=()
        The tables for people. One that has no rows is left out.
    notes : sequence of str, default=()
        Sentences to print under the tables.
    plots : sequence of Plot, default=()
        The figures, in the order of the names under the experiment's config key `figure`.
    """

    data: pd.DataFrame
    grids: Sequence[Grid] = ()
    notes: Sequence[str] = ()
    plots: Sequence[Plot] = ()


def grid_from_cells(
    cells: Mapping[tuple[str, ...], Mapping[str, str]], row_headings: list[str], title: str = ""
) -> Grid:
    """Lay out `cells[row's labels][column]`, with a dash wherever a row lacks a column."""
    columns = list(dict.fromkeys(column for texts in cells.values() for column in texts))
    rows = []
    for labels, texts in cells.items():
        rows.append([*labels, *(texts.get(column, EMPTY) for column in columns)])
    return Grid([*row_headings, *columns], rows, len(row_headings), title)


def mark_if_tuned(text: str, is_tuned: bool) -> str:
    """Add the mark of a tuned method to a cell's text. `write` explains the mark in a note."""
    return text + TUNED if is_tuned else text


def format_number(value: float, digits: int = 4, like: float | None = None) -> str:
    """Write `value` to this many significant digits, or with the decimals that `like` would get."""
    if math.isnan(value):
        return EMPTY
    size = abs(value if like is None else like)
    if size and not 1e-4 <= size < 1e7:
        return f"{value:.{digits - 1}e}"
    exponent = math.floor(math.log10(size or 1))
    decimals = max(digits - 1 - exponent, 0)
    return f"{value:.{decimals}f}"


def two_decimals(value: float) -> str:
    """Write a ratio or a share as "0.95", and a missing one as a dash."""
    return EMPTY if math.isnan(value) else f"{value:.2f}"


def mean_and_sd(mean: float, sd: float) -> str:
    """Write "24.47 (5.02)", in which the sd has as many decimals as the mean."""
    if math.isnan(mean):
        return EMPTY
    return f"{format_number(mean)} ({format_number(sd, like=mean)})"


def percent(share: float) -> str:
    """Write a level from the config without rounding it: 0.975 is "97.5%"."""
    return f"{100 * share:g}%"
