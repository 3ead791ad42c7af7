"""Draw the figure of the experiment `wide`: each method's ratio to LR, against LR's R²."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.experiments.present.head_to_head import COMPARABLE_RATIO
from uncoupled.experiments.present.ratios import NEAR_LR
from uncoupled.experiments.present.results import Results, group_by
from uncoupled.experiments.present.style import (
    GUIDE_LINE,
    add_legend,
    empty_figure,
    escape_math,
    label_log_axis,
    method_style,
    new_figure,
)
from uncoupled.experiments.present.tallies import FURTHER_SUITE, PAPER_SUITE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NAME_WIDTH = 0.021  # The room that an upright name takes on the axis of R².
LEADER_LINE = {"arrowstyle": "-", "color": "0.6", "lw": 0.6, "relpos": (0.5, 0), "shrinkB": 0}


def draw(results: Results, ratios: pd.DataFrame, methods: Sequence[str]) -> Figure:
    """A panel for each of these methods. A line runs through them all from each dataset's name."""
    methods = [method for method in methods if method in set(ratios["method"])]
    if not methods:
        return empty_figure()
    ratios = ratios.sort_values("r2_lr", kind="stable")
    ratios["x"] = ratios["r2_lr"].clip(lower=0)
    datasets = ratios.drop_duplicates("dataset")
    figure = new_figure(2.4 + 2.2 * len(methods))
    panels = figure.subplots(len(methods), sharex=True, squeeze=False).ravel()
    for panel, method in zip(panels, methods, strict=True):
        style = method_style(method, results.settings)
        _draw_points(panel, ratios[ratios["method"] == method], style)
        for x in datasets["x"]:
            panel.axvline(x, color="0.85", linewidth=0.6, zorder=1)
        panel.set(xlim=(-0.02, 1.02), yscale="log", ylabel=f"{method}'s MSE / LR's")
        panel.axhline(1, **GUIDE_LINE)
        label_log_axis(panel.yaxis)
    panels[-1].set_xlabel("LR's R² on the test rows (a negative one is drawn at 0)")
    _name_datasets(panels[0], datasets)
    _explain_markers(panels[0])
    add_legend(figure)
    return figure


def _draw_points(panel: Axes, ratios: pd.DataFrame, style: dict[str, Any]) -> None:
    for (suite,), part in group_by(ratios, "suite"):
        panel.scatter(
            part["x"],
            part["ratio"],
            marker=style["marker"],
            facecolors=np.where(part["ratio"] <= COMPARABLE_RATIO, "white", style["color"]),
            edgecolors="black" if suite == "paper" else style["color"],
            zorder=3,
        )


def _explain_markers(panel: Axes) -> None:
    """Add empty series, which appear only in the legend."""
    panel.plot([], [], "o", color="0.6", mec="black", label=f"black edge: {PAPER_SUITE}")
    panel.plot([], [], "o", color="0.6", label=FURTHER_SUITE)
    panel.plot([], [], "o", color="0.6", mfc="white", label=f"hollow: {NEAR_LR}")


def _name_datasets(panel: Axes, datasets: pd.DataFrame) -> None:
    places = _spread_out(datasets["x"].to_numpy())
    for place, row in zip(places, datasets.to_dict("records"), strict=True):
        panel.annotate(
            escape_math(row["dataset"]),
            xy=(row["x"], 1),
            xytext=(place, 1.16),
            xycoords=panel.get_xaxis_transform(),
            arrowprops=LEADER_LINE,
            rotation=90,
            ha="center",
            va="bottom",
            size=9,
            weight="bold" if row["suite"] == "paper" else "normal",
        )


def _spread_out(x: Floats) -> Floats:
    """The places in [0, 1] nearest to the sorted `x` that leave room for a name at each."""
    from sklearn.isotonic import isotonic_regression

    # With the room for the earlier names taken away, the places need only be in order.
    room = min(NAME_WIDTH, 1 / len(x)) * np.arange(len(x))
    return np.asarray(isotonic_regression(x - room, y_min=0, y_max=1 - room[-1]) + room)
