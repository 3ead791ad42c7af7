"""The marginal as the authors computed it, which is a KDE on a grid."""

import numpy as np
from scipy.special import ndtr

from uncoupled.arrays import Floats

N_GRID = 1000
N_PARTS = 50  # The grid is computed in parts, each from only the values near it.
REACH = 8.5  # In bandwidths. Beyond it, a kernel is below the rounding error of its peak.


class GridKDE:
    """A Gaussian KDE on a grid from `low` to `high`. Its CDF is not renormalised to that range."""

    def __init__(self, sample: Floats, bandwidth: float, low: float, high: float) -> None:
        self.grid = np.linspace(low, high, N_GRID)
        values, counts = np.unique(sample, return_counts=True)
        shares = counts / len(sample)
        parts = np.array_split(self.grid, N_PARTS)
        curves = [_kde(points, values, shares, bandwidth) for points in parts]
        self.cdf, self.density = np.hstack(curves)

    def ppf(self, u: Floats) -> Floats:
        """The quantiles at the levels `u`, interpolated on the grid."""
        return np.interp(u, self.cdf, self.grid)


def _kde(points: Floats, values: Floats, shares: Floats, bandwidth: float) -> Floats:
    """The CDF and the density at a few neighbouring points, from the sorted values within reach."""
    reach = REACH * bandwidth
    first, last = np.searchsorted(values, [points[0] - reach, points[-1] + reach])
    z = (points[:, None] - values[first:last]) / bandwidth
    cdf = shares[:first].sum() + ndtr(z) @ shares[first:last]
    density = np.exp(-(z**2) / 2) @ shares[first:last] / (bandwidth * np.sqrt(2 * np.pi))
    return np.array([cdf, density])
