"""Build a table of tallies, with a row for each suite of datasets, method and rival."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from uncoupled.experiments.common import Record
from uncoupled.experiments.present.head_to_head import COMPARABLE_RATIO, Tally, tally
from uncoupled.experiments.present.outputs import EMPTY, Grid, mark_if_tuned, percent
from uncoupled.experiments.present.results import Results, failures_by_method, group_by

PAPER_SUITE = "the paper's datasets"
FURTHER_SUITE = "the further datasets"
COLUMNS = ["suite", "method", "rival", *Tally._fields, "method_is_tuned", "rival_is_tuned", "note"]
HEADINGS = {
    "n_datasets": "datasets",
    "geometric_mean": "geometric mean",
    "median": "median",
    "worst": "worst",
    "n_comparable": f"ratio at most {COMPARABLE_RATIO:g}",
    "n_lower": "ratio under 1",
    "wins": "wins",
    "losses": "losses",
    "welch_wins": "wins (Welch)",
    "welch_losses": "losses (Welch)",
}
RATIO_COLUMNS = ("geometric_mean", "median", "worst")  # The other columns count datasets.


class Contest(NamedTuple):
    """A method and a rival to compare over the datasets of these runs."""

    suite: str
    """What the table calls those datasets."""
    runs: pd.DataFrame
    method: str
    rival: str
    best_of: Sequence[str] = ()
    """If any are given, `rival` is only a label for the best of these on each dataset."""


def tallies(results: Results, contests: Iterable[Contest]) -> pd.DataFrame:
    """Tally each contest.

    One whose methods did not run has no row, and one with a failed fit has only a note.
    """
    rows = [_row(results, contest) for contest in contests]
    return pd.DataFrame([row for row in rows if row], columns=COLUMNS)


def _row(results: Results, contest: Contest) -> Record | None:
    runs = contest.runs
    rivals = contest.best_of or [contest.rival]
    methods = {contest.method, *rivals}
    if not methods <= set(runs["method"]):
        return None
    counted = tally(results, runs, contest.method, rivals)
    failure = _first_failure(runs[runs["method"].isin(methods)])
    if not (counted or failure):
        return None
    datasets = runs["dataset"].unique()
    row = {
        "suite": contest.suite,
        "method": contest.method,
        "rival": contest.rival,
        "method_is_tuned": results.is_tuned(contest.method, *datasets),
        "rival_is_tuned": any(results.is_tuned(rival, *datasets) for rival in rivals),
        "note": failure,
    }
    return row | counted._asdict() if counted else row


def _first_failure(runs: pd.DataFrame) -> str:
    """A text such as "RA: failed (2 of 30) on mpg". Empty if no fit failed."""
    for (dataset,), fits in group_by(runs, "dataset"):
        for method, failure in failures_by_method(fits).items():
            return f"{method}: {failure} on {dataset}"
    return ""


def tally_grid(table: pd.DataFrame, columns: Sequence[str], title: str = "") -> Grid:
    """Show these columns of a table from `tallies`."""
    rows = []
    for row in table.to_dict("records"):
        method = mark_if_tuned(row["method"], row["method_is_tuned"])
        rival = mark_if_tuned(row["rival"], row["rival_is_tuned"])
        rows.append([row["suite"], method, rival, *_figures(row, columns)])
    header = ["suite", "method", "rival", *(HEADINGS[column] for column in columns)]
    return Grid(header, rows, n_text_columns=3, title=title)


def _figures(row: Mapping[Any, Any], columns: Sequence[str]) -> list[str]:
    if row["note"]:
        return [str(row["note"]), *(EMPTY for _ in columns[1:])]
    return [f"{row[key]:.2f}" if key in RATIO_COLUMNS else f"{row[key]:.0f}" for key in columns]


def tally_note(results: Results) -> str:
    """Explain the columns of `tally_grid`."""
    return (
        "On each dataset, the method's mean test MSE is divided by its rival's, so a ratio under 1"
        " favours the method. The geometric mean, the median and the worst summarise these ratios,"
        " and the other columns count datasets. A win or a loss is a significant difference (Nadeau"
        " and Bengio's corrected t-test over the seeds, at"
        f" {percent(results.settings.significance)})."
    )
