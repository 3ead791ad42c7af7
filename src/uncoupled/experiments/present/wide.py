"""Show the methods on the further datasets, relative to least squares with the labels (LR).

The question is when the paper's methods come close to LR. So they are also shown by how well LR
itself fits, on these datasets and the paper's together.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from uncoupled.experiments.common import listed
from uncoupled.experiments.present import scores, wide_figure
from uncoupled.experiments.present.head_to_head import (
    COMPARABLE_RATIO,
    OURS,
    against_best_rival,
    rivals_among,
)
from uncoupled.experiments.present.notes import name_of_test
from uncoupled.experiments.present.outputs import (
    Cells,
    Grid,
    Outputs,
    Plot,
    grid_from_cells,
    two_decimals,
)
from uncoupled.experiments.present.ratios import (
    GOOD_R2,
    NEAR_LR,
    POOR_R2,
    rank_correlation,
    ratios_of_both_suites,
    ratios_to_lr,
)
from uncoupled.experiments.present.results import Results, group_by
from uncoupled.experiments.present.significance import BETTER, TIE, WORSE
from uncoupled.experiments.present.tallies import FURTHER_SUITE, PAPER_SUITE

PAPERS_METHODS = ("RA", "TT", "SVMRank")
SUPERVISED = "Ensemble"  # Our own method's learners, fitted with labels.


def present(results: Results, name: str) -> Outputs:
    """The usual table, with summaries of the ratios to LR and of our own method's record."""
    usual = scores.present(results, name)
    runs = results.runs(name)
    ratios = ratios_to_lr(runs)
    ours = _our_ratios(results, runs)
    both_suites = ratios_of_both_suites(results, name).dropna(subset="r2_lr")
    both_suites = both_suites[both_suites["method"].isin(PAPERS_METHODS)]

    data = usual.data.merge(ratios, how="left", on=["dataset", "method"])
    grids = [
        _summary_grid(ratios),
        *(_with_r2_column(grid, ratios) for grid in usual.grids),
        _our_ratios_grid(ours),
        _by_r2_grid(both_suites),
    ]
    notes = [*usual.notes, *_trend_note(both_suites), *_our_record_note(results, runs, ours)]
    caption = (
        "Each method's mean test MSE divided by that of least squares with the labels (LR), against"
        " how well LR fits. Each panel has its own scale. The paper's datasets are from Table 1,"
        " and their names are bold."
    )
    plot = Plot(caption, partial(wide_figure.draw, results, both_suites, PAPERS_METHODS))
    return Outputs(data, grids, notes, [plot])


def _summary_grid(ratios: pd.DataFrame) -> Grid:
    cells: Cells = {}
    for (method,), part in group_by(ratios[ratios["method"] != "LR"], "method"):
        cells[(method,)] = {
            "geometric mean": two_decimals(_geometric_mean(part["ratio"])),
            "median": two_decimals(part["ratio"].median()),
            NEAR_LR: _count_comparable(part["ratio"]),
        }
    title = "Each method's mean test MSE divided by LR's, summarised over the datasets."
    return grid_from_cells(cells, ["method"], title)


def _with_r2_column(grid: Grid, ratios: pd.DataFrame) -> Grid:
    """The usual table, with LR's R² after each dataset's name."""
    if ratios.empty:
        return grid
    r2 = dict(zip(ratios["dataset"], ratios["r2_lr"], strict=True))
    rows = [
        [dataset, two_decimals(r2.get(dataset, np.nan)), *cells] for dataset, *cells in grid.rows
    ]
    return grid._replace(header=["dataset", "LR's R²", *grid.header[1:]], rows=rows)


def _by_r2_grid(ratios: pd.DataFrame) -> Grid:
    r2 = ratios["r2_lr"]
    selections = {
        f"LR's R² is under {POOR_R2}": r2 < POOR_R2,
        f"LR's R² is {POOR_R2} to {GOOD_R2}": (r2 >= POOR_R2) & (r2 < GOOD_R2),
        f"LR's R² is {GOOD_R2} or more": r2 >= GOOD_R2,
        PAPER_SUITE: ratios["suite"] == "paper",
        FURTHER_SUITE: ratios["suite"] == "wide",
    }
    cells: Cells = {}
    for label, selected in selections.items():
        for (method,), part in group_by(ratios[selected], "method"):
            text = f"{_count_comparable(part['ratio'])} ({part['ratio'].median():.2f})"
            cells.setdefault((label,), {})[method] = text
    title = (
        f"On how many of these datasets and the paper's a method is {NEAR_LR}. In brackets is the"
        " median of its MSE divided by LR's."
    )
    return grid_from_cells(cells, ["datasets"], title)


def _trend_note(ratios: pd.DataFrame) -> Iterator[str]:
    findings = []
    for (method,), part in group_by(ratios, "method"):
        correlation = rank_correlation(part, "ratio", "r2_lr")
        if correlation is not None:
            findings.append(f"{correlation:.2f} for {method} on {len(part)} datasets")
    if findings:
        yield (
            "Over these datasets and the paper's, Spearman's correlation between LR's R² and a"
            f" method's ratio to LR is {listed(findings)}."
        )


def _our_ratios(results: Results, runs: pd.DataFrame) -> pd.DataFrame:
    """Our own method against its best rival on each dataset, and its `supervised_ratio`."""
    rivals = rivals_among(results, runs["method"].unique())
    table = against_best_rival(results, runs, OURS, rivals)
    supervised = against_best_rival(results, runs, OURS, [SUPERVISED]).set_index("dataset")
    return table.assign(supervised_ratio=table["dataset"].map(supervised["ratio"].to_dict()))


def _our_ratios_grid(ours: pd.DataFrame) -> Grid:
    columns = ["ratio", "supervised_ratio"]
    rows = []
    for row in ours.to_dict("records"):
        ratios = [two_decimals(row[column]) for column in columns]
        rows.append([row["dataset"], row["rival"], row["outcome"], *ratios])
    if rows:
        geometric_means = [two_decimals(_geometric_mean(ours[column])) for column in columns]
        medians = [two_decimals(ours[column].median()) for column in columns]
        rows += [["geometric mean", "", "", *geometric_means], ["median", "", "", *medians]]
    header = ["dataset", "best rival", f"{OURS} is", "ratio to the rival", f"ratio to {SUPERVISED}"]
    title = (
        f"{OURS}'s mean test MSE divided by that of the best rival without labels on each dataset,"
        f" and by that of {SUPERVISED}, which gets the labels."
    )
    return Grid(header, rows, n_text_columns=3, title=title)


def _our_record_note(results: Results, runs: pd.DataFrame, ours: pd.DataFrame) -> Iterator[str]:
    if ours.empty:
        return
    counts = ours["outcome"].value_counts()
    yield (
        f"Against the best rival, {OURS} wins on {counts.get(BETTER, 0)} of {len(ours)} datasets,"
        f" ties on {counts.get(TIE, 0)} and loses on {counts.get(WORSE, 0)}"
        f" ({name_of_test(results, runs)}). The rival is picked by its test error, which favours"
        " it."
    )


def _geometric_mean(ratios: pd.Series) -> float:
    return float(np.exp(ratios.map(np.log).mean()))


def _count_comparable(ratios: pd.Series) -> str:
    return f"{(ratios <= COMPARABLE_RATIO).sum()} of {len(ratios)}"
