"""The layouts that state pairs: those with a pair in each of their `rows`, and a `matrix` of wins.

Each reduces its table to a pair of ids and three counts: the left item's wins, the right item's
wins and the ties. `counts` turns those into verdicts. `outcomes` reads a column that says who won.
"""

from uncoupled.files.layouts.pairs.matrix import matrix_of_wins
from uncoupled.files.layouts.pairs.rows import (
    counts_of_wins,
    pair_and_outcome,
    two_scores,
    winner_and_loser,
)

__all__ = ["counts_of_wins", "matrix_of_wins", "pair_and_outcome", "two_scores", "winner_and_loser"]
