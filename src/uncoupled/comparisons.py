"""Hold pairwise comparisons, and check that they are well formed.

A comparison is one judge's answer to which of two items has the larger target. The estimators take
either a `Comparisons` or a bare array of pairs, which `as_comparisons` converts.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from uncoupled.arrays import Floats, Indices, finite_numbers

MAX_PARTNERS = 64  # The most items of one ranking that any of its items is paired with.


class Comparisons:
    """Pairwise comparisons between items, with optional details of each.

    Each parameter is stored as an attribute of the same name. ``judges``, ``rankings``,
    ``left_won`` and ``ids`` are None if they were not given. Of the estimators, only
    `CalibratedRanking` uses ``judges``, ``rankings`` and ``left_won``, and `ShrunkRanker` passes
    them on to its ranker.

    Parameters
    ----------
    pairs : array-like of int, shape (n_pairs, 2)
        The two items of each comparison, with the larger target first. They are row positions in
        X, or positions in ``ids`` if that is given.
    ties : array-like of bool, shape (n_pairs,), optional
        True where the two items were judged equal. RA, TT and SVMRank count a tie as half a win
        each way. By default there are no ties.
    weights : array-like of float, shape (n_pairs,), optional
        How many times each comparison was made: a weight of 3 is the same as three repeats. No
        weight may be negative. By default each is 1.
    judges : array-like, shape (n_pairs,), optional
        A label for the judge who made each comparison.
    rankings : array-like, shape (n_pairs,), optional
        A label for the ranking that each pair was taken from.
    left_won : array-like of bool, shape (n_pairs,), optional
        True where the pair's first item was shown on the left.
    ids : array-like, shape (n_items,), optional
        A distinct name for each item, which ``fit`` looks up in the index of X. `from_ids` builds
        both ``pairs`` and ``ids`` from pairs of names.

    Examples
    --------
    Item 0 beat item 1 three times, and items 2 and 1 were judged equal once.

    >>> from uncoupled import Comparisons
    >>> comparisons = Comparisons([[0, 1], [2, 1]], ties=[False, True], weights=[3, 1])
    >>> comparisons
    Comparisons(2 pairs, 1 ties)
    >>> comparisons.outcomes()
    (array([0, 2, 1]), array([1, 1, 2]), array([3. , 0.5, 0.5]))
    """

    # In cross-validation, scikit-learn cuts any argument that is as long as X into folds. This
    # shape makes it take the comparisons for a single value, and pass them on whole.
    shape = (1,)

    def __init__(
        self,
        pairs: ArrayLike,
        *,
        ties: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        judges: ArrayLike | None = None,
        rankings: ArrayLike | None = None,
        left_won: ArrayLike | None = None,
        ids: ArrayLike | None = None,
    ) -> None:
        self.pairs = _row_positions(pairs)
        n = len(self.pairs)
        self.ties = np.zeros(n, dtype=bool) if ties is None else _flags(ties, n, "ties")
        self.weights = np.ones(n) if weights is None else _weights(weights, n)
        self.judges = None if judges is None else _labels(judges, n, "judges")
        self.rankings = None if rankings is None else _labels(rankings, n, "rankings")
        self.left_won = None if left_won is None else _flags(left_won, n, "left_won")
        self.ids = None if ids is None else _distinct_ids(ids, self.pairs)

    @classmethod
    def from_ids(cls, pairs: ArrayLike, **details: Any) -> Self:
        """Build comparisons from pairs of ids, in place of row positions.

        Parameters
        ----------
        pairs : array-like, shape (n_pairs, 2)
            The ids of the two items of each comparison, with the larger target first.
        **details
            Any of ``ties``, ``weights``, ``judges``, ``rankings`` and ``left_won``.

        Returns
        -------
        Comparisons
            To fit to them, X must be a DataFrame whose index holds the ids.

        Examples
        --------
        >>> from uncoupled import Comparisons
        >>> Comparisons.from_ids([["oak", "elm"], ["oak", "ash"]]).ids.tolist()
        ['oak', 'elm', 'ash']
        """
        names = _two_columns(pairs, dtype=object)
        positions, ids = pd.factorize(names.ravel())
        if (positions < 0).any():
            row = positions.argmin() // 2
            raise ValueError(f"Comparison {row} has a missing id. Drop it.")
        return cls(positions.reshape(-1, 2), ids=ids, **details)

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        return f"Comparisons({len(self)} pairs, {self.ties.sum()} ties)"

    def select(self, which: ArrayLike | slice) -> Self:
        """Pick some of the comparisons.

        Parameters
        ----------
        which : array-like or slice
            A boolean mask, a slice, or the positions of the comparisons to keep.

        Returns
        -------
        Comparisons
            Those that were picked, each with its details. The items keep their positions and ids.
        """
        return self._with(self.pairs, which, self.ids)

    def _with(self, pairs: Indices, which: Any, ids: ArrayLike | None) -> Self:
        """Select as `select` does, but with `pairs` and `ids` in place of the present ones."""
        columns = {
            name: getattr(self, name)
            for name in ("ties", "weights", "judges", "rankings", "left_won")
        }
        details = {name: column[which] for name, column in columns.items() if column is not None}
        return type(self)(pairs[which], ids=ids, **details)

    def outcomes(self) -> tuple[Indices, Indices, Floats]:
        """List the comparisons as weighted wins, with each tie as half a win each way.

        Returns
        -------
        winners : ndarray of int, shape (n_pairs + n_ties,)
            The position of the item that won.
        losers : ndarray of int, shape (n_pairs + n_ties,)
            The position of the item that lost.
        weights : ndarray of float, shape (n_pairs + n_ties,)
            How much each win counts.
        """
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
    """Convert what was passed to `fit`, and check it against X's `n_items` rows, if given."""
    if not isinstance(comparisons, Comparisons):
        comparisons = Comparisons(comparisons)
    pairs = comparisons.pairs
    if n_items is not None and pairs.max() >= n_items:
        row = np.flatnonzero((pairs >= n_items).any(axis=1))[0]
        raise ValueError(
            f"Comparison {row} has index {pairs[row].max()}, which is out of range: X has {n_items}"
            " rows. Comparisons are row positions, counted from 0."
        )
    if (pairs[:, 0] == pairs[:, 1]).all():
        raise ValueError(
            "There are no comparisons between different items: each pairs a row with itself."
        )
    return comparisons


def pairs_in_rankings(sizes: Indices) -> Indices:
    """Choose the pairs that stand for rankings of the given sizes.

    The rankings are laid end to end. The result has two positions in that list for each pair, the
    earlier first, and is sorted.

    A ranking of up to `MAX_PARTNERS` + 1 entries gives all its pairs. A longer one is read as a
    circle. Each entry is paired with its neighbours, which fixes the order, and with others at even
    steps round the circle, so that its share of wins still reflects its place.
    """
    n_entries = sizes.sum()
    entries = np.arange(n_entries)
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    lengths = np.repeat(sizes, sizes)

    batches = [np.empty((0, 2), dtype=np.intp)]
    for turn in range(MAX_PARTNERS // 2):
        spacing = np.maximum((lengths - 1) / MAX_PARTNERS, 1)
        steps = 1 + (turn * spacing).astype(np.intp)
        places = entries - starts
        partners = starts + (places + steps) % lengths

        # Exactly halfway round, two entries reach each other. Only the earlier one makes the pair.
        is_halfway = 2 * steps == lengths
        kept = (2 * steps < lengths) | (is_halfway & (places < steps))
        earlier = np.minimum(entries, partners)
        later = np.maximum(entries, partners)
        batches.append(np.column_stack([earlier[kept], later[kept]]))

        # The steps only grow, so an entry that has passed halfway has no more partners.
        entries = entries[kept]
        starts = starts[kept]
        lengths = lengths[kept]

    pairs = np.vstack(batches)
    return pairs[np.argsort(pairs[:, 0] * n_entries + pairs[:, 1])]


def _two_columns(pairs: ArrayLike | None, dtype: type | None = None) -> NDArray[Any]:
    try:
        given: NDArray[Any] = np.asarray(() if pairs is None else pairs, dtype=dtype)
    except ValueError:
        raise ValueError(
            "comparisons must have shape (n, 2), but its rows differ in length."
        ) from None
    if given.size == 0:
        raise ValueError("There are no comparisons: at least one (larger, smaller) pair is needed.")
    if given.ndim != 2 or given.shape[1] != 2:
        raise ValueError(f"comparisons must have shape (n, 2), not {given.shape}.")
    return given


def _row_positions(pairs: ArrayLike | None) -> Indices:
    """Convert pairs to integers, and refuse what cannot be a row's position."""
    given = _two_columns(pairs)
    if given.dtype.kind not in "iu":
        # A DataFrame's text arrives as objects, and ids such as "7" would pass for numbers.
        has_text = given.dtype == object and any(isinstance(cell, str) for cell in given.flat)
        if has_text or given.dtype.kind in "bSU":
            raise ValueError(
                "comparisons must be integer row positions, not ids or flags. "
                "For ids, use read_comparisons or Comparisons.from_ids."
            )
        given = finite_numbers(given, "comparisons")
        if (given != np.round(given)).any():
            raise ValueError("comparisons must be integer row positions, but some are fractions.")
        given = np.clip(given, -(2.0**62), 2.0**62)  # Larger floats would overflow as integers.
    positions = given.astype(np.intp, copy=False)
    if positions.min() < 0:
        row = np.flatnonzero((positions < 0).any(axis=1))[0]
        raise ValueError(
            f"Comparison {row} has index {positions[row].min()}, which is out of range: rows count"
            " from 0."
        )
    return positions


def _one_per_pair(values: NDArray[Any], n: int, name: str) -> NDArray[Any]:
    if values.shape != (n,):
        raise ValueError(
            f"{name} must have one value for each of the {n} pairs, not shape {values.shape}."
        )
    return values


def _flags(values: ArrayLike, n: int, name: str) -> NDArray[np.bool_]:
    numbers = _one_per_pair(finite_numbers(values, name), n, name)
    if ((numbers != 0) & (numbers != 1)).any():
        raise ValueError(f"{name} must be True or False for each comparison.")
    return numbers.astype(bool)


def _weights(values: ArrayLike, n: int) -> Floats:
    weights = _one_per_pair(finite_numbers(values, "weights"), n, "weights")
    if (weights < 0).any():
        raise ValueError("weights must not be negative.")
    if not weights.any():
        raise ValueError("There are no comparisons: every weight is zero.")
    return weights


def _labels(values: ArrayLike, n: int, name: str) -> NDArray[Any]:
    # NumPy would turn a list's numbers and NaN into text, if it also holds text.
    dtype = None if hasattr(values, "dtype") else object
    labels = _one_per_pair(np.asarray(values, dtype=dtype), n, name)
    missing = pd.isna(labels)
    if missing.any():
        raise ValueError(
            f"{name} has no label for comparison {missing.argmax()}. Give every pair one."
        )
    return labels


def _distinct_ids(ids: ArrayLike, pairs: Indices) -> NDArray[np.object_]:
    names = pd.Index(ids, dtype=object, tupleize_cols=False)
    if names.has_duplicates:
        repeated = names[names.duplicated()]
        raise ValueError(f"ids must be distinct, but {repeated[0]!r} is repeated.")
    if pairs.max() >= len(names):
        raise ValueError(
            f"The pairs go up to position {pairs.max()}, but there are {len(names)} ids."
        )
    return names.to_numpy()
