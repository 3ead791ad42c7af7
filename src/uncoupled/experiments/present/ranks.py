"""Rank the methods over all datasets at once, as Demšar (2006) recommends.

Beside its mean rank, each method has its wins and losses against a reference method, its error
relative to that reference, and the time that a fit takes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.experiments.common import Record
from uncoupled.experiments.present.notes import name_of_test, supervised_note
from uncoupled.experiments.present.outputs import EMPTY, Grid, Outputs, Plot, mark_if_tuned
from uncoupled.experiments.present.results import (
    ERROR,
    Results,
    failures_by_method,
    group_by,
    metric_name,
    scores_by_method,
)
from uncoupled.experiments.present.significance import (
    BETTER,
    N_PERMUTATIONS,
    TIE,
    WORSE,
    friedman_p_value,
    outcome,
)
from uncoupled.experiments.present.style import add_legend, method_style, new_figure
from uncoupled.experiments.settings.model import PROTOCOL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The columns that people see, and the format of each.
FORMATS = {
    "mean_rank": ".2f",
    "wins": "d",
    "ties": "d",
    "losses": "d",
    "relative_error": ".3f",
    "seconds": ".2g",
}
MIN_SECONDS = 1e-5  # A fit can take no measurable time, and a geometric mean needs some.


def present(results: Results, name: str) -> Outputs:
    """Rank the methods of the experiment that the config key `ranks` names.

    There is a table for each metric and setting, and the figures show the first table.
    """
    runs = results.runs(results.settings.ranks.experiment)
    metrics = _ranked_metrics(results, runs)
    tables = []
    grids = []
    for metric in metrics:
        for (setting,), fits in group_by(runs, "setting"):
            table = _ranking(results, fits, metric).assign(metric=metric, setting=setting)
            if not table.empty:
                tables.append(table)
                grids.append(_ranking_grid(results, table, list(fits["dataset"].unique())))
    failed = _failed_methods(runs, metrics)
    grids.append(_failures_grid(failed))
    if not tables:
        return Outputs(failed, grids)

    data = pd.concat([*tables, failed])
    columns = list(dict.fromkeys(["metric", "setting", *data]))
    plots = [
        Plot(
            "Each method's mean rank over the datasets. A bar joins methods that Nemenyi's test"
            " cannot tell apart.",
            partial(_draw_critical_difference, results, tables[0]),
        ),
        Plot(
            "Each method's error, relative to the reference, against the time of a fit. The lower"
            " left is best.",
            partial(_draw_error_against_time, results, tables[0]),
        ),
    ]
    return Outputs(data[columns], grids, list(_notes(results, runs)), plots)


def _ranked_metrics(results: Results, runs: pd.DataFrame) -> list[str]:
    """The experiment's metrics that have a best value, or else the MSE."""
    metrics = results.settings.metrics_of(results.settings.ranks.experiment)
    return [metric for metric in metrics if results.direction(metric) and metric in runs] or ["mse"]


def _ranking(results: Results, runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A row for each method that has the metric on every dataset, with the best first."""
    direction = results.direction(metric) or ERROR
    runs = runs.assign(loss=direction.sign * runs[metric])
    losses = [scores_by_method(fits, "loss") for _, fits in group_by(runs, "dataset")]
    means = _mean_losses(losses)
    if means.empty:
        return pd.DataFrame()
    ranks = means.rank(axis=1)
    mean_ranks = ranks.mean().sort_values(kind="stable")
    errors = means - direction.sign * direction.perfect  # The distance from a perfect score.
    candidates, description = _reference(results, list(means))
    references = means[candidates].idxmin(axis=1)
    p_value = friedman_p_value(ranks.to_numpy()) if min(means.shape) > 1 else np.nan

    rows = [
        {
            "method": method,
            "n_datasets": len(means),
            "mean_rank": mean_ranks[method],
            **_count_outcomes(results, runs, losses, method, references),
            "relative_error": _relative_error(errors, method, references),
            "reference": description,
            "friedman_p_value": p_value,
            "seconds": _typical_seconds(runs[runs["method"] == method]),
        }
        for method in mean_ranks.index
    ]
    return pd.DataFrame(rows)


def _mean_losses(losses: list[dict[str, Floats]]) -> pd.DataFrame:
    """A row for each dataset, and a column for each method that has losses on all of them."""
    rows = [{method: values.mean() for method, values in dataset.items()} for dataset in losses]
    return pd.DataFrame(rows).dropna(axis=1)


def _reference(results: Results, methods: list[str]) -> tuple[list[str], str]:
    """The methods of which the best on each dataset is the reference, and what to call that."""
    chosen = results.settings.ranks.reference
    if chosen in methods:
        return [chosen], chosen
    supervised = [method for method in methods if results.is_supervised(method)]
    if supervised:
        return supervised, "the best supervised method on each dataset"
    return methods, "the best method on each dataset"


def _count_outcomes(
    results: Results,
    runs: pd.DataFrame,
    losses: list[dict[str, Floats]],
    method: str,
    references: pd.Series,
) -> Record:
    test_share = runs["test_share"].iloc[0]
    counts = Counter(
        outcome(dataset[method], dataset[reference], test_share, results.settings.significance)
        for dataset, reference in zip(losses, references, strict=True)
    )
    return {"wins": counts[BETTER], "ties": counts[TIE], "losses": counts[WORSE]}


def _relative_error(errors: pd.DataFrame, method: str, references: pd.Series) -> float:
    """The geometric mean of the method's error divided by the reference's. NaN if one is zero."""
    reference_errors = [errors.loc[dataset, name] for dataset, name in references.items()]
    with np.errstate(all="ignore"):
        ratios = errors[method].to_numpy() / reference_errors
        mean = np.exp(np.log(ratios).mean())
    return mean if 0 < mean < np.inf else np.nan


def _typical_seconds(fits: pd.DataFrame) -> float:
    """The geometric mean, over the datasets, of the mean time of one method's fits."""
    seconds = group_by(fits, "dataset")["seconds"].mean().clip(lower=MIN_SECONDS)
    return np.exp(np.log(seconds).mean())


def _failed_methods(runs: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    """A row for each metric, setting and method that a failed fit leaves unranked."""
    notes: dict[tuple[str, str], list[str]] = {}
    for (setting,), part in group_by(runs, "setting"):
        for (dataset,), fits in group_by(part, "dataset"):
            for method, failure in failures_by_method(fits).items():
                notes.setdefault((setting, method), []).append(f"{failure} on {dataset}")
    rows = [
        (metric, setting, method, "; ".join(texts))
        for metric in metrics
        for (setting, method), texts in notes.items()
    ]
    return pd.DataFrame(rows, columns=["metric", "setting", "method", "note"])


def _failures_grid(failed: pd.DataFrame) -> Grid:
    rows = failed[["method", "setting", "note"]].drop_duplicates().to_numpy().tolist()
    title = "These methods are not ranked, because a fit failed."
    return Grid(["method", "setting", "fits"], rows, n_text_columns=3, title=title)


def _ranking_grid(results: Results, table: pd.DataFrame, datasets: list[str]) -> Grid:
    rows = []
    for row in table.to_dict("records"):
        label = mark_if_tuned(row["method"], results.is_tuned(row["method"], *datasets))
        texts = [
            EMPTY if pd.isna(row[column]) else format(row[column], spec)
            for column, spec in FORMATS.items()
        ]
        rows.append([label, *texts])
    header = ["method", *(column.replace("_", " ") for column in FORMATS)]
    return Grid(header, rows, title=_ranking_title(table.iloc[0]))


def _ranking_title(row: pd.Series) -> str:
    setting = "" if row["setting"] == PROTOCOL else f", at {row['setting']}"
    title = (
        f"The methods are ranked by {metric_name(row['metric'])}{setting}, on {row['n_datasets']}"
        f" datasets. The reference is {row['reference']}."
    )
    p_value = row["friedman_p_value"]
    if pd.notna(p_value):
        relation = "≤" if p_value <= 1 / N_PERMUTATIONS else "="
        title += (
            " Friedman's test of whether the methods differ at all gives"
            f" p {relation} {p_value:.2g}, by permutation."
        )
    return title


def _notes(results: Results, runs: pd.DataFrame) -> Iterator[str]:
    experiment = results.settings.ranks.experiment
    yield (
        f"The scores are from the experiment {experiment}. Wins and losses count the datasets on"
        f" which a method differs significantly from the reference ({name_of_test(results, runs)})."
    )
    yield (
        "The relative error is the method's error divided by the reference's. For a score such as"
        " R², the error is its distance from a perfect score. The seconds are the CPU time of one"
        " fit. Both are geometric means over the datasets."
    )
    ranked = _ranked_metrics(results, runs)
    for metric in results.settings.metrics_of(experiment):
        if metric not in ranked:
            yield f"The metric {metric} has no best value, and is not ranked."
    yield supervised_note(results, runs)


def _critical_difference(n_methods: int, n_datasets: int, level: float) -> float:
    """How far apart two mean ranks must be for Nemenyi's test: q √(k (k + 1) / 12 N)."""
    from scipy.stats import studentized_range

    q = studentized_range.ppf(1 - level, max(n_methods, 2), np.inf)
    return q * np.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets))


def _indistinct_spans(ranks: Floats, difference: float) -> list[Floats]:
    """The two ends of each longest run of these sorted ranks that lie within the `difference`."""
    spans = []
    last_end = 0
    for start, rank in enumerate(ranks):
        end = int(np.searchsorted(ranks, rank + difference, "right")) - 1
        if end > max(start, last_end):
            spans.append(ranks[[start, end]])
            last_end = end
    return spans


def _draw_critical_difference(results: Results, table: pd.DataFrame) -> Figure:
    """Demšar's (2006) diagram, with a row for each method."""
    k = len(table)
    ranks = table["mean_rank"].to_numpy()
    difference = _critical_difference(k, table["n_datasets"].iloc[0], results.settings.significance)
    figure = new_figure(1.6 + 0.3 * k)
    panel = figure.add_subplot(xlim=(1 - 0.25 * k, k + 0.3), xticks=range(1, k + 1), yticks=[])
    for row, (rank, method) in enumerate(zip(ranks, table["method"], strict=True)):
        style = method_style(method, results.settings, markersize=7)
        panel.plot(rank, row, **style)
        panel.vlines(rank, -k, row, color="0.85", linewidth=0.8, zorder=0)
        left = rank - 0.015 * k
        panel.text(left, row, style["label"], ha="right", va="center", backgroundcolor="white")
    spans = _indistinct_spans(ranks, difference)
    for number, span in enumerate(spans):
        height = -1 - 0.4 * number
        panel.plot(span, [height, height], color="black", linewidth=3)
    panel.set_ylim(k - 0.4, -1.4 - 0.4 * len(spans))
    panel.set_xlabel(f"mean rank (1 is best); the critical difference is {difference:.2f}")
    panel.spines["left"].set_visible(False)
    return figure


def _draw_error_against_time(results: Results, table: pd.DataFrame) -> Figure:
    figure = new_figure(4.6)
    panel = figure.add_subplot(xscale="log", xlabel="CPU seconds of a fit", ylabel="relative error")
    for row in table.itertuples():
        style = method_style(row.method, results.settings, linestyle="", markersize=8)
        panel.plot(row.seconds, row.relative_error, **style)
    add_legend(figure)
    return figure
