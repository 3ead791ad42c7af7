"""What the user says about a table of comparisons: its columns, and which direction wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from uncoupled.files.cures import Cure
from uncoupled.files.errors import InputError
from uncoupled.files.tables import Table

# No table shows these. For each flag, its two values and what they mean.
_DIRECTIONS = {
    "winning_score": {
        "higher": "the higher score goes with the larger target",
        "lower": "the lower score goes with the larger target",
    },
    "matrix_winner": {
        "row": "a cell counts the wins of its row over its column",
        "column": "a cell counts the wins of its column over its row",
    },
    "rank_one": {
        "highest": "the first item has the largest target",
        "lowest": "the first item has the smallest target",
    },
}


@dataclass(frozen=True)
class Flags:
    """The flags that describe a layout. `read_comparisons` documents each, as a keyword."""

    winner: str | None = None
    loser: str | None = None
    left: str | None = None
    right: str | None = None
    outcome: str | None = None
    outcome_codes: Sequence[str] = ()
    grades: Sequence[str] = ()
    wins: Sequence[str] = ()
    ties: str | None = None
    scores: Sequence[str] = ()
    winning_score: str | None = None
    matrix_winner: str | None = None
    item: str | None = None
    rank: str | None = None
    ranks: Sequence[str] = ()
    order: Sequence[str] = ()
    rank_one: str | None = None
    unranked: Sequence[str] = ()
    ranked_within: Sequence[str] = ()
    best: str | None = None
    worst: str | None = None
    options: Sequence[str] = ()
    judge: Sequence[str] = ()
    weight: str | None = None

    def __post_init__(self) -> None:
        for name, (one, other) in _DIRECTIONS.items():
            if getattr(self, name) not in (None, one, other):
                raise InputError(f"{name} must be {one!r} or {other!r}.")
        for name in ("grades", "wins", "scores"):
            if len(getattr(self, name)) not in (0, 2):
                raise InputError(f"{name} takes two values, for the left and the right item.")

    def given(self) -> set[str]:
        """The names of the flags that the user gave."""
        return {name for name, value in vars(self).items() if value}

    def named_columns(self) -> list[str]:
        """The columns that the flags name."""
        single = [self.winner, self.loser, self.left, self.right, self.outcome, self.ties]
        single += [self.item, self.rank, self.best, self.worst, self.weight]
        several = [self.wins, self.scores, self.ranks, self.order, self.options]
        several += [self.ranked_within, self.judge]
        return [*filter(None, single), *chain.from_iterable(several)]


def direction(table: Table, flags: Flags, name: str) -> int:
    """1 if this flag is "higher", "row" or "highest", and else -1. It must have been given."""
    meanings = _DIRECTIONS[name]
    value = getattr(flags, name)
    if not value:
        cures = [Cure(f"If {meaning}", {name: choice}) for choice, meaning in meanings.items()]
        raise table.error("nothing shows which direction wins.", cures=cures)
    positive, _ = meanings
    return 1 if value == positive else -1


def with_rank_one(cure: Cure, flags: Flags) -> list[Cure]:
    """A cure for rankings, completed with each value of --rank-one if the user gave none."""
    if flags.rank_one:
        return [cure]
    return [
        Cure(f"{cure.condition}, and {meaning}", {**cure.flags, "rank_one": value})
        for value, meaning in _DIRECTIONS["rank_one"].items()
    ]
