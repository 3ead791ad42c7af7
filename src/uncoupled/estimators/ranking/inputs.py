"""Checks of the arguments that only calibrated ranking takes."""

import warnings
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.pairs import group_codes
from uncoupled.estimators.ranking.scale.population import census_size
from uncoupled.estimators.ranking.scale.result import ScaleSource
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.parametric import ParametricMarginal

MIN_KNOWN = 5  # Fewer values say too little about a spread.
FAR_QUARTILE_RANGES = 8  # Without a marginal, a known value this far beyond a quartile is named.


def checked_coverage(coverage: float) -> float:
    """The coverage as a float, or a ValueError."""
    if not isinstance(coverage, Real) or not 0 < float(coverage) < 1:
        raise ValueError(
            f"coverage must be a number between 0 and 1, such as 0.9, not {coverage!r}."
        )
    return float(coverage)


def group_numbers(groups: Any, X: Any, n_rows: int) -> Indices | None:
    """A number from 0 for each row's label. A Series is matched to a DataFrame by its index."""
    if groups is None:
        return None
    if isinstance(groups, pd.Series) and isinstance(X, pd.DataFrame):
        has_same_ids = groups.index.is_unique and X.index.isin(groups.index).all()
        groups = groups.loc[X.index] if has_same_ids else groups
    return group_codes(groups, n_rows)


def scale_source(marginal: Marginal | None, known_values: Floats) -> ScaleSource:
    """What gives the estimates their units."""
    if marginal is None:
        return "known values" if len(known_values) else "percentiles"
    return "census" if census_size(marginal) else "marginal"


def marginal_from_known(values: Floats) -> Marginal:
    """The normal distribution from which the known values start to set the scale."""
    if len(values) < MIN_KNOWN:
        raise ValueError(
            f"Without a marginal, it takes at least {MIN_KNOWN} known values to set the scale, but"
            f" there are {len(values)}. Measure {MIN_KNOWN - len(values)} more, or give a marginal."
        )
    if values.min() == values.max():
        raise ValueError(
            "Without a marginal, the known values set the spread, but they are all equal. Measure"
            " some items from across the whole range, or give a marginal."
        )
    return ParametricMarginal(stats.norm(values.mean(), values.std(ddof=1)))


def check_known_range(values: Floats, marginal: Marginal, *, is_given: bool) -> None:
    """Warn or refuse where known values seem mistyped, or in other units than the marginal."""
    if not len(values):
        return
    is_outside = np.isin(marginal.cdf(values), (0, 1))
    message = "known values lie outside the marginal's range. Check that both have the same units."
    if is_outside.all() and len(values) >= MIN_KNOWN:
        raise ValueError(f"All {message}")
    if 2 * is_outside.sum() > len(values):
        warnings.warn(f"Most {message}", stacklevel=3)
        return

    low, high = marginal.ppf([0.001, 0.999]) if is_given else np.quantile(values, [0.25, 0.75])
    margin = (1 if is_given else FAR_QUARTILE_RANGES) * (high - low)
    far = values[(values < low - margin) | (values > high + margin)]
    if len(far) and margin:
        others = "the marginal's range" if is_given else "the others, which set the scale"
        warnings.warn(
            f"The known value {far[0]:g} lies far beyond {others}. If it is mistyped, or a code for"
            ' "missing", correct it or leave it out.',
            stacklevel=3,
        )
