"""Simulated judges: which rows are compared, and who wins."""

import numpy as np

from uncoupled.arrays import Floats, Indices


def draw_pairs(y: Floats, n_pairs: int, rng: np.random.Generator) -> Indices:
    """Pairs of two distinct rows, uniform and independent, the larger target first."""
    first = rng.integers(len(y), size=n_pairs)
    second = (first + rng.integers(1, len(y), size=n_pairs)) % len(y)
    return _larger_first(np.column_stack([first, second]), y)


def draw_rounds(y: Floats, per_item: int, rng: np.random.Generator) -> Indices:
    """Rounds in which every row meets one other; of an odd number, one sits out."""
    rounds = [rng.permutation(len(y))[: len(y) // 2 * 2] for _ in range(per_item)]
    return _larger_first(np.concatenate(rounds).reshape(-1, 2), y)


def flip_pairs(pairs: Indices, share: float, rng: np.random.Generator) -> Indices:
    """Reverse each pair with probability `share`."""
    return np.where(rng.random((len(pairs), 1)) < share, pairs[:, ::-1], pairs)


def _larger_first(pairs: Indices, y: Floats) -> Indices:
    """On equal targets the first drawn wins."""
    return np.where(y[pairs[:, :1]] >= y[pairs[:, 1:]], pairs, pairs[:, ::-1])
