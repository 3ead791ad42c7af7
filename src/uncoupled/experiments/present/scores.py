"""The default presenter, which shows an experiment's metrics by dataset, setting and method.

The layout follows what the experiment varies. If it varies nothing, the table is like the paper's
Table 1. If it varies a number, there is a curve along that number. Any other settings are shown
side by side.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.experiments.common import OK, listed
from uncoupled.experiments.present import plots
from uncoupled.experiments.present.notes import bold_note, supervised_note
from uncoupled.experiments.present.outputs import (
    EMPTY,
    Bold,
    Cells,
    Grid,
    Outputs,
    Plot,
    format_number,
    grid_from_cells,
    mark_if_tuned,
    mean_and_sd,
    percent,
)
from uncoupled.experiments.present.results import (
    Results,
    failures_by_method,
    group_by,
    metric_name,
    scores_by_method,
    summarise,
    with_columns,
)
from uncoupled.experiments.present.significance import best_and_equals
from uncoupled.experiments.settings.consistency import idle_keys, idle_varied_keys
from uncoupled.experiments.settings.model import Experiment, Protocol
from uncoupled.experiments.settings.values import shown

# A way of pairing is not described without its own key, so a note states these whenever they apply.
PAIRING_KEYS = {"window", "groups", "batches"}
INTERVAL_METRICS = {"coverage", "width", "interval_score"}
# What the columns of a curve's table are, for the config keys that the built-in experiments vary.
CURVE_COLUMNS = {
    "n_pairs": "the number of comparisons (n_pairs)",
    "n_targets": "the number of targets in the sample (n_targets)",
    "per_item": "the number of comparisons of each item (per_item)",
}


def present(results: Results, name: str) -> Outputs:
    """Show a table for each of the experiment's metrics, and a figure of the first."""
    experiment = results.settings.experiments[name]
    runs = runs_to_show(results, name)
    if _curve_key(experiment):
        outputs = _as_curves(results, runs, name)
    elif experiment.varied or experiment.data == "surveys":
        outputs = _side_by_side(results, runs, name)
    else:
        outputs = _like_table1(results, runs, name)
    notes = [
        *_notes_on_protocol(results, name),
        *_notes_on_methods(results, runs, name),
        *_notes_on_gaps(results, runs, name),
    ]
    return outputs._replace(notes=notes)


def runs_to_show(results: Results, name: str) -> pd.DataFrame:
    """The fits that have one of the experiment's metrics, or a reason to have none."""
    metrics = results.settings.metrics_of(name)
    runs = with_columns(results.runs(name), metrics)
    return runs.dropna(subset=[*metrics, "reason", "failure"], how="all")


def scored_or_failed(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The fits that have the metric, and those that lack it because of a failure."""
    return runs.dropna(subset=[metric, "failure"], how="all")


def per_seed_plot(results: Results, runs: pd.DataFrame, metric: str) -> Plot:
    """A figure with a point for each seed's score."""
    caption = f"Each point is the {metric_name(metric)} of one seed, and each bar is their mean."
    return Plot(caption, partial(plots.per_seed, results, scored_or_failed(runs, metric), metric))


def _like_table1(results: Results, runs: pd.DataFrame, name: str) -> Outputs:
    metrics = results.settings.metrics_of(name)
    data = _csv_table(results, runs, ["dataset", "method"], name)
    grids = [method_grid(results, runs, metric, ["dataset"], is_tested=True) for metric in metrics]
    return Outputs(data, grids, plots=[per_seed_plot(results, runs, metrics[0])])


def _side_by_side(results: Results, runs: pd.DataFrame, name: str) -> Outputs:
    metrics = results.settings.metrics_of(name)
    is_tested = _is_tested(results.settings.experiments[name])
    keys = ["dataset", "setting"]
    data = _csv_table(results, runs, [*keys, "method"], name)
    grids = [method_grid(results, runs, metric, keys, is_tested=is_tested) for metric in metrics]
    drawn = metrics[0]
    order = list(results.settings.conditions_of(name))
    draw = partial(plots.side_by_side, results, scored_or_failed(runs, drawn), drawn, order)
    return Outputs(data, grids, plots=[Plot(_caption_of_means(drawn), draw)])


def _as_curves(results: Results, runs: pd.DataFrame, name: str) -> Outputs:
    experiment = results.settings.experiments[name]
    metrics = results.settings.metrics_of(name)
    key = _curve_key(experiment)
    runs = _split_settings(runs, experiment, key)
    data = _csv_table(results, runs, ["dataset", "method", "setting"], name)
    grids = [_curve_grid(results, scored_or_failed(runs, metric), metric) for metric in metrics]
    drawn = metrics[0]
    draw = partial(plots.curves, results, scored_or_failed(runs, drawn), drawn, key)
    return Outputs(data, grids, plots=[Plot(_caption_of_means(drawn), draw)])


def _caption_of_means(metric: str) -> str:
    return f"The mean {metric_name(metric)} over the seeds, with one standard error on each side."


def _curve_key(experiment: Experiment) -> str:
    """The config key along which to draw curves, or "" if there is none.

    Of the keys that every setting gives a number, it is the one with the most values.
    """
    if experiment.data == "surveys" or len(experiment.vary) > 1:
        return ""
    n_values = {
        key: len(values)
        for key, values in experiment.varied.items()
        if all(type(value) in (int, float) for value in values)
    }
    return max(n_values, key=n_values.__getitem__, default="")


def _split_settings(runs: pd.DataFrame, experiment: Experiment, key: str) -> pd.DataFrame:
    """Add each setting's value of `key` as `x` and `x_label`, and its other keys as `others`."""
    values = {}
    labels = {}
    others = {}
    for setting, changes in experiment.variations.items():
        values[setting] = changes[key]
        labels[setting] = shown(changes[key])
        rest = [f"{other}={shown(value)}" for other, value in changes.items() if other != key]
        others[setting] = ", ".join(rest)
    settings = runs["setting"].astype(str)
    return runs.assign(
        x=settings.map(values), x_label=settings.map(labels), others=settings.map(others)
    )


def _is_tested(experiment: Experiment) -> bool:
    # All seeds share a survey's verdicts, so no test over them is valid.
    return experiment.data != "surveys" and not _curve_key(experiment)


def _csv_table(results: Results, runs: pd.DataFrame, keys: list[str], name: str) -> pd.DataFrame:
    """Each cell's means and sds, and a note where it has none."""
    experiment = results.settings.experiments[name]
    # The MSE is there whichever metrics the run shows, unless the experiment names its own.
    measures = experiment.metrics or ["mse", *results.settings.metrics_of(name)]
    data = summarise(runs, *keys, measures=measures)
    noted = runs.assign(note=runs["failure"].fillna(runs["reason"].astype(object)))
    data["note"] = group_by(noted, *keys)["note"].first().to_numpy()
    missing = [dataset for dataset, status in results.statuses(name).items() if "missing" in status]
    gaps = pd.DataFrame(product(missing, experiment.methods or ()), columns=["dataset", "method"])
    return pd.concat([data, gaps.assign(n_seeds=0, note="the dataset is missing")])


def method_grid(
    results: Results, runs: pd.DataFrame, metric: str, keys: list[str], *, is_tested: bool
) -> Grid:
    """A table with a column for each method, and a row for each value of the `keys`.

    The first key is the dataset. A table that `is_tested` also has the sds, and bold type.
    """
    shown_methods = set(scored_or_failed(runs, metric)["method"])
    methods = [method for method in runs["method"].unique() if method in shown_methods]
    cells: Cells = {}
    for labels, fits in group_by(runs, *keys):
        texts = _row_of_methods(results, fits, metric, is_tested)
        if texts:
            cells[labels] = dict.fromkeys(methods, EMPTY) | texts
    statistic = "Mean (sd)" if is_tested else "Mean"
    return grid_from_cells(cells, keys, f"{statistic} of the {metric_name(metric)}.")


def _row_of_methods(
    results: Results, fits: pd.DataFrame, metric: str, is_tested: bool
) -> dict[str, str]:
    """The text of each method's cell, for one dataset and setting."""
    dataset = fits["dataset"].iloc[0]
    scores = scores_by_method(fits, metric)
    best = _best_without_labels(results, fits, scores, metric) if is_tested else []
    texts = failures_by_method(fits)
    for method, values in scores.items():
        mean = values.mean()
        if is_tested:
            text = mean_and_sd(mean, values.std())
        else:
            text = format_number(mean, 3, like=max(abs(mean), 1))
        text = mark_if_tuned(text, results.is_tuned(method, dataset))
        texts[method] = Bold(text) if method in best else text
    return texts


def _best_without_labels(
    results: Results, fits: pd.DataFrame, scores: dict[str, Floats], metric: str
) -> list[str]:
    direction = results.direction(metric)
    if direction is None:
        return []
    losses = {
        method: direction.sign * values
        for method, values in scores.items()
        if not results.is_supervised(method)
    }
    return best_and_equals(losses, fits["test_share"].iloc[0], results.settings.significance)


def _curve_grid(results: Results, runs: pd.DataFrame, metric: str) -> Grid:
    """A table with a column for each value on the curves' axis."""
    has_others = any(runs["others"])
    cells: Cells = {}
    for (dataset, others, method), curve in group_by(runs, "dataset", "others", "method"):
        label = mark_if_tuned(method, results.is_tuned(method, dataset))
        labels = (dataset, others, label) if has_others else (dataset, label)
        points = group_by(curve, "x_label")
        means = points[metric].mean().map(partial(format_number, digits=3))
        cells[labels] = points["failure"].first().fillna(means).to_dict()
    headings = ["dataset", "setting", "method"] if has_others else ["dataset", "method"]
    return grid_from_cells(cells, headings, f"Mean of the {metric_name(metric)}.")


def _notes_on_protocol(results: Results, name: str) -> Iterator[str]:
    """Say what the experiment holds fixed, and what it varies."""
    settings = results.settings
    experiment = settings.experiments[name]
    protocol = settings.protocol_of(name)
    not_fixed = {*idle_keys(protocol, experiment.data), *experiment.varied}
    fixed = [key for key in Protocol.model_fields if key not in not_fixed]

    if "n_pairs" in fixed and "per_item" not in experiment.varied:
        yield f"A method without labels gets {protocol.n_pairs:,} comparisons."
    unusual = {*results.departures, *experiment.settings, *PAIRING_KEYS} - {"n_pairs"}
    stated = [f"{key} is {shown(getattr(protocol, key))}" for key in fixed if key in unusual]
    if stated:
        yield f"In the config, {', '.join(stated)}."
    curve_key = _curve_key(experiment)
    if curve_key:
        yield f"The columns are {CURVE_COLUMNS.get(curve_key, f'the values of {curve_key}')}."
    for key, reason in idle_varied_keys(settings, name).items():
        yield f"Varying {key} has no effect {reason}."
    if "coverage" in fixed and INTERVAL_METRICS.intersection(settings.metrics_of(name)):
        yield (
            "The coverage is the share of the true targets that lie in their intervals, and is"
            f" meant to be {percent(protocol.coverage)}."
        )


def _notes_on_methods(results: Results, runs: pd.DataFrame, name: str) -> Iterator[str]:
    metrics = results.settings.metrics_of(name)
    if "interval_score" in metrics:
        yield "The interval score is an interval's width plus a penalty if it misses."
    yield supervised_note(results, runs)
    if _is_tested(results.settings.experiments[name]) and any(map(results.direction, metrics)):
        yield bold_note(results, runs)


def _notes_on_gaps(results: Results, runs: pd.DataFrame, name: str) -> Iterator[str]:
    """Say why some cells are empty, and why some rows are absent."""
    for (reason,), fits in group_by(runs[runs["status"] == OK], "reason"):
        methods = list(fits["method"].unique())
        yield f"A cell is empty where the method {reason}: {listed(methods)}."
    n_planned = runs["dataset"].nunique() * len(results.settings.conditions_of(name))
    if len(group_by(runs, "dataset", "setting")) < n_planned:
        yield "A setting is left out where the dataset is too small for it, or has no features."
