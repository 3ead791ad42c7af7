"""Check Theorem 5, by which Err can be estimated from a sample of n_Y targets.

If the target is bounded, the estimate is within O(1/√n_Y) of Err.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from uncoupled.arrays import Floats
from uncoupled.experiments.present.style import GUIDE_LINE, LEGEND, series_style
from uncoupled.experiments.theorems.findings import Finding, largest, log_log_slopes, named_values
from uncoupled.marginals.empirical import EmpiricalMarginal

TITLE = "Theorem 5: Err from a sample of targets"
CAPTION = (
    "The largest difference, over a grid of weights, between Err and its estimate from a sample of"
    " a bounded target. Its mean (left) and its upper tail (right) both fall in parallel with the"
    " theorem's rate (dashed)."
)

TARGETS = {"uniform": stats.uniform(), "skewed": stats.beta(2, 5), "U-shaped": stats.beta(0.5, 0.5)}
# The theorem's weights lie in [−L, L], and every target here has L = 1.
WEIGHTS = np.array(list(product(np.linspace(-1, 1, 5), repeat=2)))
STATISTICS = {"mean": "Mean", "upper": "90th percentile"}
# The true rate is −½ itself, so a measured slope falls on either side of it.
MAX_SLOPE = -0.45


def run(*, seed: int, n_targets: Sequence[int], n_repeats: int, n_quadrature: int) -> pd.DataFrame:
    """The mean and the 90th percentile, over samples, of the largest error in Err."""
    rng = np.random.default_rng(seed)
    ranks = (np.arange(n_quadrature) + 0.5) / n_quadrature
    records = []
    for target, distribution in TARGETS.items():
        exact = _err(distribution.ppf(ranks), ranks)
        for n in n_targets:
            samples = distribution.rvs((n_repeats, n), random_state=rng)
            errors = [np.abs(_estimated_err(sample) - exact).max() for sample in samples]
            records.append((target, n, np.mean(errors), np.quantile(errors, 0.9)))
    return pd.DataFrame(records, columns=["target", "n", *STATISTICS])


def evaluate(frame: pd.DataFrame) -> list[Finding]:
    """Check the rate at which the mean error falls."""
    slopes = log_log_slopes(frame, "n", "mean", by="target")
    worst = largest(slopes)
    finding = Finding(
        "Theorem 5: the sample version of Err is within O(1/√n_Y) of Err",
        f"the mean error's log-log slope in n_Y is at most −½, give or take {MAX_SLOPE + 0.5:.2f}",
        f"slopes: {named_values(slopes, '.2f')}",
        worst,
        worst <= MAX_SLOPE,
    )
    return [finding]


def draw(frame: pd.DataFrame, figure: Figure) -> None:
    """Plot each statistic of the error against the size of the sample."""
    panels = figure.subplots(1, 2, sharey=True)
    sizes = np.unique(frame["n"])
    for axes, (column, title) in zip(panels, STATISTICS.items(), strict=True):
        for index, (target, rows) in enumerate(frame.groupby("target", sort=False)):
            axes.loglog(rows["n"], rows[column], label=target, **series_style(index))
        rate = 1.5 * frame[column].max() * np.sqrt(sizes[0] / sizes)
        axes.plot(sizes, rate, label="slope −½", **GUIDE_LINE)
        axes.set(xlabel="Targets in the sample, n_Y", title=title)
    panels[0].set(ylabel="Error in Err")
    panels[0].legend(**LEGEND)


def _estimated_err(sample: Floats) -> Floats:
    marginal = EmpiricalMarginal(sample)
    return _err(marginal.sample, marginal.cdf(marginal.sample))


def _err(y: Floats, ranks: Floats) -> Floats:
    """The mean of |y − c₁F − c₂(1 − F)|, for each (c₁, c₂) in `WEIGHTS`."""
    return np.abs(y - WEIGHTS @ np.stack([ranks, 1 - ranks])).mean(axis=1)
