"""Turning each row's pair, and its outcome or its counts of outcomes, into verdicts."""

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table

# An outcome is the sign of the left item's target minus the right item's.
LEFT = 1.0
RIGHT = -1.0
TIE = 0.0
OUTCOMES = (LEFT, RIGHT, TIE)  # The order of the three counts.


def verdicts_from_outcomes(
    table: Table, outcomes: Floats, columns: list[str], meaning: str
) -> Verdicts:
    """One verdict for each row whose outcome is not NaN. The first two `columns` hold the pair."""
    counts = np.equal.outer(outcomes, OUTCOMES).astype(float)
    counts[np.isnan(outcomes)] = np.nan
    return verdicts_from_counts(table, pair_ids(table, columns), counts, columns, meaning)


def pair_ids(table: Table, columns: list[str]) -> Texts:
    """Each row's left and right id, which are in the first two of these columns."""
    return np.column_stack([table.text(column) for column in columns[:2]])


def verdicts_from_counts(
    table: Table, ids: Texts, counts: Floats, columns: list[str], meaning: str
) -> Verdicts:
    """A verdict for each count that is not zero, with that count as its weight.

    For each row of the table, `ids` has the left and the right item. `counts` has the number of
    each of the `OUTCOMES`, or NaN if the row was left blank.
    """
    blank = np.isnan(counts[:, 0])
    table = table.without(blank, "with no outcome")
    counts = counts[~blank]
    rows, kinds = np.nonzero(counts)
    left_won = kinds != OUTCOMES.index(RIGHT)  # A tie keeps the left item first.
    left_and_right = np.column_stack([2 * rows, 2 * rows + 1])  # In the flattened ids.
    return Verdicts(
        source=table.select(rows),
        meaning=meaning,
        columns=columns,
        ids=ids[~blank].ravel(),
        pairs=np.where(left_won[:, None], left_and_right, left_and_right[:, ::-1]),
        ties=kinds == OUTCOMES.index(TIE),
        weights=counts[rows, kinds],
        left_won=left_won,
        n_blank=int(blank.sum()),
        blank_pairs=ids[blank],
    )
