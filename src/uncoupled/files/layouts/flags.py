"""What the user says about a table of comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass

from uncoupled.files.errors import InputError

CHOICES = {
    "winning_score": ("higher", "lower"),
    "matrix_winner": ("row", "column"),
    "rank_one": ("highest", "lowest"),
}


@dataclass(frozen=True)
class Flags:
    """The command line's flags, which are also the keywords of `read_comparisons`."""

    winner: str | None = None
    loser: str | None = None
    left: str | None = None
    right: str | None = None
    outcome: str | None = None
    outcome_codes: Sequence[str] = ()
    grades: Sequence[str] = ()
    wins: Sequence[str] = ()
    scores: Sequence[str] = ()
    winning_score: str | None = None
    matrix_winner: str | None = None
    item: str | None = None
    rank: str | None = None
    ranks: Sequence[str] = ()
    order: Sequence[str] = ()
    rank_one: str | None = None
    ranked_within: Sequence[str] = ()
    best: str | None = None
    worst: str | None = None
    options: Sequence[str] = ()
    judge: Sequence[str] = ()
    weight: str | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"{name} must be {' or '.join(map(repr, choices))}.")
        for name in ("grades", "wins", "scores"):
            if len(getattr(self, name)) not in (0, 2):
                raise InputError(f"{name} takes two values, for the left and the right item.")
