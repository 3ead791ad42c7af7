"""Define what an estimator needs to know about the target's distribution."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats

# Predictions stay within these quantiles, so that they are finite for an unbounded target.
EXTREME_QUANTILE = 0.001


class Marginal(ABC):
    """The distribution of the target, as the estimators use it.

    To use a distribution of your own, subclass this and define `cdf` and `ppf`. A sample of
    targets or a ``scipy.stats`` distribution needs no subclass: pass it to ``fit`` as it is.

    Examples
    --------
    >>> import numpy as np
    >>> from uncoupled import Marginal
    >>> class Triangular(Marginal):
    ...     def cdf(self, y):
    ...         return np.clip(y, 0, 1) ** 2
    ...
    ...     def ppf(self, u):
    ...         return np.sqrt(u)
    >>> Triangular().ppf([0.25, 1])
    array([0.5, 1. ])
    """

    @abstractmethod
    def cdf(self, y: ArrayLike) -> Floats:
        """Compute the mid-rank CDF, F(y) = P(Y < y) + ½ P(Y = y).

        For a continuous target this is the usual CDF. Where targets can be equal, it is the one
        for which the paper's Lemma 1 holds.

        Parameters
        ----------
        y : array-like
            Values of the target.

        Returns
        -------
        ndarray
            The rank of each value, from 0 to 1.
        """

    @abstractmethod
    def ppf(self, u: ArrayLike) -> Floats:
        """Compute the quantile function, F⁻¹(u).

        Parameters
        ----------
        u : array-like
            Probabilities, from 0 to 1.

        Returns
        -------
        ndarray
            The value of the target at each probability.
        """

    # The estimators also call the next two methods. A discrete marginal overrides both.

    def _value_at_rank(self, u: ArrayLike) -> Floats:
        """The target to predict for a predicted mid-rank u."""
        return self.ppf(clip_ranks(u))

    def _nodes(self, tail: float, n: int) -> tuple[Floats, Floats]:
        """Targets and weights that turn an expectation over Y into a sum (Appendix A.1).

        The `n` targets are evenly spaced from the `tail` to the `1 − tail` quantile, and the
        weights are proportional to the density.
        """
        low, high = self.ppf([tail, 1 - tail])
        if not np.isfinite([low, high]).all() or low == high:
            low, high = self.ppf([1e-9, 1 - 1e-9])
        y, step = np.linspace(low, high, n, retstep=True)
        weights = self.cdf(y + step / 2) - self.cdf(y - step / 2)
        return y, weights


def clip_ranks(u: ArrayLike) -> Floats:
    """Keep predicted ranks away from 0 and 1, where a quantile may be infinite."""
    return np.clip(np.asarray(u), EXTREME_QUANTILE, 1 - EXTREME_QUANTILE)
