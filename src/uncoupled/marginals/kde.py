"""A Gaussian kernel density estimate of a sample of targets."""

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats, finite_numbers
from uncoupled.marginals.bandwidth import choose_bandwidth
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import sorted_sample
from uncoupled.marginals.lattice import Lattice

RELATIVE_BANDWIDTHS = np.geomspace(0.02, 1, 12)
RESOLUTION = 32


class KDEMarginal(Marginal):
    """A Gaussian KDE, whose quantiles are kept inside the sample's range.

    Parameters
    ----------
    sample : (n,) numbers, in any order
    bandwidth : number or sequence of numbers, optional
        The kernel's sd in the targets' units, or candidates to choose from by held-out likelihood.
        By default the candidates run from 0.02 to 1 times the sample's sd.
    """

    def __init__(self, sample: ArrayLike, *, bandwidth: ArrayLike | None = None) -> None:
        values = sorted_sample(sample)
        if bandwidth is None:
            bandwidth = values.std() * RELATIVE_BANDWIDTHS
        candidates = finite_numbers(bandwidth, "bandwidth").ravel()
        if candidates.size == 0 or (candidates <= 0).any():
            raise ValueError("bandwidth must be a positive number, or a sequence of them.")
        self.bandwidth = (
            float(candidates[0]) if candidates.size == 1 else choose_bandwidth(values, candidates)
        )
        self.effective_size = float(len(values))
        self._range = values[0], values[-1]

        lattice = Lattice(values, self.bandwidth, RESOLUTION)
        mass = lattice.smooth(np.full(len(values), 1 / len(values)), blur=1 / 2)
        self._knots = lattice.knots()
        self._cdf = np.minimum(np.maximum.accumulate(np.cumsum(mass) - mass / 2), 1)

    def cdf(self, y: ArrayLike) -> Floats:
        return np.interp(np.asarray(y, dtype=float), self._knots, self._cdf)

    def ppf(self, u: ArrayLike) -> Floats:
        return np.clip(np.interp(np.asarray(u, dtype=float), self._cdf, self._knots), *self._range)
