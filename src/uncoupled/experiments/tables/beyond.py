"""How calibrated ranking compares with its rivals, and what else it reports."""

from statistics import geometric_mean

import numpy as np
import pandas as pd

from uncoupled.experiments.results import Results, by_method, groups
from uncoupled.experiments.tables.significance import BETTER, WORSE, corrected_p_value, name_of_test, outcome
from uncoupled.experiments.tables.table import Bold, Table, grid, percent, significant

SUBJECT = "CR"
BEST_SUPERVISED = "the best supervised reference"
BEST_UNCOUPLED = "the best uncoupled rival"
DEFAULT_TREES = "the better of RF and GB"


def advantage(results: Results, *experiments: str) -> Table:
    records, level, share = [], results.settings["significance"], results.settings["test_share"]
    for experiment in experiments:
        for (dataset, setting), part in groups(results.runs(experiment), "dataset", "setting"):
            rivals = by_method(part)
            if (own := rivals.pop(SUBJECT, None)) is None:
                continue
            families = {
                DEFAULT_TREES: [name for name in rivals if name in ("RF", "GB")],
                BEST_SUPERVISED: [name for name in rivals if results.is_supervised(name)],
                BEST_UNCOUPLED: [
                    n for n in rivals if not (results.is_supervised(n) or n.startswith(f"{SUBJECT}-"))
                ],
            }
            for family, names in families.items():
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
    legend = f"Bold: significantly better. With a !: significantly worse ({name_of_test(share, level)})."
    return Table(data, *grid(cells, ["setting", "rival"]), [legend], (0, 1))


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
    note = f"{percent(results.settings['coverage'])} prediction intervals. Widths are in the target's units."
    return Table(data, [name.replace("_", " ") for name in data.columns], rows, [note], (0, 1))
