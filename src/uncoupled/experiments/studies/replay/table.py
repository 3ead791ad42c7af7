"""The replay: the printed Table 1, computed as its authors computed it, beside what they printed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.methods.replay.switches import AS_PRINTED, FIRST_BATCH
from uncoupled.experiments.report.catalog import listed
from uncoupled.experiments.results import Results, groups, summarise
from uncoupled.experiments.tables.table import Table, grid

TO_THE_DIGIT, ONE_UNIT_OFF = "to the digit", "one unit off"
WITHIN_ERROR, DIFFERS = "within sampling error", "differs"
MARKS = {TO_THE_DIGIT: "=", ONE_UNIT_OFF: "±1", WITHIN_ERROR: "≈", DIFFERS: "differs:"}
# Its solver does not converge, and its random order came from the C library of the authors' machine.
UNREPEATABLE = "SVMRank"
MAX_Z = 2.5
COLUMNS = (
    *("dataset", "method", "n_pairs", "n_seeds", "mse_mean", "mse_sd"),
    *("printed_mean", "printed_sd", "relative_difference", "verdict", "z"),
)


def judge(dataset: str, method: str, mean: float, sd: float, n_seeds: int) -> tuple[str, float]:
    """A cell's verdict and, where chance remains, its distance from the printed mean in standard errors."""
    printed_mean, printed_sd = paper.cell(dataset, method)
    if method == UNREPEATABLE:
        error = np.sqrt(sd**2 / n_seeds + float(printed_sd) ** 2 / paper.N_SEEDS)
        z = float((mean - float(printed_mean)) / error)
        return (WITHIN_ERROR if abs(z) <= MAX_Z else DIFFERS), z
    # The other methods have the authors' own draws, so sampling error is no excuse for them.
    units = max(_units_off(mean, printed_mean), _units_off(sd, printed_sd))
    return {0: TO_THE_DIGIT, 1: ONE_UNIT_OFF}.get(units, DIFFERS), np.nan


def compared(results: Results) -> pd.DataFrame:
    rows = []
    for cell in summarise(results.runs("replay"), "dataset", "method").itertuples(index=False):
        mean, sd = map(float, paper.cell(cell.dataset, cell.method))
        verdict, z = judge(cell.dataset, cell.method, cell.mse_mean, cell.mse_sd, cell.n_seeds)
        rows.append((*cell, mean, sd, cell.mse_mean / mean - 1, verdict, z))
    return pd.DataFrame(rows, columns=COLUMNS)


def table(results: Results) -> Table:
    data = compared(results)
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for cell in data.itertuples():
        mean, sd = paper.cell(cell.dataset, cell.method)
        replayed = f"{_rounded_like(cell.mse_mean, mean)} ({_rounded_like(cell.mse_sd, sd)})"
        cells.setdefault((cell.dataset, "printed"), {})[cell.method] = f"{mean} ({sd})"
        cells.setdefault((cell.dataset, "replayed"), {})[cell.method] = f"{MARKS[cell.verdict]} {replayed}"
    legend = (
        "=: the mean and sd have the printed digits. ±1: one or both are one unit of the last digit off. "
        f"≈: the mean is within {MAX_Z} standard errors, as close as {UNREPEATABLE}'s random solver allows."
    )
    faults = "The replay repeats the authors' faults, among them a range taken from the test labels."
    notes = [legend, " ".join([faults, *_inferred(data)]), *paper.caveats(results.settings)]
    return Table(data, *grid(cells, ["dataset", "figures"]), notes, (0, 1))


def findings(results: Results) -> Iterator[str]:
    data = compared(results)
    yield (
        "Replayed with the authors' own random draws and their faults, "
        f"{(data['verdict'] != DIFFERS).sum()} of the {len(data)} printed cells of Table 1 in this run "
        "are reproduced."
    )
    phrases = {
        TO_THE_DIGIT: "Equal to the last printed digit, in mean and sd",
        ONE_UNIT_OFF: "One unit of the last digit off, in mean or sd",
        WITHIN_ERROR: f"Within sampling error ({MAX_Z} standard errors), as the solver is random",
        DIFFERS: "Different from the printed figure",
    }
    datasets = list(data["dataset"].unique())
    for verdict, phrase in phrases.items():
        if len(cells := data[data["verdict"] == verdict]):
            yield f"{phrase}: {len(cells)} of {len(data)} ({_name_cells(cells, datasets)})."
    yield from _inferred(data)
    yield (
        "The paper's test for bold type is unknown: neither its appendix nor its code names one. "
        "The test behind our bold type is our own choice."
    )


def _name_cells(cells: pd.DataFrame, datasets: list[str]) -> str:
    """Such as "LR on all 9 datasets; RA on all but mpg; TT on housing and mpg"."""
    places = []
    for (method,), part in groups(cells, "method"):
        named = list(part["dataset"])
        others = [dataset for dataset in datasets if dataset not in named]
        if len(named) < 3 or 2 * len(others) >= len(named):
            places.append(f"{method} on {listed(named)}")
        else:
            rest = f"but {listed(others)}" if others else f"{len(named)} datasets"
            places.append(f"{method} on all {rest}")
    return "; ".join(places)


def _inferred(data: pd.DataFrame) -> Iterator[str]:
    if first := [dataset for dataset in data["dataset"].unique() if AS_PRINTED[dataset] == FIRST_BATCH]:
        yield (
            f"No commit holds the authors' code for {listed(first)}: that recipe was inferred, "
            "by matching about a dozen candidates against the printed figures."
        )


def _rounded_like(value: float, printed: str) -> str:
    return f"{value:.{len(printed.partition('.')[2])}f}"


def _units_off(value: float, printed: str) -> int:
    """After rounding, in units of the last printed digit."""
    return abs(int(_rounded_like(value, printed).replace(".", "")) - int(printed.replace(".", "")))
