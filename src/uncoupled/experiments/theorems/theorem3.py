"""Check Theorem 3, by which no uncoupled method is consistent for every distribution.

Two distributions, or *worlds*, give the same features, targets and comparisons, and yet have
different regression functions E[Y | x].
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import chi2_contingency

from uncoupled.arrays import Floats
from uncoupled.experiments.common import Record
from uncoupled.experiments.present.style import GUIDE_LINE, LEGEND, series_style
from uncoupled.experiments.theorems.findings import MAX_Z, Finding
from uncoupled.experiments.theorems.sampling import fresh_pairs

TITLE = "Theorem 3: no method is consistent for every distribution"
CAPTION = (
    "Two worlds with the same features, the same distribution of targets (left) and the same"
    " comparisons (middle), so that no uncoupled method can tell which it is in. Yet their"
    " regression functions differ (right; dashed lines are the exact values), so any answer is"
    " wrong in at least one of them."
)

# Y is uniform on [start, start + 1]. A world gives each start's probability: first where x is
# negative, and then where it is not.
STARTS = np.array([0, 1, 3])
WORLDS = {
    "first": np.array([[1 / 3, 1 / 3, 1 / 3], [1 / 3, 1 / 3, 1 / 3]]),
    "second": np.array([[1 / 4, 1 / 2, 1 / 4], [5 / 12, 1 / 6, 5 / 12]]),
}
OBSERVED = ("features", "targets", "comparisons")
X_EDGES = np.linspace(-1, 1, 7)
Y_EDGES = np.linspace(0, 4, 17)
SIGNIFICANCE = 0.001


def run(*, seed: int, n_pairs: int) -> pd.DataFrame:
    """Histograms of all that an uncoupled method sees, and the labels' mean in each bin of x.

    A comparison's cell is its winner's bin of x (`position`) and its loser's (`loser`).
    """
    rng = np.random.default_rng(seed)
    frames = []
    for world, probabilities in WORLDS.items():
        x, y = _sample(probabilities, 2 * n_pairs, rng)
        for measure, columns in _measures(x, y).items():
            frames.append(pd.DataFrame({"world": world, "measure": measure, **columns}))
    return pd.concat(frames, ignore_index=True)


def _sample(probabilities: Floats, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    x = rng.uniform(-1, 1, n)
    start_if_negative = rng.choice(STARTS, n, p=probabilities[0])
    start_otherwise = rng.choice(STARTS, n, p=probabilities[1])
    y = np.where(x < 0, start_if_negative, start_otherwise) + rng.random(n)
    return x, y


def _measures(x: Floats, y: Floats) -> dict[str, Record]:
    """The columns of each measure of one world."""
    x_centres = (X_EDGES[:-1] + X_EDGES[1:]) / 2
    y_centres = (Y_EDGES[:-1] + Y_EDGES[1:]) / 2
    x_counts, _ = np.histogram(x, X_EDGES)
    y_counts, _ = np.histogram(y, Y_EDGES)
    pair_counts, _ = np.histogramdd(x[fresh_pairs(y)], [X_EDGES, X_EDGES])
    winners, losers = np.meshgrid(x_centres, x_centres, indexing="ij")
    labels = pd.Series(y).groupby(np.digitize(x, X_EDGES))
    return {
        "features": {"position": x_centres, "value": x_counts},
        "targets": {"position": y_centres, "value": y_counts},
        "comparisons": {
            "position": winners.ravel(),
            "loser": losers.ravel(),
            "value": pair_counts.ravel(),
        },
        "regression": {"position": x_centres, "value": labels.mean(), "se": labels.sem()},
    }


def evaluate(frame: pd.DataFrame) -> list[Finding]:
    """Check that the worlds look alike, and that their regression functions differ."""
    return [_worlds_look_alike(frame), _regressions_differ(frame)]


def _worlds_look_alike(frame: pd.DataFrame) -> Finding:
    p_values = {}
    for measure in OBSERVED:
        counts = _by_world(frame, measure, "value")
        is_occupied = counts.any(axis=0)
        p_values[measure] = float(chi2_contingency(counts[:, is_occupied]).pvalue)
    least = min(p_values.values())
    return Finding(
        "Theorem 3: features, targets and comparisons have the same distribution in both worlds",
        f"no χ² test tells the worlds apart, at p < {SIGNIFICANCE:g}",
        "p = " + ", ".join(f"{p:.2g} for {measure}" for measure, p in p_values.items()),
        least,
        least >= SIGNIFICANCE,
    )


def _regressions_differ(frame: pd.DataFrame) -> Finding:
    first, second = _by_world(frame, "regression", "value")
    gaps = np.abs(first - second)
    standard_errors = np.hypot(*_by_world(frame, "regression", "se"))
    z = float((gaps / standard_errors).min())
    return Finding(
        "Theorem 3: E[Y | x] differs between the worlds, so no method is consistent in both",
        f"the labels' means differ by over {MAX_Z:g} standard errors, in every bin of x",
        f"they differ by {gaps.mean():.4f} on average, and by at least {z:.1f} standard errors",
        float(gaps.mean()),
        z > MAX_Z,
    )


def _by_world(frame: pd.DataFrame, measure: str, column: str) -> Floats:
    """One column of a measure, with a row for each world."""
    return frame.loc[frame["measure"] == measure, column].to_numpy().reshape(len(WORLDS), -1)


def draw(frame: pd.DataFrame, figure: Figure) -> None:
    """Plot two things that a method sees in each world, and the one that it should learn."""
    targets, wins, regression = figure.subplots(1, 3)
    for index, (world, rows) in enumerate(frame.groupby("world", sort=False)):
        style = series_style(index) | {"linestyle": "", "label": f"{world} world"}
        if index > 0:  # Where the worlds agree, one marker shows inside the other.
            style |= {"fillstyle": "none", "markersize": 9}

        counts = rows[rows["measure"] == "targets"]
        density = counts["value"] / counts["value"].sum() / np.diff(Y_EDGES)
        targets.plot(counts["position"], density, **style)

        pairs = rows[rows["measure"] == "comparisons"]
        won = pairs.groupby("position")["value"].sum()
        lost = pairs.groupby("loser")["value"].sum()
        wins.plot(won / (won + lost), **style)

        means = rows[rows["measure"] == "regression"]
        exact = WORLDS[str(world)] @ (STARTS + 0.5)
        regression.plot([-1, 0, 0, 1], np.repeat(exact, 2), **GUIDE_LINE)
        regression.plot(means["position"], means["value"], **style)
    targets.set(xlabel="y", ylabel="Density of the target", title="Seen")
    wins.set(xlabel="x", ylabel="Share of comparisons won", title="Seen")
    wins.set(xlim=(-1, 1), ylim=(0.45, 0.55))
    wins.legend(**LEGEND)
    regression.set(xlabel="x", ylabel="E[Y | x]", title="Not seen")
