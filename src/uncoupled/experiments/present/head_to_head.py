"""Compare one method's test MSE with a rival's, on each dataset and then over all of them.

A *ratio* is the method's mean MSE on one dataset divided by its rival's, so under 1 is better.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from uncoupled.experiments.present.results import Results, group_by, scores_by_method
from uncoupled.experiments.present.significance import (
    BETTER,
    WORSE,
    corrected_margin,
    outcome,
    welch_p_value,
)

OURS = "CR"
OURS_LINEAR = "CR-linear"
# The paper calls its methods "comparable" to least squares. We take that to mean at most this much
# more error.
COMPARABLE_EXCESS = 0.1
COMPARABLE_RATIO = 1 + COMPARABLE_EXCESS


class Tally(NamedTuple):
    """A summary of a method's ratios to its rival, and counts of the datasets."""

    n_datasets: int
    geometric_mean: float
    median: float
    worst: float
    n_comparable: int
    n_lower: int
    wins: int
    losses: int
    welch_wins: int
    welch_losses: int


def rivals_among(results: Results, methods: Iterable[str]) -> list[str]:
    """Our own method's rivals: those that get no labels, and are not itself in another form."""
    declared = results.settings.methods
    if OURS not in declared:
        return []
    others = [method for method in methods if declared[method].path != declared[OURS].path]
    return [method for method in others if not results.is_supervised(method)]


def against_best_rival(
    results: Results, runs: pd.DataFrame, method: str, rivals: Sequence[str]
) -> pd.DataFrame:
    """Compare the method, on each dataset, with whichever of the `rivals` has the least MSE there.

    There is a row for each dataset on which the method and some rival have scores. Its `n_rivals`
    counts the rivals that have.
    """
    level = results.settings.significance
    rows = []
    for (dataset,), fits in group_by(runs, "dataset"):
        scores = scores_by_method(fits)
        means = {rival: scores[rival].mean() for rival in rivals if rival in scores}
        if method not in scores or not means:
            continue
        best = min(means, key=means.__getitem__)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = scores[method].mean() / means[best]
            welch = welch_p_value(scores[method], scores[best])
        tested = outcome(scores[method], scores[best], fits["test_share"].iloc[0], level)
        rows.append((dataset, best, len(means), ratio, tested, welch))
    columns = ["dataset", "rival", "n_rivals", "ratio", "outcome", "welch_p_value"]
    return pd.DataFrame(rows, columns=columns)


def tally(results: Results, runs: pd.DataFrame, method: str, rivals: Sequence[str]) -> Tally | None:
    """Summarise `against_best_rival` over the datasets.

    It is None unless every one of these methods has scores on every dataset, because a count of the
    other datasets would flatter the one that failed.
    """
    table = against_best_rival(results, runs, method, rivals)
    n_complete = (table["n_rivals"] == len(rivals)).sum()
    if table.empty or n_complete < runs["dataset"].nunique():
        return None
    ratios = table["ratio"].to_numpy()
    differs_by_welch = table["welch_p_value"].to_numpy() < results.settings.significance
    return Tally(
        n_datasets=len(ratios),
        geometric_mean=float(np.exp(np.log(ratios).mean())),
        median=float(np.median(ratios)),
        worst=float(ratios.max()),
        n_comparable=int(np.sum(ratios <= COMPARABLE_RATIO)),
        n_lower=int(np.sum(ratios < 1)),
        wins=int(np.sum(table["outcome"] == BETTER)),
        losses=int(np.sum(table["outcome"] == WORSE)),
        welch_wins=int(np.sum((ratios < 1) & differs_by_welch)),
        welch_losses=int(np.sum((ratios > 1) & differs_by_welch)),
    )


def ratio_intervals(results: Results, runs: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Each other method's ratio to the reference on each dataset, and the margin of its interval.

    The interval is that of the paired difference, in units of the reference's mean.
    """
    level = results.settings.significance
    rows = []
    for (dataset,), fits in group_by(runs, "dataset"):
        scores = scores_by_method(fits)
        baseline = scores.pop(reference, None)
        if baseline is None or not baseline.any():
            continue
        for method, own in scores.items():
            margin = corrected_margin(own, baseline, fits["test_share"].iloc[0], level)
            rows.append((dataset, method, own.mean() / baseline.mean(), margin / baseline.mean()))
    return pd.DataFrame(rows, columns=["dataset", "method", "ratio", "margin"])
