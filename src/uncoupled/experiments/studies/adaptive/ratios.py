"""The errors with chosen pairs, over those of what they are compared with."""

import numpy as np
import pandas as pd

from uncoupled.experiments.results import Results, groups
from uncoupled.experiments.studies.adaptive.measure import EXACT

NAME = "adaptive"
ERRORS = {"mse": "test MSE", "item_mse": "items' own MSE"}


def study_runs(results: Results) -> pd.DataFrame:
    """The rows of the experiment's first method."""
    runs = results.runs(NAME).astype({"dataset": str, "method": str})
    return runs[runs["method"] == runs["method"].iloc[0]]


def final(runs: pd.DataFrame, condition: str, design: str, budget: int) -> pd.DataFrame:
    """The rows at which a budget is spent, by dataset and seed."""
    wanted = (runs["condition"] == condition) & (runs["design"] == design) & (runs["budget"] == budget)
    return runs[wanted & (runs["n_pairs"] == runs.loc[wanted, "n_pairs"].max())].set_index(
        ["dataset", "seed"]
    )


def budgets(runs: pd.DataFrame, condition: str = EXACT) -> list[int]:
    """Those spent on chosen pairs, the largest first."""
    chosen = runs[(runs["condition"] == condition) & (runs["design"] == "chosen")]
    return sorted(chosen["budget"].unique().tolist(), reverse=True)


def mean_ratios(errors: pd.Series, reference: pd.Series) -> pd.Series:
    """For each dataset, the mean error over the mean of the reference, on the seeds that both have."""
    both = pd.concat({"own": errors, "reference": reference}, axis=1, join="inner")
    means = groups(both, "dataset").mean()
    return means["own"] / means["reference"]


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def curve(runs: pd.DataFrame, error: str, budget: int | None = None) -> pd.DataFrame:
    """An error by number of pairs and dataset, over that with the largest budget spent on random pairs.

    The pairs are random, or else the rounds of a `budget` of chosen ones.
    """
    exact = runs[runs["condition"] == EXACT]
    if budget is None:
        points = exact[exact["design"] == "random"]
    else:
        points = exact[(exact["design"] == "chosen") & (exact["budget"] == budget)]
    reference = final(runs, EXACT, "random", budgets(runs)[0])[error]
    by_size = points.set_index(["dataset", "seed"]).groupby("n_pairs")[error]
    return pd.DataFrame({n_pairs: mean_ratios(errors, reference) for n_pairs, errors in by_size}).T


def matching_size(random: pd.Series, error: float) -> float:
    """The number of pairs at which a curve first falls to `error`, between its points on log scales.

    It is infinite if the curve never does, and 0 if it starts lower.
    """
    if random.iloc[0] < error:
        return 0.0
    if random.min() > error:
        return np.inf
    after = int(np.argmax(random.to_numpy() <= error))
    step = random.iloc[max(after - 1, 0) : after + 1].iloc[::-1]
    return float(np.exp(np.interp(np.log(error), np.log(step), np.log(step.index))))


def best_supervised(results: Results, runs: pd.DataFrame) -> pd.Series | None:
    """By dataset and seed, the test MSE of the supervised reference that does best on the study's seeds."""
    rivals = results.runs("beyond").astype({"dataset": str, "method": str})
    rivals = rivals[rivals["method"].map(results.is_supervised).astype(bool)]
    rivals = rivals[rivals["seed"].isin(runs["seed"]) & rivals["dataset"].isin(runs["dataset"])]
    if rivals.empty:
        return None
    best = groups(rivals, "dataset", "method")["mse"].mean().groupby("dataset").idxmin()
    is_best = pd.MultiIndex.from_frame(rivals[["dataset", "method"]]).isin(best)
    return rivals[is_best].set_index(["dataset", "seed"])["mse"]
