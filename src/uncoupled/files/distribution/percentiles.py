"""The target at a few percentiles, whose levels are written like 10, 0.1, p10 or median, or count deciles."""

import re

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.distribution.brackets import ONE_POPULATION
from uncoupled.files.errors import InputError, shown, warn
from uncoupled.files.numerals import parse
from uncoupled.files.spelling import fold, keyword
from uncoupled.files.tables import Table
from uncoupled.marginals.percentiles import PercentileMarginal

_LEVEL = "(percentile|quantile|centile|pct|p|q|level|prob|probability|statistic|stat)s?"
_STATISTICS = {"min": 0, "minimum": 0, "q1": 25, "q2": 50, "median": 50, "q3": 75, "max": 100, "maximum": 100}
_GROUPS = {
    "tercile": 3,
    "tertile": 3,
    "quartile": 4,
    "quintile": 5,
    "decile": 10,
    "ventile": 20,
    "vigintile": 20,
}
_MOST_LABELS = 30  # A longer table is a sample, whose rows may be named p1, p2 or carry their decile.

Reading = tuple[PercentileMarginal, str]


def percentile_level(label: str) -> float:
    """From 0 to 100, for "p10", "10th percentile", "10%" or "median"; NaN for anything else."""
    if keyword(label) in _STATISTICS:
        return _STATISTICS[keyword(label)]
    words = r"(?:p|pct|percentile)"
    found = re.fullmatch(rf"{words}[ _]?([\d.,]+)|([\d.,]+) ?(?:%|(?:st|nd|rd|th)(?: {words})?)", fold(label))
    level = parse((found[1] or found[2]).replace(",", "."), ".") if found else np.nan
    return level if level <= 100 else np.nan


def is_levels(table: Table, column: str) -> bool:
    if column in table.matching(_LEVEL):
        return True
    if len(table) >= _MOST_LABELS:
        return False
    levels = np.unique([level for cell in table.text(column) if (level := percentile_level(cell)) >= 0])
    worded = not table.is_numeric(column) and np.diff(levels).max(initial=0) >= 10
    return bool(worded or _n_groups(table, column))


def long_percentiles(table: Table, level: str, value: str) -> Reading:
    if _n_groups(table, level) and not table.filled(value)[-1]:  # The top group has no upper limit.
        table = table.select(slice(-1))
    cells = table.text(level)
    levels = np.array([percentile_level(cell) for cell in cells], dtype=float)
    plain = np.array([parse(cell.replace(",", "."), ".") for cell in cells])
    bare = np.isnan(levels)
    levels[bare] = plain[bare] * (100 if (plain[bare] <= 1).all() else 1)
    numbered = [re.fullmatch(r"[^\d.,]*(\d{1,3})(?:[.,]0+)?[^\d%]*", cell) for cell in cells]
    numbers = np.array([int(found[1]) if found else np.nan for found in numbered])
    if (n := _n_groups(table, level)) and (numbers <= n).any() and not (numbers > n).any():
        # The last group has no upper end, so a value for it is a mean, as the others then are.
        if (n in numbers and 0 not in numbers) or re.search(
            "mean|median|average|share|lower|min(imum)?\\b", fold(value)
        ):
            raise InputError(
                f"{table.name}: {shown(value)} seems to describe each of {n} groups, and not the {n - 1} cut "
                "points between them. Give the cut points, such as each group's upper limit but the last."
            )
        levels = np.where(np.isnan(numbers), levels, 100 * numbers / n)
    cure = "Write it like 10, 0.1, p10 or median, or delete the row."
    table.refuse(np.isnan(levels), level, f"is not a percentile. {cure}")
    repeated = np.bincount(np.unique(levels, return_index=True)[1], minlength=len(levels)) == 0
    table.refuse(repeated, level, f"is given twice. {ONE_POPULATION}")
    return _reading(table, levels, table.complete(value))


def wide_percentiles(table: Table, columns: list[str]) -> Reading:
    if len(table) > 1:
        raise InputError(f"{table.name}, {table.place(1)}: a second row of percentiles. {ONE_POPULATION}")
    if table.matching("q4"):
        raise InputError(
            f"{table.name}: with a q4, q1 may not be a quartile. Name the columns like p20, p40."
        )
    levels = np.array([percentile_level(column) for column in columns])
    return _reading(table, levels, np.concatenate([table.complete(column) for column in columns]))


def _n_groups(table: Table, column: str) -> int:
    """10 for a column of deciles, 4 for one of quartiles, and so on; 0 for any other."""
    cells = [fold(cell) for cell in table.text(column)]
    if cells == [f"d{k + 1}" for k in range(9 + (len(cells) > 9))]:
        return 10
    amounts = table.is_numeric(column) and max(parse(cell, ".") for cell in cells) > 100  # "Decile limit".
    text = " ".join(cells if amounts else [fold(column), *cells])
    return next((n for word, n in _GROUPS.items() if word in text), 0)


def _reading(table: Table, levels: Floats, values: Floats) -> Reading:
    marginal, span = PercentileMarginal(levels, values), f"from {levels.min():g} to {levels.max():g}"
    if not levels.min() <= 50 <= levels.max():
        raise InputError(
            f"{table.name}: the percentiles run {span}, which covers only one tail. Add some beyond the "
            "median. If they number deciles or quartiles, call the column 'decile' or 'quartile'."
        )
    if 50 in (levels.min(), levels.max()):
        warn(f"{table.name}: the percentiles run {span}, so the other half of the distribution is a guess.")
    return marginal, f"{len(levels)} percentiles, {span}"
