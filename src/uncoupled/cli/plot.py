"""The figure of `--plot` shows the estimates, and checks on the fit.

Tall panels on the left show the estimates, and any ranks and groups. Three small panels on the
right check the fit. If the judges are named, a wide panel at the bottom shows their care.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from uncoupled.arrays import Floats, Indices
from uncoupled.cli.fitting import Fit
from uncoupled.cli.inputs import Inputs
from uncoupled.cli.outputs import PLOT_MARK
from uncoupled.cli.questions import Answers, Share, format_line
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.diagnostics import percentile_gaps
from uncoupled.marginals.base import Marginal

MAX_NAMED = 60  # More items or judges than this get no labels, and smaller marks.
MAX_DRAWN = 400  # Of more than this, an even selection is drawn.

BLUE = "#1f5fa8"
PALE_BLUE = "#a9c6e8"
GREY = "#555555"
RED = "#D55E00"
_JUDGE_STYLES = {  # The colour and the marker of each kind of judge.
    "careful": (BLUE, "o"),
    "careless": ("#56B4E9", "o"),
    "guessing": ("#E69F00", "s"),
    "backward": (RED, "v"),
    "always left": ("#009E73", "<"),
    "always right": ("#CC79A7", ">"),
}
_OTHER_JUDGE_STYLE = (GREY, "D")
_STYLE: Any = {
    "text.parse_math": False,  # Ids such as $5 and $10 are text, not mathematics.
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def draw(inputs: Inputs, fit: Fit, answers: Answers, path: Path) -> None:
    """Draw the figure, and save it in the format of the path's suffix."""
    unit = "target" if inputs.options.marginal or inputs.known else "percentile"
    intervals = f" with {100 * fit.coverage:g}% intervals" if fit.model else ""
    judges = fit.model.judges_ if fit.model else pd.DataFrame()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The id is still in the CSV.
        figure, panels = _lay_out(answers, has_judges=not judges.empty)
        _draw_answers(panels, answers, intervals, unit)
        for share in answers.shares:
            _draw_line(panels, share)
        _draw_agreement(panels["agreement"], fit.comparisons, fit.item_estimates)
        _draw_spread(panels["spread"], fit.marginal, fit.item_estimates, unit)
        _draw_counts(panels["counts"], fit.comparisons, len(inputs.ids))
        if not judges.empty:
            _draw_judges(panels["judges"], judges)
            handles, labels = panels["judges"].get_legend_handles_labels()
            figure.legend(handles, labels, loc="outside lower center", ncols=8, frameon=False)
        figure.suptitle(_title(inputs, fit))
        figure.savefig(path, dpi=130, metadata={"Creator": PLOT_MARK})


def _lay_out(answers: Answers, has_judges: bool) -> tuple[Figure, dict[str, Axes]]:
    tall = ["estimates"]
    if "rank" in answers.items:
        tall.append("ranks")
    if answers.groups is not None:
        tall.append("groups")
    rows: Any = [[*tall, small] for small in ("agreement", "spread", "counts")]
    if has_judges:
        rows.append(["judges"] * (len(tall) + 1))
    figure = Figure(figsize=(6.5 + 4.5 * len(tall), 3 * len(rows)), layout="constrained")
    return figure, figure.subplot_mosaic(rows)


def _title(inputs: Inputs, fit: Fit) -> str:
    title = inputs.options.method
    if np.isfinite(fit.accuracy):
        title += f" gets {fit.accuracy:.1%} of held-out comparisons right"
        if inputs.encoders:
            title += ", from the features alone"
    if fit.model and np.isfinite(fit.model.side_bias_):
        left_share = (1 + fit.model.side_bias_) / 2
        title += f"\nBetween equal items, the left one wins {left_share:.0%}"
    return title


def _draw_answers(panels: dict[str, Axes], answers: Answers, intervals: str, unit: str) -> None:
    items = answers.items
    _draw_in_order(panels["estimates"], items, ["estimate", "lower", "upper"], "items")
    panels["estimates"].set(title=f"Estimates{intervals}", xlabel=unit)
    if "ranks" in panels:
        axes = panels["ranks"]
        _draw_in_order(axes, items, ["rank", "rank_lower", "rank_upper"], "items")
        axes.set(title=f"Ranks{intervals}", xlabel="rank (1 is the largest)")
        margin = 0.4 + 0.02 * len(items)
        axes.set_xlim(len(items) + margin, 1 - margin)
        axes.set_xticks(np.unique(np.linspace(1, len(items), 5).round()))
    if answers.groups is not None:
        _draw_in_order(panels["groups"], answers.groups, ["estimate", "lower", "upper"], "groups")
        panels["groups"].set(title=f"Groups' means{intervals}", xlabel=unit)


def _draw_line(panels: dict[str, Axes], share: Share) -> None:
    """Mark a value of --below in each panel that has the target on its horizontal axis."""
    for name in ("estimates", "groups", "spread"):
        if name in panels:
            panels[name].axvline(share.line, color=RED, linewidth=1)
    # The estimates rise from left to right, which leaves these two corners free.
    corner: dict[str, Any] = {"y": 0.01, "ha": "left", "va": "bottom"}
    if share.estimate < 0.5:
        corner = {"y": 1, "ha": "right", "va": "top"}
    axes = panels["estimates"]
    axes.text(
        x=share.line,
        s=f"{share.estimate:.0%} under {format_line(share.line)} ",
        color=RED,
        rotation=90,
        transform=axes.get_xaxis_transform(),
        **corner,
    )


def _draw_in_order(axes: Axes, table: pd.DataFrame, columns: list[str], noun: str) -> None:
    """Draw a point and any bounds for each row, in the order of the estimates.

    The table's first column names the rows.
    """
    is_named = len(table) <= MAX_NAMED
    places = _drawn_places(len(table))
    drawn = table.sort_values("estimate", kind="stable").iloc[places - 1]
    centre, lower, upper = columns
    if lower in drawn:
        width = 2 if is_named else 1
        axes.hlines(places, drawn[lower], drawn[upper], color=PALE_BLUE, linewidth=width)
    axes.plot(drawn[centre], places, "o", color=BLUE, markersize=4 if is_named else 1.5)
    if is_named:
        axes.set_yticks(places, [_tick_label(name) for name in drawn.iloc[:, 0]], size=8)
        axes.set_ylim(0.2, len(table) + 0.8)
    else:
        axes.set_yticks([])
        axes.set_ylabel(_axis_label(len(table), noun))


def _drawn_places(n: int) -> Indices:
    """The places, from 1 to n, of the rows that are drawn."""
    return 1 + np.unique(np.linspace(0, n - 1, MAX_DRAWN).round().astype(np.intp))


def _axis_label(n: int, noun: str) -> str:
    label = f"{n:,} {noun}, in order"
    return f"{label} ({MAX_DRAWN} shown)" if n > MAX_DRAWN else label


def _tick_label(name: object) -> str:
    label = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return label if len(label) < 30 else label[:27] + "..."


def _draw_judges(axes: Axes, judges: pd.DataFrame) -> None:
    is_named = len(judges) <= MAX_NAMED
    places = _drawn_places(len(judges))
    drawn = judges.sort_values("reliability", kind="stable").iloc[places - 1].assign(place=places)
    lower = (drawn["reliability"] - 2 * drawn["reliability_sd"]).clip(-1, 1)
    upper = (drawn["reliability"] + 2 * drawn["reliability_sd"]).clip(-1, 1)
    axes.vlines(places, lower, upper, color=PALE_BLUE, linewidth=2 if is_named else 1)
    axes.axhline(0, color=GREY, linestyle=":")
    size = 5 if is_named else 2.5
    for kind, rows in drawn.groupby("kind", observed=True):
        colour, marker = _JUDGE_STYLES.get(str(kind), _OTHER_JUDGE_STYLE)
        axes.plot(rows["place"], rows["reliability"], marker, color=colour, ms=size, label=kind)
    if drawn["side_bias"].notna().any():
        axes.plot(places, drawn["side_bias"], "_", color="black", label="side bias (1 is left)")
    axes.set(
        title="Each judge's care (±2 sd): 1 is careful, 0 is guessing, and −1 is backward",
        ylabel="care",
        ylim=(-1.1, 1.1),
    )
    if is_named:
        axes.set_xticks(places, [_tick_label(name) for name in drawn["judge"]], size=8, rotation=90)
    else:
        axes.set_xlabel(_axis_label(len(judges), "judges"))


def _draw_agreement(axes: Axes, comparisons: Comparisons, estimates: Floats) -> None:
    """Draw the share of verdicts that agree with the estimates, in bins of ten percentiles."""
    gaps = percentile_gaps(estimates, comparisons)
    bins = np.minimum(np.abs(gaps) // 10, 9).astype(int)
    agreement = np.where(comparisons.ties, 0.5, (1 + np.sign(gaps)) / 2)
    totals = np.bincount(bins, comparisons.weights, minlength=10)
    agreeing = np.bincount(bins, comparisons.weights * agreement, minlength=10)
    filled = np.flatnonzero(totals)
    shares = agreeing[filled] / totals[filled]
    axes.axhline(0.5, color=GREY, linestyle=":", label="chance")
    axes.plot(10 * filled + 5, shares, "o-", color=BLUE, label="fitted comparisons (a tie is half)")
    axes.set(title="Do judges agree more where items are far apart?", xlim=(0, 100), ylim=(0, 1.05))
    axes.set(xlabel="gap between the two estimates, in percentiles", ylabel="verdicts that agree")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right", frameon=False)


def _draw_spread(axes: Axes, marginal: Marginal, estimates: Floats, unit: str) -> None:
    levels = np.linspace(0.01, 0.99, 99)
    axes.plot(marginal.ppf(levels), levels, color=GREY, linestyle="--", label="marginal")
    axes.plot(np.quantile(estimates, levels), levels, color=BLUE, label="items' estimates")
    axes.set(title="Weak evidence pulls estimates to the middle", xlabel=unit, ylabel="share below")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right", edgecolor="none", framealpha=1)


def _draw_counts(axes: Axes, comparisons: Comparisons, n_items: int) -> None:
    weights = np.repeat(comparisons.weights, 2)
    counts = np.bincount(comparisons.pairs.ravel(), weights, minlength=n_items)
    bin_width = np.ceil((counts.max() + 1) / 40)
    edges = np.arange(-0.5, counts.max() + bin_width + 0.5, bin_width)
    axes.hist(counts, edges.tolist(), color=BLUE)
    axes.set(title="How often each item was compared", xlabel="comparisons", ylabel="items")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
