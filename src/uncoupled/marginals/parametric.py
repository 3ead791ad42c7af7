"""A frozen `scipy.stats` distribution as a marginal."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats
from uncoupled.marginals.base import Marginal


class ParametricMarginal(Marginal):
    def __init__(self, distribution: Any) -> None:
        self.distribution = distribution
        # SciPy's newer distribution classes call the quantile function icdf.
        self._quantile = "ppf" if hasattr(distribution, "ppf") else "icdf"
        try:
            ends = self.ppf([1e-9, 1 - 1e-9])
        except (TypeError, ValueError) as error:
            raise ValueError(f"The marginal must be one frozen distribution: {error}") from None
        if ends.shape != (2,) or np.isnan(ends).any():
            raise ValueError(
                "The marginal's quantiles are NaN: it is constant, or its parameters are invalid."
            )
        if ends[0] == ends[1]:
            raise ValueError(f"The marginal is constant (always {ends[0]:g}): there is nothing to predict.")

    def cdf(self, y: ArrayLike) -> Floats:
        return self.distribution.cdf(y) - self._mass(y) / 2

    def ppf(self, u: ArrayLike) -> Floats:
        quantiles = getattr(self.distribution, self._quantile)(np.asarray(u, dtype=float))
        return np.maximum(quantiles, self.distribution.support()[0], dtype=float)

    def _mass(self, y: ArrayLike) -> Floats:
        return self.distribution.pmf(y) if hasattr(self.distribution, "pmf") else np.zeros(np.shape(y))

    def _nodes(self, tail: float, n: int) -> tuple[Floats, Floats]:
        if not self._mass(self.ppf(0.5)) > 0:
            return super()._nodes(tail, n)
        atoms, counts = np.unique(self.ppf(np.linspace(1e-9, 1 - 1e-9, 4 * n)), return_counts=True)
        return atoms, counts.astype(float)
