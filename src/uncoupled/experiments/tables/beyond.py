"""How calibrated ranking compares with its rivals, and what else it reports."""

import numpy as np
import pandas as pd

from uncoupled.experiments.results import Results, groups, mse_by_method, paired_p_value
from uncoupled.experiments.tables.table import Bold, Table, grid, percent, significant

SUBJECT = "CR"
BEST_SUPERVISED = "the better of RF and GB"
LINEAR_REFERENCE = "LR"
NONLINEAR_REFERENCES = ("RF", "GB")


def advantage(results: Results, *experiments: str) -> Table:
    records, level = [], results.settings["significance"]
    for experiment in experiments:
        for (dataset, setting), part in groups(results.runs(experiment), "dataset", "setting"):
            rivals = mse_by_method(part)
            if (own := rivals.pop(SUBJECT, None)) is None:
                continue
            forests = [rivals[name] for name in NONLINEAR_REFERENCES if name in rivals]
            if forests:
                rivals[BEST_SUPERVISED] = min(forests, key=np.mean)
            for rival, values in rivals.items():
                ratio, p_value = own.mean() / values.mean(), paired_p_value(own, values)
                outcome = (
                    "no significant difference" if p_value >= level else "better" if ratio < 1 else "worse"
                )
                records.append((dataset, setting, rival, ratio, p_value, outcome))
    data = pd.DataFrame(records, columns=["dataset", "setting", "rival", "ratio", "p_value", "verdict"])

    cells = {}
    for key, part in groups(data, "setting", "rival"):
        cells[key] = {
            row.dataset: (Bold if row.verdict == "better" else str)(
                f"{row.ratio:.2f}" + "!" * (row.verdict == "worse")
            )
            for row in part.itertuples()
        } | {"geometric mean": f"{geometric_mean(part['ratio']):.3f}"}
    legend = f"Bold: significantly better. With a !: significantly worse (paired t-test, {percent(level)})."
    return Table(data, *grid(cells, ["setting", "rival"]), [legend], (0, 1))


def geometric_mean(ratios: pd.Series) -> float:
    return float(np.exp(np.log(ratios).mean()))


def intervals(results: Results, experiment: str) -> Table:
    runs = results.runs(experiment).dropna(subset="coverage")
    data = groups(runs, "dataset", "method")[["coverage", "width", "accuracy", "leak"]].mean().reset_index()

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
        ]
        for row in data.itertuples()
    ]
    note = f"{percent(results.settings['coverage'])} prediction intervals. Widths are in the target's units."
    return Table(data, list(data.columns), rows, [note], (0, 1))
