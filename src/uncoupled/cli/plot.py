"""The diagnostics that `--plot` draws."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from uncoupled.arrays import Floats
from uncoupled.cli.fitting import Fit, percentile_gaps
from uncoupled.cli.inputs import Inputs
from uncoupled.cli.outputs import PLOT_MARK
from uncoupled.comparisons import Comparisons
from uncoupled.files.spelling import Texts

MAX_NAMED = 60
MAX_DRAWN = 400
BLUE, PALE, GREY = "#1f5fa8", "#a9c6e8", "#555555"
KINDS = {"careful": (BLUE, "o"), "guessing": ("#E69F00", "s"), "backward": ("#D55E00", "v")}
KINDS |= {"always left": ("#009E73", "<"), "always right": ("#CC79A7", ">")}
# Ids such as $5 and $10 are text, not mathematics.
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def draw(inputs: Inputs, fit: Fit, options: Namespace, path: Path) -> None:
    unit = "target" if options.marginal else "percentile"
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The id is still in the CSV.
        figure = Figure(figsize=(11, 9), layout="constrained")
        judges = fit.judges
        axes = figure.subplot_mosaic("ab;ac;ad;ee" if len(judges) else "ab;ac;ad")
        if len(judges):
            figure.set_figheight(12)
            _judges(axes["e"], judges)
            legend = axes["e"].get_legend_handles_labels()
            figure.legend(*legend, loc="outside lower center", ncols=7, frameon=False)
        _estimates(axes["a"], inputs.ids if inputs.new_ids is None else inputs.new_ids, fit, unit)
        _agreement(axes["b"], fit.comparisons, fit.item_estimates)
        _spread(axes["c"], inputs, fit.item_estimates, unit)
        _evidence(axes["d"], fit.comparisons, len(inputs.ids))
        accuracy = f": {fit.accuracy:.1%} of held-out comparisons right" if np.isfinite(fit.accuracy) else ""
        left_wins = (1 + fit.model.side_bias_) / 2 if fit.model else np.nan
        sides = f"\nBetween equal items, the left one wins {left_wins:.0%}" if np.isfinite(left_wins) else ""
        figure.suptitle(options.method + accuracy + sides)
        figure.savefig(path, dpi=130, metadata={"Creator": PLOT_MARK})


def _estimates(axes: Axes, ids: Texts, fit: Fit, unit: str) -> None:
    n = len(ids)
    places = np.unique(np.linspace(0, n - 1, MAX_DRAWN).round().astype(int))
    rows = np.argsort(fit.values[:, 0], kind="stable")[places]
    title = "Estimates"
    if fit.values.shape[1] > 1:
        axes.hlines(places + 1, *fit.values[rows, 1:].T, color=PALE, linewidth=2 if n <= MAX_NAMED else 1)
        title += f" with {100 * fit.coverage:g}% intervals"
    axes.plot(fit.values[rows, 0], places + 1, "o", color=BLUE, markersize=4 if n <= MAX_NAMED else 1.5)
    axes.set(title=title, xlabel=unit)
    if n <= MAX_NAMED:
        axes.set_yticks(places + 1, [_label(name) for name in ids[rows]], size=8)
        axes.set_ylim(0.2, n + 0.8)
    else:
        axes.set_ylabel("items, in order" + (f" ({MAX_DRAWN} of {n:,} shown)" if n > MAX_DRAWN else ""))


def _label(name: str) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) < 30 else name[:27] + "..."


def _judges(axes: Axes, judges: pd.DataFrame) -> None:
    n = len(judges)
    places = np.unique(np.linspace(0, n - 1, MAX_DRAWN).round().astype(int))
    drawn = judges.sort_values("reliability", kind="stable").iloc[places].assign(place=places + 1)
    reach = 2 * drawn["reliability_sd"]
    ends = np.clip([drawn["reliability"] - reach, drawn["reliability"] + reach], -1, 1)
    axes.vlines(drawn["place"], *ends, color=PALE, linewidth=2 if n <= MAX_NAMED else 1)
    axes.axhline(0, color=GREY, linestyle=":")
    for kind, part in drawn.groupby("kind", observed=True):
        colour, marker = KINDS.get(str(kind), (GREY, "D"))
        size = 5 if n <= MAX_NAMED else 2.5
        axes.plot(part["place"], part["reliability"], marker, color=colour, markersize=size, label=kind)
    if drawn["side_bias"].notna().any():
        axes.plot(drawn["place"], drawn["side_bias"], "_", color="black", label="side bias (1 is left)")
    axes.set(
        title="How far each judge's verdicts follow the items (±2 sd)", ylabel="reliability", ylim=(-1.1, 1.1)
    )
    if n <= MAX_NAMED:
        axes.set_xticks(drawn["place"], [_label(str(name)) for name in drawn["judge"]], size=8, rotation=90)
    else:
        axes.set_xlabel("judges, in order" + (f" ({MAX_DRAWN} of {n:,} shown)" if n > MAX_DRAWN else ""))


def _agreement(axes: Axes, comparisons: Comparisons, estimates: Floats) -> None:
    gap = percentile_gaps(estimates, comparisons)
    bins = np.minimum(np.abs(gap) // 10, 9).astype(int)
    agrees = np.where(comparisons.ties, 0.5, (1 + np.sign(gap)) / 2)
    totals, right = (np.bincount(bins, w, 10) for w in (comparisons.weights, comparisons.weights * agrees))
    seen = np.flatnonzero(totals)
    axes.axhline(0.5, color=GREY, linestyle=":", label="chance")
    axes.plot(
        10 * seen + 5,
        right[seen] / totals[seen],
        "o-",
        color=BLUE,
        label="fitted comparisons (a tie is half)",
    )
    axes.set(title="Do judges agree more where items are far apart?", xlim=(0, 100), ylim=(0, 1.05))
    axes.set(xlabel="gap between the two estimates, in percentiles", ylabel="verdicts that agree")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right", frameon=False)


def _spread(axes: Axes, inputs: Inputs, estimates: Floats, unit: str) -> None:
    levels = np.linspace(0.01, 0.99, 99)
    axes.plot(inputs.marginal.ppf(levels), levels, color=GREY, linestyle="--", label="marginal")
    axes.plot(np.quantile(estimates, levels), levels, color=BLUE, label="items' estimates")
    axes.set(title="Weak evidence pulls estimates to the middle", xlabel=unit, ylabel="share below")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right", frameon=False)


def _evidence(axes: Axes, comparisons: Comparisons, n: int) -> None:
    counts = np.bincount(comparisons.pairs.ravel(), np.repeat(comparisons.weights, 2), n)
    step = np.ceil((counts.max() + 1) / 40)
    axes.hist(counts, np.arange(-0.5, counts.max() + step + 0.5, step).tolist(), color=BLUE)
    axes.set(title="How often each item was compared", xlabel="comparisons", ylabel="items")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
