"""Our figures beside the printed ones, and the evidence for why they differ."""

import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.results import Results, groups, summarise
from uncoupled.experiments.tables.table import Bold, Table, grid, mean_and_sd, percent, significant

MATCHES = ("exact", "close")


def verdict(ours: float, printed: str, tolerance: float) -> str:
    if f"{ours:.{len(printed.partition('.')[2])}f}" == printed:
        return "exact"
    difference = ours / float(printed) - 1
    return "close" if abs(difference) <= tolerance else "better" if difference < 0 else "worse"


def compared(results: Results, experiment: str) -> pd.DataFrame:
    data = summarise(results.runs(experiment), "dataset", "method")
    tolerance, rows = results.settings["replication_tolerance"], []
    for dataset, method, ours in zip(data["dataset"], data["method"], data["mse_mean"], strict=True):
        if printed := paper.printed(dataset, method):
            mean, sd = printed
            rows.append((float(mean), float(sd), ours / float(mean) - 1, verdict(ours, mean, tolerance)))
        else:
            rows.append((float("nan"),) * 3 + ("not in the paper",))
    return data.join(
        pd.DataFrame(rows, columns=["printed_mean", "printed_sd", "relative_difference", "verdict"])
    )


def cells(results: Results, experiment: str) -> Table:
    data, rows = compared(results, experiment), []
    for row in data.itertuples():
        printed = paper.printed(row.dataset, row.method)
        beside = ["{} ({})".format(*printed), f"{row.relative_difference:+.1%}"] if printed else ["–", "–"]
        rows.append([row.dataset, row.method, mean_and_sd(row.mse_mean, row.mse_sd), *beside, row.verdict])
    legend = (
        "Exact: equal to the last printed digit. "
        f"Close: within {percent(results.settings['replication_tolerance'])}. "
        "Better and worse: our MSE is lower or higher by more than that."
    )
    header = ["dataset", "method", "ours", "printed", "difference", "verdict"]
    return Table(data, header, rows, [legend, *paper.caveats(results.settings)], (0, 1, 5))


def variants(results: Results, experiment: str) -> Table:
    data = compared(results, experiment)
    texts: dict[tuple[str, ...], dict[str, str]] = {}
    for row in data.sort_values("method", kind="stable").itertuples():
        printed = paper.printed(row.dataset, row.method)
        if printed and row.method in paper.METHODS:
            texts.setdefault((f"{row.method}, printed",), {})[row.dataset] = printed[0]
        style = Bold if row.verdict in MATCHES else str
        texts.setdefault((row.method,), {})[row.dataset] = style(significant(row.mse_mean))
    legend = f"Bold: within {percent(results.settings['replication_tolerance'])} of the printed figure."
    return Table(data, *grid(texts, ["method"]), [legend, *paper.caveats(results.settings)])


def explanations(results: Results, experiment: str) -> Table:
    data = compared(results, experiment).dropna(subset="printed_mean")
    data["base"] = [method.split("-")[0] for method in data["method"]]
    records = []
    for (dataset, base), family in groups(data, "dataset", "base"):
        matching = family.loc[family["verdict"].isin(MATCHES), "method"]
        for own in family[family["method"] == base].itertuples():
            outcome = "explained" if len(matching) else "unexplained"
            outcome = "replicated" if own.verdict in MATCHES else outcome
            names = ", ".join(matching) if outcome == "explained" else ""
            records.append((dataset, base, own.printed_mean, own.mse_mean, outcome, names))
    columns = ["dataset", "method", "printed_mean", "mse_mean", "verdict", "variants"]
    rows = [
        [dataset, base, f"{printed:g}", significant(ours), outcome, names]
        for dataset, base, printed, ours, outcome, names in records
    ]
    header = ["dataset", "method", "printed", "ours", "verdict", "variants that match"]
    legend = (
        f"Replicated: the method itself is within {percent(results.settings['replication_tolerance'])} "
        "of the printed mean. Explained: only a variant is. Unexplained: none is."
    )
    return Table(
        pd.DataFrame(records, columns=columns),
        header,
        rows,
        [legend, *paper.caveats(results.settings)],
        (0, 1, 4, 5),
    )
