"""The verdicts as a table, and in sentences."""

from collections.abc import Iterator

import pandas as pd

from uncoupled.experiments.results import Results, groups
from uncoupled.experiments.studies.robustness import verdicts as targets
from uncoupled.experiments.studies.robustness.verdicts import MET, MISSED, WARNED, verdicts
from uncoupled.experiments.tables.table import Bold, Table, grid


def table(results: Results) -> Table:
    data, coverage = _verdicts(results), results.settings["coverage"]
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for row in data.itertuples():
        text = _shown(row.metric, row.measured)
        cell = {MET: text, WARNED: f"{text} (warned)", MISSED: Bold(text)}[row.verdict]
        cells.setdefault((row.dataset, row.setting, row.method), {})[row.metric] = cell
    notes = [
        f"Means over {data['n_seeds'].max()} seeds. Bold misses its target. "
        '"Warned" misses it too, but only through fits whose warning names the cause.',
        "Accuracy overclaimed is the accuracy that a fit reports, less its accuracy on fresh items "
        "before the same judges, or without features on fresh verdicts. "
        f"The target is at most {targets.MAX_OVERCLAIM}. "
        f"Coverage of {coverage:.0%} intervals should be {coverage - targets.COVERAGE_BELOW:.0%} to "
        f"{coverage + targets.COVERAGE_ABOVE:.0%}, with no upper limit for the zero-inflated target. "
        f"R² on new rows should be at most {targets.MAX_R2_BEHIND} behind, and at most "
        f"{targets.MAX_FALSE_ALARMS:.0%} of clean fits should warn.",
        "The error ratio is the MSE given a few known values, over the lesser of two: from the comparisons "
        "alone, and from a ridge regression on the known values alone (without features, their mean). "
        f"It should be under 1 with features, and at most {1 + targets.MAX_EXTRA_ERROR} without.",
    ]
    return Table(data, *grid(cells, ["scenario", "setting", "method"]), notes, (0, 1, 2))


def findings(results: Results) -> Iterator[str]:
    data = _verdicts(results)
    counts = data["verdict"].value_counts().reindex([MET, WARNED, MISSED], fill_value=0)
    yield (
        f"On {data['dataset'].nunique()} kinds of simulated survey, calibrated ranking meets "
        f"{counts[MET]} of {len(data)} checks of its accuracy, intervals, errors and warnings. It fails "
        f"{counts[WARNED]} with a warning that names the cause, and {counts[MISSED]} without one."
    )
    for (scenario,), missed in groups(data[data["verdict"] == MISSED], "dataset"):
        misses = [
            f"{row.metric} {_shown(row.metric, row.measured)} ({row.method}, {row.setting})"
            for row in missed.itertuples()
        ]
        yield f'Missed in the scenario "{scenario}": {"; ".join(misses)}.'


def _verdicts(results: Results) -> pd.DataFrame:
    return verdicts(results.runs("robustness"), results.settings["coverage"])


def _shown(metric: str, value: float) -> str:
    return f"{value:.1%}" if metric.startswith(("coverage", "fits")) else f"{value:z.3f}"
