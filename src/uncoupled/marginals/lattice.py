"""Sum Gaussian kernels in time that is linear in the size of the sample.

Each value's weight is split between the two nearest knots of an even lattice, and the lattice is
convolved with the kernel. The sum at any other point is interpolated between the knots.
"""

import numpy as np

from uncoupled.arrays import Floats

# The kernel is cut off at this many bandwidths, where it has fallen to 1.5e-8 of its peak.
KERNEL_RADIUS = 6


class Lattice:
    """Evenly spaced knots around sorted values, with `resolution` knots to a bandwidth.

    Stretches that no kernel reaches are cut out, so that outliers cost nothing.
    """

    def __init__(self, values: Floats, bandwidth: float, resolution: int) -> None:
        self._resolution = resolution
        self._radius = KERNEL_RADIUS * resolution  # In steps.
        self._step = bandwidth / resolution
        self._origin = values[0]
        # Each value lies a whole number of steps from the origin, and a fraction of one more.
        self._fractions, self._whole_steps = np.modf((values - self._origin) / self._step)

        # A gap is shortened to the width at which the kernels on its two sides cannot meet.
        longest_gap = 2 * self._radius + 4
        gaps = np.minimum(np.diff(self._whole_steps), longest_gap).astype(np.intp)
        # The index of the knot at or just before each value.
        self._left = self._radius + 1 + np.append(0, np.cumsum(gaps))
        self._n_knots = self._left[-1] + self._radius + 3

    def knots(self) -> Floats:
        """Where each knot lies, in the values' units."""
        indices = np.arange(self._n_knots)
        # Gaps have been cut out, so a knot is placed by its distance from the nearest value.
        midpoints = (self._left[:-1] + self._left[1:] + 1) / 2
        nearest = np.searchsorted(midpoints, indices)
        steps = self._whole_steps[nearest] + indices - self._left[nearest]
        return self._origin + self._step * steps

    def smooth(self, weights: Floats, blur: float) -> Floats:
        """The weight that the values' kernels put on each knot.

        Binning and interpolating add variance. `blur` is that variance, in squared steps, and the
        kernel is narrowed to make up for it.
        """
        binned = np.bincount(self._left, weights * (1 - self._fractions), self._n_knots)
        binned += np.bincount(self._left + 1, weights * self._fractions, self._n_knots)
        offsets = np.arange(-self._radius, self._radius + 1)
        variance = self._resolution**2 - blur
        kernel = np.exp(-0.5 * offsets**2 / variance)
        return np.convolve(binned, kernel / kernel.sum(), "same")

    def at_values(self, on_knots: Floats) -> Floats:
        """Interpolate a function from the knots to the values."""
        before = on_knots[self._left]
        after = on_knots[self._left + 1]
        return before * (1 - self._fractions) + after * self._fractions
