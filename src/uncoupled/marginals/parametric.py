"""Adapt a `scipy.stats` distribution to the `Marginal` interface.

It takes SciPy's frozen distributions, such as `stats.norm(0, 1)`, and its newer classes, such as
`stats.Normal()`. Most of the work is for discrete ones, whose mid-rank CDF SciPy does not give.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import between_atoms, even_quantiles


class ParametricMarginal(Marginal):
    """A SciPy distribution. A discrete one is treated as a large sample of it would be."""

    def __init__(self, distribution: Any) -> None:
        self.distribution = distribution
        # SciPy's newer classes call the quantile function icdf.
        self._quantile_method = "ppf" if hasattr(distribution, "ppf") else "icdf"
        median = self._checked_median()
        self._discrete = _is_discrete(distribution, median)
        if self._discrete:
            below, up_to = self._below_and_up_to(median)
            if up_to - below > 1 - 1e-9:
                raise ValueError(
                    f"The marginal is constant (always {median:g}): there is nothing to predict."
                )

    def _checked_median(self) -> Floats:
        """Compute the median, which also shows whether this is one valid distribution."""
        try:
            with np.errstate(invalid="ignore"):
                median = self.ppf(0.5)
        except (AttributeError, TypeError, ValueError) as error:
            raise ValueError(f"The marginal must be one frozen distribution: {error}") from None
        if np.ndim(median):
            raise ValueError(
                "The marginal must be one frozen distribution, but its parameters are arrays."
            )
        if np.isnan(median):
            raise ValueError(
                "The marginal's quantiles are NaN: it is constant, or its parameters are invalid."
            )
        return median

    def cdf(self, y: ArrayLike) -> Floats:
        """The distribution's CDF, less half of any probability that lies exactly at y."""
        if not self._discrete:
            return self.distribution.cdf(y)
        below, up_to = self._below_and_up_to(y)
        return (below + up_to) / 2

    def ppf(self, u: ArrayLike) -> Floats:
        """The distribution's quantiles, which never lie under its support."""
        quantile_function = getattr(self.distribution, self._quantile_method)
        quantiles = quantile_function(np.asarray(u, dtype=float))
        # SciPy puts a discrete distribution's 0 quantile one step under its support.
        minimum, _ = self.distribution.support()
        return np.maximum(quantiles, minimum, dtype=float)

    def _value_at_rank(self, u: ArrayLike) -> Floats:
        if not self._discrete:
            return super()._value_at_rank(u)
        atoms, _ = self._atoms_and_counts
        return between_atoms(u, self.cdf(atoms), atoms)

    def _nodes(self, tail: float, n: int) -> tuple[Floats, Floats]:
        return self._atoms_and_counts if self._discrete else super()._nodes(tail, n)

    def _below_and_up_to(self, y: ArrayLike) -> tuple[Floats, Floats]:
        """P(Y < y) and P(Y ≤ y), for a discrete Y."""
        unshifted, shift = _split_off_shift(self.distribution)
        x = np.asarray(y, dtype=float) - shift
        # A shift such as 0.1 leaves a value a rounding error away from its step.
        margin = 1e-14 * (np.abs(np.nan_to_num(x)) + abs(shift))
        if _has_listed_values(unshifted):
            just_below = np.nextafter(x - margin, -np.inf)
            just_above = x + margin
        else:
            # Between whole numbers, some of SciPy's CDFs interpolate and some are NaN.
            just_below = np.ceil(x - margin) - 1
            just_above = np.floor(x + margin)
        return unshifted.cdf(just_below), unshifted.cdf(just_above)

    @cached_property
    def _atoms_and_counts(self) -> tuple[Floats, Floats]:
        """The distinct values at evenly spaced quantiles, and how many quantiles each takes."""
        values = even_quantiles(self)
        # The far tails are a last resort, since SciPy may sum every term on its way out to them.
        if values[0] == values[-1]:
            values[[0, -1]] = self.ppf([1e-10, 1 - 1e-10])
        atoms, counts = np.unique(values, return_counts=True)
        return atoms, counts.astype(float)


def _split_off_shift(distribution: Any) -> tuple[Any, float]:
    """A discrete distribution without its `loc`, and that `loc`."""
    if not hasattr(distribution, "kwds"):
        return distribution, 0
    family = distribution.dist
    shapes = distribution.args[: family.numargs]
    # After the shapes, `loc` may be given by position.
    positional_shift = sum(distribution.args[family.numargs :])
    keywords = dict(distribution.kwds)
    shift = keywords.pop("loc", positional_shift)
    return family(*shapes, **keywords), shift


def _has_listed_values(distribution: Any) -> bool:
    """Whether it was made by `rv_discrete(values=...)`, so that its values may be fractions."""
    family = getattr(distribution, "dist", distribution)
    return hasattr(family, "xk")


def _is_discrete(distribution: Any, median: Floats) -> bool:
    """Whether the distribution puts its probability on separate values."""
    if not hasattr(distribution, "pdf"):
        return hasattr(distribution, "pmf")
    # SciPy's newer classes all have both methods, and only `pdf` works for all of them. For a
    # discrete one, it is infinite at each value and zero beside it.
    with np.errstate(all="ignore"):
        at_median, beside = distribution.pdf(median + np.array([0, 1e-3]))
    return bool(np.isinf(at_median) and beside == 0)
