"""Divide each method's error by that of least squares with the labels (LR).

The table of the experiment `wide` and the report's verdict both rest on these ratios.
"""

import pandas as pd

from uncoupled.experiments.present.head_to_head import COMPARABLE_EXCESS
from uncoupled.experiments.present.results import Results, summarise

NEAR_LR = f"within {COMPARABLE_EXCESS:.0%} of LR or better"
# A line fits a dataset poorly where LR's R² is under the first, and well from the second on.
POOR_R2 = 0.5
GOOD_R2 = 0.9


def ratios_to_lr(runs: pd.DataFrame) -> pd.DataFrame:
    """For each dataset and method: its mean MSE divided by LR's (`ratio`), and LR's R² (`r2_lr`).

    There is no row where the method or LR has no scores.
    """
    means = summarise(runs, "dataset", "method", measures=("mse", "r2"))
    lr = means[means["method"] == "LR"].set_index("dataset").reindex(means["dataset"])
    ratios = means[["dataset", "method"]].assign(
        ratio=means["mse_mean"] / lr["mse_mean"].to_numpy(),
        r2_lr=lr["r2_mean"].to_numpy(),
    )
    return ratios.dropna(subset="ratio")


def ratios_of_both_suites(results: Results, name: str = "wide") -> pd.DataFrame:
    """`ratios_to_lr` for the built-in datasets of Table 1 and of `name`, with each one's suite."""
    datasets = results.settings.datasets
    suites = {label: dataset.suite for label, dataset in datasets.items() if dataset.layout}
    ratios = pd.concat([ratios_to_lr(results.runs(each)) for each in ("table1", name)])
    ratios["suite"] = ratios["dataset"].map(suites)
    return ratios.dropna(subset="suite").reset_index(drop=True)


def rank_correlation(table: pd.DataFrame, first: str, second: str) -> float | None:
    """Spearman's correlation of two columns. None unless each has three distinct values."""
    if table[[first, second]].nunique().min() < 3:
        return None
    return float(table[first].corr(table[second], method="spearman"))
