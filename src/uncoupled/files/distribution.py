"""A file that gives the target's distribution: a sample, brackets with counts, or percentiles."""

import re
from collections.abc import Sequence

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.errors import InputError, counted, listed, shown
from uncoupled.files.judgements import read_counts
from uncoupled.files.labels import bracket_edges, edge_value, percentile_level
from uncoupled.files.names import distinct, matching, named
from uncoupled.files.numerals import parse
from uncoupled.files.spelling import fold, keyword
from uncoupled.files.table import Table
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.brackets import BracketError, BracketMarginal
from uncoupled.marginals.empirical import EmpiricalMarginal
from uncoupled.marginals.percentiles import PercentileMarginal

SMALL_SAMPLE = 30
_EDGE = "(bin|bracket|range|income|value)?({})(edge|bound|limit|income|value)?"
_LOWER, _UPPER = _EDGE.format("lower|low|lo|min|from|start"), _EDGE.format("upper|high|hi|max|to|end")
_ID = "(item|row)?id|index|row"
_COUNT = "counts?|n|freq|frequency|weights?|share|percent|proportion|households|people|number(of.*)?"
_LEVEL = "(percentile|quantile|centile|pct|p|q|level|prob|probability|statistic|stat)s?"
_OPEN = {
    "inf",
    "-inf",
    "+inf",
    "infinity",
    "-infinity",
    "∞",
    "-∞",
    "+",
    "open",
    "or more",
    "and over",
    "and above",
}
_FLAGS = "Name the columns with --sample VALUE, --brackets LOWER UPPER COUNT or --percentiles LEVEL VALUE."
_ONE_POPULATION = "If the file holds several populations, choose one with --marginal-where COLUMN=VALUE."

Reading = tuple[Marginal, str]


def read_marginal(
    table: Table,
    *,
    sample: str | None = None,
    brackets: Sequence[str] = (),
    percentiles: Sequence[str] = (),
    where: Sequence[str] = (),
) -> Reading:
    """The marginal, and in words how the file was understood."""
    selectors = [_select(table, condition) for condition in where]
    try:
        if sample:
            return _sample(table, table.find(sample))
        if brackets:
            return _brackets(table, *distinct(table, *brackets))
        if percentiles:
            return _percentiles(table, *distinct(table, *percentiles))
        return _recognise(table, selectors)
    except InputError:
        raise
    except BracketError as error:
        hint = f" {_ONE_POPULATION}" if "overlaps" in error.problem else ""
        raise InputError(
            f"{table.name}, {table.place(error.position)}: the bracket {error.problem}{hint}"
        ) from None
    except ValueError as error:
        hint = f" {_ONE_POPULATION}" if "twice" in str(error) else ""
        raise InputError(f"{table.name}: {error}{hint}") from None


def _select(table: Table, condition: str) -> str:
    name, equals, value = condition.partition("=")
    if not equals:
        raise InputError(f"--marginal-where takes COLUMN=VALUE, not {shown(condition)}.")
    column = table.find(name)
    if not (chosen := table.categories(column) == fold(value)).any():
        values = list(dict.fromkeys(table.text(column)))
        raise InputError(
            f"{table.name}: no {shown(column)} is {shown(value)}. Choose from {listed(values, 5)}."
        )
    table.keep(chosen)
    return column


def _recognise(table: Table, selectors: list[str]) -> Reading:
    ids = matching(table, _ID) + (table.unnamed if len(table.columns) > 1 else [])
    columns = [column for column in table.columns if column not in selectors]
    if len(columns) == 1:
        return _sample(table, columns[0])
    numeric = [c for c in columns if c not in ids and table.is_numeric(c) and not table.is_empty(c)]
    counts = matching(table, _COUNT)

    def only(candidates: list[str], *taken: str) -> str:
        if len(left := [column for column in candidates if column not in taken]) != 1:
            raise InputError(f"{table.name}: it is unclear what {listed(table.columns)} hold. {_FLAGS}")
        return left[0]

    if len(wide := [c for c in columns if np.isfinite(percentile_level(c))]) > 2 or (
        len(wide) == 2 and not matching(table, _LOWER)
    ):
        return _wide_percentiles(table, wide)
    lower, upper = named(table, "--brackets", _LOWER), named(table, "--brackets", _UPPER)
    if lower and upper:
        return _brackets(table, lower, upper, only(counts or numeric, lower, upper))
    for column in columns:
        cells = [] if column in numeric else list(table.text(column)[:1000])
        levels = np.unique([level for cell in cells if (level := percentile_level(cell)) >= 0])
        # People numbered p1, p2, p3 are not percentiles.
        worded = (
            column not in matching(table, _ID) and len(cells) < 30 and np.diff(levels).max(initial=0) >= 10
        )
        if column in matching(table, _LEVEL) or worded:
            return _percentiles(table, column, only(matching(table, "values?") or numeric, column))
        if column not in ids and sum(map(bool, map(bracket_edges, cells))) > len(cells) / 2:
            return _labelled_brackets(table, column, only(counts or numeric))
    if counts and len(numeric) == 2:
        value = only(numeric, *counts)
        if keyword(value) in ("value", "score", "rating", "target"):
            values = _filled(table, value)
            marginal = BracketMarginal(values, values, read_counts(table, only(counts)))
            return (
                marginal,
                f"{counted(len(table), 'value')} of {shown(value)}, counted in {shown(counts[0])}",
            )
    # A short column of counts beside labels is a table of some kind, not a sample.
    return _sample(table, only(numeric if len(numeric) > 1 else [c for c in numeric if c not in counts]))


def _sample(table: Table, column: str) -> Reading:
    values = table.numbers(column)
    if (empty := np.isnan(values)).any():
        table.notes.append(
            f"{table.name}: left out {counted(empty.sum(), 'row')} with no {shown(column)}, "
            f"first at {table.place(int(np.argmax(empty)))}."
        )
    marginal = EmpiricalMarginal(values[~empty])
    if (n := len(marginal.sample)) < SMALL_SAMPLE:
        table.notes.append(
            f"{table.name}: a sample of only {n} values gives a rough scale for the estimates."
        )
    return marginal, f"a sample of {counted(n, 'value')} in {shown(column)}"


def _brackets(table: Table, lower: str, upper: str, count: str) -> Reading:
    edges = (table.numbers(column, missing=_OPEN) for column in (lower, upper))
    return _bracket_reading(table, *edges, count=count, source=f"from {shown(lower)} to {shown(upper)}")


def _labelled_brackets(table: Table, column: str, count: str) -> Reading:
    written = [bracket_edges(cell) or ("?", "?") for cell in table.text(column)]
    # Nobody writes a bracket's edge as 10.000 for ten. That settles the counts' thousands too.
    if not table.decimal and (thousands := re.search(r"\d([.,])000\b", " ".join(table.text(column)))):
        table.decimal = "." if thousands[1] == "," else ","
    readings = [
        np.array([[edge_value(edge, mark) for edge in edges] for edges in written])
        for mark in table.decimal or ".,"
    ]
    edges, *others = sorted(readings, key=lambda reading: np.isnan(reading).sum())
    faulty, problem = (
        np.isnan(edges),
        "is not a bracket. Write it like '10 to 19', 'under 10' or '20 or more'.",
    )
    if not faulty.any() and others and not np.isnan(others[0]).any():
        faulty, problem = (
            edges != others[0],
            "is ambiguous. Name the decimal mark (--decimal . or --decimal ,).",
        )
    if faulty.any():
        row = int(np.argmax(faulty.any(axis=1)))
        raise table.error(row, column, f"{shown(table.text(column)[row])} {problem}")
    lower, upper = np.where(np.isinf(edges), np.nan, edges).T
    return _bracket_reading(table, lower, upper, count=count, source=f"in {shown(column)}")


def _bracket_reading(table: Table, lower: Floats, upper: Floats, *, count: str, source: str) -> Reading:
    marginal = BracketMarginal(lower, upper, read_counts(table, count))
    text = f"{counted(len(table), 'bracket')} {source}, counted in {shown(count)}"
    for end, is_open, k in (("bottom", np.isnan(lower).any(), 0), ("top", np.isnan(upper).any(), -1)):
        if is_open:
            text += f"; the open {end} holds {marginal.counts[k] / marginal.counts.sum():.1%}"
    return marginal, text


def _percentiles(table: Table, level: str, value: str) -> Reading:
    cells = table.text(level)
    levels = np.array([percentile_level(cell) for cell in cells], dtype=float)
    plain = np.array([parse(cell.replace(",", "."), ".") for cell in cells])
    if (bare := np.isnan(levels)).any():
        levels[bare] = plain[bare] * (100 if (plain[bare] <= 1).all() else 1)
    if np.isnan(levels).any():
        row = int(np.argmax(np.isnan(levels)))
        cure = "Write it like 10, 0.1, p10 or median, or delete the row."
        raise table.error(row, level, f"{shown(cells[row])} is not a percentile. {cure}")
    return _percentile_reading(levels, _filled(table, value))


def _wide_percentiles(table: Table, columns: list[str]) -> Reading:
    if len(table) > 1:
        raise InputError(f"{table.name}, {table.place(1)}: a second row of percentiles. {_ONE_POPULATION}")
    levels = np.array([percentile_level(column) for column in columns])
    return _percentile_reading(levels, np.concatenate([_filled(table, column) for column in columns]))


def _percentile_reading(levels: Floats, values: Floats) -> Reading:
    marginal = PercentileMarginal(levels, values)
    return marginal, f"{len(levels)} percentiles, from {levels.min():g} to {levels.max():g}"


def _filled(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    if np.isnan(values).any():
        raise table.error(
            int(np.argmax(np.isnan(values))), column, "there is no value. Fill it in, or remove it."
        )
    return values
