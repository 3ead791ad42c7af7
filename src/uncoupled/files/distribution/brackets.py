"""Brackets with counts. Their edges are two columns, or labels such as "$10,000 to $14,999"."""

import re
from dataclasses import replace

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.errors import InputError, counted, shown, warn
from uncoupled.files.numerals import CURRENCIES, is_number, parse
from uncoupled.files.spelling import each, fold, keyword
from uncoupled.files.tables import Table
from uncoupled.marginals.brackets import BracketError, BracketMarginal

COUNT = "counts?|n|freq|frequency|weights?|share|percent|proportion|households|people|number(of.*)?"
ONE_POPULATION = "If the file holds several populations, choose one with --marginal-where COLUMN=VALUE."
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
_EDGE = rf"(-?[{CURRENCIES}]? ?-?\d(?:[\d.,' ]*\d)?k? ?[{CURRENCIES}]?)"
_TO = "-|–|—|to|and|(?:to |and |but )?(?:under|less than)"
_CLOSED = re.compile(rf"(?:from |between )?{_EDGE} ?(?:{_TO}) ?{_EDGE}")
_INTERVAL = re.compile(r"[\[(] ?(-?[\d.]+|-inf), ?(-?[\d.]+|inf) ?[\])]")
_BELOW = re.compile(
    rf"(?:under|below|less than|up to|<=?|≤|.* to (?=.* or loss)) ?{_EDGE}(?:or loss)?"
    rf"|{_EDGE} ?(?:or|and) (?:less|under|below)"
)
_ABOVE = re.compile(
    rf"(?:over|above|more than|>=?|≥) ?{_EDGE}|{_EDGE} ?(?:\+|(?:or|and) (?:more|over|above|up|older))"
)
_SUMMARY = r"(grand)?total.*|.*total|all\D*|(median|mean|average)\D*"

Reading = tuple[BracketMarginal, str]


def is_brackets(table: Table, column: str) -> bool:
    """Whether a column of text is meant for brackets, even if some of them cannot be read."""
    cells = table.select(slice(1000)).text(column)
    share = np.mean([bool(_edges(cell) or re.search(r"\d [a-zà]{1,5} \D?\d", cell)) for cell in cells])
    return bool(share > 0.5 or (share > 0 and len(set(cells)) == len(table) < 100))


def numeric_brackets(table: Table, lower: str, upper: str, count: str) -> Reading:
    table = table.without(_summaries(table, lower), "with a total, a mean or a median")
    edges = (table.numbers(column, missing=_OPEN) for column in table.find_all(lower, upper, count)[:2])
    return _reading(table, *edges, count=count, source=f"from {shown(lower)} to {shown(upper)}")


def labelled_brackets(table: Table, label: str, count: str) -> Reading:
    is_bracket, summary = (
        each(lambda cell: bool(_edges(cell)), table.text(label), bool),
        _summaries(table, label),
    )
    heading = ~is_bracket & ~each(is_number, table.text(count), bool)  # Also units and footnotes.
    # A summary below the last bracket ends the table.
    appendix = np.cumsum(summary & (np.cumsum(is_bracket) == is_bracket.sum()) & is_bracket.any()) > 0
    table = table.without(heading | summary | appendix, "with a heading, a total or another summary")
    # Nobody writes a bracket's edge as 10.000 for ten. That settles the counts' thousands too.
    if not table.decimal and (thousands := re.search(r"\d([.,])000\b", " ".join(table.text(label)))):
        table = replace(table, decimal="." if thousands[1] == "," else ",")
    written = [edge for cell in table.text(label) for edge in _edges(cell) or ("?", "?")]
    readings = [
        np.reshape([_value(edge, mark) for edge in written], (-1, 2)) for mark in table.decimal or ".,"
    ]
    edges, *others = sorted(readings, key=lambda reading: np.isnan(reading).sum())
    cure = "Write it like '10 to 19', 'under 10' or '20 or more', or delete the row."
    table.refuse(np.isnan(edges).any(axis=1), label, f"is not a bracket. {cure}")
    if others and not np.isnan(others[0]).any():
        cure = "Name the decimal mark (--decimal . or --decimal ,)."
        table.refuse((edges != others[0]).any(axis=1), label, f"is ambiguous. {cure}")
    return _reading(
        table, *np.where(np.isinf(edges), np.nan, edges).T, count=count, source=f"in {shown(label)}"
    )


def counted_values(table: Table, value: str, count: str) -> Reading:
    values = table.complete(value)
    marginal = _reading(table, values, values, count=count, source="")[0]
    return marginal, f"{counted(len(table), 'value')} of {shown(value)}, counted in {shown(count)}"


def _summaries(table: Table, column: str) -> np.ndarray:
    return each(
        lambda cell: bool(re.fullmatch(_SUMMARY, keyword(cell.partition("(")[0]))), table.text(column), bool
    )


def _reading(table: Table, lower: Floats, upper: Floats, *, count: str, source: str) -> Reading:
    counts, cumulative = _counts(table, count, np.argsort(np.nan_to_num(lower, nan=-np.inf), kind="stable"))
    try:
        marginal = BracketMarginal(lower, upper, counts)
    except BracketError as error:
        hint = f" {ONE_POPULATION}" if len(np.unique(lower)) < len(lower) else ""
        raise InputError(
            f"{table.name}, {table.place(error.position)}: the bracket {error.problem}{hint}"
        ) from None
    text = (
        f"{counted(len(table), 'bracket')} {source}, counted {'cumulatively ' * cumulative}in {shown(count)}"
    )
    for end, edges, k in (("bottom", lower, 0), ("top", upper, -1)):
        if np.isnan(edges).any():
            text += f"; the open {end} holds {marginal.counts[k] / marginal.counts.sum():.1%}"
    return marginal, text


def _counts(table: Table, column: str, order: np.ndarray) -> tuple[Floats, bool]:
    """Each bracket's own count, and whether the column is cumulative. `order` goes up the brackets."""
    counts, name = table.counts(column), fold(column)
    steps = np.diff(counts[order], prepend=0)
    whole = np.isclose(counts.max(initial=0), [1, 100], rtol=0.005).any()
    shares = bool(
        re.search("share|percent|pct|proportion|fraction|cdf|%", name + "".join(table.text(column)))
    )
    where, cure = (
        f"{table.name}, column {shown(column)}",
        "If they are cumulative, put that word in the header",
    )
    if re.search(r"(?<![a-z])(cum|accum|kum|running|e?cdf)|(at|or) (below|less)", name):
        table.select(order).refuse(
            steps < 0, column, f"is below the cumulative count before it. {ONE_POPULATION}"
        )
        if shares and not whole:
            raise InputError(f"{where}: the cumulative shares do not end at 100%. Add the top bracket.")
        return steps[np.argsort(order)], True
    # Figures that only ever rise, or that fall from 100%, are more often cumulative than not.
    varied = len(counts) > 2 and np.ptp(counts) > 0
    rising, falling = varied and (steps >= 0).all(), varied and whole and (steps[1:] <= 0).all()
    full = 1 if counts.max(initial=0) < 1.01 else 100
    too_much = counts.max(initial=0) < 1.01 * full < counts.sum() / 1.05
    if (rising or falling) and too_much and (shares or (whole and column not in table.matching(COUNT))):
        raise InputError(f"{where}: the shares add up to over 100%. {cure}; otherwise call it 'count'.")
    if rising and (whole or len(counts) > 3):
        warn(f"{where}: the figures never fall, and were taken for each bracket's own count. {cure}.")
    return counts, False


def _edges(label: str) -> tuple[str, str] | None:
    """The two edges as they are written, with "" for an open one."""
    label = re.sub(r" (years?|dollars|euros?|usd|eur)\b", "", fold(label[:200])).rstrip(". …:")
    label = re.sub(r"^[.…]{2,} ?", "", label)  # Dots indent the rows of printed tables.
    if found := _CLOSED.fullmatch(label) or _INTERVAL.fullmatch(label):
        lower, upper = ("" if "inf" in edge else edge.strip() for edge in found.groups())
        shared_unit = upper.endswith("k") and re.fullmatch(r"\D?[\d.]{1,3}", lower)  # As in "10-20k".
        return lower + "k" if shared_unit else lower, upper
    if found := _BELOW.fullmatch(label):
        return "", (found[1] or found[2]).strip()
    if found := _ABOVE.fullmatch(label):
        return (found[1] or found[2]).strip(), ""
    return None


def _value(edge: str, decimal: str) -> float:
    """NaN if the edge is no number, and infinite if it is open."""
    return parse(edge.replace("k", ""), decimal) * (1000 if "k" in edge else 1) if edge else np.inf
