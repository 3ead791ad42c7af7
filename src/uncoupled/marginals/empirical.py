"""The empirical distribution of a sample of targets (Appendix B)."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats, finite_numbers
from uncoupled.marginals.base import EXTREME_QUANTILE, Marginal

MAX_NODES = 4096


class EmpiricalMarginal(Marginal):
    """The distribution that gives each target of a sample the same probability.

    Parameters
    ----------
    sample : (n,) numbers, in any order
    """

    def __init__(self, sample: ArrayLike) -> None:
        self.sample = sorted_sample(sample)

    def cdf(self, y: ArrayLike) -> Floats:
        return mid_rank(self.sample, np.asarray(y, dtype=float))

    def ppf(self, u: ArrayLike) -> Floats:
        n = len(self.sample)
        return self.sample[np.clip(np.ceil(np.asarray(u) * n).astype(np.intp) - 1, 0, n - 1)]

    def _value_at_rank(self, u: ArrayLike) -> Floats:
        return between_atoms(u, *self._atoms)

    @cached_property
    def _atoms(self) -> tuple[Floats, Floats]:
        """The mid-rank of each distinct value, and the values."""
        values, counts = np.unique(self.sample, return_counts=True)
        return (np.cumsum(counts) - counts / 2) / len(self.sample), values

    def _nodes(self, tail: float, n: int) -> tuple[Floats, Floats]:
        """The sample itself (Appendix B.1); evenly spaced order statistics stand in for a large one."""
        kept = self.sample
        if len(kept) > MAX_NODES:
            kept = self.ppf((np.arange(MAX_NODES) + 0.5) / MAX_NODES)
        values, counts = np.unique(kept if kept[0] < kept[-1] else self.sample, return_counts=True)
        return values, counts.astype(float)


def between_atoms(u: ArrayLike, ranks: Floats, values: Floats) -> Floats:
    """A predicted rank is an average, so it falls between the mid-ranks of two values. So does its target."""
    return np.interp(np.clip(np.asarray(u), EXTREME_QUANTILE, 1 - EXTREME_QUANTILE), ranks, values)


def mid_rank(ordered: Floats, values: Floats) -> Floats:
    """The share of `ordered` below each value, with equal ones counting half."""
    below, up_to = np.searchsorted(ordered, values, "left"), np.searchsorted(ordered, values, "right")
    return (below + up_to) / (2 * len(ordered))


def sorted_sample(sample: ArrayLike) -> Floats:
    """A checked copy, sorted so that the order in which the targets arrive can tell a fit nothing."""
    values = finite_numbers(sample, "The marginal's sample")
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"The marginal's sample must be one-dimensional, not of shape {values.shape}.")
    if values.size == 0:
        raise ValueError("The marginal's sample is empty: give at least two different targets.")
    values = np.sort(values)
    if values[0] == values[-1]:
        raise ValueError(f"The marginal is constant (always {values[0]:g}): there is nothing to predict.")
    return values
