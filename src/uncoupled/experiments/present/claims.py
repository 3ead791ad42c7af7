"""Count how often the paper's two claims hold. The report's verdict quotes these counts.

The main claim is that RA and TT are comparable to least squares with the labels (LR). The other is
that they beat SVMRank.
"""

from collections.abc import Collection

import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.present.head_to_head import ratio_intervals
from uncoupled.experiments.present.notes import confidence
from uncoupled.experiments.present.outputs import Cells, Grid, Outputs, grid_from_cells
from uncoupled.experiments.present.results import Results
from uncoupled.experiments.present.tallies import (
    FURTHER_SUITE,
    PAPER_SUITE,
    Contest,
    tallies,
    tally_grid,
    tally_note,
)

PROPOSED = ("RA", "TT")
# The versions of SVMRank, from the weakest to the strongest.
AS_PRINTED = "the authors' SVMRank"
BUG_FIXED = "the authors' SVMRank, with its bug fixed"
AS_DESCRIBED = "SVMRank"
SHRUNK = "SVMRank-shrunk"
RIVALS = ("LR", AS_PRINTED, BUG_FIXED, AS_DESCRIBED, SHRUNK)

LR_COLUMNS = ["n_datasets", "n_comparable", "median", "geometric_mean", "worst"]
SVMRANK_COLUMNS = [
    "n_datasets",
    "geometric_mean",
    "n_lower",
    "wins",
    "losses",
    "welch_wins",
    "welch_losses",
]
NOTES = [
    "The last two columns use Welch's test instead, which neither pairs the seeds nor allows for"
    " the overlap of their splits.",
    "The authors' SVMRank sorts its scores where it should rank them, and its solver seldom"
    " converges. On five datasets it also seems to score by the predicted class, which counts here"
    " as part of that bug. The rival named SVMRank is ours, and has none of these faults.",
    "SVMRank-shrunk also pulls each prediction towards the mean, the more so the more held-out"
    " comparisons it gets wrong. It averages the fits of its folds, and uses the sorted targets in"
    " place of their kernel density estimate.",
]


def present(results: Results, name: str) -> Outputs:
    """Tally RA and TT against LR, and against each version of SVMRank."""
    table = counted_claims(results, results.settings.experiments[name].needs)
    against_lr = table["rival"] == "LR"
    grids = [
        tally_grid(table[against_lr], LR_COLUMNS, "Against least squares with the labels (LR)."),
        tally_grid(table[~against_lr], SVMRANK_COLUMNS, "Against each version of SVMRank."),
        _intervals_grid(results),
    ]
    return Outputs(table, grids, [tally_note(results), *NOTES])


def counted_claims(results: Results, scope: Collection[str]) -> pd.DataFrame:
    """The tallies that the runs of the experiments in `scope` allow."""
    suites = {}
    if "table1" in scope:
        suites[PAPER_SUITE] = _runs_on_papers_datasets(results, scope)
    if "wide" in scope:
        suites[FURTHER_SUITE] = results.runs("wide")
    contests = [
        Contest(suite, runs, method, rival)
        for suite, runs in suites.items()
        for rival in RIVALS
        for method in PROPOSED
    ]
    return tallies(results, contests)


def _runs_on_papers_datasets(results: Results, scope: Collection[str]) -> pd.DataFrame:
    """Table 1's runs, and those of the other versions of SVMRank. All have the same splits."""
    parts = [results.runs("table1")]
    # The replay ignores most keys of the protocol, so if one changes it solves another problem.
    if "replay" in scope and not results.departures:
        as_printed = results.runs("replay").query("method == 'SVMRank'")
        parts.append(as_printed.assign(method=AS_PRINTED))
    if "ladder" in scope and not results.departures:
        bug_fixed = results.runs("ladder").query("method == 'SVMRank' and setting == 'argsort'")
        parts.append(bug_fixed.assign(method=BUG_FIXED))
    if "beyond" in scope and _is_like_table1(results, "beyond"):
        parts.append(results.runs("beyond").query("method == @SHRUNK"))
    runs = pd.concat(parts).drop_duplicates(["dataset", "method", "seed"])
    return runs[runs["dataset"].isin(paper.DATASETS)]


def _is_like_table1(results: Results, name: str) -> bool:
    settings = results.settings
    same_seeds = settings.seeds_of(name) == settings.seeds_of("table1")
    return same_seeds and settings.conditions_of(name) == settings.conditions_of("table1")


def _intervals_grid(results: Results) -> Grid:
    """The numbers behind Table 1's picture."""
    cells: Cells = {}
    for row in ratio_intervals(results, results.runs("table1"), "LR").itertuples():
        text = f"{row.ratio:.2f}"
        if pd.notna(row.margin):
            text += f" ± {row.margin:.2f}"
        cells.setdefault((row.dataset,), {})[row.method] = text
    title = f"Table 1's mean test MSEs divided by LR's, with {confidence(results)} intervals."
    return grid_from_cells(cells, ["dataset"], title)
