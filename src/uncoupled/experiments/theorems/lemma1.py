"""Check Lemma 1, by which comparisons can stand in for labels.

For any function g, E[g(X⁺)] = 2 E[F(Y) g(X)] and E[g(X⁻)] = 2 E[(1 − F(Y)) g(X)].
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from uncoupled.arrays import Floats
from uncoupled.experiments.present.style import GUIDE_LINE, LEGEND, series_style
from uncoupled.experiments.protocol import synthetic
from uncoupled.experiments.theorems.findings import MAX_Z, Finding, largest
from uncoupled.experiments.theorems.sampling import fresh_pairs
from uncoupled.marginals.convert import as_marginal

TITLE = "Lemma 1: comparisons stand in for labels"
CAPTION = (
    "Each point is one function g, for the winners or the losers. It shows the mean of g over the"
    " comparisons against its rank-weighted mean over other, labelled rows. The lemma puts every"
    " point on the diagonal (left), up to sampling error (right). With tied targets, that holds"
    " only if equal targets count half in the CDF (mid-rank), and not for the appendix's P(Y ≤ y)."
)

# Two ways to define F for tied targets. In the first, equal targets count half.
MID_RANK = "tied, mid-rank"
AS_IN_APPENDIX = "tied, P(Y ≤ y)"
FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "x": lambda x: x,
    "x²": np.square,
    "cos 2x": lambda x: np.cos(2 * x),
    "tanh 3x": lambda x: np.tanh(3 * x),
    "x > ½": lambda x: (x > 0.5).astype(float),
}


def run(*, seed: int, n_pairs: int, noise: float) -> pd.DataFrame:
    """Both sides of the lemma from separate rows, and the standard error of their difference."""
    records = []
    for case, x, y, ranks in _cases(4 * n_pairs, noise, np.random.default_rng(seed)):
        winners, losers = fresh_pairs(y[: 2 * n_pairs]).T
        sides = {"winners": (winners, ranks), "losers": (losers, 1 - ranks)}
        labelled = slice(2 * n_pairs, None)
        for name, g in FUNCTIONS.items():
            values = g(x)
            for side, (items, weights) in sides.items():
                left = values[items]
                right = 2 * weights[labelled] * values[labelled]
                se = np.sqrt(left.var() / len(left) + right.var() / len(right))
                records.append((case, name, side, left.mean(), right.mean(), se))
    return pd.DataFrame(records, columns=["case", "g", "side", "from_pairs", "from_labels", "se"])


def evaluate(frame: pd.DataFrame) -> list[Finding]:
    """Check the identities for continuous targets, and for tied ones under each definition of F."""
    claims = {
        "Lemma 1, for continuous targets": frame["case"].isin(synthetic.KINDS),
        "Lemma 1, for tied targets with the mid-rank CDF": frame["case"] == MID_RANK,
        "Lemma 1, for tied targets with the appendix's CDF, P(Y ≤ y)": frame["case"]
        == AS_IN_APPENDIX,
    }
    findings = []
    for claim, rows in claims.items():
        worst = largest(_z_scores(frame[rows]).abs())
        criterion = f"the two sides differ by under {MAX_Z:g} standard errors, for every g"
        measured = f"at most {worst:.1f} standard errors, over {rows.sum()} identities"
        findings.append(Finding(claim, criterion, measured, worst, worst < MAX_Z))
    return findings


def draw(frame: pd.DataFrame, figure: Figure) -> None:
    """Plot one side of each identity against the other, and their differences."""
    sides, errors = figure.subplots(1, 2)
    sides.axline((0, 0), slope=1, **GUIDE_LINE)
    errors.axvspan(-MAX_Z, MAX_Z, color="0.92")
    cases = frame.groupby("case", sort=False)
    for index, (case, rows) in enumerate(cases):
        style = series_style(index) | {"linestyle": "", "fillstyle": "none"}
        sides.plot(rows["from_labels"], rows["from_pairs"], label=case, **style)
        errors.plot(_z_scores(rows), index + np.linspace(-0.25, 0.25, len(rows)), **style)
    sides.set(xlabel="Rank-weighted mean of g, from labels", ylabel="Mean of g, from comparisons")
    sides.legend(**LEGEND)
    errors.set_xscale("symlog", linthresh=MAX_Z)
    ticks = [-100, -MAX_Z, 0, MAX_Z, 100]
    errors.set_xticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
    errors.set_yticks(range(len(cases)), frame["case"].unique())
    errors.invert_yaxis()
    errors.set(xlabel="Difference, in standard errors")


def _cases(
    n: int, noise: float, rng: np.random.Generator
) -> Iterator[tuple[str, Floats, Floats, Floats]]:
    """Each case's name, single feature, target and F(target)."""
    for kind in synthetic.KINDS:
        X, y, distribution = synthetic.draw(kind, n, 1, noise, rng)
        yield kind, X[:, 0], y, as_marginal(distribution).cdf(y)
    X, y, _ = synthetic.draw("normal", n, 1, noise, rng)
    y = np.round(y)
    yield MID_RANK, X[:, 0], y, as_marginal(y).cdf(y)
    yield AS_IN_APPENDIX, X[:, 0], y, np.searchsorted(np.sort(y), y, "right") / n


def _z_scores(frame: pd.DataFrame) -> pd.Series:
    return (frame["from_pairs"] - frame["from_labels"]) / frame["se"]
