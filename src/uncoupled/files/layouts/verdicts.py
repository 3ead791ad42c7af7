"""What every layout returns: the verdicts that one table states, with the items named by id."""

from dataclasses import dataclass, field

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.files.spelling import Texts
from uncoupled.files.tables.table import Mask, Table


@dataclass
class Verdicts:
    """One file's comparisons, before their ids are looked up among the items.

    Attributes
    ----------
    source : Table
        For each verdict, the row that it came from.
    meaning : str
        How the table was understood, in words for the user.
    columns : list of str
        The columns that were used.
    ids : ndarray
        The items' ids in the order of the file, with any repeats.
    pairs : ndarray of shape (n_verdicts, 2)
        Positions in `ids`, with the larger target first.
    ties, weights, judges, rankings, left_won : ndarray of shape (n_verdicts,)
        As in `Comparisons`. The last three are None if the table does not show them.
    n_blank : int
        The number of rows with no outcome.
    blank_pairs : ndarray of shape (n, 2)
        The ids in those rows, if they are pairs.
    first_ranks : dict
        Where a ranking takes several rows, each judge's first rank in this file.
    """

    source: Table
    meaning: str
    columns: list[str]
    ids: Texts
    pairs: Indices
    ties: Mask
    weights: Floats
    judges: Texts | None = None
    rankings: Indices | None = None
    left_won: Mask | None = None
    n_blank: int = 0
    blank_pairs: Texts = field(default_factory=lambda: np.empty((0, 2), dtype=object))
    first_ranks: dict[str, float] = field(default_factory=dict)
