"""A run's results, as the tables, figures and report read them."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.experiments.common import Config, is_declaration, read_json, resolve
from uncoupled.experiments.datasets.manifest import missing_note
from uncoupled.experiments.report.catalog import Catalog, Entry
from uncoupled.experiments.tables.own_metrics import perfect_and_poor

SCORES = ("r2", "spearman", "coverage", "accuracy")  # More is better, up to 1.


class Results:
    def __init__(self, manifest: str | Path) -> None:
        self.folder = Path(manifest).parent
        self.manifest: Config = read_json(manifest)
        self.settings: Config = self.manifest["settings"]
        # What must be said under every result of a run that is not whole, or not the real thing.
        self.notes = list(filter(None, [self.settings["banner"], missing_note(self.manifest["missing"])]))

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.settings)

    def runs(self, experiment: str) -> pd.DataFrame:
        """A row for each fit, in the config's order of datasets and methods."""
        path = self.folder / "runs" / f"{experiment}.csv"
        names = dict.fromkeys(("dataset", "method", "setting"), "category")
        # A dataset may be called NA, or 007.
        return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=["", "nan"])

    def measurements(self, theorem: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / "theorems" / f"{theorem}.csv")

    def is_supervised(self, method: str) -> bool:
        return self.settings["methods"][method]["supervised"]

    def loss_sign(self, metric: str) -> int:
        """1 if less is better, and −1 if more is."""
        if own := self._own_metric(metric):
            perfect, poor = perfect_and_poor(own)
            return -1 if own.get("greater_is_better", perfect > poor) else 1
        return -1 if metric in SCORES else 1

    def perfect(self, metric: str) -> float:
        """The metric's value for a fit with no error."""
        return perfect_and_poor(own)[0] if (own := self._own_metric(metric)) else float(metric in SCORES)

    def _own_metric(self, name: str) -> Config | None:
        return next((m for m in self.settings["metrics"] if is_declaration(m) and m["name"] == name), None)

    def make(self, entry: Entry) -> Any:
        """The entry's table or figure. None for a study that this run has no part in."""
        if not entry.arguments and entry.needs and self.runs(entry.needs[0]).empty:
            return None
        return resolve(entry.maker)(self, *entry.arguments)


def groups(runs: pd.DataFrame, *keys: str) -> Any:
    """Group in order of first appearance."""
    return runs.groupby(list(keys), sort=False, observed=True)


def summarise(runs: pd.DataFrame, *keys: str, measures: tuple[str, ...] = ("mse",)) -> pd.DataFrame:
    """The mean and, as in the paper, the population sd."""
    grouped = groups(runs, *keys)
    columns = {"n_pairs": grouped["n_pairs"].first(), "n_seeds": grouped.size()}
    for measure in measures:
        columns |= {f"{measure}_mean": grouped[measure].mean(), f"{measure}_sd": grouped[measure].std(ddof=0)}
    return pd.DataFrame(columns).reset_index().astype(dict.fromkeys(keys, str))


def by_method(runs: pd.DataFrame, measure: str = "mse") -> dict[str, Floats]:
    """For one dataset and setting: each method's scores, paired by seed."""
    return {name: part.sort_values("seed")[measure].to_numpy() for (name,), part in groups(runs, "method")}
