"""Show why RA and TT fall behind least squares with the labels (LR).

The *gap* is a method's MSE minus LR's. The part of it that remains with all pairs of the training
rows is the method's *approximation*, and the rest is due to too few pairs. The runs come from
`uncoupled.experiments.gap`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from uncoupled.experiments.common import listed
from uncoupled.experiments.present.head_to_head import COMPARABLE_RATIO
from uncoupled.experiments.present.outputs import Grid, Outputs, Plot, format_number
from uncoupled.experiments.present.ratios import NEAR_LR, rank_correlation
from uncoupled.experiments.present.results import Results, group_by, summarise, with_columns
from uncoupled.experiments.present.style import (
    GUIDE_LINE,
    add_legend,
    escape_math,
    label_log_axis,
    method_style,
    new_panels,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEASURES = ["mse", "mse_all_pairs", "mse_lr", "err", "bound"]
# The CSV file's columns for the gap and its two parts.
GAP = "relative_difference"
APPROXIMATION = "relative_difference_approximation"
FEW_PAIRS = "relative_difference_few_pairs"
HEADINGS = {
    GAP: "gap",
    APPROXIMATION: "approximation",
    FEW_PAIRS: "too few pairs",
    "relative_bound": "bound",
    "relative_err": "Err / LR's RMSE",
}
DEFINITIONS = [
    "The gap is the method's mean test MSE minus that of least squares with the labels (LR). The"
    " approximation is the gap that remains with all pairs of the training rows, judged exactly."
    " The rest is due to too few pairs, and can fall below 0 by chance.",
    "Err is the mean distance of the targets from the line that RA fits to them against their"
    " ranks. RA's bound is Theorem 2's M · Err, with the least M that its predictions and LR's"
    " allow. TT's is Theorem 4's 2 (σP/p)², with LR's largest training residual for σ, and the most"
    " favourable P/p, which is 1. Theorem 4 assumes bounded noise, a density that stays above 0 and"
    " a model that holds the best predictor. No dataset is known to meet those conditions.",
]
CAPTION = (
    "Each method's mean test MSE divided by LR's. The distance from 1 to the hollow marker is the"
    " error of the method's approximation, and from there to the filled one is the cost of too few"
    " pairs."
)


def present(results: Results, name: str) -> Outputs:
    """A table and a panel for each method, with the largest gap first."""
    runs = results.runs(name)
    data = parts_of_the_gap(runs)
    scored = data.dropna(subset=GAP).sort_values(GAP, ascending=False, kind="stable")
    tables = {
        method: scored[scored["method"] == method]
        for method in results.settings.methods
        if method in set(scored["method"])
    }
    grids = [_grid(method, table) for method, table in tables.items()]
    findings = [" ".join(_findings(method, table)) for method, table in tables.items()]
    notes = [*findings, *DEFINITIONS, *_caveats(results, runs)]
    return Outputs(data, grids, notes, [Plot(CAPTION, partial(_draw, results, tables))])


def parts_of_the_gap(runs: pd.DataFrame) -> pd.DataFrame:
    """For each dataset and method: the gap, its two parts and the bound, in units of LR's MSE."""
    data = summarise(with_columns(runs, MEASURES), "dataset", "method", measures=MEASURES)
    data = data.drop(columns=[f"{measure}_sd" for measure in MEASURES])
    lr_mse = data["mse_lr_mean"]
    data[GAP] = data["mse_mean"] / lr_mse - 1
    data[APPROXIMATION] = data["mse_all_pairs_mean"] / lr_mse - 1
    data[FEW_PAIRS] = data[GAP] - data[APPROXIMATION]
    data["relative_bound"] = data["bound_mean"] / lr_mse
    data["relative_err"] = data["err_mean"] / np.sqrt(lr_mse)
    return data


def approximation_shares(table: pd.DataFrame) -> pd.Series:
    """The approximation's share of the gap, where the method is not comparable to LR."""
    behind = table[1 + table[GAP] > COMPARABLE_RATIO]
    return behind[APPROXIMATION] / behind[GAP]


def _grid(method: str, table: pd.DataFrame) -> Grid:
    shown = table.set_index("dataset")[list(HEADINGS)].rename(columns=HEADINGS)
    shown = shown.dropna(axis=1)  # Only RA has an Err.
    rows = [[dataset, *map(_cell, values)] for dataset, *values in shown.itertuples()]
    title = (
        f"{method}'s gap, its two parts, and the paper's bound on the approximation, all in units"
        " of LR's test MSE."
    )
    return Grid(["dataset", *shown.columns], rows, title=title)


def _cell(value: float) -> str:
    return f"{value:z.2f}" if abs(value) < 10 else format_number(value, 3)


def _findings(method: str, table: pd.DataFrame) -> Iterator[str]:
    shares = approximation_shares(table)
    still_behind = table[1 + table[APPROXIMATION] > COMPARABLE_RATIO]
    yield (
        f"{method} is {NEAR_LR} on {len(table) - len(shares)} of {len(table)} datasets, and with"
        f" all pairs on {len(table) - len(still_behind)}."
    )
    if not shares.empty:
        yield (
            f"Of the {len(shares)} on which it is further behind, the approximation is the larger"
            f" part of the gap on {(shares > 0.5).sum()}, and its median share is"
            f" {shares.median():.0%}."
        )
    # Beside an approximation near 0, any bound would look loose.
    if not still_behind.empty:
        factors = still_behind["relative_bound"] / still_behind[APPROXIMATION]
        yield (
            f"On the {len(still_behind)} where it stays further behind with all pairs, the bound is"
            f" {format_number(factors.min(), 2)} to {format_number(factors.max(), 2)} times the"
            f" approximation, with a median of {format_number(factors.median(), 2)}."
        )
    correlation = rank_correlation(table, "relative_err", APPROXIMATION)
    if correlation is not None:
        yield (
            "Spearman's correlation between the approximation and Err, in units of LR's RMSE, is"
            f" {correlation:.2f}."
        )


def _caveats(results: Results, runs: pd.DataFrame) -> Iterator[str]:
    if results.departures:
        yield (
            f"This run changes {listed(results.departures)}. The cost of poor judges or pairs"
            " counts under too few pairs, and the cost of a poor marginal under approximation."
        )
    for (method, reason), fits in group_by(runs, "method", "reason"):
        yield f"{method} is left out on {listed(list(fits['dataset'].unique()))}: {reason}."


def _draw(results: Results, tables: dict[str, pd.DataFrame]) -> Figure:
    """A panel for each method, with a line for each dataset."""
    datasets = list(dict.fromkeys(name for table in tables.values() for name in table["dataset"]))
    figure, panels = new_panels(list(tables), height=0.6 + 0.24 * len(datasets))
    for panel, (method, table) in zip(panels, tables.items(), strict=True):
        style = method_style(method, results.settings)
        filled: dict[str, Any] = {
            "color": style["color"],
            "marker": style["marker"],
            "linestyle": "",
        }
        hollow: dict[str, Any] = filled | {"markerfacecolor": "white", "markersize": 4.5}
        lines = [datasets.index(dataset) for dataset in table["dataset"]]
        with_drawn = 1 + table[GAP]
        with_all = 1 + table[APPROXIMATION]
        panel.axvline(1, **GUIDE_LINE)
        panel.hlines(lines, with_all, with_drawn, color=style["color"])
        panel.plot(with_drawn, lines, label=f"{escape_math(method)}, the drawn pairs", **filled)
        panel.plot(with_all, lines, label=f"{escape_math(method)}, all pairs", **hollow)
        panel.set(xscale="log", xlabel="MSE divided by LR's", ylim=(len(datasets) - 0.5, -0.5))
        panel.set_yticks(range(len(datasets)), map(escape_math, datasets))
        panel.label_outer()
        label_log_axis(panel.xaxis)
    add_legend(figure)
    return figure
