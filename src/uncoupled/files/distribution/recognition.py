"""Telling from a table's shape whether it holds percentiles or brackets.

Tables of each group's share of a total look much the same, but give no amounts, and are refused.
"""

import numpy as np

from uncoupled.files.cures import Cure
from uncoupled.files.distribution.brackets import read_brackets, read_counted_values
from uncoupled.files.distribution.columns import (
    COUNT_NAMES,
    ERROR_NAMES,
    ID_NAMES,
    NAME_THE_COLUMNS,
    WEIGHT_NAMES,
    only_candidate,
)
from uncoupled.files.distribution.edges import holds_brackets
from uncoupled.files.distribution.levels import holds_levels, holds_ranges, levels_in_header
from uncoupled.files.distribution.percentiles import (
    SUPPRESSED,
    read_percentile_columns,
    read_percentile_rows,
)
from uncoupled.files.errors import listed, shown
from uncoupled.files.spelling import keyword
from uncoupled.files.tables import Table
from uncoupled.marginals.base import Marginal

_EDGE_NAMES = "(bin|bracket|range|income|value)?({})(edge|bound|limit|income|value)?"
_LOWER_NAMES = _EDGE_NAMES.format("lower|low|lo|min|from|start")
_UPPER_NAMES = _EDGE_NAMES.format("upper|high|hi|max|to|end")
_NO_AMOUNTS = (
    "Those are no amounts of the target. Give the thresholds between the groups instead, and"
    " name their columns with --percentiles."
)


def read_if_grouped(
    table: Table, columns: list[str], figures: list[str]
) -> tuple[Marginal, str] | None:
    """Read percentiles or brackets, if the columns show either. `figures` are the numeric ones."""
    levels = levels_in_header(table, columns)
    # "min" and "max" alone are the edges of brackets, and not the percentiles 0 and 100.
    min_levels = 3 if table.matching(_LOWER_NAMES) else 2
    if len(levels) >= min_levels and levels.keys().isdisjoint(table.repeated):
        return read_percentile_columns(table, levels)
    if set(table.repeated) - set(table.matching(ERROR_NAMES)):
        raise table.error(f"some of {listed(table.columns, 40)} share a name. {NAME_THE_COLUMNS}")

    lower = table.named("--brackets", _LOWER_NAMES)
    upper = lower and table.named("--brackets", _UPPER_NAMES)
    if lower and upper:
        count = _find_count_column(table, figures, edges=[lower, upper])
        return _read_brackets_of_amounts(table, lower, upper, count)
    return _read_if_labelled(table, columns, figures) or _read_if_counted(table, figures)


def _read_if_labelled(
    table: Table, columns: list[str], figures: list[str]
) -> tuple[Marginal, str] | None:
    """Read the table by its first column that holds levels or labels of brackets."""
    ids = table.matching(ID_NAMES)
    for column in columns:
        if column in ids:
            continue
        if holds_levels(table, column):
            candidates = table.matching("values?|thresholds?") or figures
            value = only_candidate(table, [other for other in candidates if other != column])
            return _read_percentiles_of_amounts(table, column, value)
        if column not in figures and holds_brackets(table, column):
            count = _find_count_column(table, figures, edges=[])
            return _read_brackets_of_amounts(table, column, count)
    return None


def _read_if_counted(table: Table, figures: list[str]) -> tuple[Marginal, str] | None:
    """Read a table whose only figures are values and how often each occurs."""
    values = [column for column in table.matching("value|score|rating|target") if column in figures]
    counts = table.matching(COUNT_NAMES)
    if values and len(figures) == 2 and len(counts) == 1 and not table.matching(WEIGHT_NAMES):
        return read_counted_values(table, values[0], counts[0])
    return None


def _find_count_column(table: Table, figures: list[str], edges: list[str]) -> str:
    """The column of the brackets' counts. One that may be a total or a numbering is refused."""
    named_counts = table.matching(COUNT_NAMES)
    candidates = [column for column in named_counts or figures if column not in edges]
    column = only_candidate(table, candidates)
    question = f"Which of {listed(figures)} has the counts? {NAME_THE_COLUMNS}"

    cells = table.text(column)[table.filled(column)]
    is_constant = len(cells) > 1 and len(set(cells)) == 1
    has_other_figures = len(figures) > 1 + len(edges)
    may_be_total = is_constant and (has_other_figures or "total" in keyword(column))
    if may_be_total and not _add_up_to_whole(table.numbers(column), tolerance=0.01):
        raise table.error(f"{shown(column)} is the same on every row, like a total. {question}")
    if column not in named_counts and holds_levels(table, column):
        raise table.error(f"{shown(column)} numbers the brackets. {question}")
    return column


def _add_up_to_whole(figures: np.ndarray, tolerance: float) -> bool:
    return bool(np.isclose(np.nansum(figures), [1, 100], rtol=tolerance).any())


def _read_brackets_of_amounts(table: Table, *columns: str) -> tuple[Marginal, str]:
    """Read brackets, unless they are groups of the population with each one's share of a total."""
    marginal, meaning = read_brackets(table, *columns)
    widths = marginal.upper - marginal.lower
    spans_everyone = marginal.lower[0] in (0, 1) and marginal.upper[-1] in (1, 100)
    if spans_everyone and len(widths) > 2 and widths.all():
        # A richer group has no smaller a share for its size, but for rounding.
        densities = marginal.counts / widths
        if (densities[1:] >= 0.9 * densities[:-1]).all():
            cure = Cure("If the target itself runs over this range", {"brackets": list(columns)})
            problem = (
                f"the brackets run up to {marginal.upper[-1]:g} and never thin out, as parts of"
                f" the population do. {_NO_AMOUNTS}"
            )
            raise table.error(problem, cures=[cure])
    return marginal, meaning


def _read_percentiles_of_amounts(table: Table, level: str, value: str) -> tuple[Marginal, str]:
    """Read percentiles, unless the figures are each group's share of a total."""
    figures = table.amounts(value, *SUPPRESSED)
    add_up = len(figures) >= 10 and _add_up_to_whole(figures, tolerance=0.005)
    are_fractions = holds_ranges(table, level) and np.nanmax(figures, initial=0) <= 1
    if add_up or are_fractions or "share" in keyword(value):
        cure = Cure("If they are the target's own values", {"percentiles": [level, value]})
        problem = f"{shown(value)} seems to hold shares of a total. {_NO_AMOUNTS}"
        never_fall = (np.diff(figures[~np.isnan(figures)]) >= 0).all()
        raise table.error(problem, cures=[cure] if never_fall else [])
    return read_percentile_rows(table, level, value)
