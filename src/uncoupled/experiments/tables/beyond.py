"""How calibrated ranking compares with its rivals, and what else it reports."""

from statistics import geometric_mean

import numpy as np
import pandas as pd

from uncoupled.experiments.config.design import protocol_of
from uncoupled.experiments.report.catalog import listed
from uncoupled.experiments.results import Results, by_method, groups
from uncoupled.experiments.tables.significance import BETTER, WORSE, corrected_p_value, name_of_test, outcome
from uncoupled.experiments.tables.table import Bold, Table, grid, percent, significant

SUBJECT = "CR"
BEST_SUPERVISED = "the best supervised reference"
BEST_UNCOUPLED = "the best uncoupled rival"
DEFAULT_TREES = "the better of RF and GB"


def families(results: Results, methods: list[str]) -> dict[str, list[str]]:
    """The rivals of which each dataset's best stands for all."""
    supervised = list(filter(results.is_supervised, methods))
    return {
        DEFAULT_TREES: ["RF", "GB"] if {"RF", "GB"} <= set(methods) else [],
        BEST_SUPERVISED: supervised,
        BEST_UNCOUPLED: [n for n in methods if n not in supervised and n.split("-")[0] != SUBJECT],
    }


def advantage(results: Results, *experiments: str) -> Table:
    records, level, share = [], results.settings["significance"], results.settings["test_share"]
    for experiment in experiments:
        for (dataset, setting), part in groups(results.runs(experiment), "dataset", "setting"):
            rivals = by_method(part)
            if (own := rivals.pop(SUBJECT, None)) is None:
                continue
            for family, names in families(results, list(rivals)).items():
                if names and experiment == experiments[0]:  # The others lack the strongest rivals.
                    rivals[family] = min((rivals[name] for name in names), key=np.mean)
            for rival, values in rivals.items():
                tested = (own, values, part["test_share"].iloc[0])
                ratio = own.mean() / values.mean()
                records.append(
                    (dataset, setting, rival, ratio, corrected_p_value(*tested), outcome(*tested, level))
                )
    data = pd.DataFrame(records, columns=["dataset", "setting", "rival", "ratio", "p_value", "verdict"])

    cells = {}
    for key, part in groups(data, "setting", "rival"):
        cells[key] = {
            row.dataset: (Bold if row.verdict == BETTER else str)(
                f"{row.ratio:.2f}" + "!" * (row.verdict == WORSE)
            )
            for row in part.itertuples()
        } | {"geometric mean": f"{geometric_mean(part['ratio']):.3f}"}
    runs = results.runs(experiments[0])
    test = name_of_test(share, level, runs["seed"].nunique())
    notes = [f"Bold: significantly better. With a !: significantly worse ({test})."]
    notes += [
        f"{family.capitalize()} is chosen from {listed(names)}."
        for family, names in families(results, list(runs["method"].unique())).items()
        if names and family != DEFAULT_TREES
    ]
    return Table(data, *grid(cells, ["setting", "rival"]), notes, (0, 1))


def intervals(results: Results, experiment: str) -> Table:
    runs = results.runs(experiment).dropna(subset="coverage")
    data = (
        groups(runs, "dataset", "method")[["coverage", "width", "accuracy", "leak", "own_leak"]]
        .mean()
        .reset_index()
    )

    def share(value: float) -> str:
        return "–" if np.isnan(value) else f"{value:.1%}"

    rows = [
        [
            row.dataset,
            row.method,
            share(row.coverage),
            significant(row.width, 3),
            share(row.accuracy),
            share(row.leak),
            share(row.own_leak),
        ]
        for row in data.itertuples()
    ]
    level = protocol_of(results.settings, experiment)["coverage"]
    note = f"{percent(level)} prediction intervals. Widths are in the target's units."
    return Table(data, [name.replace("_", " ") for name in data.columns], rows, [note], (0, 1))
