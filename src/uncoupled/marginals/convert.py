"""Convert whatever was passed to `fit` as the marginal into a `Marginal`."""

from typing import Any

from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import EmpiricalMarginal
from uncoupled.marginals.parametric import ParametricMarginal


def as_marginal(marginal: Any) -> Marginal:
    """Accept a `Marginal`, a frozen SciPy distribution, or a sample of targets."""
    if isinstance(marginal, Marginal):
        return marginal
    if marginal is None:
        raise ValueError(
            "The marginal is missing: give a sample of targets, or their distribution."
        )
    if hasattr(marginal, "cdf"):
        return ParametricMarginal(marginal)
    return EmpiricalMarginal(marginal)
