"""From the judges' consensus to the truth, which comparisons alone cannot tell apart.

With c the consensus and t the truth, both as normal scores, t = r c + √(1 − r²) e. The validity r
is 1/√(1 + κτ²), since judges who disagree with each other also share errors.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.belief import Belief, Factor


@dataclass(frozen=True)
class Validity:
    """A distribution of r: its `values` in rising order, and their `chances`."""

    values: Floats
    chances: Floats

    @classmethod
    def stated(cls, value: float) -> Self:
        """With no doubt."""
        return cls(np.array([value]), np.ones(1))

    @classmethod
    def inferred(cls, blur_variances: Floats, chances: Floats) -> Self:
        """From the posterior of τ², and the prior of κ."""
        ratios = priors.SHARED_ERROR.ppf(priors.quantiles(100))
        values = 1 / np.sqrt(1 + np.outer(blur_variances, ratios).ravel())
        order = np.argsort(values)
        return cls(values[order], np.repeat(chances / len(ratios), len(ratios))[order])

    @property
    def mean(self) -> float:
        """E[r]."""
        return float(np.average(self.values, weights=self.chances))

    @property
    def sd(self) -> float:
        """The sd of r."""
        return float(np.sqrt(self.chances @ (self.values - self.mean) ** 2))

    @property
    def interval(self) -> tuple[float, float]:
        """The central 90% interval."""
        levels = np.cumsum(self.chances) - self.chances / 2
        low, high = np.interp([0.05, 0.95], levels, self.values)
        return float(low), float(high)


@dataclass(frozen=True)
class Discount:
    """The consensus that counts is m + u + λε, since the judges' shared errors fall on ε.

    Those errors are about single items. Indeed, a model that is fitted to people's judgements tends
    to be more valid than they are.

    Attributes
    ----------
    weight : float
        λ.
    limit : float
        The part of an ε that lies beyond this is not discounted.
    error_ratio : float
        The sd of u + λε over that of u + ε.
    """

    weight: float = 1.0
    limit: float = 0.0
    error_ratio: float = 1.0

    @classmethod
    def of(cls, validity: float, residual_variance: float, group_variance: float) -> Self:
        """From r and the variances of u + ε and of u, in the units in which z has variance 1."""
        variance = max(residual_variance - group_variance, 1e-9)
        share = variance / max(1 - group_variance, variance)
        weight = share / (validity**2 * share + 1 - validity**2)
        error_ratio = np.sqrt((weight**2 * variance + group_variance) / residual_variance)
        return cls(weight, priors.MAX_SHARED_ERROR * np.sqrt(variance), float(error_ratio))

    def apply(self, z: Belief, epsilon: Floats) -> Belief:
        """The belief about m + u + λε, from that about z and the means of ε."""
        removed = (1 - self.weight) * np.clip(epsilon, -self.limit, self.limit)
        # What is removed may be true after all, which known values can show.
        return z.rescaled(z.means - removed, self.error_ratio).plus(Factor.common(removed))


def truth(
    consensus: Belief, mean: float, sd: float, groups: Indices | None = None, share: float = 0.0
) -> Belief:
    """The belief about t, if r has this `mean` and `sd`. A group shares this `share` of e."""
    mean_square = mean**2 + sd**2
    error_variance = max(1 - mean_square, 0)
    belief = consensus.rescaled(mean * consensus.means, np.sqrt(mean_square))
    if groups is None:
        return belief.plus(own_variances=error_variance)
    of_groups = Factor.of_groups(np.full(len(groups), np.sqrt(share * error_variance)), groups)
    return belief.plus(of_groups, own_variances=error_variance - of_groups.sds**2)
