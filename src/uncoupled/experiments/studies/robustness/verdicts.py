"""The study's targets, and a computed verdict on each for every scenario."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from uncoupled.experiments.results import groups
from uncoupled.experiments.studies.robustness.scenarios import CLEAN, FEATURES, SCENARIOS, WILD_CELL

AUTO, LINEAR = "CR", "CR-linear"
MET, WARNED, MISSED = "met", "warned", "missed"
MAX_OVERCLAIM = MAX_R2_BEHIND = MAX_FALSE_ALARMS = MAX_EXTRA_ERROR = 0.05
COVERAGE_BELOW, COVERAGE_ABOVE = 0.05, 0.06
PLACES = {"new": "new rows", "items": "items"}


class Verdict(NamedTuple):
    metric: str
    measured: float
    low: float
    high: float
    verdict: str


def verdicts(runs: pd.DataFrame, coverage: float) -> pd.DataFrame:
    """A row for each scenario (`dataset`), setting, method and metric, measured as a mean over the seeds."""
    keys = ["dataset", "setting", "method"]
    r2 = 1 - groups(runs, *keys)["new_error_fit"].mean() if "new_error_fit" in runs else pd.Series()
    rows = [
        (*key, len(fits), *verdict)
        for key, fits in groups(runs, *keys)
        for verdict in _judge(key, fits, r2.dropna().to_dict(), coverage)
    ]
    return pd.DataFrame(rows, columns=[*keys, "n_seeds", *Verdict._fields])


def _judge(
    key: tuple[str, str, str], fits: pd.DataFrame, r2: dict[tuple[str, str, str], float], coverage: float
) -> Iterator[Verdict]:
    scenario, setting, method = key
    fits = fits.dropna(axis=1, how="all")
    if "accuracy" in fits:
        overclaim = (fits["accuracy"] - fits["fresh_accuracy"]).mean()
        yield _within("accuracy overclaimed", overclaim, high=MAX_OVERCLAIM)

    is_discrete = SCENARIOS[scenario].worlds[setting].zeros > 0
    band = coverage - COVERAGE_BELOW, np.inf if is_discrete else coverage + COVERAGE_ABOVE
    for place, name in PLACES.items():
        if (column := f"{place}_coverage") in fits:
            yield _within_or_warned(f"coverage, {name}", fits[column], fits["named"], *band)

    if method == AUTO and key in r2 and (scenario, setting, LINEAR) in r2:
        yield _within(f"R² behind {LINEAR}", r2[scenario, setting, LINEAR] - r2[key], high=MAX_R2_BEHIND)
    if scenario == WILD_CELL and (CLEAN, FEATURES, method) in r2:
        lost = r2[CLEAN, FEATURES, method] - (1 - fits["new_error_fit"])
        yield _within_or_warned("R² behind clean", lost, fits["named"], -np.inf, MAX_R2_BEHIND)
    if scenario == CLEAN:
        yield _within("fits that warn", fits["warned"].mean(), high=MAX_FALSE_ALARMS)

    for place, name in PLACES.items():
        if f"{place}_error_alone" in fits:
            ours, *rivals = (fits[f"{place}_error_{fit}"].mean() for fit in ("fit", "alone", "ridge"))
            allowed = 1 if key in r2 else 1 + MAX_EXTRA_ERROR  # With features it must beat both.
            yield _within(f"error ratio, {name}", ours / min(rivals), high=allowed)


def _within(metric: str, value: float, low: float = -np.inf, high: float = np.inf) -> Verdict:
    return Verdict(metric, value, low, high, MET if low <= round(value, 9) <= round(high, 9) else MISSED)


def _within_or_warned(metric: str, values: pd.Series, named: pd.Series, low: float, high: float) -> Verdict:
    """A warning that names the cause excuses its own fit. The fits without one must still meet the target."""
    found, silent = _within(metric, values.mean(), low, high), values[~named]
    if found.verdict == MISSED and (silent.empty or low <= silent.mean() <= high):
        return found._replace(verdict=WARNED)
    return found
