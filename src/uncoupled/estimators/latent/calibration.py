"""From latent z to the target's units: y = F⁻¹(G(z)), where G is the CDF of z over the rows."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq
from scipy.special import ndtri

from uncoupled.arrays import Floats, Indices
from uncoupled.marginals.base import Marginal

RESOLUTION = 32  # Knots to the smallest sd.
MAX_KNOTS = 1 << 15
REACH = 6  # sds
LEVEL_RATIO = 1.15
TAIL = 1e-7  # Ranks stay this far inside (0, 1), so that an unbounded target is finite.


class Calibration:
    """The map that gives a mixture of normals N(`centres`, `sds`²) the marginal's distribution.

    It is tabulated on evenly spaced z, for a few levels of sd. Centres beyond the given ones count as the
    outermost: the rows say nothing about ranks out there.
    """

    def __init__(self, centres: Floats, sds: Floats | float, marginal: Marginal) -> None:
        self._marginal = marginal
        least, most = np.min(sds), np.max(sds)
        # A wild outlier must not use up the knots.
        low, high = np.quantile(centres[:: len(centres) // 10_000 + 1], [0.02, 0.98])
        slack = 20 * (high - low + most)
        self._range = max(centres.min(), low - slack), min(centres.max(), high + slack)
        self._origin = self._range[0] - REACH * most
        width = self._range[1] + REACH * most - self._origin
        self._step = max(least / RESOLUTION, width / MAX_KNOTS)
        self._n_knots = next_fast_len(int(width / self._step) + 16, real=True)
        self._least = max(least, 2 * self._step)
        self._most = max(most, self._least)
        n_levels = int(np.log(self._most / self._least) / np.log(LEVEL_RATIO)) + 2
        levels = self._least * LEVEL_RATIO ** np.arange(n_levels)
        kernels = np.exp(-2 * (np.pi * np.outer(levels, rfftfreq(self._n_knots, self._step))) ** 2)

        counts = sum(
            np.bincount(at, share, n_levels * self._n_knots) for at, share in self._corners(centres, sds)
        )
        spectrum = (rfft(np.reshape(counts, (n_levels, -1))) * kernels).sum(axis=0)
        mass = np.maximum(irfft(spectrum, self._n_knots), 0) / len(centres)
        self._ranks = np.clip(np.cumsum(mass) - mass / 2, TAIL, 1 - TAIL)
        targets = marginal.ppf(self._ranks)
        middle = targets[len(targets) // 2]
        means = middle + irfft(rfft(targets - middle) * kernels, self._n_knots)
        self._means = np.clip(means, targets[0], targets[-1]).ravel()

    def mean(self, centres: Floats, sds: Floats | float) -> Floats:
        """E[y] for z ~ N(centre, sd²)."""
        return np.asarray(sum(self._means[at] * share for at, share in self._corners(centres, sds)))

    def interval(self, centres: Floats, sds: Floats | float, coverage: float) -> Floats:
        """The central interval of y, as (n, 2)."""
        reach = np.multiply.outer(sds, ndtri((1 + coverage) / 2) * np.array([-1, 1]))
        knot, beyond = self._knot(np.clip(centres, *self._range)[:, None] + reach)
        return self._marginal.ppf(self._ranks[knot] * (1 - beyond) + self._ranks[knot + 1] * beyond)

    def _knot(self, z: Floats) -> tuple[Indices, Floats]:
        position = np.clip((z - self._origin) / self._step, 0, self._n_knots - 2)
        knot = position.astype(np.intp)
        return knot, position - knot

    def _corners(self, centres: Floats, sds: Floats | float) -> list[tuple[Indices, Floats]]:
        """The table's cells around each normal, with their shares in a linear interpolation."""
        knot, beyond = self._knot(np.clip(centres, *self._range))
        if np.ndim(sds) == 0:
            return [(knot, 1 - beyond), (knot + 1, beyond)]
        above, level = np.modf(
            np.log(np.clip(sds, self._least, self._most) / self._least) / np.log(LEVEL_RATIO)
        )
        cell = knot + self._n_knots * level.astype(np.intp)
        return [
            (cell + up * self._n_knots + right, up_share * right_share)
            for up, up_share in enumerate([1 - above, above])
            for right, right_share in enumerate([1 - beyond, beyond])
        ]
