"""Error against budget, for chosen and for random pairs."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from uncoupled.experiments.figures.style import COLOURS, MARKERS, panels
from uncoupled.experiments.results import Results
from uncoupled.experiments.studies.adaptive import ratios
from uncoupled.experiments.studies.adaptive.measure import EXACT


def figure(results: Results) -> Figure:
    runs = ratios.study_runs(results)
    budgets = ratios.budgets(runs)
    drawing, axes = panels(list(ratios.ERRORS.values()), height=3.2)
    for panel, error in zip(axes, ratios.ERRORS, strict=True):
        for index, budget in enumerate([None, *budgets]):
            points = ratios.curve(runs, error, budget).apply(ratios.geometric_mean, axis=1)
            label = "random pairs" if budget is None else f"chosen, rounds of {points.index[0]:,}"
            look = 2 * index % len(COLOURS)
            panel.plot(points, color=COLOURS[look], marker=MARKERS[look], markersize=4.5, label=label)
        panel.set(xscale="log", yscale="log")
        low, high = panel.dataLim.intervaly
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.yaxis.set_major_locator(
            LogLocator(subs=(1, 3) if high > 8 * low else (1, 1.2, 1.5, 2, 3, 5, 7, 9))
        )
        for axis in panel.xaxis, panel.yaxis:
            axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
            axis.set_minor_formatter(NullFormatter())
    if (supervised := ratios.best_supervised(results, runs)) is not None:
        random = ratios.final(runs, EXACT, "random", budgets[0])["mse"]
        level = ratios.geometric_mean(ratios.mean_ratios(supervised, random))
        axes[0].axhline(level, color=COLOURS[3], linestyle="--", label="best with labels")
    drawing.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    drawing.supxlabel("comparisons")
    drawing.supylabel(f"relative to {budgets[0]:,} random pairs")
    return drawing
