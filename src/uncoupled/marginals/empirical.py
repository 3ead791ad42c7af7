"""Make a marginal from a sample of targets, as in Appendix B of the paper."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats, finite_numbers
from uncoupled.marginals.base import Marginal, clip_ranks

MAX_NODES = 4096  # An expectation over a discrete marginal uses at most this many quantiles.


class EmpiricalMarginal(Marginal):
    """The distribution of a sample of targets, which may be weighted.

    ``fit`` wraps a bare sample in this class. Do so yourself to give weights, to declare a census,
    or to keep cross-validation from cutting the sample into folds. The predictions of TT and
    SVMRank interpolate between the sample's distinct values.

    Parameters
    ----------
    sample : array-like, shape (n,)
        The targets, in any order. At least two must differ.
    weights : array-like, shape (n,), optional
        A non-negative weight for each target, such as a survey's. Only their ratios matter, and a
        target with weight 0 is left out.
    census : bool, default=False
        Whether the sample is the items' own values, and not a draw from the population that they
        come from. Only `CalibratedRanking` uses this.

    Attributes
    ----------
    sample : ndarray
        The targets, in rising order.
    weights : ndarray or None
        Their weights, in the same order.
    effective_size : float
        Kish's (Σw)² / Σw², which is the size of an unweighted sample that is about as precise.

    Examples
    --------
    >>> from uncoupled import EmpiricalMarginal
    >>> marginal = EmpiricalMarginal([30, 10, 20, 20])
    >>> marginal.cdf([10, 20, 25])
    array([0.125, 0.5  , 0.75 ])
    >>> marginal.ppf([0.5, 1])
    array([20., 30.])
    """

    def __init__(
        self, sample: ArrayLike, weights: ArrayLike | None = None, census: bool = False
    ) -> None:
        self.census = bool(census)
        self.weights: Floats | None = None
        if weights is None:
            self.sample = sorted_sample(sample)
            self.effective_size = float(len(self.sample))
        else:
            self.sample, self.weights = _sorted_with_weights(sample, weights)
            relative = self.weights / self.weights.max()
            self.effective_size = float(relative.sum() ** 2 / (relative @ relative))

    def cdf(self, y: ArrayLike) -> Floats:
        """Compute the share of the sample below each value, with equal targets counting half.

        Parameters
        ----------
        y : array-like
            Values of the target.

        Returns
        -------
        ndarray
            The rank of each value, from 0 to 1.
        """
        values = np.asarray(y, dtype=float)
        if self.weights is None:
            return mid_rank(self.sample, values)
        n_below = np.searchsorted(self.sample, values, "left")
        n_up_to = np.searchsorted(self.sample, values, "right")
        return (self._cumulative_shares[n_below] + self._cumulative_shares[n_up_to]) / 2

    def ppf(self, u: ArrayLike) -> Floats:
        """Find the least target that has at least a share u of the sample at or below it.

        Parameters
        ----------
        u : array-like
            Probabilities, from 0 to 1.

        Returns
        -------
        ndarray
            The value of the target at each probability.
        """
        levels = np.asarray(u)
        n = len(self.sample)
        if self.weights is None:
            n_up_to = np.ceil(levels * n).astype(np.intp)
        else:
            # Rounding in the sum of the weights must not carry a level past the step that it is on.
            n_up_to = np.searchsorted(self._cumulative_shares, levels - 1e-12)
        return self.sample[np.clip(n_up_to - 1, 0, n - 1)]

    def _value_at_rank(self, u: ArrayLike) -> Floats:
        ranks, values = self._ranks_and_values
        return between_atoms(u, ranks, values)

    def _nodes(self, tail: float, n: int) -> tuple[Floats, Floats]:
        """The sample itself (Appendix B.1), or evenly spaced quantiles of a large sample."""
        if len(self.sample) > MAX_NODES:
            quantiles = even_quantiles(self)
            if quantiles[0] < quantiles[-1]:
                return _atoms_and_masses(quantiles, None)
        return _atoms_and_masses(self.sample, self.weights)

    @cached_property
    def _cumulative_shares(self) -> Floats:
        """The share of the weight that the first 0, 1, ..., n targets hold."""
        assert self.weights is not None
        sums = np.append(0, np.cumsum(self.weights))
        return sums / sums[-1]

    @cached_property
    def _ranks_and_values(self) -> tuple[Floats, Floats]:
        """The mid-rank of each distinct value, and the values."""
        values, masses = _atoms_and_masses(self.sample, self.weights)
        ranks = (np.cumsum(masses) - masses / 2) / masses.sum()
        return ranks, values


def _atoms_and_masses(ordered: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The distinct values of a sorted sample, and the count or the weight of each."""
    if weights is None:
        weights = np.ones(len(ordered))
    is_new_value = np.append(True, ordered[1:] != ordered[:-1])
    starts = np.flatnonzero(is_new_value)
    return ordered[starts], np.add.reduceat(weights, starts)


def _sorted_with_weights(sample: ArrayLike, weights: ArrayLike) -> tuple[Floats, Floats]:
    """Check a weighted sample, drop the targets that have no weight, and sort the rest."""
    n = len(sorted_sample(sample))
    masses = finite_numbers(weights, "weights")
    if masses.shape not in ((n,), (n, 1)):
        raise ValueError(
            f"weights must have one value for each of the {n} targets, not shape {masses.shape}."
        )
    if (masses < 0).any() or not masses.any():
        raise ValueError("weights must not be negative, and at least one must be above zero.")
    kept = masses.ravel() > 0
    values = np.asarray(sample, dtype=float).ravel()[kept]
    masses = masses.ravel()[kept]
    # Equal targets are sorted by weight, so that the given order leaves no trace.
    order = np.lexsort((masses, values))
    return sorted_sample(values), masses[order]


def even_quantiles(marginal: Marginal) -> Floats:
    """The quantiles at `MAX_NODES` evenly spaced mid-ranks, which stand for a large sample."""
    return marginal.ppf((np.arange(MAX_NODES) + 0.5) / MAX_NODES)


def between_atoms(u: ArrayLike, ranks: Floats, values: Floats) -> Floats:
    """Interpolate between a discrete marginal's `values`, whose mid-ranks are `ranks`.

    A predicted rank u is an average, so it falls between the mid-ranks of two values. The target to
    predict is then the same average of those two values.
    """
    return np.interp(clip_ranks(u), ranks, values)


def mid_rank(ordered: Floats, values: Floats) -> Floats:
    """The share of the sorted sample `ordered` below each value, with equal ones counting half."""
    n_below = np.searchsorted(ordered, values, "left")
    n_up_to = np.searchsorted(ordered, values, "right")
    return (n_below + n_up_to) / (2 * len(ordered))


def sorted_sample(sample: ArrayLike) -> Floats:
    """Check a sample of targets, and sort a copy, so that its order can tell a fit nothing."""
    values = finite_numbers(sample, "The marginal's sample")
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(
            f"The marginal's sample must be one-dimensional, not of shape {values.shape}."
        )
    if values.size == 0:
        raise ValueError("The marginal's sample is empty: give at least two different targets.")
    values = np.sort(values)
    if values[0] == values[-1]:
        raise ValueError(
            f"The marginal is constant (always {values[0]:g}): there is nothing to predict."
        )
    return values
