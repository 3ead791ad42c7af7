"""Choosing the layout that fits a table and the flags, and adding its weights and judges."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from uncoupled.files.cures import as_flag
from uncoupled.files.errors import MismatchError, listed
from uncoupled.files.layouts import pairs, rankings
from uncoupled.files.layouts.captions import without_extra_headers
from uncoupled.files.layouts.columns import (
    find_judge_columns,
    find_left_and_right,
    group_rows,
    judge_names,
)
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.spelling import map_cells
from uncoupled.files.tables import Table
from uncoupled.files.tables.nested import paths_in

Layout = Callable[[Table, Flags], Verdicts | None]

_ROW_FLAGS = {"weight", "ranked_within"}
# Each layout, in the order in which they are tried, with the flags that it takes beside --judge.
_FLAGS_OF_LAYOUT: dict[Layout, set[str]] = {
    pairs.pair_and_outcome: {"left", "right", "outcome", "outcome_codes", "grades", *_ROW_FLAGS},
    pairs.winner_and_loser: {"winner", "loser", "ties", *_ROW_FLAGS},
    pairs.counts_of_wins: {"left", "right", "wins", "ties"},
    rankings.row_for_each_rank: {"item", "rank", "rank_one", "unranked", "ranked_within"},
    rankings.best_and_worst: {"best", "worst", "options", "item", *_ROW_FLAGS},
    pairs.two_scores: {"left", "right", "scores", "winning_score", "weight"},
    rankings.items_in_order: {"order", "options", "rank_one", "weight"},
    pairs.matrix_of_wins: {"matrix_winner"},
    rankings.columns_of_ranks: {"item", "ranks", "rank_one", "unranked", *_ROW_FLAGS},
}
_GENERAL_ADVICE = (
    "Name the columns: --winner and --loser; or --left, --right and --outcome; or, for rankings,"
    " --rank-one and either --ranks (the cells are ranks) or --order (they are items). If the file"
    " has no header, add --no-header, and number them from 1."
)


def read_verdicts(table: Table, flags: Flags) -> Verdicts:
    """The verdicts, in the first layout that fits both the table and the flags."""
    try:
        return _read_first_fitting_layout(table, flags)
    except MismatchError as error:
        if paths := paths_in(table, table.columns):
            advice = f"A column may also be a path into the JSON: {listed(paths, 30)}."
            raise MismatchError(f"{error.problem} {advice}", error.cures) from None
        raise


def _read_first_fitting_layout(table: Table, flags: Flags) -> Verdicts:
    given = _layout_flags(flags)
    layouts = [layout for layout, allowed in _FLAGS_OF_LAYOUT.items() if given <= allowed]
    if not layouts:
        raise table.error(f"{_spell_flags(given)} belong to different layouts. Use those of one.")
    for column in (flags.winner, flags.loser, flags.left, flags.right, flags.item, flags.rank):
        if column:
            table.find(column)  # A column that is not there gets an error of its own.
    table = without_extra_headers(table, holds_rankings=bool(flags.rank_one))
    for layout in layouts:
        if verdicts := layout(table, flags):
            verdicts = _with_aliases(verdicts)
            if "weight" in _FLAGS_OF_LAYOUT[layout]:
                verdicts = _with_weights(verdicts, flags)
            return _with_judges_and_rankings(verdicts, flags)
    raise _no_layout_error(table, flags, layouts)


def _layout_flags(flags: Flags) -> set[str]:
    """The flags that were given, less --judge, which every layout takes."""
    return flags.given() - {"judge"}


def _spell_flags(names: set[str]) -> str:
    return ", ".join(map(as_flag, sorted(names)))


def _no_layout_error(table: Table, flags: Flags, tried: list[Layout]) -> MismatchError:
    """The error for a table that no layout fits, with the most specific advice that applies."""
    subject = f"the header ({listed(table.columns)})"
    if given := _layout_flags(flags):
        subject += f" with {_spell_flags(given)}"
    problem = f"{table.name}: {subject} does not show which item is the larger."
    pair = find_left_and_right(table, flags)
    if pair and tried == [pairs.two_scores]:
        advice = f"Name the columns that hold the scores of {listed(pair)} with --scores."
        return MismatchError(f"{problem} {advice}")
    if pair and not flags.rank_one:
        advice = f"Name the column that chooses between {listed(pair)} with --outcome"
        return MismatchError(f"{problem} {advice}, or two with --wins.")
    may_be_rankings = any("rank_one" in _FLAGS_OF_LAYOUT[layout] for layout in tried)
    cures = rankings.ranking_cures(table, flags) if may_be_rankings else []
    if cures:
        return MismatchError(problem, cures)
    return MismatchError(f"{problem} {_GENERAL_ADVICE}")


def _with_aliases(verdicts: Verdicts) -> Verdicts:
    """Call the items by their names, if the table gives them by number."""
    aliases = verdicts.source.aliases
    if not aliases:
        return verdicts
    names = map_cells(lambda number: aliases.get(number, number), verdicts.ids)
    return replace(verdicts, ids=names)


def _with_weights(verdicts: Verdicts, flags: Flags) -> Verdicts:
    table = verdicts.source
    name = flags.weight or table.named("--weight", "weights?", "counts?|freq|frequency")
    if not name:
        return verdicts
    verdicts = replace(verdicts, weights=table.counts(name))
    verdicts = _also_using(verdicts, [table.find(name)], ", weighted by")
    if verdicts.rankings is None:
        return verdicts
    _, first_of_each_ranking = np.unique(verdicts.rankings, return_index=True)
    total = verdicts.weights[first_of_each_ranking].sum()
    return replace(verdicts, meaning=f"{verdicts.meaning}, which makes {total:,.10g} rankings")


def _with_judges_and_rankings(verdicts: Verdicts, flags: Flags) -> Verdicts:
    """Add each verdict's judge and ranking from their columns, unless the layout has read them."""
    table = verdicts.source
    judges = find_judge_columns(table, flags, *verdicts.columns) if verdicts.judges is None else []
    if judges:
        verdicts = replace(verdicts, judges=judge_names(table, judges))
        verdicts = _also_using(verdicts, judges, "; judged by")

    within = table.find_all(*flags.ranked_within) or table.matching("ranking(id)?")
    within = [column for column in within if column not in verdicts.columns]
    if verdicts.rankings is not None or not within or not len(table):
        return verdicts
    groups = group_rows(table, judges + within, allow_empty=True)
    larger, smaller = verdicts.ids[verdicts.pairs].T
    is_repeat = pd.MultiIndex.from_arrays([groups, larger, smaller]).duplicated()
    # A ranking states each pair once, so a column under which many recur names something else.
    if flags.ranked_within or is_repeat.mean() < 0.1:
        return _also_using(replace(verdicts, rankings=groups), within, "; from the rankings in")
    return verdicts


def _also_using(verdicts: Verdicts, columns: list[str], words: str) -> Verdicts:
    """Record that more columns were used, and add these words about them to the meaning."""
    return replace(
        verdicts,
        meaning=f"{verdicts.meaning}{words} {listed(columns)}",
        columns=verdicts.source.find_all(*verdicts.columns, *columns),
    )
