"""The layouts of a file of comparisons: recognised from the header, or named by the user."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from uncoupled.files.errors import InputError, counted, listed, shown
from uncoupled.files.judgements import Judgements, read_counts
from uncoupled.files.names import distinct, matching, named
from uncoupled.files.outcomes import RIGHT, TIE, UNANSWERED, read_flags, read_outcomes
from uncoupled.files.rankings import read_rankings
from uncoupled.files.spelling import keyword
from uncoupled.files.table import Table

_THING = "(?:item|id|model|player|team|candidate|option|object|image|script)?"
_ORDERED = [
    ("winner", "loser"),
    ("chosen", "notchosen|rejected"),
    ("larger", "smaller"),
    ("higher", "lower"),
]
_SIDES = [("left", "right"), ("a", "b"), ("i", "j"), ("first", "second"), ("1", "2")]
_OUTCOME = ("winner(id)?|chosen", "label|outcome|result|choice|preferred|preference")
_JUDGE = "(judge|rater|ranker|worker|annotator|respondent|voter|reviewer|assessor)(id)?"
_FLAGS = (
    "Name the columns with --winner and --loser; --left, --right and --outcome; "
    "--left, --right and --wins; or --judge, --item and --rank."
)


@dataclass(frozen=True)
class Layout:
    """The part that each column plays. The fields are the command line's flags."""

    winner: str | None = None
    loser: str | None = None
    left: str | None = None
    right: str | None = None
    outcome: str | None = None
    outcome_codes: Sequence[str] = ()
    wins: Sequence[str] = ()
    weight: str | None = None
    judge: Sequence[str] = ()
    item: str | None = None
    rank: str | None = None
    rank_one: str | None = None


def read_judgements(table: Table, given: Layout) -> Judgements:
    kinds = {
        _ranked: any((given.judge, given.item, given.rank, given.rank_one)),
        _counted: bool(given.wins),
        _sided: bool(
            given.outcome or given.outcome_codes or ((given.left or given.right) and not given.wins)
        ),
        _ordered: bool(given.winner or given.loser),
    }
    asked = [read for read, flagged in kinds.items() if flagged]
    if len(asked) > 1 or (given.weight and (kinds[_ranked] or kinds[_counted])):
        raise InputError(f"{table.name}: the flags belong to different layouts. {_FLAGS}")
    for column in filter(None, (given.winner, given.loser, given.left, given.right, given.item, given.rank)):
        table.find(column)
    if asked == [_sided] and not (given.outcome or given.outcome_codes):
        asked.append(_counted)
    for read in asked or (_sided, _ordered, _counted, _ranked):
        if judgements := read(table, given):
            return judgements
    raise InputError(
        f"{table.name}: the header ({listed(table.columns)}) does not show which item is the larger. {_FLAGS}"
    )


def _ordered(table: Table, given: Layout) -> Judgements | None:
    if not (columns := _two_columns(table, given.winner, given.loser, _ORDERED, "--winner and --loser")):
        return None
    layout = f"{shown(columns[0])} is larger than {shown(columns[1])}"
    judgements = _pairs(table, columns, layout)
    if tie := named(table, "one column of ties", "(is)?(tie|tied|draw|equal)"):
        judgements.ties = read_flags(table, tie) == 1
        judgements.layout += f", except where {shown(tie)} marks a tie"
        judgements.columns.append(tie)
    return _weighted(judgements, given)


def _sided(table: Table, given: Layout) -> Judgements | None:
    columns = _two_columns(table, given.left, given.right, _SIDES, "--left and --right")
    if not columns or not (outcome := given.outcome or named(table, "--outcome", *_OUTCOME)):
        return None
    left, right, outcome = distinct(table, *columns, outcome)
    sides, reading = read_outcomes(table, left, right, outcome, given.outcome_codes)
    if (blank := sides == UNANSWERED).any():
        table.notes.append(
            f"{table.name}: left out {counted(blank.sum(), 'row')} with nothing in {shown(outcome)}, "
            f"first at {table.place(int(np.argmax(blank)))}. If they are ties, write 'tie'."
        )
        table.keep(~blank)
        sides = sides[~blank]
    judgements = _pairs(
        table, columns, f"{shown(left)} against {shown(right)}, with {shown(outcome)} {reading}"
    )
    judgements.pairs[sides == RIGHT] = judgements.pairs[sides == RIGHT, ::-1]
    judgements.ties = sides == TIE
    judgements.columns.append(outcome)
    return _weighted(judgements, given)


def _counted(table: Table, given: Layout) -> Judgements | None:
    if not (columns := _two_columns(table, given.left, given.right, _SIDES, "--left and --right")):
        return None
    wins = list(given.wins)
    for side in () if wins else map(keyword, columns):
        wins += matching(table, f"wins?(of|for)?({side}|{side[-1]})|({side}|{side[-1]})wins?")
    if len(wins) != 2:
        return None
    wins = distinct(table, *columns, *wins)[2:]
    layout = f"{shown(columns[0])} won {shown(wins[0])} times, and {shown(columns[1])} {shown(wins[1])} times"
    if ties := named(table, "one column of ties", "(ties?|draws?)"):
        wins.append(ties)
        layout += f", with {shown(ties)} ties"
    once = _pairs(table, columns, layout)
    counts = np.column_stack([read_counts(table, column) for column in wins])
    rows, kinds = np.nonzero(counts)
    return replace(
        once,
        columns=columns + wins,
        pairs=np.where((kinds == 1)[:, None], once.pairs[rows, ::-1], once.pairs[rows]),
        ties=kinds == 2,
        weights=counts[rows, kinds],
        rows=rows,
    )


def _ranked(table: Table, given: Layout) -> Judgements | None:
    rank = given.rank or named(table, "--rank", "rank|ranking", "position|place")
    item = rank and (given.item or named(table, "--item", "item(id)?", "id|name|(candidate|household)(id)?"))
    if not (rank and item):
        return None
    judges = list(given.judge) or list(filter(None, [named(table, "--judge", _JUDGE)]))
    if not judges and len(table.columns) > 2:
        raise InputError(
            f"{table.name}: which of {listed(table.columns)} is the judge? Name it with --judge."
        )
    *judges, item, rank = distinct(table, *judges, item, rank)
    return read_rankings(table, judges, item, rank, given.rank_one)


def _two_columns(
    table: Table, first: str | None, second: str | None, names: list[tuple[str, str]], flags: str
) -> list[str]:
    if first and second:
        return distinct(table, first, second)
    for words in names:
        one, other = (
            [given] if given else matching(table, f"{_THING}(?:{word}){_THING}(?:name)?")
            for given, word in zip((first, second), words, strict=True)
        )
        if one and other:
            if len(one + other) > 2:
                raise InputError(f"{table.name}: any of {listed(one + other)} could be the ids. Use {flags}.")
            return distinct(table, *one, *other)
    return []


def _pairs(table: Table, columns: list[str], layout: str) -> Judgements:
    codes, ids = pd.factorize(np.column_stack([table.text(column) for column in columns]).ravel())
    n = len(table)
    return Judgements(
        table,
        layout,
        list(columns),
        ids,
        codes.reshape(n, 2),
        np.zeros(n, dtype=bool),
        np.ones(n),
        np.arange(n),
    )


def _weighted(judgements: Judgements, given: Layout) -> Judgements:
    table = judgements.table
    if weight := given.weight or named(table, "--weight", "weights?", "counts?|freq|frequency"):
        weight = distinct(table, *judgements.columns, weight)[-1]
        judgements.weights = read_counts(table, weight)
        judgements.layout += f", weighted by {shown(weight)}"
        judgements.columns.append(weight)
    return judgements
