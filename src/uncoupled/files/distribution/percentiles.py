"""Reading the target's values at a few percentiles, which have a row each or a column each."""

import re

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.files.distribution.columns import CHOOSE_A_POPULATION
from uncoupled.files.distribution.levels import (
    holds_ranges,
    number_of_groups,
    read_levels,
    start_of_range,
)
from uncoupled.files.errors import listed, shown, warn
from uncoupled.files.spelling import fold
from uncoupled.files.tables import Table
from uncoupled.marginals.percentiles import PercentileMarginal

SUPPRESSED = ("x", "[x]", "c", "[c]", "*")  # Statistical offices print these for withheld figures.


def read_percentile_columns(
    table: Table, levels: dict[str, float]
) -> tuple[PercentileMarginal, str]:
    """Read a single row under a header such as `p10, p50, p90`, whose levels are given."""
    if len(table) > 1:
        raise table.error(f"a second row of percentiles. {CHOOSE_A_POPULATION}", row=1)
    if table.matching("q4"):
        raise table.error("with a q4, q1 may not be a quartile. Name the columns like p20, p40.")
    values = {column: table.amounts(column, *SUPPRESSED).item() for column in levels}
    filled = [column for column, value in values.items() if not np.isnan(value)]
    return _build_marginal(
        table,
        levels=np.array([levels[column] for column in filled], dtype=float),
        values=np.array([values[column] for column in filled]),
        columns=filled,
    )


def read_percentile_rows(
    table: Table, level: str, value: str, *, is_named: bool = False
) -> tuple[PercentileMarginal, str]:
    """Read a column of levels and one of values. `is_named` says that the user named them."""
    if holds_ranges(table, level, is_named=is_named):
        table = _with_ranges_as_their_starts(table, level, value)
    n_groups = number_of_groups(table, level)
    blank = np.isnan(table.amounts(value, *SUPPRESSED))  # As the top group's upper limit is.
    table = table.without(blank, f"with no {shown(value)}")
    levels = read_levels(table, level, n_groups, value)
    _refuse_repeated_levels(table, levels, level, value)
    return _build_marginal(table, levels, table.numbers(value), [level, value])


def _with_ranges_as_their_starts(table: Table, level: str, value: str) -> Table:
    """Rewrite each group such as "p10p20" as "p10", since its threshold is where it starts."""
    if re.search("mean|median|average|avg|upper|max", fold(value)):
        raise table.error(
            f"{shown(value)} is not where each group of {shown(level)} starts."
            " Give the groups' thresholds."
        )
    if not re.search("threshold|lower", fold(value)):
        example = table.text(level)[-1]
        warn(
            f"{table.name}: the figure for a group such as {shown(example)} was taken for the"
            " threshold at which it starts. If it is the group's average, give thresholds instead."
        )
    table = table.rewritten(level, start_of_range)
    # p90p91 and p90p100 have the same threshold.
    rows = pd.DataFrame({"level": table.text(level), "value": table.text(value)})
    return table.select(~rows.duplicated().to_numpy())


def _refuse_repeated_levels(table: Table, levels: Floats, level: str, value: str) -> None:
    """Refuse a level that is given twice, and name the columns that may tell populations apart."""
    is_repeat = pd.Index(levels).duplicated()
    if not is_repeat.any():
        return
    others = [column for column in table.columns if column not in (level, value)]
    varying = [column for column in others if 1 < len(set(table.text(column))) < len(table) / 2]
    problem = f"is given twice. {CHOOSE_A_POPULATION}"
    if varying:
        problem += f" The rows differ in {listed(varying)}."
    table.refuse(is_repeat, level, problem)


def _build_marginal(
    table: Table, levels: Floats, values: Floats, columns: list[str]
) -> tuple[PercentileMarginal, str]:
    marginal = PercentileMarginal(levels, values)
    span = f"from {levels.min():g} to {levels.max():g}"
    if not levels.min() <= 50 <= levels.max():
        raise table.error(
            f"the percentiles run {span}, which covers only one tail. Add some beyond the median."
            " If they number deciles or quartiles, head the column so."
        )
    n_inner_levels = ((levels > 0) & (levels < 100)).sum()
    if n_inner_levels == 1:
        warn(
            f"{table.name}: one percentile between a minimum and a maximum does not show the tails,"
            " so the values are spread evenly up to both. Add two more, such as p10 and p90."
        )
    if 50 in (levels.min(), levels.max()):
        warn(
            f"{table.name}: the percentiles run {span}, so the other half of the distribution is a"
            " guess."
        )
    return marginal, f"{len(levels)} percentiles, {span}, in {listed(columns, 100)}"
