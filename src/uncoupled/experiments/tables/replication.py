"""Our figures beside the printed ones, and the evidence for why they differ."""

import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.results import Results, summarise
from uncoupled.experiments.studies.ladder import table as ladder
from uncoupled.experiments.studies.replay import table as replay
from uncoupled.experiments.tables.table import Table, grid, mean_and_sd, percent, significant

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
    replayed = replay.compared(results).set_index(["dataset", "method"])["mse_mean"]
    texts: dict[tuple[str, ...], dict[str, str]] = {}
    for row in data.sort_values("method", kind="stable").itertuples():
        if (cell := (row.dataset, row.method)) in replayed:
            texts.setdefault((f"{row.method}, printed",), {})[row.dataset] = paper.cell(*cell)[0]
            texts.setdefault((f"{row.method}, replayed",), {})[row.dataset] = significant(replayed[cell])
        texts.setdefault((row.method,), {})[row.dataset] = significant(row.mse_mean)
    legend = "A variant can come near a printed figure by chance. The replay is what the authors computed."
    return Table(data, *grid(texts, ["method"]), [legend, *paper.caveats(results.settings)])


def explanations(results: Results, experiment: str) -> Table:
    data = compared(results, experiment).dropna(subset="printed_mean")
    close = data[data["verdict"].isin(MATCHES)]
    replayed = replay.compared(results).set_index(["dataset", "method"])["verdict"]
    causes = ladder.causes(results)
    records = []
    for own in data[data["method"].isin(paper.METHODS)].itertuples():
        cell, outcome, near, steps = (own.dataset, own.method), "unexplained", "", ""
        if own.verdict in MATCHES:
            outcome = "replicated"
        elif replayed.get(cell, replay.DIFFERS) != replay.DIFFERS:
            labels = close.loc[close["dataset"] == own.dataset, "method"]
            near = ", ".join(label for label in labels if label.startswith(f"{own.method}-"))
            outcome, steps = "explained", causes.get(cell, "")
        records.append((*cell, own.printed_mean, own.mse_mean, outcome, near, steps))
    columns = ["dataset", "method", "printed_mean", "mse_mean", "verdict", "variants", "steps"]
    rows = [
        [dataset, method, paper.cell(dataset, method)[0], significant(ours), outcome, steps]
        for dataset, method, _, ours, outcome, _, steps in records
    ]
    header = ["dataset", "method", "printed", "ours", "verdict", "steps that make the difference"]
    tolerance = percent(results.settings["replication_tolerance"])
    legend = (
        f"Replicated: the method as the paper describes it is within {tolerance} of the printed mean. "
        "Explained: it is not, but the replay reproduces the cell; the steps from there that move the mean "
        f"by over {tolerance} are named, or else the largest. Unexplained: the replay does not reproduce it."
    )
    notes = [legend, *paper.caveats(results.settings)]
    return Table(pd.DataFrame(records, columns=columns), header, rows, notes, (0, 1, 4, 5))
