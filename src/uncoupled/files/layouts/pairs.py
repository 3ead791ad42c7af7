"""The layouts that state pairs. Each gives, for every pair, the wins of each side and the ties."""

import re
from dataclasses import replace

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files import limits
from uncoupled.files.errors import InputError, listed, shown
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.outcomes import LEFT, RIGHT, TIE, read_outcomes, yes_or_no
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.numerals import is_number
from uncoupled.files.spelling import Texts, fold, keyword
from uncoupled.files.tables import Table

_THING = "(?:item|id|model|player|team|candidate|option|object|image|script)?"
_ORDERED = [("winner", "loser"), ("chosen", "notchosen|rejected"), ("larger", "smaller"), ("higher", "lower")]
_SIDES = [("left", "right"), ("a", "b"), ("i", "j"), ("first", "second"), ("1", "2"), ("home", "away")]
_OUTCOME = ("winner(id)?|chosen", "label|outcome|result|choice|preferred|preference")


def winner_and_loser(table: Table, given: Flags) -> Verdicts | None:
    if not (columns := two_columns(table, given.winner, given.loser, _ORDERED, "--winner and --loser")):
        return None
    meaning = f"{shown(columns[0])} is larger than {shown(columns[1])}"
    sides = np.full(len(table), LEFT)
    if tie := table.named("one column of ties", "(is)?(tie|tied|draw|equal)"):
        tied = yes_or_no(table.text(tie))
        table.refuse(np.isnan(tied), tie, "is not clear. Write yes or no.")
        sides[tied == 1] = TIE
        meaning, columns = f"{meaning}, except where {shown(tie)} marks a tie", [*columns, tie]
    return replace(_from_sides(table, columns, sides, meaning), left_won=None)


def pair_and_outcome(table: Table, given: Flags) -> Verdicts | None:
    if not (pair := _pair(table, given)) or not (
        outcome := given.outcome or table.named("--outcome", *_OUTCOME)
    ):
        return None
    left, right, outcome = columns = table.find_all(*pair, outcome)
    sides, reading = read_outcomes(table, left, right, outcome, given)
    return _from_sides(
        table, columns, sides, f"{shown(left)} against {shown(right)}, with {shown(outcome)} {reading}"
    )


def two_scores(table: Table, given: Flags) -> Verdicts | None:
    pair = _pair(table, given)
    if not pair or not (scores := given.scores or _for_each_side(table, pair, "scores?|goals|points|pts")):
        return None
    *_, first, second = columns = table.find_all(*pair, *scores)
    if not given.winning_score:
        raise InputError(
            f"{table.name}: {listed([first, second])} do not show which direction wins. Use --winning-score "
            "higher if the item with the higher score has the larger target, or --winning-score lower."
        )
    sides = np.sign(table.numbers(first) - table.numbers(second)) * (
        1 if given.winning_score == "higher" else -1
    )
    meaning = f"{shown(pair[0])} scores {shown(first)} and {shown(pair[1])} {shown(second)}"
    return _from_sides(table, columns, sides, f"{meaning}; the {given.winning_score} score wins")


def counts_of_wins(table: Table, given: Flags) -> Verdicts | None:
    """Also a yes or no column for each possible winner, which counts one win."""
    pair = _pair(table, given)
    if not pair or not (wins := given.wins or _for_each_side(table, pair, "wins?|winner|won")):
        return None
    ties = table.named("one column of ties", "(winner|is)?(ties?|draws?)")
    columns = table.find_all(*pair, *wins, *filter(None, [ties]))
    answered = np.logical_or.reduce([table.filled(column) for column in columns[2:]])
    rows, counts = table.select(answered), np.zeros((len(table), 3))
    for k, column in enumerate(columns[2:]):
        marks = yes_or_no(rows.text(column))
        counts[answered, k] = rows.counts(column) if np.isnan(marks).any() else marks
    single = (counts.sum(axis=1) <= 1).all()
    counts[~counts.any(axis=1) if single else ~answered] = np.nan
    meaning = "{0} won {2} times, and {1} {3} times".format(*map(shown, columns))
    verdicts = _from_counts(
        table, _ids(table, pair), counts, columns, meaning + (f", with {shown(ties)} ties" if ties else "")
    )
    # Totals are mostly listed in some order of the items, which is not where they were shown.
    sided = single or any(side in keyword(columns[0]) for side in ("left", "home"))
    return verdicts if sided else replace(verdicts, left_won=None)


def matrix_of_wins(table: Table, given: Flags) -> Verdicts | None:
    label, *names = table.columns
    if len(table) > limits.COLUMNS:
        return None
    if given.matrix_winner and is_number(label):
        raise InputError(
            f"{table.name}: a matrix needs the items' ids in its first row and column. Add them."
        )
    labels = table.text(label)
    spelled = {fold(item): item for item in labels} | {item: item for item in labels}
    items = {name: spelled.get(name) or spelled.get(fold(name)) for name in names}
    if sum(map(bool, items.values())) < max(1 if given.matrix_winner else 2, len(names) / 2):
        return None
    if not given.matrix_winner:
        raise InputError(
            f"{table.name} looks like a matrix of wins, which does not show which direction wins. Use "
            "--matrix-winner row if a cell counts its row's wins over its column, or --matrix-winner column."
        )
    # An item that never won has no row in a cross-table. Margins and remarks have none either.
    names = [name for name in names if items[name] or (table.is_numeric(name) and not _is_margin(name))]
    opponents = np.array([items[name] or name for name in names], dtype=object)
    table = table.select(np.array([item in opponents or not _is_margin(item) for item in labels]))
    labels = table.text(label)
    limits.check(
        len(table) * len(names), limits.PAIRS, table.name, "cells in its matrix", "List the pairs instead."
    )
    cells = np.zeros((len(table), len(names)))
    for k, name in enumerate(names):
        played = labels != opponents[k]
        played[played] = ~np.isnan(table.select(played).numbers(name))
        cells[played, k] = table.select(played).counts(name)
    i, j = np.nonzero(cells)
    counts = np.outer(cells[i, j], [1, 0, 0] if given.matrix_winner == "row" else [0, 1, 0])
    ids = np.column_stack([labels[i], opponents[j]])
    meaning = f"a matrix, in which a cell counts the wins of its {given.matrix_winner}"
    return replace(_from_counts(table.select(i), ids, counts, [label, *names], meaning), left_won=None)


def two_columns(
    table: Table, first: str | None, second: str | None, names: list[tuple[str, str]], flags: str
) -> list[str]:
    """The two columns that the user gave, or that have one of these pairs of names."""
    if first and second:
        return table.find_all(first, second)
    for words in names:
        one, other = (
            [given] if given else table.matching(f"{_THING}(?:{word}){_THING}(?:name)?")
            for given, word in zip((first, second), words, strict=True)
        )
        if one and other:
            if len(one + other) > 2:
                raise InputError(f"{table.name}: any of {listed(one + other)} could be the ids. Use {flags}.")
            return table.find_all(*one, *other)
    return []


def _is_margin(name: str) -> bool:
    return bool(re.fullmatch("(grand)?totals?|sum|all|(total)?(wins|losses)|points|rank", keyword(name)))


def _pair(table: Table, given: Flags) -> list[str]:
    return two_columns(table, given.left, given.right, _SIDES, "--left and --right")


def _for_each_side(table: Table, pair: list[str], words: str) -> list[str]:
    """The columns such as wins_a and wins_b, for a pair such as model_a and model_b."""
    found = []
    for name, usual in zip(map(keyword, pair), zip(*_SIDES, strict=True), strict=True):
        side = "|".join([name, *(word for word in usual if len(word) > 1 and word in name), name[-1:]])
        found += table.matching(f"({words})(of|for)?({side})|({side})({words})")
    return found if len(found) == 2 else []


def _ids(table: Table, columns: list[str]) -> Texts:
    return np.column_stack([table.text(column) for column in columns[:2]])


def _from_sides(table: Table, columns: list[str], sides: Floats, meaning: str) -> Verdicts:
    counts = (sides[:, None] == [LEFT, RIGHT, TIE]).astype(float)
    counts[np.isnan(sides)] = np.nan
    return _from_counts(table, _ids(table, columns), counts, columns, meaning)


def _from_counts(table: Table, ids: Texts, counts: Floats, columns: list[str], meaning: str) -> Verdicts:
    """`counts` holds each row's wins on the left, wins on the right and ties; or NaN if it was left blank."""
    blank = np.isnan(counts[:, 0])
    table, counts = table.without(blank, "with no outcome"), counts[~blank]
    rows, kinds = np.nonzero(counts)
    pairs, left_won = 2 * rows[:, None] + [0, 1], kinds != 1
    return Verdicts(
        table.select(rows),
        meaning,
        columns,
        ids[~blank].ravel(),
        pairs=np.where(left_won[:, None], pairs, pairs[:, ::-1]),
        ties=kinds == 2,
        weights=counts[rows, kinds],
        left_won=left_won,
        n_blank=int(blank.sum()),
        blank_pairs=ids[blank],
    )
