"""From an item's true normal score t to its target, y = F⁻¹(Φ(a + s t)).

Three things leave y open even where t is sure. The items' population may differ from the marginal,
by a shift a and a stretch s. The items are a sample of that population. And the marginal may itself
be a sample. A census of the items has none of the three.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import stats
from scipy.fft import irfft, rfft, rfftfreq
from scipy.ndimage import map_coordinates
from scipy.special import ndtr, ndtri

from uncoupled.arrays import Floats
from uncoupled.estimators.copula import normal_quantiles
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.scale.quantiles import Quantiles
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import EmpiricalMarginal

GRID = np.arange(-2048, 2048) / 128
SDS = np.geomspace(0.005, 3, 56)
N_PARTICLES = 200
N_RANKS = 256


@dataclass(frozen=True)
class Population:
    """The distribution of the items' targets, with the doubt about it.

    Attributes
    ----------
    quantiles : Quantiles
        Those of the marginal.
    shifts, stretches : numbers
        Equally likely pairs of a and s.
    n_items : float
        The number of distinct items, which is infinite if the marginal is their census.
    sample_size : float
        The size of the marginal's sample, which is infinite if it is exact.
    """

    quantiles: Quantiles
    shifts: Floats
    stretches: Floats
    n_items: float
    sample_size: float

    @classmethod
    def of(cls, marginal: Marginal, n_items: float, *, may_differ: bool, is_pooled: bool) -> Self:
        """Before any value is known. A sample that `is_pooled` hides its values, and blurs them."""
        sample = sample_of(marginal)
        if sample is None:
            quantiles = Quantiles.of_distribution(marginal)
        elif census_size(marginal) and not is_pooled:
            quantiles = Quantiles.of_census(sample)
        else:
            quantiles = Quantiles.of_sample(sample, is_pooled=is_pooled)
        size = np.inf if sample is None or census_size(marginal) else float(len(sample))
        if not may_differ:
            return cls(quantiles, np.zeros(1), np.ones(1), n_items, size)
        t = stats.t(2).ppf(priors.quantiles(N_PARTICLES))
        logs = priors.STRETCH_SCALE * np.random.default_rng(0).permutation(t)
        return cls(
            quantiles, priors.SHIFT_SCALE * t, np.exp(logs) / np.exp(logs).mean(), n_items, size
        )

    @property
    def is_census(self) -> bool:
        """Whether the marginal holds the value of each item, and no others."""
        return bool(np.isinf(self.n_items))

    @property
    def sampling_error(self) -> float:
        """The variance of the error in a share p of the items, over p(1 − p)."""
        return 1 / (self.n_items + 2) + 1 / max(self.sample_size - 2, 1)

    @property
    def tied_variance(self) -> float:
        """The share of t's variance that lies among items with equal targets."""
        atoms = np.unique(self.quantiles(GRID), return_inverse=True)[1]
        masses = np.exp(-(GRID**2) / 2)
        between = np.bincount(atoms, masses * GRID) ** 2 / np.bincount(atoms, masses)
        return float(1 - between.sum() / (masses @ GRID**2))

    def moved(self, shifts: Floats, stretches: Floats) -> Self:
        """With another belief about a and s."""
        return replace(self, shifts=shifts, stretches=stretches)

    def bounds(self, values: Floats) -> Floats:
        """(2, n) bounds on a + s t for each y. They are far apart where many items share the y."""
        on_grid = self.quantiles(GRID)
        low = GRID.take(np.searchsorted(on_grid, values, "left") - 1, mode="clip")
        high = GRID.take(np.searchsorted(on_grid, values, "right"), mode="clip")
        # The far tails are a guess, so a value there says only that it is far out.
        return np.clip([np.minimum(low, 3), np.maximum(high, -3)], -8, 8)

    def means(self, means: Floats, variances: Floats) -> Floats:
        """E[y], given the mean and variance of t, at the means of a and s."""
        means, variances = self._with_sampling_error(means, variances)
        stretch = self.stretches.mean()
        centres = np.clip(self.shifts.mean() + stretch * means, -8, 8)
        level = np.log(stretch * np.sqrt(variances) / SDS[0]) / np.log(SDS[1] / SDS[0])
        knot = (centres - GRID[0]) / (GRID[1] - GRID[0])
        return np.asarray(map_coordinates(self._smoothed, [level, knot], order=1, mode="nearest"))

    def intervals(self, means: Floats, variances: Floats, coverage: float) -> Floats:
        """(n, 2) central intervals of y, given the mean and variance of t."""
        means, variances = self._with_sampling_error(means, variances)
        centres = self.stretches.mean() * means
        sds = np.sqrt(np.mean(self.stretches**2) * variances + self.stretches.var() * means**2)
        levels = (1 - coverage) / 2, (1 + coverage) / 2
        ends = [centres + self._quantile_with_shift(sds, level) for level in levels]
        return self.quantiles(np.column_stack(ends))

    def draw(self, t: Floats, rng: np.random.Generator) -> Floats:
        """The targets under one draw of a, s and the error in the marginal's sample."""
        at = rng.integers(len(self.shifts))
        scores = self.shifts[at] + self.stretches[at] * t
        if np.isfinite(self.sample_size):
            expected, drawn = _order_statistics(max(round(self.sample_size), 2), rng)
            scores += np.interp(scores, drawn, expected - drawn)
        return self.quantiles(scores)

    def draw_sorted(self, n: int, rng: np.random.Generator) -> Floats:
        """One draw of the targets of all n items, in rising order."""
        if self.is_census:
            return self.draw(normal_quantiles(n), rng)
        expected = ndtri(np.arange(1, n + 1) / (n + 1))
        return self.draw(np.interp(expected, *_order_statistics(n, rng)), rng)

    def _with_sampling_error(self, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """With the variance of a sample's quantile. Over all the items, t stays standard."""
        smaller_sample = min(self.n_items, 2 * self.sample_size, 1e12)
        knots = np.linspace(0, -ndtri(1 / (smaller_sample + 1)), 32)
        added = self.sampling_error * ndtr(knots) * ndtr(-knots) / stats.norm.pdf(knots) ** 2
        total = 1 + np.interp(np.abs(normal_quantiles(100)), knots, added).mean()
        return means / np.sqrt(total), (variances + np.interp(np.abs(means), knots, added)) / total

    def _quantile_with_shift(self, sds: Floats, level: float) -> Floats:
        """The quantile of a + sd · N(0, 1) for each sd, by bisection on a grid of sds."""
        low = self.shifts.min() + SDS * ndtri(level)
        high = self.shifts.max() + SDS * ndtri(level)
        for _ in range(16):
            middle = (low + high) / 2
            is_low = ndtr((middle[:, None] - self.shifts) / SDS[:, None]).mean(axis=1) < level
            low = np.where(is_low, middle, low)
            high = np.where(is_low, high, middle)
        beyond_normal = (low + high) / 2 - SDS * ndtri(level)
        return sds * ndtri(level) + np.interp(sds, SDS, beyond_normal)

    @cached_property
    def _smoothed(self) -> Floats:
        """E[y], with a row for each of `SDS` and a column for each mean on the grid."""
        values = self.quantiles(GRID)
        middle = values[len(GRID) // 2]
        frequencies = rfftfreq(len(GRID), GRID[1] - GRID[0])
        kernels = np.exp(-2 * (np.pi * np.outer(SDS, frequencies)) ** 2)
        smoothed = middle + irfft(rfft(values - middle) * kernels)
        return np.asarray(np.clip(smoothed, values[0], values[-1]))


def sample_of(marginal: Marginal) -> Floats | None:
    """The sorted, unweighted sample that is worth as much as the marginal's, if it has one."""
    size = getattr(marginal, "effective_size", None)
    if size is None:
        return None
    ordered = marginal.ppf(priors.quantiles(max(round(size), 2)))
    if ordered[0] == ordered[-1]:
        ordered[[0, -1]] = marginal.ppf([0.0, 1.0])
    return ordered


def census_size(marginal: Marginal) -> int:
    """The number of the marginal's values if they are declared to be the items' own, or else 0."""
    if isinstance(marginal, EmpiricalMarginal) and marginal.census:
        return len(marginal.sample)
    return 0


def _order_statistics(size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The normal scores of some ranks in a sample: as they are expected, and in one sample."""
    edge = ndtri(1 / (size + 1))
    ranks = np.unique(np.round(ndtr(np.linspace(edge, -edge, N_RANKS)) * (size + 1)))
    sums = np.cumsum(rng.gamma(np.diff(ranks, prepend=0, append=size + 1)))
    return ndtri(ranks / (size + 1)), ndtri(sums[:-1] / sums[-1])
