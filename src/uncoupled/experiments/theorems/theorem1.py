"""Check Theorem 1, which gives the λ at which the estimate of RA's risk varies least.

The printed λ is 2 (w₁σ₊² + w₂σ₋²) / (σ₊² + σ₋²), where σ±² is the variance of φ′(h(X±)). It leaves
out the covariance between the two sides of a pair, which the library's corrected λ includes.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import ndtr, ndtri

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.risk_approximation import RiskApproximation, least_variance_lambda
from uncoupled.experiments.present.style import LEGEND, series_style
from uncoupled.experiments.protocol import synthetic
from uncoupled.experiments.protocol.pairs import draw_pairs
from uncoupled.experiments.theorems.findings import Finding, largest, named_values

TITLE = "Theorem 1: the λ of least variance"
CAPTION = (
    "The variance of the estimated risk over repeated draws of the comparisons, for an h close to"
    " the true regression function. The printed λ is 2(w₁σ₊² + w₂σ₋²) / (σ₊² + σ₋²). The corrected"
    " one adds to each σ² the covariance C between the two sides of a pair. Leaving C out costs"
    " nothing for a symmetric target, but for the skewed one only the corrected λ is at the curve's"
    " lowest point."
)

TOLERANCE = 0.02
N_LAMBDAS = 201
MARKER_STYLES = {
    "printed": series_style(1) | {"markersize": 11, "fillstyle": "none", "markeredgewidth": 1.5},
    "corrected": series_style(0) | {"markersize": 6},
}


def run(
    *,
    seed: int,
    n_unlabeled: int,
    d: int,
    noise: float,
    n_pilot_pairs: int,
    n_pairs: int,
    n_repeats: int,
) -> pd.DataFrame:
    """The simulated variance at each formula's λ, and on a grid of others.

    The formulas get a pilot sample of pairs of their own.
    """
    rng = np.random.default_rng(seed)
    records = []
    for kind in synthetic.KINDS:
        X, y, distribution = synthetic.draw(kind, n_unlabeled, d, noise, rng)
        slopes = 2 * good_hypothesis(X, y, distribution)  # This is φ′(h), for φ(t) = t².
        pilot = Comparisons(draw_pairs(y, n_pilot_pairs, rng))
        model = RiskApproximation().fit(X, comparisons=pilot, marginal=distribution)
        # The theorem takes n_U to infinity. So the unlabeled rows stay fixed, and only the pairs'
        # term of the risk varies.
        draws = draw_pairs(y, n_repeats * n_pairs, rng).reshape(n_repeats, n_pairs, 2)
        winners_mean, losers_mean = slopes[draws].mean(axis=1).T
        for rule, lam in _lambdas(slopes, pilot, model.w1_, model.w2_):
            term = (model.w1_ - lam / 2) * winners_mean + (model.w2_ - lam / 2) * losers_mean
            records.append((kind, rule, lam, np.var(term)))
    return pd.DataFrame(records, columns=["kind", "rule", "lam", "variance"])


def _lambdas(slopes: Floats, pilot: Comparisons, w1: float, w2: float) -> list[tuple[str, float]]:
    """Each λ to try, after the name of the rule that gives it."""
    var_plus, var_minus = slopes[pilot.pairs].var(axis=0)
    printed = 2 * (w1 * var_plus + w2 * var_minus) / (var_plus + var_minus)
    corrected = least_variance_lambda(slopes, pilot, w1, w2)
    grid = w1 + w2 + (w1 - w2) * np.linspace(-1, 1.5, N_LAMBDAS)
    return [("printed", printed), ("corrected", corrected), *(("grid", lam) for lam in grid)]


def evaluate(frame: pd.DataFrame) -> list[Finding]:
    """Check that each formula's λ has about the least variance."""
    by_rule = frame.assign(excess=_relative_variance(frame) - 1).set_index(["rule", "kind"])
    printed = by_rule["excess"].xs("printed")
    corrected = by_rule["excess"].xs("corrected")
    return [
        _finding("Theorem 1's printed λ", "symmetric targets", printed[["normal", "uniform"]]),
        _finding("Theorem 1's printed λ", "a skewed target", printed[["lognormal"]]),
        _finding("The corrected λ", "every target", corrected),
    ]


def _finding(subject: str, targets: str, excess: pd.Series) -> Finding:
    worst = largest(excess)
    return Finding(
        f"{subject} has the least variance, for {targets}",
        f"its variance is within {TOLERANCE:.0%} of the least at any λ",
        f"variance above the least: {named_values(excess, '.1%')}",
        worst,
        worst <= TOLERANCE,
    )


def draw(frame: pd.DataFrame, figure: Figure) -> None:
    """Plot the variance against λ for each kind of target, and mark each formula's λ."""
    kinds = frame.assign(relative=_relative_variance(frame)).groupby("kind", sort=False)
    panels = figure.subplots(1, len(kinds), sharey=True)
    for axes, (kind, rows) in zip(panels, kinds, strict=True):
        curve = rows[(rows["rule"] == "grid") & (rows["relative"] < 2)]
        axes.plot(curve["lam"], curve["relative"], color="0.35", label="simulated")
        for rule, style in MARKER_STYLES.items():
            point = rows[rows["rule"] == rule]
            axes.plot(point["lam"], point["relative"], linestyle="", label=f"{rule} λ", **style)
        axes.set(title=f"{kind} target", xlabel="λ")
    panels[0].set(ylabel="Variance, relative to the least")
    panels[0].legend(loc="upper center", **LEGEND)


def good_hypothesis(X: Floats, y: Floats, distribution: Any) -> Floats:
    """The values of a good h on each row, from least squares on the targets' normal scores.

    A linear h would not do: it is symmetric on normal features however skewed the target is, and
    then the two formulas agree.
    """
    normal_scores = ndtri(distribution.cdf(y))
    coefficients, *_ = np.linalg.lstsq(X - X.mean(axis=0), normal_scores)
    scores = X @ coefficients
    return distribution.ppf(ndtr(scores - scores.mean()))


def _relative_variance(frame: pd.DataFrame) -> pd.Series:
    return frame["variance"] / frame.groupby("kind")["variance"].transform("min")
