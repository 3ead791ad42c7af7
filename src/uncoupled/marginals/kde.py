"""Smooth a sample of targets into a Gaussian kernel density estimate (KDE)."""

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats, finite_numbers
from uncoupled.marginals.bandwidth import choose_bandwidth
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import sorted_sample
from uncoupled.marginals.lattice import Lattice

# The default candidates for the bandwidth, in standard deviations of the sample.
RELATIVE_BANDWIDTHS = np.geomspace(0.02, 1, 12)
RESOLUTION = 32  # The CDF is tabulated at this many knots to a bandwidth.


class KDEMarginal(Marginal):
    """A Gaussian kernel density estimate, whose quantiles are kept inside the sample's range.

    A few extreme targets force a wide kernel on all the others. For a heavy-tailed sample, use
    `EmpiricalMarginal` instead.

    Parameters
    ----------
    sample : array-like, shape (n,)
        The targets, in any order. At least two must differ.
    bandwidth : float or sequence of float, optional
        The kernel's standard deviation in the targets' units, or several candidates for it. The
        choice is by 5-fold held-out log likelihood, on at most 2,000 of the targets. By default
        the candidates run from 0.02 to 1 times the sample's standard deviation.

    Attributes
    ----------
    bandwidth : float
        The bandwidth that was given or chosen.
    effective_size : float
        The size of the sample.

    Examples
    --------
    >>> from uncoupled import KDEMarginal
    >>> marginal = KDEMarginal([10, 20, 30], bandwidth=5)
    >>> marginal.cdf([10, 20]).round(2)
    array([0.17, 0.5 ])
    >>> marginal.ppf([0, 1])
    array([10., 30.])
    """

    def __init__(self, sample: ArrayLike, *, bandwidth: ArrayLike | None = None) -> None:
        values = sorted_sample(sample)
        self.bandwidth = _resolve_bandwidth(values, bandwidth)
        self.effective_size = float(len(values))
        self._minimum = values[0]
        self._maximum = values[-1]

        lattice = Lattice(values, self.bandwidth, RESOLUTION)
        masses = lattice.smooth(np.full(len(values), 1 / len(values)), blur=1 / 2)
        levels = np.cumsum(masses) - masses / 2
        self._knots = lattice.knots()
        # Rounding must not make the CDF fall, or pass 1.
        self._levels = np.minimum(np.maximum.accumulate(levels), 1)

    def cdf(self, y: ArrayLike) -> Floats:
        """Compute the estimated density's mass below each value.

        Parameters
        ----------
        y : array-like
            Values of the target.

        Returns
        -------
        ndarray
            The rank of each value, from 0 to 1.
        """
        return np.interp(np.asarray(y, dtype=float), self._knots, self._levels)

    def ppf(self, u: ArrayLike) -> Floats:
        """Compute the estimated density's quantiles, clipped to the sample's range.

        Parameters
        ----------
        u : array-like
            Probabilities, from 0 to 1.

        Returns
        -------
        ndarray
            The value of the target at each probability.
        """
        quantiles = np.interp(np.asarray(u, dtype=float), self._levels, self._knots)
        return np.clip(quantiles, self._minimum, self._maximum)


def _resolve_bandwidth(values: Floats, bandwidth: ArrayLike | None) -> float:
    """The bandwidth that was given, or else the best of the candidates."""
    if bandwidth is None:
        bandwidth = values.std() * RELATIVE_BANDWIDTHS
    candidates = finite_numbers(bandwidth, "bandwidth").ravel()
    if candidates.size == 0 or (candidates <= 0).any():
        raise ValueError("bandwidth must be a positive number, or a sequence of them.")
    if candidates.size == 1:
        return candidates.item()
    return choose_bandwidth(values, candidates)
