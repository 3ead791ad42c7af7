"""Okabe-Ito colours, each with a marker of its own so that no series rests on colour alone."""

from typing import Any

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "os^Dvx"
GUIDE: dict[str, Any] = {"color": "0.35", "linestyle": "--", "linewidth": 1}
LEGEND: dict[str, Any] = {"fontsize": 9, "frameon": False}


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index], "marker": MARKERS[index], "markersize": 5}
