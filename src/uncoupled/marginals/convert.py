"""Convert whatever was passed to `fit` as the marginal into a `Marginal`."""

import re
from typing import Any

import pandas as pd

from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import EmpiricalMarginal
from uncoupled.marginals.parametric import ParametricMarginal

MAX_PERCENTILES = 101  # A longer Series is a sample, or as good as one.
_PERCENTILE_LABEL = re.compile(r"[pq]?(\d+(?:\.\d+)?) ?(?:%|th)?", re.IGNORECASE)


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
    if _holds_percentiles(marginal):
        raise ValueError(
            f"The marginal's index, {marginal.index[:8].tolist()}, looks like percentiles, but a"
            " Series is read as a sample of targets. For percentiles, pass"
            " PercentileMarginal([10, 50, 90], values), with levels from 0 to 100. If it is a"
            " sample, pass its .to_numpy()."
        )
    return EmpiricalMarginal(marginal)


def _holds_percentiles(marginal: Any) -> bool:
    """Whether it is a Series, or a single column, such as `quantile` and `describe` give.

    Ids can be small numbers too. But few are round, and their targets seldom rise with them.
    """
    if isinstance(marginal, pd.DataFrame) and marginal.shape[1] == 1:
        marginal = marginal.iloc[:, 0]
    if not isinstance(marginal, pd.Series) or not 2 <= len(marginal) <= MAX_PERCENTILES:
        return False
    if str(marginal.index.name).lower().startswith(("percentile", "quantile")):
        return True
    labels = [str(label).lower().replace("median", "50") for label in marginal.index]
    if any(label.endswith("%") for label in labels):
        return True
    matches = [_PERCENTILE_LABEL.fullmatch(label) for label in labels]
    levels = pd.Index([float(match[1]) for match in matches if match])
    if len(levels) < len(labels) or levels.max() > 100 or levels.has_duplicates:
        return False
    are_fractions = levels.max() <= 1 and any(levels % 1)
    are_mostly_round = 2 * sum(levels % 5 == 0) > len(levels)
    rises = marginal.set_axis(levels).sort_index().is_monotonic_increasing
    return bool(rises and (are_fractions or are_mostly_round))
