"""The layouts that have a pair in each row. They differ in how they say which item won."""

import re
from dataclasses import replace

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.errors import listed, shown
from uncoupled.files.layouts.columns import (
    SIDE_NAMES,
    WINNER_AND_LOSER_NAMES,
    find_left_and_right,
    find_two_columns,
)
from uncoupled.files.layouts.flags import Flags, direction
from uncoupled.files.layouts.marks import MARKS, read_marks
from uncoupled.files.layouts.options import resolve_option_labels
from uncoupled.files.layouts.pairs.counts import (
    LEFT,
    OUTCOMES,
    TIE,
    pair_ids,
    verdicts_from_counts,
    verdicts_from_outcomes,
)
from uncoupled.files.layouts.pairs.outcomes import read_outcomes
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.missing import is_missing
from uncoupled.files.spelling import fold, keyword, map_cells
from uncoupled.files.tables import Table

_OUTCOME_NAMES = ("winner(id)?|chosen", "label|outcome|result|choice|preferred|preference")
_VOTE = "([-+]?[01]|left|right|tie)"
_SEVERAL_VOTES = re.compile(rf"\[?{_VOTE}([,;| ] ?{_VOTE}){{2,}}]?$")


def winner_and_loser(table: Table, flags: Flags) -> Verdicts | None:
    """Read rows such as `winner=oak, loser=elm`, beside which a column may mark ties."""
    given = (flags.winner, flags.loser)
    columns = find_two_columns(table, given, WINNER_AND_LOSER_NAMES, "--winner and --loser")
    if not columns:
        return None
    table = _rows_with_a_pair(table, columns)
    meaning = f"{shown(columns[0])} is larger than {shown(columns[1])}"
    outcomes = np.full(len(table), LEFT)
    tie = flags.ties or table.named("--ties", "(is)?(tie|tied|draw|equal)")
    if tie:
        outcomes[read_marks(table, tie)] = TIE
        meaning += f", except where {shown(tie)} marks a tie"
        columns = table.find_all(*columns, tie)
    verdicts = verdicts_from_outcomes(table, outcomes, columns, meaning)
    row_of_each_id = np.repeat(np.arange(len(table)), 2)
    ids, options = resolve_option_labels(table, row_of_each_id, verdicts.ids, columns)
    return replace(verdicts, ids=ids, columns=columns + options, left_won=None)


def pair_and_outcome(table: Table, flags: Flags) -> Verdicts | None:
    """Read rows such as `left=elm, right=oak, winner=oak`. The winner may be a side or a code."""
    pair = find_left_and_right(table, flags)
    if not pair:
        return None
    if not flags.outcome:
        _refuse_lists_of_votes(table)
    outcome = flags.outcome or table.named("--outcome", *_OUTCOME_NAMES)
    if not outcome:
        return None
    columns = table.find_all(*pair, outcome)
    left, right, outcome = columns
    table = _rows_with_a_pair(table, pair)
    outcomes, reading = read_outcomes(table, left, right, outcome, flags)
    meaning = f"{shown(left)} against {shown(right)}, with {shown(outcome)} {reading}"
    return verdicts_from_outcomes(table, outcomes, columns, meaning)


def _refuse_lists_of_votes(table: Table) -> None:
    problem = (
        "lists several votes. Give each vote a row, or count each item's wins in a column, and"
        " name the two with --wins."
    )
    for column in table.matching("votes|verdicts|outcomes?"):
        table.refuse(map_cells(_SEVERAL_VOTES.match, table.text(column), bool), column, problem)


def two_scores(table: Table, flags: Flags) -> Verdicts | None:
    """Read rows such as `home=elm, away=oak, home_score=1, away_score=4`, each as one win."""
    pair = find_left_and_right(table, flags)
    if not pair:
        return None
    scores = flags.scores or _column_for_each_side(table, pair, "scores?|goals|points|pts")
    if not scores:
        return None
    columns = table.find_all(*pair, *scores)
    left_score, right_score = columns[-2:]
    table = _rows_with_a_pair(table, pair)
    sign = direction(table, flags, "winning_score")
    outcomes = sign * np.sign(table.amounts(left_score) - table.amounts(right_score))
    meaning = (
        f"{shown(pair[0])} scores {shown(left_score)} and {shown(pair[1])} {shown(right_score)};"
        f" the {flags.winning_score} score wins"
    )
    return verdicts_from_outcomes(table, outcomes, columns, meaning)


def counts_of_wins(table: Table, flags: Flags) -> Verdicts | None:
    """Read rows such as `a=elm, b=oak, wins_a=0, wins_b=3`. A yes there counts as one win."""
    pair = find_left_and_right(table, flags)
    if not pair:
        return None
    wins = flags.wins or _column_for_each_side(table, pair, "wins?|winner|won")
    if not wins:
        return None
    # The second form is like t_ij, beside the columns i and j.
    tie_names = f"(winner|is|n|num)?(ties?|tied|draws?)|t(ies?)?{keyword(''.join(pair))}"
    ties = flags.ties or table.named("--ties", tie_names)
    columns = table.find_all(*pair, *wins, ties)
    table = _rows_with_a_pair(table, pair)
    counts = _read_counts(table, columns[2:])
    has_single_verdicts = (np.nansum(counts, axis=1) <= 1).all()
    if has_single_verdicts:  # Then a row that marks no winner was not answered.
        counts[~counts.any(axis=1)] = np.nan

    left, right, left_wins, right_wins = map(shown, columns[:4])
    meaning = f"{left} won {left_wins} times, and {right} {right_wins} times"
    if ties:
        meaning += f", with {shown(ties)} ties"
    verdicts = verdicts_from_counts(table, pair_ids(table, pair), counts, columns, meaning)
    # Totals are mostly listed in some order of the items, which is not where they were shown.
    shows_sides = has_single_verdicts or re.search("left|home", keyword(pair[0]))
    return verdicts if shows_sides else replace(verdicts, left_won=None)


def _read_counts(table: Table, columns: list[str]) -> Floats:
    """Each row's left wins, right wins and ties; or NaN if all its cells are empty."""
    is_empty = [map_cells(is_missing, table.text(column), bool) for column in columns]
    blank = np.all(is_empty, axis=0)
    answered = table.select(~blank)
    counts = np.zeros((len(table), len(OUTCOMES)))
    counts[blank] = np.nan
    for k, column in enumerate(columns):
        marks = map_cells(lambda cell: MARKS.get(fold(cell), np.nan), answered.text(column), float)
        counts[~blank, k] = answered.counts(column) if np.isnan(marks).any() else marks
    return counts


def _column_for_each_side(table: Table, pair: list[str], words: str) -> list[str]:
    """Two columns such as wins_a and wins_b, for a pair such as model_a and model_b; or none."""
    found = []
    for position, column in enumerate(pair):
        name = keyword(column)
        side_words = [names[position] for names in SIDE_NAMES]
        words_in_name = [word for word in side_words if len(word) > 1 and word in name]
        side = "|".join([name, *words_in_name, name[-1:]])
        found += table.matching(f"({words})(of|for)?({side})|({side})({words})")
    return found if len(found) == 2 else []


def _rows_with_a_pair(table: Table, pair: list[str]) -> Table:
    """Leave out the rows that show no items, such as an experiment's other screens.

    NA may be an item, such as Namibia, but not in a file where some row has it on both sides.
    """
    left, right = map(table.text, pair)
    is_same = left == right
    has_no_pair = np.zeros(len(table), dtype=bool)
    has_no_pair[is_same] = map_cells(is_missing, left[is_same], bool)
    if has_no_pair.all():
        raise table.error(f"no row has a pair in {listed(pair)}. Name the columns that hold them.")
    words_for_no_item = set(left[has_no_pair]) - {""}
    if words_for_no_item:
        for column in pair:
            table = table.rewritten(column, lambda cell: "" if cell in words_for_no_item else cell)
    return table.without(has_no_pair, "with no pair")
