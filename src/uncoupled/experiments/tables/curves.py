"""The numbers behind each curve."""

from uncoupled.experiments.results import Results, summarise
from uncoupled.experiments.tables.table import Table, grid, significant


def mse_curves(results: Results, experiment: str, measure: str = "mse") -> Table:
    runs = results.runs(experiment).dropna(subset=measure)
    data = summarise(runs, "dataset", "method", "setting", measure=measure)
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for row in data.to_dict("records"):
        value = row["setting"].split("=")[1]
        cells.setdefault((row["dataset"], row["method"]), {})[value] = significant(row[f"{measure}_mean"], 3)
    (varied,) = results.settings["experiments"][experiment]["vary"]
    note = f"Mean {measure} over {runs['seed'].nunique()} seeds. The columns are {varied}."
    return Table(data, *grid(cells, ["dataset", "method"]), [note], (0, 1))


def leak_curves(results: Results, experiment: str) -> Table:
    table = mse_curves(results, experiment, "leak")
    table.notes.append("Only methods that estimate the items' own values are shown.")
    return table
