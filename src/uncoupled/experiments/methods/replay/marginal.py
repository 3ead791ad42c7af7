"""The authors' marginal."""

import numpy as np
from scipy.special import ndtr

from uncoupled.arrays import Floats

N_GRID = 1000


class GridKDE:
    """A Gaussian KDE on a grid from `low` to `high`. Its CDF is not renormalised to that range."""

    def __init__(self, sample: Floats, bandwidth: float, low: float, high: float) -> None:
        self.grid = np.linspace(low, high, N_GRID)
        values, counts = np.unique(sample, return_counts=True)
        z = (self.grid[:, None] - values) / bandwidth
        self.cdf = ndtr(z) @ counts / len(sample)
        self.density = np.exp(-(z**2) / 2) @ counts / (len(sample) * bandwidth * np.sqrt(2 * np.pi))

    def ppf(self, u: Floats) -> Floats:
        return np.interp(u, self.cdf, self.grid)
