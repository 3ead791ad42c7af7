"""Comparisons as a file states them: by id, before the ids are looked up."""

from dataclasses import dataclass, field

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.spelling import Texts
from uncoupled.files.tables.table import Mask, Table

_JUDGE = (
    "(judge|rater|ranker|worker|annotator|respondent|voter|reviewer|assessor)(id)?",
    "(person|participant|user|evaluator|coder)(id)?|responseid|(judge|rater|worker|annotator|reviewer)name",
)


@dataclass
class Verdicts:
    source: Table  # The row that each pair came from.
    meaning: str  # How the table was understood, in words for the user.
    columns: list[str]  # Those that were used.
    ids: Texts  # In the order of the file, with any repeats.
    pairs: Indices  # (n, 2) positions in `ids`, the larger first.
    ties: Mask
    weights: Floats
    judges: Texts | None = None
    rankings: Indices | None = None
    left_won: Mask | None = None
    n_blank: int = 0  # The rows with no outcome.
    blank_pairs: Texts = field(default_factory=lambda: np.empty((0, 2), dtype=object))  # Their ids.


def judge_columns(table: Table, given: Flags, *taken: str) -> list[str]:
    """The columns that name the judge, other than those that play another part."""
    if given.judge:
        return table.find_all(*taken, *given.judge)[len(taken) :]
    return [column for pattern in _JUDGE for column in table.matching(pattern) if column not in taken][:1]


def judge_names(table: Table, columns: list[str]) -> Texts:
    """A name for each row, such as "north / Ana" if it takes two columns to tell the judges apart."""
    names = table.text(columns[0])
    for column in columns[1:]:
        names = names + " / " + table.text(column)
    return names
