"""A run's results, as the tables, figures and report read them."""

import json
import pkgutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from uncoupled.arrays import Floats
from uncoupled.experiments.catalog import Entry
from uncoupled.experiments.common import Config
from uncoupled.experiments.notes import run_notes


class Results:
    def __init__(self, manifest: Path) -> None:
        self.folder = manifest.parent
        self.manifest: Config = json.loads(manifest.read_bytes())
        self.settings: Config = self.manifest["settings"]
        self.notes = run_notes(self.manifest)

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

    def make(self, entry: Entry) -> Any:
        return pkgutil.resolve_name(f"uncoupled.experiments.{entry.maker}")(self, *entry.needs)


def groups(runs: pd.DataFrame, *keys: str) -> Any:
    """Group in order of first appearance."""
    return runs.groupby(list(keys), sort=False, observed=True)


def summarise(runs: pd.DataFrame, *keys: str, measure: str = "mse") -> pd.DataFrame:
    """The mean and, as in the paper, the population sd."""
    grouped = groups(runs, *keys)
    columns = {
        "n_pairs": grouped["n_pairs"].first(),
        "n_seeds": grouped.size(),
        f"{measure}_mean": grouped[measure].mean(),
        f"{measure}_sd": grouped[measure].std(ddof=0),
    }
    return pd.DataFrame(columns).reset_index().astype(dict.fromkeys(keys, str))


def mse_by_method(runs: pd.DataFrame) -> dict[str, Floats]:
    """For one dataset and setting: each method's MSEs, paired by seed."""
    return {name: part.sort_values("seed")["mse"].to_numpy() for (name,), part in groups(runs, "method")}


def paired_p_value(first: Floats, second: Floats) -> float:
    """The two-sided paired t-test. One seed, or no difference, is no evidence."""
    differences = first - second
    if len(differences) < 2 or not differences.any():
        return 1.0
    with np.errstate(divide="ignore"):
        t = differences.mean() / differences.std(ddof=1) * np.sqrt(len(differences))
    return float(2 * stdtr(len(differences) - 1, -abs(t)))
