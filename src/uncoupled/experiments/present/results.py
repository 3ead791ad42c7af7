"""Read a finished run, and summarise its fits.

An experiment's *runs* are a table with a row for each fit. A *cell* is the fits that share a
dataset, a setting and a method, and so differ only in their seed.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.experiments.common import FAILED, OK, TIMEOUT, Record, read_json
from uncoupled.experiments.plan import slugs
from uncoupled.experiments.protocol.metrics import perfect_and_poor
from uncoupled.experiments.settings.consistency import RUN_COLUMNS
from uncoupled.experiments.settings.model import Settings

CELL_COLUMNS = ("dataset", "setting", "method")
# The columns of the runs that describe a fit. All others score it.
DESCRIPTIVE_COLUMNS = (
    *CELL_COLUMNS,
    "seed",
    "n_pairs",
    "flip",
    "per_item",
    "n_targets",
    "n_known",
    "test_share",
    "converged",
    "reason",
    "status",
    "failure",
)
METRIC_NAMES = {
    "mse": "test MSE",
    "mae": "test MAE",
    "r2": "R²",
    "spearman": "Spearman correlation",
    "interval_score": "interval score",
    "own_leak": "own leak",
    "seconds": "CPU seconds",
}


class Direction(NamedTuple):
    """Which values of a metric are good."""

    sign: int
    """1 if less is better, and −1 if more is. So `sign * score` is always a loss."""
    perfect: float
    """The score of a perfect fit."""


ERROR = Direction(sign=1, perfect=0.0)
AGREEMENT = Direction(sign=-1, perfect=1.0)
# Coverage, width and leak are absent, because neither more nor less of them is simply better.
DIRECTIONS = {
    "mse": ERROR,
    "mae": ERROR,
    "interval_score": ERROR,
    "seconds": ERROR,
    "r2": AGREEMENT,
    "spearman": AGREEMENT,
}


class Results:
    """The results folder of a run, as a presenter receives it.

    Parameters
    ----------
    manifest : str or Path
        The run's `manifest.json`, which lies in its results folder.

    Attributes
    ----------
    folder : Path
        The results folder.
    settings : Settings
        The config of the run.
    departures : list of str
        The config keys in which the run differs from the paper's protocol.
    """

    def __init__(self, manifest: str | Path) -> None:
        content = read_json(manifest)
        self.folder = Path(manifest).parent
        self.settings = Settings(**content["settings"])
        self.departures: list[str] = content["departures"]
        self._runs: dict[str, pd.DataFrame] = {}

    def runs(self, experiment: str) -> pd.DataFrame:
        """Read an experiment's fits, in the config's order of datasets and methods.

        Where a fit failed, no seed of that dataset, setting and method has scores, because a mean
        of the other seeds would flatter the method.

        Parameters
        ----------
        experiment : str
            The experiment's name in the config.

        Returns
        -------
        pandas.DataFrame
            A row for each fit, with the columns of `runs/NAME.csv` and one more, `failure`. That is
            a text such as "failed (2 of 30)" where the scores are withheld, and else missing.
        """
        if experiment not in self._runs:
            runs = _read_runs(self.folder / "runs" / f"{experiment}.csv")
            self._runs[experiment] = _without_failed_cells(runs)
        return self._runs[experiment].copy()

    def statuses(self, *experiments: str) -> dict[str, Record]:
        """The source and size of each of these experiments' datasets, or why it is missing."""
        used = {name for each in experiments for name in self.settings.datasets_of(each)}
        return {
            name: read_json(f"data/status/{slug}.json")
            for slug, name in slugs(self.settings.datasets).items()
            if name in used
        }

    def is_supervised(self, method: str) -> bool:
        """Whether the method is fitted with the training rows' labels."""
        return self.settings.methods[method].supervised

    def supervised_in(self, runs: pd.DataFrame) -> list[str]:
        """Those methods of these runs that are fitted with labels."""
        return [method for method in runs["method"].unique() if self.is_supervised(method)]

    def is_tuned(self, method: str, *datasets: str) -> bool:
        """Whether some of the method's constants were chosen on one of these datasets."""
        declared = self.settings.methods.get(method)  # The authors' own SVMRank has no entry.
        return declared is not None and not set(declared.tuned_on).isdisjoint(datasets)

    def direction(self, metric: str) -> Direction | None:
        """Which values of a built-in or a user's metric are good. None if it cannot be ranked."""
        for own in self.settings.own_metrics:
            if own.name == metric:
                perfect, poor = perfect_and_poor(own)
                more_is_better = own.greater_is_better
                if more_is_better is None:
                    more_is_better = perfect > poor
                return Direction(-1 if more_is_better else 1, perfect)
        return DIRECTIONS.get(metric)

    @property
    def caveat(self) -> str:
        """The warning for a run that departs from the paper's protocol. Empty for any other."""
        if not self.departures:
            return ""
        changed = ", ".join(self.departures)
        return f"This run cannot judge the paper, as it departs from its protocol in: {changed}."


def _read_runs(path: Path) -> pd.DataFrame:
    # Names are read as text, because a dataset may be called NA, or 007.
    text_columns = dict.fromkeys((*CELL_COLUMNS, "reason"), "category")
    runs = pd.read_csv(
        path, dtype=text_columns, keep_default_na=False, na_values=["", "nan"], low_memory=False
    )
    runs = with_columns(runs, RUN_COLUMNS)  # The runs of earlier releases lack some.
    runs["status"] = runs["status"].astype(object).fillna(OK)
    return runs


def _without_failed_cells(runs: pd.DataFrame) -> pd.DataFrame:
    runs["failure"] = None
    if runs["status"].isin([FAILED, TIMEOUT]).any():
        cells = runs.groupby(list(CELL_COLUMNS), observed=True, dropna=False)
        runs["failure"] = cells["status"].transform(_count_failures).replace("", None)
        scores = runs.columns.difference(list(DESCRIPTIVE_COLUMNS))
        runs[scores] = runs[scores].mask(runs["failure"].notna(), axis=0)
    return runs


def _count_failures(statuses: pd.Series) -> str:
    counts = statuses.value_counts()
    kinds = [kind for kind in (FAILED, TIMEOUT) if kind in counts]
    return ", ".join(f"{kind} ({counts[kind]} of {len(statuses)})" for kind in kinds)


def metric_name(metric: str) -> str:
    """What captions call a metric. A user's own metric keeps its name."""
    return METRIC_NAMES.get(metric, metric)


def with_columns(runs: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Add those of these columns that the runs lack, with missing values."""
    return runs.reindex(columns=dict.fromkeys([*runs, *columns]))


def group_by(runs: pd.DataFrame, *keys: str) -> Any:
    """Group the rows in order of first appearance, which is the config's order."""
    return runs.groupby(list(keys), sort=False, observed=True)


def summarise(runs: pd.DataFrame, *keys: str, measures: Sequence[str] = ("mse",)) -> pd.DataFrame:
    """Each measure's mean and sd over the seeds, in columns such as `mse_mean` and `mse_sd`."""
    grouped = group_by(runs, *keys)
    columns = {"n_pairs": grouped["n_pairs"].first(), "n_seeds": grouped["mse"].count()}
    for measure in measures:
        columns[f"{measure}_mean"] = grouped[measure].mean()
        columns[f"{measure}_sd"] = grouped[measure].std(ddof=0)  # As in the paper.
    return pd.DataFrame(columns).reset_index().astype(dict.fromkeys(keys, str))


def summarise_with_failures(runs: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Summarise the MSE, with a column `note` that says where a fit failed."""
    failures = group_by(runs, *keys)["failure"].first()
    return summarise(runs, *keys).assign(note=failures.to_numpy())


def scores_by_method(runs: pd.DataFrame, measure: str = "mse") -> dict[str, Floats]:
    """For one dataset and setting: the scores of each method that has them, in order of seed."""
    parts = group_by(runs.dropna(subset=measure), "method")
    return {method: fits.sort_values("seed")[measure].to_numpy() for (method,), fits in parts}


def failures_by_method(runs: pd.DataFrame) -> dict[str, str]:
    """For one dataset and setting: what to print for each method that has a failed fit."""
    failed = runs.dropna(subset="failure")
    return dict(zip(failed["method"], failed["failure"], strict=True))
