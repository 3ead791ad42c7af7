"""Who beat whom: validation, ties, weights and counts."""

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats, Indices, finite_numbers


class Comparisons:
    """Pairwise comparisons between the rows of X.

    Parameters
    ----------
    pairs : (n, 2) integers
        Row positions, the larger target first.
    ties : (n,) booleans, optional
        True where the two were judged equal. A tie counts as half a win each way.
    weights : (n,) non-negative numbers, optional
        How many times each comparison was made.
    """

    def __init__(
        self, pairs: ArrayLike, *, ties: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> None:
        self.pairs = _row_positions(pairs)
        n = len(self.pairs)
        self.ties = np.zeros(n, dtype=bool)
        self.weights = np.ones(n)
        if ties is not None:
            flags = _one_per_pair(ties, n, "ties")
            if not np.isin(flags, (0, 1)).all():
                raise ValueError("ties must be True or False for each comparison.")
            self.ties = flags.astype(bool)
        if weights is not None:
            self.weights = _one_per_pair(weights, n, "weights")
            if (self.weights < 0).any():
                raise ValueError("weights must not be negative.")
            if not self.weights.any():
                raise ValueError("There are no comparisons: every weight is zero.")

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        return f"Comparisons({len(self)} pairs, {self.ties.sum()} ties)"

    def outcomes(self) -> tuple[Indices, Indices, Floats]:
        """Winners, losers and weights, with each tie written as half a win each way."""
        first, second = self.pairs.T
        if not self.ties.any():
            return first, second, self.weights
        weights = np.where(self.ties, self.weights / 2, self.weights)
        return (
            np.concatenate([first, second[self.ties]]),
            np.concatenate([second, first[self.ties]]),
            np.concatenate([weights, weights[self.ties]]),
        )


def as_comparisons(comparisons: Comparisons | ArrayLike, n_items: int | None) -> Comparisons:
    """Check what was passed to `fit`, against the number of rows where there is one."""
    if not isinstance(comparisons, Comparisons):
        comparisons = Comparisons(comparisons)
    pairs = comparisons.pairs
    if n_items is not None and pairs.max() >= n_items:
        row = np.flatnonzero((pairs >= n_items).any(axis=1))[0]
        raise ValueError(
            f"Comparison {row} has index {pairs[row].max()}, which is out of range: X has {n_items} rows. "
            "Comparisons are row positions, counted from 0."
        )
    if (pairs[:, 0] == pairs[:, 1]).all():
        raise ValueError("There are no comparisons between different items: each pairs a row with itself.")
    return comparisons


def _row_positions(pairs: ArrayLike | None) -> Indices:
    try:
        given = np.asarray(() if pairs is None else pairs)
    except ValueError:
        raise ValueError("comparisons must have shape (n, 2), but its rows differ in length.") from None
    if given.size == 0:
        raise ValueError("There are no comparisons: at least one (larger, smaller) pair is needed.")
    if given.ndim != 2 or given.shape[1] != 2:
        raise ValueError(f"comparisons must have shape (n, 2), not {given.shape}.")
    if given.dtype.kind not in "iu":
        # A DataFrame's text arrives as objects, and ids such as "7" would pass for numbers.
        has_text = given.dtype == object and any(isinstance(cell, str) for cell in given.flat)
        if has_text or given.dtype.kind in "bSU":
            raise ValueError("comparisons must be integer row positions, not ids or flags.")
        given = finite_numbers(given, "comparisons")
        if (given != np.round(given)).any():
            raise ValueError("comparisons must be integer row positions, but some are fractions.")
        given = np.clip(given, -(2.0**62), 2.0**62)
    positions = given.astype(np.intp, copy=False)
    if positions.min() < 0:
        row = np.flatnonzero((positions < 0).any(axis=1))[0]
        raise ValueError(
            f"Comparison {row} has index {positions[row].min()}, which is out of range: rows count from 0."
        )
    return positions


def _one_per_pair(values: ArrayLike, n: int, name: str) -> Floats:
    numbers = finite_numbers(values, name)
    if numbers.shape != (n,):
        raise ValueError(f"{name} must have one value for each of the {n} pairs, not shape {numbers.shape}.")
    return numbers
