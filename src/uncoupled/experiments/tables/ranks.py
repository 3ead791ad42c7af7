"""The methods over all datasets at once: ranks, wins and losses, and the Friedman test."""

from collections import Counter
from collections.abc import Iterator
from statistics import geometric_mean

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare

from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.report.catalog import metrics_of
from uncoupled.experiments.results import Results, by_method, groups
from uncoupled.experiments.tables.significance import BETTER, TIE, WORSE, name_of_test, outcome
from uncoupled.experiments.tables.table import Table

COLUMNS = [
    "metric",
    "setting",
    "method",
    "n_datasets",
    "mean_rank",
    "wins",
    "ties",
    "losses",
    "relative_error",
]
COLUMNS += ["reference", "friedman_p_value"]
BEST_SUPERVISED, BEST = "the best supervised method on each dataset", "the best method on each dataset"


def ranks(results: Results, experiment: str) -> Table:
    runs, reference = results.runs(experiment), results.settings["ranks"]["reference"]
    methods = list(runs["method"].unique())
    if reference and methods and reference not in methods:
        raise WorkflowProblem(
            f"Config key ranks.reference: {reference} has no part in this run of {experiment}. "
            f"Add it to that experiment's methods, or choose one of {', '.join(methods)}."
        )
    supervised = list(filter(results.is_supervised, methods))
    candidates = [reference] if reference else supervised or methods
    reference = reference or (BEST_SUPERVISED if supervised else BEST)
    records = [
        {"metric": metric, "setting": setting, "reference": reference} | record
        for metric in metrics_of(results.settings, experiment)
        if metric in runs  # A user's metric has no column in a run with no fit.
        for (setting,), part in groups(runs.dropna(subset=metric), "setting")
        for record in _ranked(results, part, metric, candidates)
    ]
    data = pd.DataFrame(records, columns=COLUMNS)

    keys = [key for key in ("metric", "setting") if data[key].nunique() > 1]
    rows = [
        [*(row[key] for key in keys), row["method"], f"{row['mean_rank']:.2f}"]
        + [str(row[count]) for count in ("wins", "ties", "losses")]
        + [_number(row["relative_error"], ".3f"), _number(row["friedman_p_value"], ".2g")]
        for row in data.to_dict("records")
    ]
    test = name_of_test(runs["test_share"].max(), results.settings["significance"], runs["seed"].nunique())
    notes = [
        f"From the experiment {experiment}, on {runs['dataset'].nunique()} datasets, by "
        f"{' and '.join(metrics_of(results.settings, experiment))}. The reference is {reference}. "
        f"Wins and losses count the datasets with a significant difference from it ({test}). "
        "The relative error is the geometric mean of the ratio to it; for a score such as R², the error is "
        "the gap to a perfect one. The Friedman test asks whether the ranks differ at all. "
        "It needs three methods and two datasets.",
        *[f"Fitted with labels: {', '.join(supervised)}."] * bool(supervised),
    ]
    header = [*keys, "method", "mean rank", "wins", "ties", "losses", "relative error", "Friedman p"]
    return Table(data, header, rows, notes, tuple(range(len(keys) + 1)))


def _ranked(results: Results, runs: pd.DataFrame, metric: str, candidates: list[str]) -> Iterator[Config]:
    """`candidates` are the methods of which each dataset's best is the reference."""
    sign, share, level = (
        results.loss_sign(metric),
        runs["test_share"].iloc[0],
        results.settings["significance"],
    )
    losses = [
        {name: sign * values for name, values in by_method(part, metric).items()}
        for _, part in groups(runs, "dataset")
    ]
    # Only some methods have measures such as the leak.
    if not (candidates := [name for name in candidates if name in losses[0]]):
        raise WorkflowProblem(
            f"Config key ranks.reference: it has no {metric}. Choose one of {', '.join(losses[0])}."
        )
    references = [min(map(dataset.__getitem__, candidates), key=np.mean) for dataset in losses]
    means = pd.DataFrame([{name: values.mean() for name, values in dataset.items()} for dataset in losses])
    mean_ranks, p_value = means.rank(axis=1).mean(), _friedman(means)
    offset = -sign * results.perfect(metric)  # An error is the gap to a perfect fit.
    for method in mean_ranks.sort_values(kind="stable").index:
        pairs = [(dataset[method], reference) for dataset, reference in zip(losses, references, strict=True)]
        counts = Counter(outcome(own, reference, share, level) for own, reference in pairs)
        errors = offset + np.array([[own.mean(), reference.mean()] for own, reference in pairs])
        has_ratio = (errors > 0).all() and np.isfinite(errors).all()
        yield {
            **{"method": method, "n_datasets": len(losses), "mean_rank": mean_ranks[method]},
            **{"wins": counts[BETTER], "ties": counts[TIE], "losses": counts[WORSE]},
            "relative_error": geometric_mean(errors[:, 0] / errors[:, 1]) if has_ratio else np.nan,
            "friedman_p_value": p_value,
        }


def _friedman(means: pd.DataFrame) -> float:
    if len(means) < 2 or means.shape[1] < 3 or (means.nunique(axis=1) == 1).all():
        return np.nan
    return friedmanchisquare(*means.to_numpy().T).pvalue


def _number(value: float, spec: str) -> str:
    return "–" if np.isnan(value) else format(value, spec)
