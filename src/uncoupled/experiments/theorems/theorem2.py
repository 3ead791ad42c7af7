"""Check Theorem 2, by which RA's excess risk is O(1/√n_U) + O(1/√n_R) + M · Err.

n_U counts the unlabeled rows, and n_R the comparisons. The excess risk is a model's risk minus that
of the best linear model. RA's *limit* is the model that it would fit to unlimited data.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from uncoupled.arrays import Floats
from uncoupled.estimators.risk_approximation import RiskApproximation
from uncoupled.experiments.present.style import COLOURS, GUIDE_LINE, LEGEND, series_style
from uncoupled.experiments.protocol import synthetic
from uncoupled.experiments.protocol.pairs import draw_pairs
from uncoupled.experiments.theorems.findings import Finding, largest, log_log_slopes, named_values
from uncoupled.experiments.theorems.sampling import fresh_pairs

TITLE = "Theorem 2: how fast RA learns"
CAPTION = (
    "RA's risk above that of the best linear model, as one sample grows and the other stays large."
    " For the uniform target Err is zero, and the excess falls faster than the theorem's rate"
    " (dashed). For the others it levels off at a floor (dotted), which is the excess risk of RA"
    " with unlimited data."
)

SWEEPS = {"n_pairs": "Comparisons, n_R", "n_unlabeled": "Unlabeled rows, n_U"}
FLOOR_TOLERANCE = 0.25


class Population:
    """A sample so large that it stands for the distribution.

    A linear model is an array of its intercept and then its coefficients.
    """

    def __init__(self, X: Floats, y: Floats, distribution: Any) -> None:
        self.X = X
        self.y = y
        self.distribution = distribution
        design = np.column_stack([np.ones(len(X)), X])
        self.moments = design.T @ design / len(X)

        model = RiskApproximation().fit(X, comparisons=fresh_pairs(y), marginal=distribution)
        ranks = distribution.cdf(y)
        approximate_y = 2 * model.w1_ * ranks + 2 * model.w2_ * (1 - ranks)
        self.best = np.linalg.solve(self.moments, y @ design / len(X))
        self.limit = np.linalg.solve(self.moments, approximate_y @ design / len(X))
        # This is the limit's excess risk, which no amount of data removes.
        self.floor = (self.limit - self.best) @ self.moments @ (self.limit - self.best)
        # Normal features are unbounded, so M is the largest |φ′(h)| of both models on these rows.
        M = 2 * max(np.abs(design @ self.best).max(), np.abs(design @ self.limit).max())
        self.bound = M * np.abs(y - approximate_y).mean()

    def fit_to_sample(self, n_unlabeled: int, n_pairs: int, rng: np.random.Generator) -> Floats:
        """The linear model that RA fits to a random sample of this size."""
        rows = rng.integers(len(self.y), size=n_unlabeled)
        pairs = draw_pairs(self.y[rows], n_pairs, rng)
        model = RiskApproximation()
        model.fit(self.X.take(rows, axis=0), comparisons=pairs, marginal=self.distribution)
        return np.array([model.intercept_, *model.coef_])

    def mean_squared_distance(self, models: Floats, other: Floats) -> float:
        """The mean of E[(h(X) − other(X))²] over the rows h of `models`."""
        differences = models - other
        return (differences @ self.moments * differences).sum() / len(models)


def run(
    *,
    seed: int,
    d: int,
    noise: float,
    n_population: int,
    n_large: int,
    n_pairs: Sequence[int],
    n_unlabeled: Sequence[int],
    n_repeats: int,
) -> pd.DataFrame:
    """The mean squared distance of RA's fit from the best linear model, and from RA's limit.

    These are the columns `excess` and `to_limit`. Each of `n_pairs` is run with `n_large` unlabeled
    rows, and each of `n_unlabeled` with `n_large` pairs.
    """
    rng = np.random.default_rng(seed)
    sweeps = {"n_pairs": n_pairs, "n_unlabeled": n_unlabeled}
    records = []
    for kind in synthetic.KINDS:
        population = Population(*synthetic.draw(kind, n_population, d, noise, rng))
        for sweep, values in sweeps.items():
            for n in values:
                sizes = dict.fromkeys(sweeps, n_large) | {sweep: n}
                fits = [population.fit_to_sample(**sizes, rng=rng) for _ in range(n_repeats)]
                excess = population.mean_squared_distance(np.array(fits), population.best)
                to_limit = population.mean_squared_distance(np.array(fits), population.limit)
                record = (kind, sweep, n, excess, to_limit, population.floor, population.bound)
                records.append(record)
    columns = ["kind", "sweep", "n", "excess", "to_limit", "floor", "bound"]
    return pd.DataFrame(records, columns=columns)


def evaluate(frame: pd.DataFrame) -> list[Finding]:
    """Check each of the theorem's three terms."""
    by_pairs = frame[frame["sweep"] == "n_pairs"]
    by_unlabeled = frame[frame["sweep"] == "n_unlabeled"]
    return [_rate(by_pairs, "n_R"), _rate(by_unlabeled, "n_U"), _floor(by_pairs)]


def _rate(sweep: pd.DataFrame, symbol: str) -> Finding:
    slopes = log_log_slopes(sweep, "n", "to_limit", by="kind")
    worst = largest(slopes)
    return Finding(
        f"Theorem 2: RA's estimation error is O(1/√{symbol})",
        f"the squared distance to RA's limit has a log-log slope in {symbol} of at most −½",
        f"slopes: {named_values(slopes, '.2f')}",
        worst,
        worst <= -0.5,
    )


def _floor(sweep: pd.DataFrame) -> Finding:
    with_err = sweep[sweep["kind"] != "uniform"]
    last = with_err[with_err["n"] == with_err["n"].max()].set_index("kind")
    share_of_bound = last["excess"] / last["bound"]
    share_of_floor = last["excess"] / last["floor"]
    is_at_floor = bool(((share_of_floor - 1).abs() <= FLOOR_TOLERANCE).all())
    worst = largest(share_of_bound)
    return Finding(
        "Theorem 2: where Err is not zero, the excess risk levels off at a floor under M · Err",
        f"at the largest n_R it is under M · Err, and within {FLOOR_TOLERANCE:.0%} of that of RA's"
        " limit",
        f"as a share of M · Err: {named_values(share_of_bound, '.3f')}; of the limit's:"
        f" {named_values(share_of_floor, '.2f')}",
        worst,
        worst <= 1 and is_at_floor,
    )


def draw(frame: pd.DataFrame, figure: Figure) -> None:
    """Plot the excess risk against the size of each sample."""
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (sweep, label) in zip(panels, SWEEPS.items(), strict=True):
        swept = frame[frame["sweep"] == sweep]
        for index, (kind, rows) in enumerate(swept.groupby("kind", sort=False)):
            axes.loglog(rows["n"], rows["excess"], label=kind, **series_style(index))
            if kind == "uniform":
                rate = rows["excess"].iloc[0] * np.sqrt(rows["n"].iloc[0] / rows["n"])
                axes.plot(rows["n"], rate, label="slope −½", **GUIDE_LINE)
            else:
                axes.plot(rows["n"], rows["floor"], color=COLOURS[index], linestyle=":")
        axes.set(xlabel=label)
    panels[0].set(ylabel="Excess risk")
    panels[0].legend(loc="lower left", **LEGEND)
