"""Draw comparisons as the theorems assume them: independent, with no item in two of them."""

import numpy as np

from uncoupled.arrays import Floats, Indices


def fresh_pairs(y: Floats) -> Indices:
    """Pair rows 0 and 1, 2 and 3, and so on, with the larger target first.

    The earlier row wins a tie, which for independent rows is as good as a coin toss.
    """
    pairs = np.arange(len(y) // 2 * 2).reshape(-1, 2)
    first_wins = y[pairs[:, :1]] >= y[pairs[:, 1:]]
    return np.where(first_wins, pairs, pairs[:, ::-1])
