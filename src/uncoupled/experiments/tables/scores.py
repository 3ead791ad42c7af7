"""An experiment's own table: its metrics by dataset, method and setting."""

import numpy as np
import pandas as pd

from uncoupled.experiments.config.design import design_of, protocol_of, shown
from uncoupled.experiments.report.catalog import is_curve, metrics_of
from uncoupled.experiments.results import Results, by_method, groups, summarise
from uncoupled.experiments.tables.significance import WORSE, name_of_test, outcome
from uncoupled.experiments.tables.table import Bold, Table, grid, mean_and_sd, percent, significant

# The protocol's settings that a table need not state.
PLAIN = {"pairing": "random", "blur": 0, "tie_gap": 0, "shared_error": 0, "judge": None}
PLAIN |= {"per_item": None, "n_targets": None, "test_share": 0.2}
PAIRING_SIZES = {"close": "window", "groups": "groups"}


def scores(results: Results, experiment: str) -> Table:
    declared, metrics = results.settings["experiments"][experiment], metrics_of(results.settings, experiment)
    runs = results.runs(experiment)
    runs = runs.reindex(columns=dict.fromkeys([*runs.columns, *metrics])).dropna(subset=metrics, how="all")
    table = (_curve if is_curve(declared) else _grid)(results, runs, experiment, metrics)
    supervised = [name for name in runs["method"].unique() if results.is_supervised(name)]
    facts = _protocol_facts(results, experiment) + [f"Fitted with labels: {', '.join(supervised)}."] * bool(
        supervised
    )
    table.notes[:0] = [" ".join(facts)] * bool(facts)
    return table


def _grid(results: Results, runs: pd.DataFrame, experiment: str, metrics: list[str]) -> Table:
    """As the paper's Table 1: a column for each method."""
    keys = ["dataset", *["setting"] * bool(results.settings["experiments"][experiment].get("vary"))]
    cells, level = {}, results.settings["significance"]
    for metric in metrics:
        parts = sorted(
            groups(runs, *keys),
            key=lambda part: list(runs["setting"].unique()).index(part[1]["setting"].iloc[0]),
        )
        for key, part in parts:
            winners = _best_uncoupled(results, part, metric)
            cells[(metric,) * (len(metrics) > 1) + key] = {
                name: (Bold if name in winners else str)(mean_and_sd(values.mean(), values.std()))
                for name, values in by_method(part, metric).items()
            }
    corner = ["metric"] * (len(metrics) > 1) + keys
    test = name_of_test(runs["test_share"].max(), level, runs["seed"].nunique())
    bold = f"Bold: the best uncoupled method, and those not significantly worse ({test})."
    data = summarise(runs, *keys, "method", measures=_measures(results, experiment, metrics))
    return Table(data, *grid(cells, corner), [bold], tuple(range(len(corner))))


def _curve(results: Results, runs: pd.DataFrame, experiment: str, metrics: list[str]) -> Table:
    """A column for each value of the one thing that varies."""
    data = summarise(runs, "dataset", "method", "setting", measures=_measures(results, experiment, metrics))
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for metric in metrics:
        for row in data.to_dict("records"):
            key = (metric,) * (len(metrics) > 1) + (row["dataset"], row["method"])
            cells.setdefault(key, {})[row["setting"].split("=")[1]] = significant(row[f"{metric}_mean"], 3)
    (varied,) = results.settings["experiments"][experiment]["vary"]
    corner = ["metric"] * (len(metrics) > 1) + ["dataset", "method"]
    return Table(data, *grid(cells, corner), [f"The columns are {varied}."], tuple(range(len(corner))))


def _measures(results: Results, experiment: str, metrics: list[str]) -> tuple[str, ...]:
    """The CSV has the MSE whichever metrics the run shows, unless the experiment measures something else."""
    always = [] if "metrics" in results.settings["experiments"][experiment] else ["mse"]
    return tuple(dict.fromkeys([*always, *metrics]))


def _best_uncoupled(results: Results, runs: pd.DataFrame, metric: str) -> set[str]:
    sign, share, level = (
        results.loss_sign(metric),
        runs["test_share"].iloc[0],
        results.settings["significance"],
    )
    losses = {
        name: sign * values
        for name, values in by_method(runs.dropna(subset=metric), metric).items()
        if not results.is_supervised(name)
    }
    best = min(losses.values(), key=lambda values: values.mean(), default=np.empty(0))
    return {name for name, values in losses.items() if outcome(values, best, share, level) != WORSE}


def _protocol_facts(results: Results, experiment: str) -> list[str]:
    varied = results.settings["experiments"][experiment].get("vary", {})
    protocol = protocol_of(results.settings, design_of(results.settings, experiment))
    facts = (
        []
        if {"n_pairs", "per_item"} & {*varied} or protocol["per_item"]
        else [f"{protocol['n_pairs']:,} comparisons."]
    )
    if protocol["flip"] and "flip" not in varied:
        facts.append(f"{percent(protocol['flip'])} of the verdicts are flipped.")
    stated = [key for key, plain in PLAIN.items() if protocol[key] != plain]
    if protocol["per_item"] or (list(varied) == ["per_item"] and all(varied["per_item"])):
        stated = [key for key in stated if key != "pairing"]  # Rounds take its place.
    else:
        pairings = [protocol["pairing"], *varied.get("pairing", [])]
        stated += [size for pairing, size in PAIRING_SIZES.items() if pairing in pairings]
    if protocol["judge"]:
        stated = [key for key in stated if key not in ("blur", "tie_gap", "shared_error")]
    if results.settings["experiments"][experiment]["data"] == "synthetic":
        stated = [key for key in stated if key not in ("n_targets", "test_share")]
    changed = [f"{key} is {shown(protocol[key])}" for key in stated if key not in varied]
    return facts + [f"In the config, {', '.join(changed)}."] * bool(changed)
