"""Draw the figures that show one metric of an experiment on each of its datasets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from uncoupled.experiments.present.head_to_head import COMPARABLE_EXCESS, ratio_intervals
from uncoupled.experiments.present.notes import confidence
from uncoupled.experiments.present.results import (
    METRIC_NAMES,
    Results,
    failures_by_method,
    group_by,
)
from uncoupled.experiments.present.style import (
    GUIDE_LINE,
    PANELS_PER_ROW,
    add_legend,
    empty_figure,
    escape_math,
    method_style,
    new_figure,
    new_panels,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

AXIS_LABELS = METRIC_NAMES | {
    "n_pairs": "comparisons, $n_R$",
    "n_targets": "targets in the sample, $n_Y$",
    "flip": "share of comparisons flipped",
    "per_item": "comparisons of each item",
    "leak": "share of the variance of the items' own targets recovered",
}
SLANTED: dict[str, Any] = {"rotation": 60, "ha": "right", "rotation_mode": "anchor", "size": 8}


def per_seed(results: Results, runs: pd.DataFrame, metric: str) -> Figure:
    """A panel for each dataset, with a point for each method and seed, and a bar at each mean."""
    longest_name = max(map(len, runs["method"].unique()), default=0)
    height = max(2.4, 1.9 + 0.06 * longest_name)  # Long names under a panel would squeeze it.
    figure, panels = new_panels(list(runs["dataset"].unique()), height)
    for panel, (_, part) in zip(panels, group_by(runs, "dataset"), strict=True):
        for x, ((method,), fits) in enumerate(group_by(part, "method")):
            values = fits.sort_values("seed")[metric].to_numpy()
            style = method_style(method, results.settings, linestyle="", markersize=3, alpha=0.5)
            panel.plot(x + np.linspace(-0.22, 0.22, len(values)), values, **style)
            panel.hlines(values.mean(), x - 0.35, x + 0.35, color="black", linewidth=1.6, zorder=3)
        _name_methods(panel, list(part["method"].unique()))
        if metric == "r2":
            # This is the score of predicting the mean. It keeps small gaps looking small.
            panel.axhline(0, **GUIDE_LINE)
        _name_failures(panel, part)
    figure.supylabel(_axis_label(metric))
    return figure


def _name_methods(panel: Axes, methods: list[str]) -> None:
    is_crowded = len("".join(methods)) > 20
    text_style = SLANTED if is_crowded else {}
    panel.set_xticks(range(len(methods)), [escape_math(name) for name in methods], **text_style)
    panel.set_xlim(-0.6, len(methods) - 0.4)


def curves(results: Results, runs: pd.DataFrame, metric: str, key: str) -> Figure:
    """A curve for each method along the config key `key`.

    The runs need a column `x` with that key's value, and `others` with the rest of the setting.
    There is a panel for each dataset and value of `others`.
    """
    parts = group_by(runs, "dataset", "others")
    figure, panels = new_panels(["\n".join(filter(None, names)) for names, _ in parts])
    for panel, (_, part) in zip(panels, parts, strict=True):
        for (method,), fits in group_by(part, "method"):
            _draw_curve(panel, fits, metric, method_style(method, results.settings))
        _scale_x_axis(panel, sorted(part["x"].unique()))
        _scale_y_axis(panel, metric)
        _name_failures(panel, part)
    figure.supxlabel(_axis_label(key))
    figure.supylabel(_axis_label(metric))
    add_legend(figure)
    return figure


def _draw_curve(panel: Axes, fits: pd.DataFrame, metric: str, style: dict[str, Any]) -> None:
    points = fits.groupby("x")
    mean = points[metric].mean()
    error = points[metric].sem().fillna(0)
    colour = style["color"]
    panel.fill_between(mean.index, mean - error, mean + error, color=colour, alpha=0.14, lw=0)
    panel.plot(mean, linewidth=1.3, **style)
    if metric == "leak":
        # The features alone give this much away.
        label = f"{style['label']}, on unseen rows"
        panel.plot(points["r2"].mean(), ":", color=colour, label=label)


def _scale_x_axis(panel: Axes, ticks: list[float]) -> None:
    """Put a tick at each value, on a logarithmic scale if the values span a wide range."""
    if ticks[0] > 0 and ticks[-1] >= 8 * ticks[0]:
        panel.set_xscale("log")
        panel.set_xticks([], minor=True)
        if ticks[-1] >= 100:
            step = (len(ticks) + 3) // 4  # There is room for four long numbers.
            ticks = ticks[::step]
    elif len(ticks) > 2 and ticks[0] == 0 and ticks[-1] >= 8 * ticks[1]:
        panel.set_xscale("symlog", linthresh=ticks[1])
    panel.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])


def _scale_y_axis(panel: Axes, metric: str) -> None:
    """Show a leak's whole range, and errors that span a wide one on a logarithmic scale."""
    from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

    low, high = panel.dataLim.intervaly
    if metric == "leak":
        panel.set_ylim(min(0, low), 1.04)
    elif metric in ("mse", "mae") and high > 4 * low > 0:
        panel.set_yscale("log")
        panel.autoscale(axis="y")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        panel.yaxis.set_minor_formatter(NullFormatter())


def side_by_side(results: Results, runs: pd.DataFrame, metric: str, order: list[str]) -> Figure:
    """A panel for each dataset, with a line for each setting in this `order`."""
    datasets = list(runs["dataset"].unique())
    methods = list(runs["method"].unique())
    figure, panels = new_panels(datasets, height=0.7 + len(order) * (0.12 + 0.025 * len(methods)))
    for number, (_, part) in enumerate(group_by(runs, "dataset")):
        panel = panels[number]
        column = number % PANELS_PER_ROW
        # Only the first panel of a row names the settings, so the whole row has the same lines.
        in_row = runs["dataset"].isin(datasets[number - column :][:PANELS_PER_ROW])
        used = set(runs.loc[in_row, "setting"])
        settings = [setting for setting in order if setting in used]
        for (method,), fits in group_by(part, "method"):
            scores = group_by(fits, "setting")[metric]
            means = scores.mean()
            shift = 0.7 * _offset(methods.index(method), len(methods))
            lines = [settings.index(setting) + shift for setting in means.index]
            style = method_style(method, results.settings, linestyle="")
            panel.errorbar(means, lines, xerr=scores.sem().fillna(0), elinewidth=0.8, **style)
        _rule_lines(panel, [escape_math(setting) if column == 0 else "" for setting in settings])
        _name_failures(panel, part)
    figure.supxlabel(_axis_label(metric))
    add_legend(figure)
    return figure


def _rule_lines(panel: Axes, labels: list[str]) -> None:
    """Divide the panel into a line for each label, from the top down."""
    for line in range(1, len(labels)):
        panel.axhline(line - 0.5, color="0.8", linewidth=0.6)
    panel.set_yticks(range(len(labels)), labels)
    panel.set_ylim(len(labels) - 0.5, -0.5)
    panel.grid(False)


def ratios_to_reference(results: Results, runs: pd.DataFrame, reference: str) -> Figure:
    """One panel, with each method's MSE divided by the reference's on each dataset."""
    datasets = list(runs["dataset"].unique())
    if not datasets:
        return empty_figure()
    figure = new_figure(3.8)
    panel = figure.add_subplot(xlim=(-0.5, len(datasets) - 0.5))
    methods = group_by(ratio_intervals(results, runs, reference), "method")
    for number, ((method,), ratios) in enumerate(methods):
        shift = 0.66 * _offset(number, len(methods))
        places = [datasets.index(dataset) + shift for dataset in ratios["dataset"]]
        style = method_style(method, results.settings, linestyle="", markersize=7)
        panel.errorbar(places, ratios["ratio"], ratios["margin"], elinewidth=1.3, **style)
    panel.axhline(1, label=method_style(reference, results.settings)["label"], **GUIDE_LINE)
    label = f"up to {COMPARABLE_EXCESS:.0%} more"
    panel.axhspan(1, 1 + COMPARABLE_EXCESS, color="0.92", zorder=0, label=label)
    for border in range(1, len(datasets)):
        panel.axvline(border - 0.5, color="0.85", linewidth=0.6)
    names = [escape_math(dataset) for dataset in datasets]
    panel.set_xticks(range(len(names)), names, rotation=45 if len(names) > 9 else 0)
    panel.set_ylabel(
        f"test MSE divided by {escape_math(reference)}'s (lower is better),\n"
        f"with {confidence(results)} intervals"
    )
    _name_failures(panel, runs)
    add_legend(figure)
    return figure


def _offset(index: int, count: int) -> float:
    """The place of one of `count` markers that are spread evenly between −½ and ½."""
    return (index + 0.5) / count - 0.5


def _axis_label(key: str) -> str:
    return AXIS_LABELS.get(key, escape_math(key))


def _name_failures(panel: Axes, runs: pd.DataFrame) -> None:
    """List the methods that failed, so that a missing point cannot pass for an unplanned one."""
    failed = failures_by_method(runs)
    if failed:
        text = "\n".join(["No point where a fit failed:", *map(escape_math, failed)])
        top_right: dict[str, Any] = {"ha": "right", "va": "top", "transform": panel.transAxes}
        panel.text(0.98, 0.98, text, color="#B00020", size=8, **top_right)
