"""What an experiment concludes about a claim, and the statistics that several of them use."""

from typing import NamedTuple

import numpy as np
import pandas as pd

# Chance alone puts a difference this many standard errors out once in 16,000 tries.
MAX_Z = 4.0


class Finding(NamedTuple):
    """Whether one claim holds, by a criterion that is stated beside it."""

    claim: str
    criterion: str
    measured: str
    """What was measured, in words."""
    value: float
    """The main statistic in `measured`."""
    holds: bool


def log_log_slopes(frame: pd.DataFrame, x: str, y: str, *, by: str) -> pd.Series:
    """For each value of the column `by`, the exponent b of the fitted power law y = a xᵇ."""
    slopes = {}
    for name, rows in frame.groupby(by, sort=False):
        slope, _ = np.polyfit(np.log(rows[x]), np.log(rows[y]), deg=1)
        slopes[name] = float(slope)
    return pd.Series(slopes)


def largest(values: pd.Series) -> float:
    """The largest value, or NaN if any is missing, so that no claim can hold on a part of them."""
    return float(values.max(skipna=False))


def named_values(values: pd.Series, spec: str) -> str:
    """List each name with its value in this format, as in "normal -1.02, uniform -0.98"."""
    return ", ".join(f"{name} {value:{spec}}" for name, value in values.items())
