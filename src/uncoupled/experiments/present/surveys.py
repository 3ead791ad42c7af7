"""Show the scores on the surveys.

Some settings give the methods a few known values. Those settings are shown only for the methods
that can use them.
"""

import inspect

import pandas as pd

from uncoupled.experiments.present import scores
from uncoupled.experiments.present.outputs import Grid, Outputs, Plot
from uncoupled.experiments.present.results import Results

NONE_KNOWN = ", n_known=0"  # The end of the name of a setting without known values.


def present(results: Results, name: str) -> Outputs:
    """For each metric, show all methods without known values, and then those that use them."""
    metrics = results.settings.metrics_of(name)
    runs = scores.runs_to_show(results, name)
    users = {method for method in runs["method"].unique() if _uses_known_values(results, method)}
    is_user = runs["method"].isin(users)
    has_fewest_known = runs["n_known"] == runs["n_known"].min()
    basic = runs[has_fewest_known]
    basic = basic.assign(setting=basic["setting"].astype(str).str.replace(NONE_KNOWN, ""))

    grids = []
    for metric in metrics:
        # If only users of known values have this metric, the second table says it all.
        if set(scores.scored_or_failed(basic, metric)["method"]) - users:
            grids.append(_grid(results, basic, metric))
        grid = _grid(results, runs[is_user], metric)
        grids.append(grid._replace(title=f"{grid.title} These methods can use known values."))
    # A failure is shown even where the method's scores would not be.
    hidden_failures = runs[~is_user & ~has_fewest_known].dropna(subset="failure")
    grid = _grid(results, hidden_failures, metrics[0])
    grids.append(grid._replace(title="Failed fits in the other settings."))

    usual = scores.present(results, name)
    return usual._replace(grids=grids, plots=[_plot(results, basic, metrics[0])])


def _uses_known_values(results: Results, method: str) -> bool:
    model = results.settings.methods[method]()
    return "known" in inspect.signature(model.fit).parameters


def _grid(results: Results, runs: pd.DataFrame, metric: str) -> Grid:
    return scores.method_grid(results, runs, metric, ["dataset", "setting"], is_tested=False)


def _plot(results: Results, runs: pd.DataFrame, metric: str) -> Plot:
    """The usual figure, with a panel for each survey and setting."""
    titles = runs["dataset"].astype(str) + "\n" + runs["setting"]
    by_panel = runs.assign(dataset=titles).sort_values("setting", kind="stable")
    plot = scores.per_seed_plot(results, by_panel, metric)
    caveat = "All seeds share a survey's verdicts, so their spread understates the uncertainty."
    return plot._replace(caption=f"{plot.caption} {caveat}")
