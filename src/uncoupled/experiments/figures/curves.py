"""A measure against the one setting that an experiment varies."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from uncoupled.experiments.figures.style import method_styles, panels, plain
from uncoupled.experiments.results import Results, groups

LABELS = {
    "n_pairs": "comparisons, $n_R$",
    "n_targets": "targets in the sample, $n_Y$",
    "flip": "share of comparisons flipped",
    "per_item": "comparisons of each item",
    "mse": "test MSE",
    "leak": "variance of the items' own targets recovered",
}


def mse_curves(results: Results, experiment: str) -> Figure:
    figure, axes = _curves(results, experiment, "mse")
    for panel in axes:
        low, high = panel.dataLim.intervaly
        if high > 4 * low > 0:
            panel.set_yscale("log")
            panel.autoscale(axis="y")
            panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
            panel.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
            panel.yaxis.set_minor_formatter(NullFormatter())
    return figure


def leak_curves(results: Results, experiment: str) -> Figure:
    figure, axes = _curves(results, experiment, "leak")
    for panel in axes:
        panel.set_ylim(min(0, panel.get_ylim()[0]), 1.04)
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _curves(results: Results, experiment: str, measure: str) -> tuple[Figure, list[Axes]]:
    runs = results.runs(experiment).dropna(subset=measure)
    (varied,) = results.settings["experiments"][experiment]["vary"]
    styles = method_styles(list(runs["method"].unique()), list(results.settings["methods"]))
    datasets = list(runs["dataset"].unique())
    figure, axes = panels(datasets, height=2.3 if len(datasets) > 3 else 3)
    lines = {}
    for panel, (_, part) in zip(axes, groups(runs, "dataset"), strict=True):
        for (method,), fits in groups(part, "method"):
            by_value = fits.groupby(varied)[measure]
            mean, error, style = by_value.mean(), by_value.sem().fillna(0), styles[method]
            supervised = results.is_supervised(method)
            look: dict[str, Any] = style | ({"linestyle": "--", "markevery": [0]} if supervised else {})
            label = plain(method) + " (with labels)" * supervised
            (lines[label],) = panel.plot(mean.index, mean, markersize=4.5, linewidth=1.4, **look)
            panel.fill_between(mean.index, mean - error, mean + error, color=style["color"], alpha=0.16, lw=0)
        _label_x(panel, varied, part[varied])
    if lines:
        figure.legend(
            lines.values(), lines, loc="outside upper center", ncols=min(len(lines), 5), frameon=False
        )
    figure.supxlabel(LABELS[varied])
    figure.supylabel(LABELS[measure])
    return figure, axes


def _label_x(panel: Axes, varied: str, values: pd.Series) -> None:
    ticks = sorted(values.unique())
    if varied == "flip":
        panel.set_xticks(ticks, [f"{tick:.0%}" for tick in ticks])
    else:
        ticks = ticks[:: (len(ticks) + 3) // 4] if ticks[-1] >= 100 else ticks
        panel.set_xscale("log")
        panel.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks])
        panel.set_xticks([], minor=True)
