"""Define a marginal by points on its CDF. Brackets and percentiles become one."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats
from uncoupled.marginals.base import Marginal


class PiecewiseMarginal(Marginal):
    """A marginal whose CDF joins the points (values, levels) by straight lines.

    Where a value repeats, the CDF jumps: that value has a probability of its own.
    """

    def __init__(self, values: Floats, levels: Floats) -> None:
        if not np.isfinite(values).all():
            raise ValueError(
                "The marginal's tails are too wide to compute. Give its minimum and maximum."
            )
        if values[0] == values[-1]:
            raise ValueError(
                f"The marginal is constant (always {values[0]:g}): there is nothing to predict."
            )
        # Rounding must not make either go down.
        self._values = np.maximum.accumulate(values)
        self._levels = np.maximum.accumulate(levels)

    def cdf(self, y: ArrayLike) -> Floats:
        """Compute the mid-rank CDF, F(y) = P(Y < y) + ½ P(Y = y).

        Parameters
        ----------
        y : array-like
            Values of the target.

        Returns
        -------
        ndarray
            The rank of each value, from 0 to 1.
        """
        below = _interpolate(y, self._values, self._levels, "left")
        up_to = _interpolate(y, self._values, self._levels, "right")
        return (below + up_to) / 2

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
        return _interpolate(u, self._levels, self._values, "left")

    def mean(self) -> float:
        """Compute the mean of the target.

        Returns
        -------
        float
            The mean, with the tails included.
        """
        return float(np.trapezoid(self._values, self._levels))


def _interpolate(at: ArrayLike, x: Floats, y: Floats, side: Literal["left", "right"]) -> Floats:
    """Interpolate as `np.interp` does, but take the limit from one `side` where x repeats."""
    at = np.asarray(at, dtype=float)
    after = np.searchsorted(x, at, side)
    start = np.maximum(after - 1, 0)
    end = np.minimum(after, len(x) - 1)
    width = x[end] - x[start]
    distance = np.clip(at, x[start], x[end]) - x[start]
    share = distance / np.where(width > 0, width, 1)
    return y[start] + share * (y[end] - y[start])
