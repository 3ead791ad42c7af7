"""The second step: a table becomes verdicts. Its layout is recognised from the header, or named by flags."""

from collections.abc import Callable
from dataclasses import replace

from uncoupled.files.errors import InputError, MismatchError, listed, shown, warn
from uncoupled.files.layouts import orders, pairs, ranks
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.verdicts import Verdicts, judge_columns, judge_names
from uncoupled.files.tables import Table

__all__ = ["Flags", "Verdicts", "read_verdicts"]

# Each layout, in the order in which they are tried, with the flags that it takes beside --judge.
_LAYOUTS: dict[Callable[[Table, Flags], Verdicts | None], set[str]] = {
    pairs.pair_and_outcome: {"left", "right", "outcome", "outcome_codes", "grades", "weight"},
    pairs.winner_and_loser: {"winner", "loser", "weight"},
    pairs.counts_of_wins: {"left", "right", "wins"},
    ranks.row_for_each_rank: {"item", "rank", "rank_one", "ranked_within"},
    orders.best_and_worst: {"best", "worst", "options", "item", "ranked_within", "weight"},
    pairs.two_scores: {"left", "right", "scores", "winning_score", "weight"},
    orders.items_in_order: {"order", "rank_one", "weight"},
    pairs.matrix_of_wins: {"matrix_winner"},
    ranks.columns_of_ranks: {"item", "ranks", "rank_one", "ranked_within", "weight"},
}
_CURE = (
    "Name the columns: --winner and --loser; or --left, --right and --outcome; or, for rankings, --rank-one "
    "and either --ranks (the cells are ranks) or --order (they are items). "
    "--help lists every layout. If the file has no header, add --no-header, and number them from 1."
)


def read_verdicts(table: Table, given: Flags) -> Verdicts:
    used = {flag for flag, value in vars(given).items() if value} - {"judge"}
    named = ", ".join(f"--{flag.replace('_', '-')}" for flag in sorted(used))
    if not (layouts := [layout for layout, flags in _LAYOUTS.items() if used <= flags]):
        raise InputError(f"{table.name}: {named} belong to different layouts. Use those of one: see --help.")
    for column in filter(None, (given.winner, given.loser, given.left, given.right, given.item, given.rank)):
        table.find(column)
    for layout in layouts:
        if verdicts := layout(table, given):
            if "weight" in _LAYOUTS[layout]:
                verdicts = _with_weights(verdicts, given)
            _warn_of_pooling(verdicts)
            return _with_judges(verdicts, given)
    header, alone = listed(table.columns), f" with {named}" * bool(used)
    raise MismatchError(
        f"{table.name}: the header ({header}){alone} does not show which item is the larger. {_CURE}"
    )


def _with_weights(verdicts: Verdicts, given: Flags) -> Verdicts:
    table = verdicts.source
    if not (column := given.weight or table.named("--weight", "weights?", "counts?|freq|frequency")):
        return verdicts
    *_, column = columns = table.find_all(*verdicts.columns, column)
    meaning = f"{verdicts.meaning}, weighted by {shown(column)}"
    return replace(verdicts, weights=table.counts(column), meaning=meaning, columns=columns)


def _with_judges(verdicts: Verdicts, given: Flags) -> Verdicts:
    if verdicts.judges is not None or not (
        judges := judge_columns(verdicts.source, given, *verdicts.columns)
    ):
        return verdicts
    return replace(
        verdicts,
        judges=judge_names(verdicts.source, judges),
        meaning=f"{verdicts.meaning}; judged by {listed(judges)}",
        columns=verdicts.columns + judges,
    )


def _warn_of_pooling(verdicts: Verdicts) -> None:
    table = verdicts.source
    for column in table.matching("question|criterion|attribute|dimension|trait"):
        if (
            column not in verdicts.columns
            and not table.is_numeric(column)
            and len(set(table.text(column))) > 1
        ):
            cure = "If they ask different things, choose one with --where COLUMN=VALUE."
            warn(f"{table.name}: the rows of every {shown(column)} are pooled. {cure}")
