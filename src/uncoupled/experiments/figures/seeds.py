"""Each seed's score, with the printed mean marked."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from uncoupled.experiments import paper
from uncoupled.experiments.figures.style import method_styles, panels, plain
from uncoupled.experiments.report.catalog import METRIC_NAMES, metrics_of
from uncoupled.experiments.results import Results, by_method, groups

PRINTED: dict[str, Any] = {"color": "#D55E00", "linestyle": (0, (2.5, 1)), "linewidth": 1.8}


def per_seed(results: Results, experiment: str) -> Figure:
    metric = metrics_of(results.settings, experiment)[0]
    runs = results.runs(experiment)
    runs = runs.dropna(subset=metric) if len(runs) else runs
    styles = method_styles(list(runs["method"].unique()), list(results.settings["methods"]))
    figure, axes = panels(list(runs["dataset"].unique()))
    with_printed = experiment == "table1" and metric == "mse"
    for panel, ((dataset,), part) in zip(axes, groups(runs, "dataset"), strict=True):
        scores = by_method(part, metric)
        low, high = part[metric].min(), part[metric].max()
        margin = 0.2 * (high - low) or 1.0
        panel.set(ylim=(low - margin / 3, high + margin), xlim=(-0.6, len(scores) - 0.4))
        for x, (method, values) in enumerate(scores.items()):
            offsets = np.linspace(-0.22, 0.22, len(values))
            panel.scatter(x + offsets, values, s=13, alpha=0.6, linewidths=0, **styles[method])
            panel.hlines(values.mean(), x - 0.3, x + 0.3, color="black", linewidth=1.6)
            if with_printed and (printed := paper.printed(dataset, method)):
                _mark_printed(panel, x, printed[0])
        slanted = sum(map(len, scores)) > 20
        labels = list(map(plain, scores))
        panel.set_xticks(
            range(len(labels)), labels, rotation=45 * slanted, ha="right" if slanted else "center"
        )
    handles = [Line2D([], [], color="black", label="our mean")]
    handles += [Line2D([], [], label="printed mean", **PRINTED)] * with_printed
    figure.legend(handles=handles, loc="outside upper center", ncols=2, frameon=False)
    figure.supylabel(plain(METRIC_NAMES.get(metric, metric)))
    return figure


def _mark_printed(panel: Axes, x: int, printed: str) -> None:
    low, high = panel.get_ylim()
    if low <= float(printed) <= high:
        panel.hlines(float(printed), x - 0.42, x + 0.42, zorder=3, **PRINTED)
    elif float(printed) > high:
        panel.text(x, high, f"↑ {printed}", color=PRINTED["color"], ha="center", va="top")
    else:
        panel.text(x, low, f"↓ {printed}", color=PRINTED["color"], ha="center", va="bottom")
