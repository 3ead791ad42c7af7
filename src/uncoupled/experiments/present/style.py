"""The look that all figures share.

Each series has a marker of its own as well as a colour, so that colour is never the only cue.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from uncoupled.experiments.settings.model import Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# Palettes that colour-blind readers can tell apart.
OKABE_ITO = ["#E69F00", "#0072B2", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"]
TOL_MUTED = ["#AA4499", "#999933", "#882255", "#44AA99", "#332288", "#117733"]
TOL_OTHERS = ["#663333", "#997700", "#6699CC", "#CC6677", "#777777", "#004488"]
COLOURS = OKABE_ITO + TOL_MUTED + TOL_OTHERS
MARKERS = "^osDPvX<>p*hd"
# These are kept for a user's methods. Once the markers run out, numerals take their place.
USER_COLOURS = ["#E6002E", "#7F3CFF", "#5FB000", "#FF3DCB", "#00B8C4", "#8C510A"]
USER_MARKERS = ["x", "+", "1", "2", "3", "4"]

FIGURE_WIDTH = 9.0  # In inches, as all heights are.
PANELS_PER_ROW = 3
RC_PARAMS: Any = {"font.size": 10, "axes.spines.top": False, "axes.spines.right": False}
GUIDE_LINE: dict[str, Any] = {"color": "0.35", "linestyle": "--", "linewidth": 1}
LEGEND: dict[str, Any] = {"fontsize": 9, "frameon": False}


def escape_math(text: str) -> str:
    """Keep Matplotlib from reading a user's name as a formula."""
    return text.replace("$", r"\$")


def series_style(index: int) -> dict[str, Any]:
    """The colour and marker of a figure's series with this index."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": 5,
    }


def method_style(method: str, settings: Settings, **changes: Any) -> dict[str, Any]:
    """A method's style and label in every figure. One that gets labels is hollow and dashed."""
    declared = settings.methods[method]
    palette, index = declared.look
    style = _user_style(index) if palette == "own" else series_style(index)
    style["label"] = escape_math(method)
    if palette == "supervised":
        style["color"] = "0.15"
    if declared.supervised:
        style["label"] += " (with labels)"
        style |= {"markerfacecolor": "none", "linestyle": "--"}
    return style | changes


def _user_style(index: int) -> dict[str, Any]:
    style = {"color": USER_COLOURS[index % len(USER_COLOURS)], "markersize": 7}
    if index < len(USER_MARKERS):
        return style | {"marker": USER_MARKERS[index], "markeredgewidth": 1.6}
    return style | {"marker": f"${index + 1}$", "markeredgewidth": 0.5}


def new_figure(height: float) -> Figure:
    """A blank figure of the common width."""
    from matplotlib.figure import Figure

    return Figure(figsize=(FIGURE_WIDTH, height), layout="constrained")


def empty_figure() -> Figure:
    """A figure that says that there is nothing to show."""
    figure, _ = new_panels([])
    return figure


def new_panels(titles: Sequence[str], height: float = 2.4) -> tuple[Figure, list[Axes]]:
    """A figure with a panel of this height for each title."""
    n_columns = min(max(len(titles), 1), PANELS_PER_ROW)
    n_rows = max(math.ceil(len(titles) / n_columns), 1)
    figure = new_figure(height * n_rows + 1.1)
    panels = []
    for number, title in enumerate(titles, start=1):
        panel = figure.add_subplot(n_rows, n_columns, number, title=escape_math(title))
        panel.grid(axis="y", color="0.9", linewidth=0.6)
        panel.set_axisbelow(True)
        panels.append(panel)
    if not titles:
        figure.text(0.5, 0.5, "This run has nothing to show in this figure.", ha="center")
    return figure, panels


def add_legend(figure: Figure) -> None:
    """Put one legend above the figure, in which each label of its panels appears once."""
    handles = {}
    for panel in figure.axes:
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True):
            handles[label] = handle
    if not handles:
        return
    n_columns = len(handles) if len(handles) <= 6 else 5
    figure.legend(handles.values(), handles, loc="outside upper center", ncols=n_columns, **LEGEND)


def label_log_axis(axis: Axis) -> None:
    """Give a logarithmic axis ticks such as 2 and 50, in place of powers of ten."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

    low, high = axis.get_view_interval()
    if high < 5 * low:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1, 3)))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())
