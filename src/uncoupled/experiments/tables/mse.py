"""Test MSE by dataset and method, in the form of the paper's Table 1."""

import pandas as pd

from uncoupled.experiments.results import Results, groups, mse_by_method, paired_p_value, summarise
from uncoupled.experiments.tables.table import Bold, Table, grid, mean_and_sd, percent


def mse(results: Results, experiment: str) -> Table:
    runs, settings = results.runs(experiment), results.settings
    varied = bool(settings["experiments"][experiment])
    keys = ["dataset", "setting"] if varied else ["dataset"]
    cells = {}
    for key, part in groups(runs, *keys):
        winners = best_uncoupled(results, part)
        cells[key] = {
            name: (Bold if name in winners else str)(mean_and_sd(values.mean(), values.std()))
            for name, values in mse_by_method(part).items()
        }
    if varied:
        order = list(runs["setting"].unique())
        cells = dict(sorted(cells.items(), key=lambda cell: order.index(cell[0][1])))

    supervised = [name for name in runs["method"].unique() if results.is_supervised(name)]
    facts = [f"{runs['seed'].nunique()} seeds."]
    if not varied:
        facts += [f"{settings['n_pairs']:,} comparisons."]
        facts += [f"{percent(settings['flip'])} of them are flipped."] if settings["flip"] else []
    facts += [f"Fitted with labels: {', '.join(supervised)}."] if supervised else []
    bold = (
        "Bold: the best uncoupled method, and those not significantly worse "
        f"(paired t-test over seeds, {percent(settings['significance'])})."
    )
    data = summarise(runs, *keys, "method")
    return Table(data, *grid(cells, keys), [" ".join(facts), bold], tuple(range(len(keys))))


def best_uncoupled(results: Results, runs: pd.DataFrame) -> set[str]:
    rivals = {name: values for name, values in mse_by_method(runs).items() if not results.is_supervised(name)}
    if not rivals:
        return set()
    best = min(rivals.values(), key=lambda values: values.mean())
    level = results.settings["significance"]
    return {name for name, values in rivals.items() if paired_p_value(values, best) >= level}
