"""Compare our own method with its rivals, and again without the test rows that are copies.

A *copy* is a test row whose features are exactly those of a training row.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.common import listed
from uncoupled.experiments.present.head_to_head import OURS, OURS_LINEAR, rivals_among
from uncoupled.experiments.present.outputs import (
    Cells,
    Grid,
    Outputs,
    grid_from_cells,
    mark_if_tuned,
    two_decimals,
)
from uncoupled.experiments.present.results import Results, group_by, summarise_with_failures
from uncoupled.experiments.present.scores import method_grid
from uncoupled.experiments.present.tallies import (
    FURTHER_SUITE,
    PAPER_SUITE,
    Contest,
    tallies,
    tally_grid,
    tally_note,
)

BEST_RIVAL = "the best rival on each"
BEST_SUPERVISED = "the best with labels on each"
# These experiments give the methods fewer or poorer comparisons. Each of their settings is tallied
# as a suite of its own, whose name is this prefix and the setting.
HARDER_EXPERIMENTS = ("beyond_pairs", "judges")
SETTING_PREFIX = f"{PAPER_SUITE}, with "
MIN_SHARE_OF_COPIES = 0.05  # A dataset with fewer is not in the table of copies.


def present(results: Results, name: str) -> Outputs:
    """Tally our own method against each other method, and against the best on each dataset."""
    table = tallies(results, [*_contests_by_suite(results), *_contests_by_setting(results)])
    columns = ["n_datasets", "geometric_mean", "median", "worst", "wins", "losses"]
    notes = [
        tally_note(results),
        f"The best rival on each dataset is the method without labels, other than a form of {OURS},"
        " that has the least test error there. Picking it by that error favours it.",
        "A copy is a test row whose features are exactly those of a training row.",
        f"The rows that name a setting are from the experiments {listed(HARDER_EXPERIMENTS)}, which"
        " have fewer rivals and seeds.",
    ]
    return Outputs(table, [tally_grid(table, columns)], notes)


def _runs_by_suite(results: Results) -> dict[str, pd.DataFrame]:
    return {
        PAPER_SUITE: _on_papers_datasets(results.runs("beyond")),
        FURTHER_SUITE: results.runs("wide"),
    }


def _on_papers_datasets(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["dataset"].isin(paper.DATASETS)]


def _contests_by_suite(results: Results) -> Iterator[Contest]:
    for suite, runs in _runs_by_suite(results).items():
        methods = list(runs["method"].unique())
        rivals = rivals_among(results, methods)
        supervised = results.supervised_in(runs)
        versions = {suite: runs, f"{suite}, rows with no copy": _without_copies(runs)}
        for label, version in versions.items():
            yield Contest(label, version, OURS, BEST_RIVAL, rivals)
            yield Contest(label, version, OURS, BEST_SUPERVISED, supervised)
        for method in methods:
            if method != OURS:
                yield Contest(suite, runs, OURS, method)


def _contests_by_setting(results: Results) -> Iterator[Contest]:
    for experiment in HARDER_EXPERIMENTS:
        runs = _on_papers_datasets(results.runs(experiment))
        rivals = rivals_among(results, runs["method"].unique())
        for (setting,), fits in group_by(runs, "setting"):
            yield Contest(SETTING_PREFIX + setting, fits, OURS, BEST_RIVAL, rivals)


def _without_copies(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs with the MSE of the other test rows, on the datasets where each seed has some."""
    only_copies = runs.loc[runs["copies"] == 1, "dataset"]
    kept = runs[~runs["dataset"].isin(only_copies)]
    return kept.assign(mse=kept["mse_no_copies"])


def copies(results: Results, name: str) -> Outputs:
    """Show every method's error with and without the copies, on the datasets that have many."""
    tables = []
    grids = []
    for suite, runs in _runs_by_suite(results).items():
        shares = group_by(runs, "dataset")["copies"].mean()
        affected = shares.index[shares >= MIN_SHARE_OF_COPIES]
        both = _with_and_without_copies(runs[runs["dataset"].isin(affected)])
        grid = method_grid(results, both, "mse", ["dataset", "rows"], is_tested=True)
        grids.append(grid._replace(title=f"Mean (sd) of the test MSE, on {suite}."))
        table = summarise_with_failures(both, "dataset", "rows", "method")
        tables.append(table.assign(copies=table["dataset"].map(shares.to_dict())))
    data = pd.concat(tables, ignore_index=True).rename(columns={"rows": "setting"})
    data["ours_over_method"] = _our_mse(data) / data["mse_mean"]
    notes = [
        f"A dataset is listed if at least {MIN_SHARE_OF_COPIES:.0%} of its test rows are copies, on"
        " average over the seeds. Bold marks the best method without labels, and those that follow"
        " it until one is significantly worse."
    ]
    return Outputs(data, [_our_ratios_grid(results, data), *grids], notes)


def _with_and_without_copies(runs: pd.DataFrame) -> pd.DataFrame:
    """Each fit twice, with a column `rows` that says which test rows its MSE is of."""
    both = pd.concat([runs.assign(rows="all"), _without_copies(runs).assign(rows="no copy")])
    return both.sort_values("dataset", kind="stable")


def _our_mse(data: pd.DataFrame) -> pd.Series:
    """For each row of the table, our own method's mean MSE on the same test rows."""
    keys = ["dataset", "setting"]
    ours = data[data["method"] == OURS].set_index(keys)["mse_mean"]
    return data[keys].join(ours, on=keys)["mse_mean"]


def _our_ratios_grid(results: Results, data: pd.DataFrame) -> Grid:
    cells: Cells = {}
    for (dataset, rows), part in group_by(data, "dataset", "setting"):
        ratios = part.set_index("method")["ours_over_method"]
        ratio_to_best = ratios[rivals_among(results, ratios.index)].max(skipna=False)
        label = mark_if_tuned(dataset, OURS in ratios and results.is_tuned(OURS, dataset))
        share = f"{part['copies'].iloc[0]:.0%}"
        cells[label, share, rows] = {
            f"ratio to {OURS_LINEAR}": two_decimals(ratios.get(OURS_LINEAR, np.nan)),
            "ratio to the best rival": two_decimals(ratio_to_best),
        }
    title = f"{OURS}'s mean test MSE divided by that of its linear form, and of its best rival."
    return grid_from_cells(cells, ["dataset", "copies", "rows"], title)
