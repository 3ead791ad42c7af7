"""A table that gives the target's distribution: a sample, brackets with counts, or percentiles."""

from collections.abc import Sequence

import numpy as np

from uncoupled.files.distribution.brackets import (
    COUNT,
    counted_values,
    is_brackets,
    labelled_brackets,
    numeric_brackets,
)
from uncoupled.files.distribution.percentiles import (
    is_levels,
    long_percentiles,
    percentile_level,
    wide_percentiles,
)
from uncoupled.files.errors import InputError, counted, listed, shown, warn
from uncoupled.files.spelling import keyword
from uncoupled.files.tables import Table
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import EmpiricalMarginal

SMALL_SAMPLE = 30
_EDGE = "(bin|bracket|range|income|value)?({})(edge|bound|limit|income|value)?"
_LOWER, _UPPER = _EDGE.format("lower|low|lo|min|from|start"), _EDGE.format("upper|high|hi|max|to|end")
_ID = "(item|row)?id|index|row"
_ERROR = ".*(marginoferror|standarderror|stderr).*|.*moe|moe.*|se"
_FLAGS = (
    "Name the columns with --sample VALUE, --brackets LABEL COUNT, --brackets LOWER UPPER COUNT "
    "or --percentiles LEVEL VALUE."
)


def read_marginal(
    table: Table,
    *,
    sample: str | None = None,
    brackets: Sequence[str] = (),
    percentiles: Sequence[str] = (),
    where: Sequence[str] = (),
) -> tuple[Marginal, str]:
    """The marginal, and in words how the table was understood."""
    if len(brackets) not in (0, 2, 3):
        raise InputError("--brackets takes two columns, LABEL COUNT, or three, LOWER UPPER COUNT.")
    table = table.where(where)
    try:
        if sample:
            return _sample(table, table.find(sample))
        if brackets:
            return (labelled_brackets if len(brackets) == 2 else numeric_brackets)(
                table, *map(table.find, brackets)
            )
        if percentiles:
            return long_percentiles(table, *table.find_all(*percentiles))
        return _recognise(table, [table.find(condition.partition("=")[0]) for condition in where])
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{table.name}: {error}") from None


def _recognise(table: Table, selectors: list[str]) -> tuple[Marginal, str]:
    columns = [column for column in table.columns if column not in selectors]
    if len(columns) == 1:
        return _sample(table, columns[0])
    ids = table.matching(_ID)
    errors = table.matching(_ERROR)
    if set(table.repeated) - set(errors):
        raise InputError(f"{table.name}: some of {listed(table.columns, 40)} share a name. {_FLAGS}")
    skipped = ids + table.unnamed + errors
    numeric = [c for c in columns if c not in skipped and table.is_numeric(c) and table.filled(c).any()]
    counts = [column for column in table.matching(COUNT) if column not in skipped]

    def only(candidates: list[str], *taken: str) -> str:
        if len(left := [column for column in candidates if column not in taken]) != 1:
            raise InputError(f"{table.name}: it is unclear what {listed(table.columns, 40)} hold. {_FLAGS}")
        return left[0]

    def count(*edges: str) -> str:
        column = only(counts or numeric, *edges)
        cells, alone = table.text(column)[table.filled(column)], len(numeric) <= 1 + len(edges)
        # The same figure on every row may be the total, unless such shares add up.
        repeated = len(set(cells)) == 1 < len(cells) and ("total" in keyword(column) or not alone)
        if repeated and not np.isclose(np.nansum(table.numbers(column)), [1, 100], rtol=0.01).any():
            problem = f"{shown(column)} is the same on every row, like a total"
        elif column not in counts and is_levels(table, column):
            problem = f"{shown(column)} numbers the brackets"
        else:
            return column
        raise InputError(f"{table.name}: {problem}. Which of {listed(numeric)} has the counts? {_FLAGS}")

    wide = [column for column in columns if np.isfinite(percentile_level(column))]
    if len(wide) > 2 or (len(wide) == 2 and not table.matching(_LOWER)):
        return wide_percentiles(table, wide)
    lower, upper = table.named("--brackets", _LOWER), table.named("--brackets", _UPPER)
    if lower and upper:
        return numeric_brackets(table, lower, upper, count(lower, upper))
    for column in columns:
        if column not in ids and is_levels(table, column):
            return long_percentiles(table, column, only(table.matching("values?") or numeric, column))
        if column not in ids + numeric and is_brackets(table, column):
            return labelled_brackets(table, column, count())
    if (
        counts
        and len(numeric) == 2
        and keyword(value := only(numeric, *counts)) in ("value", "score", "rating", "target")
    ):
        return counted_values(table, value, only(counts))
    # A short column of counts beside labels is a table of some kind, not a sample.
    return _sample(table, only(numeric if len(numeric) > 1 else [c for c in numeric if c not in counts]))


def _sample(table: Table, column: str) -> tuple[Marginal, str]:
    values = table.numbers(column)
    table.report(np.isnan(values), f"with no {shown(column)}")
    marginal = EmpiricalMarginal(values[~np.isnan(values)])
    if (n := len(marginal.sample)) < SMALL_SAMPLE:
        warn(f"{table.name}: a sample of only {n} values gives a rough scale for the estimates.")
    return marginal, f"a sample of {counted(n, 'value')} in {shown(column)}"
