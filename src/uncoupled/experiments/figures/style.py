"""The look that the figures share."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colour-blind safe palette. Markers differ too, so that colour is never the only cue.
COLOURS = ("#555555", "#E69F00", "#0072B2", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
MARKERS = "s^oDP*vX<>phdH"
WIDTH = 9.0
RC: Any = {"font.size": 10, "axes.spines.top": False, "axes.spines.right": False}


def plain(text: str) -> str:
    """Keep matplotlib from reading a user's name as mathematics."""
    return text.replace("$", r"\$")


def method_styles(shown: Sequence[str], declared: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The first methods of the config keep one look in all figures. The others take what is left."""
    fixed = {name: index for index, name in enumerate(declared[: len(COLOURS)]) if name in shown}
    free = cycle(index for index in range(len(MARKERS)) if index not in fixed.values())
    indices = {name: fixed[name] if name in fixed else next(free) for name in shown}
    return {name: {"color": COLOURS[i % len(COLOURS)], "marker": MARKERS[i]} for name, i in indices.items()}


def panels(titles: Sequence[str], height: float = 2.4) -> tuple[Figure, list[Axes]]:
    """A titled panel for each dataset, three to a row."""
    columns = min(max(len(titles), 1), 3)
    rows = max(math.ceil(len(titles) / columns), 1)
    figure = Figure(figsize=(WIDTH, height * rows + 1.1), layout="constrained")
    axes = [figure.add_subplot(rows, columns, i + 1, title=plain(title)) for i, title in enumerate(titles)]
    for panel in axes:
        panel.grid(axis="y", color="0.9", linewidth=0.6)
        panel.set_axisbelow(True)
    if not titles:
        figure.text(0.5, 0.5, "No method of this run takes part in this figure.", ha="center")
    return figure, axes
