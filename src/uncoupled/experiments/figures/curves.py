"""A metric against whatever an experiment varies."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from uncoupled.experiments.config.design import variations_of
from uncoupled.experiments.figures.style import method_styles, panels, plain
from uncoupled.experiments.report.catalog import METRIC_NAMES, is_curve, metrics_of
from uncoupled.experiments.results import Results, groups

LABELS = METRIC_NAMES | {
    "n_pairs": "comparisons, $n_R$",
    "n_targets": "targets in the sample, $n_Y$",
    "flip": "share of comparisons flipped",
    "per_item": "comparisons of each item",
    "leak": "variance of the items' own targets recovered",
}


def curves(results: Results, experiment: str) -> Figure:
    declared, metric = (
        results.settings["experiments"][experiment],
        metrics_of(results.settings, experiment)[0],
    )
    variations, numeric = variations_of(results.settings, experiment), is_curve(declared)
    positions = {name: value if numeric else i for i, (name, (_, value)) in enumerate(variations.items())}
    varied = next(iter(declared["vary"])) if len(declared["vary"]) == 1 else "setting"
    runs = results.runs(experiment)
    runs = runs.dropna(subset=metric) if len(runs) else runs
    runs["x"] = runs["setting"].astype(str).map(positions)

    styles = method_styles(list(runs["method"].unique()), list(results.settings["methods"]))
    if not numeric:  # The methods stand side by side.
        shifts = {method: 0.5 * ((i + 0.5) / len(styles) - 0.5) for i, method in enumerate(styles)}
        runs["x"] += runs["method"].astype(str).map(shifts)
    datasets = list(runs["dataset"].unique())
    figure, axes = panels(datasets, height=(2.3 if len(datasets) > 3 else 3) + 0.6 * (not numeric))
    lines = {}
    for panel, (_, part) in zip(axes, groups(runs, "dataset"), strict=True):
        for (method,), fits in groups(part, "method"):
            supervised, style = results.is_supervised(method), styles[method]
            look = style | ({"linestyle": "--", "markevery": [0]} if supervised else {})
            lines[plain(method) + " (with labels)" * supervised] = _draw(panel, fits, metric, look, numeric)
            if metric == "leak":
                look = style | {"linestyle": ":", "marker": ""}
                lines[f"{plain(method)}, from the features alone"] = _draw(panel, fits, "r2", look, numeric)
        if numeric:
            _scale_x(panel, varied, sorted(part["x"].unique()))
        else:
            names = [plain(name.removeprefix(f"{varied}=")) for name in positions]
            panel.set_xticks(range(len(names)), names, rotation=25, ha="right")
        _scale_y(panel, metric)
    if lines:
        figure.legend(
            lines.values(), lines, loc="outside upper center", ncols=min(len(lines), 5), frameon=False
        )
    figure.supxlabel(LABELS.get(varied, plain(varied)))
    figure.supylabel(LABELS.get(metric, plain(metric)))
    return figure


def _draw(panel: Axes, fits: pd.DataFrame, metric: str, look: dict[str, Any], numeric: bool) -> Any:
    by_value = fits.groupby("x")[metric]
    mean, error = by_value.mean(), by_value.sem().fillna(0)
    if not numeric:  # No line leads from one setting to the next.
        return panel.errorbar(
            mean.index, mean, error, ls="", ms=5, color=look["color"], marker=look["marker"]
        )
    panel.fill_between(mean.index, mean - error, mean + error, color=look["color"], alpha=0.16, lw=0)
    return panel.plot(mean.index, mean, markersize=4.5, linewidth=1.4, **look)[0]


def _scale_x(panel: Axes, varied: str, ticks: list[float]) -> None:
    if ticks[0] > 0 and ticks[-1] >= 8 * ticks[0]:
        panel.set_xscale("log")
        panel.set_xticks([], minor=True)
        ticks = ticks[:: (len(ticks) + 3) // 4] if ticks[-1] >= 100 else ticks
    elif len(ticks) > 2 and ticks[0] == 0 and ticks[-1] >= 8 * ticks[1]:
        panel.set_xscale("symlog", linthresh=ticks[1])
    panel.set_xticks(ticks, [f"{tick:.0%}" if varied == "flip" else f"{tick:,g}" for tick in ticks])


def _scale_y(panel: Axes, metric: str) -> None:
    low, high = panel.dataLim.intervaly
    if metric == "leak":
        panel.set_ylim(min(0, panel.get_ylim()[0]), 1.04)
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    elif metric in ("mse", "mae") and high > 4 * low > 0:
        panel.set_yscale("log")
        panel.autoscale(axis="y")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        panel.yaxis.set_minor_formatter(NullFormatter())
