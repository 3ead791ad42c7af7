"""Reading brackets with counts. Their edges are two columns, or one column of labels."""

import re
from dataclasses import replace

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.files.distribution.columns import CHOOSE_A_POPULATION, COUNT_NAMES
from uncoupled.files.distribution.edges import is_bracket, read_edges
from uncoupled.files.errors import counted, shown, warn
from uncoupled.files.spelling import fold, is_number, keyword, map_cells
from uncoupled.files.tables import Table
from uncoupled.marginals.brackets import BracketError, BracketMarginal

_OPEN_EDGES = {sign + word for sign in ("", "+", "-") for word in ("", "inf", "infinity", "∞")}
_OPEN_EDGES |= {"open", "or more", "and over", "and above"}
_SUMMARY = re.compile(r"(grand)?total.*|.*total|all\D*|(median|mean|average)\D*")
_CUMULATIVE_WORDS = re.compile(r"(?<![a-z])(cum|accum|kum|running|e?cdf)|(at|or) (below|less)")
_SHARE_WORDS = re.compile("share|percent|pct|proportion|fraction|cdf|%")
_POINT_BEFORE_THREE_DIGITS = re.compile(r"[1-9]\d{0,2}\.\d{3}$")


def read_brackets(table: Table, *columns: str) -> tuple[BracketMarginal, str]:
    """Read brackets from the columns of a label and a count, or of two edges and a count."""
    if len(columns) == 2:
        return _read_labelled(table, *columns)
    lower_column, upper_column, count = columns[:3]
    is_summary = map_cells(_is_summary, table.text(lower_column), bool)
    table = table.without(is_summary, "with a total, a mean or a median")
    lower = table.numbers(lower_column, missing=_OPEN_EDGES)
    upper = table.numbers(upper_column, missing=_OPEN_EDGES)
    source = f"from {shown(lower_column)} to {shown(upper_column)}"
    return _build_marginal(table, lower, upper, count, source)


def read_counted_values(table: Table, value: str, count: str) -> tuple[BracketMarginal, str]:
    """Read values with how often each occurs, as brackets of no width."""
    table = table.without(np.isnan(table.amounts(value)), f"with no {shown(value)}")
    values = table.numbers(value)
    marginal, _ = _build_marginal(table, values, values, count, source="")
    return marginal, f"{counted(len(table), 'value')} of {shown(value)}, counted in {shown(count)}"


def _is_summary(label: str) -> bool:
    before_parenthesis, _, _ = label.partition("(")
    return bool(_SUMMARY.fullmatch(keyword(before_parenthesis)))


def _read_labelled(table: Table, label: str, count: str) -> tuple[BracketMarginal, str]:
    table = _without_headings_and_summaries(table, label, count)
    if not table.decimal:
        table = replace(table, decimal=_decimal_mark_of_labels(table, label, count))
    lower, upper = read_edges(table, label)
    return _build_marginal(table, lower, upper, count, source=f"in {shown(label)}")


def _without_headings_and_summaries(table: Table, label: str, count: str) -> Table:
    has_bracket = map_cells(is_bracket, table.text(label), bool)
    has_count = map_cells(is_number, table.text(count), bool)
    is_summary = map_cells(_is_summary, table.text(label), bool)
    skipped = is_summary | (~has_bracket & ~has_count)  # The latter are also units and footnotes.
    if has_bracket.any():  # A summary below the last bracket ends the table.
        last_bracket = np.flatnonzero(has_bracket)[-1]
        skipped[last_bracket:] |= np.logical_or.accumulate(is_summary[last_bracket:])
    return table.without(skipped, "with a heading, a total or another summary")


def _decimal_mark_of_labels(table: Table, label: str, count: str) -> str | None:
    """The decimal mark that the labels show, which then holds for the counts too.

    Nobody writes a bracket's edge as 10.000 for ten, so the mark before 000 parts the thousands.
    """
    thousands = re.search(r"\d(?P<mark>[.,])000\b", " ".join(table.text(label)))
    decimal = None
    if thousands:
        decimal = "." if thousands["mark"] == "," else ","
    points_are_decimal = decimal == "." if decimal else table.separator == ","
    counts = table.text(count)
    if points_are_decimal and any(re.fullmatch(r"\d{3}", cell) for cell in counts):
        is_doubtful = map_cells(_POINT_BEFORE_THREE_DIGITS.match, counts, bool)
        problem = "is ambiguous beside hundreds. Remove any points between thousands."
        table.refuse(is_doubtful, count, problem)
    return decimal


def _build_marginal(
    table: Table, lower: Floats, upper: Floats, count: str, source: str
) -> tuple[BracketMarginal, str]:
    """The marginal of these edges, which are NaN where open. `source` says where they came from."""
    is_nested = _are_nested(lower, upper)
    is_cumulative = is_nested or bool(_CUMULATIVE_WORDS.search(fold(count)))
    if is_nested:
        lower, upper, counts = _unnest(table, lower, upper, count)
    else:
        ascending = np.argsort(np.nan_to_num(lower, nan=-np.inf), stable=True)
        read_counts = _read_cumulative_counts if is_cumulative else _read_plain_counts
        counts = read_counts(table, count, ascending)
    try:
        marginal = BracketMarginal(lower, upper, counts)
    except BracketError as error:
        problem = f"the bracket {error.problem}"
        if len(np.unique(lower)) < len(lower):
            problem += f" {CHOOSE_A_POPULATION}"
        raise table.error(problem, error.position) from None

    how = "counted cumulatively" if is_cumulative else "counted"
    meaning = f"{counted(len(table), 'bracket')} {source}, {how} in {count!r}"
    shares = marginal.counts / marginal.counts.sum()
    if np.isnan(lower).any():
        meaning += f"; the open bottom holds {shares[0]:.1%}"
    if np.isnan(upper).any():
        meaning += f"; the open top holds {shares[-1]:.1%}"
    return marginal, meaning


def _are_nested(lower: Floats, upper: Floats) -> bool:
    """Whether all brackets, or all but one, run like "10 and over", "20 and over"."""
    all_but_one = len(lower) - 1
    n_open = max(np.isnan(lower).sum(), np.isnan(upper).sum())
    n_distinct_edges = len(np.unique(np.fmax(lower, upper)))
    return bool(n_open > 1 and n_open >= all_but_one and n_distinct_edges >= all_but_one)


def _unnest(
    table: Table, lower: Floats, upper: Floats, count: str
) -> tuple[Floats, Floats, Floats]:
    """Close each nested bracket where the next starts. Return the edges, and each one's own count.

    "10 and over" then ends at "20 and over", and "under 20" starts at "under 10".
    """
    lower = lower.copy()
    upper = upper.copy()
    open_upward = np.isnan(upper).sum() > 1
    given_edges, open_edges = (lower, upper) if open_upward else (upper, lower)
    nested = np.flatnonzero(np.isnan(open_edges))
    sign = 1 if open_upward else -1
    widest_first = nested[np.argsort(sign * given_edges[nested])]
    outer = widest_first[:-1]
    inner = widest_first[1:]

    open_edges[outer] = given_edges[inner]
    counts = table.counts(count)
    counts[outer] = counts[outer] - counts[inner]
    problem = "is less than the count of a bracket that it includes. Correct it."
    table.refuse(counts < 0, count, problem)
    outermost_edge = given_edges[widest_first[0]]
    if len(nested) == len(table) and outermost_edge != 0:
        raise table.error(f"no row counts those beyond {outermost_edge:g}. Add one.")
    return lower, upper, counts


def _read_cumulative_counts(table: Table, column: str, ascending: Indices) -> Floats:
    """Each bracket's own count. `ascending` lists the rows from the lowest bracket up."""
    totals = table.counts(column)
    steps = np.diff(totals[ascending], prepend=0)
    problem = f"is below the cumulative count before it. {CHOOSE_A_POPULATION}"
    table.select(ascending).refuse(steps < 0, column, problem)
    if _holds_shares(table, column) and not _reach_the_whole(totals):
        raise table.error(
            f"the cumulative {shown(column)} do not end at 100%. Add the top bracket."
        )
    return steps[np.argsort(ascending)]


def _read_plain_counts(table: Table, column: str, ascending: Indices) -> Floats:
    """Each bracket's own count, with an error or a warning if the figures look cumulative."""
    counts = table.counts(column)
    if len(counts) <= 2 or np.ptp(counts) == 0:
        return counts
    # Figures that only ever rise, or that fall from 100%, are more often cumulative than not.
    steps = np.diff(counts[ascending])
    reach_the_whole = _reach_the_whole(counts)
    only_rise = (steps >= 0).all()
    fall_from_whole = reach_the_whole and (steps <= 0).all()
    are_shares = _holds_shares(table, column) or (
        reach_the_whole and column not in table.matching(COUNT_NAMES)
    )
    advice = "If they are cumulative, put that word in the header"
    if (only_rise or fall_from_whole) and are_shares and _exceed_the_whole(counts):
        raise table.error(
            f"the shares in {shown(column)} add up to over 100%. {advice}; else call it 'count'."
        )
    if only_rise and (reach_the_whole or len(counts) > 3):
        warn(
            f"{table.name}: {shown(column)} never falls, but was taken for each bracket's own."
            f" {advice}."
        )
    return counts


def _holds_shares(table: Table, column: str) -> bool:
    return bool(_SHARE_WORDS.search(fold(column) + "".join(table.text(column))))


def _reach_the_whole(figures: Floats) -> bool:
    """Whether the largest figure is 1 or 100."""
    return bool(np.isclose(figures.max(initial=0), [1, 100], rtol=0.005).any())


def _exceed_the_whole(figures: Floats) -> bool:
    """Whether each figure could be a share, but together they are clearly over 100%."""
    whole = 1 if figures.max() < 1.01 else 100
    return bool(figures.max() < 1.01 * whole < figures.sum() / 1.05)
