"""Decide whether our own method clearly beats each rival on a survey.

All seeds share a survey's items and verdicts, so no test over the seeds is valid. The intervals
come from the bootstrap instead. It resamples *units*, which are the survey's groups if it has any
and else its items, and keeps both methods' errors on a unit together.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.experiments.common import Record
from uncoupled.experiments.plan import slugs
from uncoupled.experiments.present.head_to_head import OURS, rivals_among
from uncoupled.experiments.present.notes import confidence
from uncoupled.experiments.present.outputs import (
    Bold,
    Cells,
    Grid,
    Outputs,
    grid_from_cells,
    mark_if_tuned,
)
from uncoupled.experiments.present.results import Results, failures_by_method, group_by
from uncoupled.experiments.present.scores import scored_or_failed
from uncoupled.experiments.present.surveys import NONE_KNOWN

EXPERIMENT = "surveys"  # The experiment whose runs and predictions are read.
N_RESAMPLES = 4000
WIN = "clear win"
UNCLEAR = "unclear"
LOSS = "clear loss"
COLUMNS = ["dataset", "setting", "rival", "n_units", "gain", "lower", "upper", "outcome"]


def present(results: Results, name: str) -> Outputs:
    """Show each survey's outcome, and then our own method's gain over each rival."""
    data = pd.DataFrame(_rows(results), columns=COLUMNS).sort_values("setting", kind="stable")
    grids = [_overall_grid(results, data)]
    for (setting,), part in group_by(data, "setting"):
        grids.append(_gains_grid(results, part, setting))
    notes = [
        f"The gain is the rival's squared error minus {OURS}'s, divided by the variance of the true"
        " targets. All seeds are pooled, and no method gets known values.",
        f"Each interval is from {N_RESAMPLES:,} resamples of the items, or of whole groups where a"
        " survey has them. Bold marks a clear difference, whose interval does not hold zero.",
        "A survey is a clear win if every rival is clearly beaten, and a clear loss if any rival is"
        " clearly better.",
        "The methods are not fitted again to each resample, so the intervals do not show how much"
        " other judges would change the result.",
    ]
    return Outputs(data, grids, notes)


def overall_outcome(outcomes: pd.Series) -> str:
    """A survey's outcome from those against each rival, where any other text is a failure."""
    if (outcomes == LOSS).any():
        return LOSS
    failures = outcomes[~outcomes.isin([WIN, UNCLEAR])]
    if not failures.empty:
        return str(failures.iloc[0])
    return WIN if (outcomes == WIN).all() else UNCLEAR


def _overall_grid(results: Results, data: pd.DataFrame) -> Grid:
    cells: Cells = {}
    for (dataset, setting), part in group_by(data, "dataset", "setting"):
        text = mark_if_tuned(overall_outcome(part["outcome"]), results.is_tuned(OURS, dataset))
        cells.setdefault((dataset,), {})[setting] = text
    return grid_from_cells(cells, ["dataset"], f"{OURS} against all of its rivals.")


def _gains_grid(results: Results, data: pd.DataFrame, setting: str) -> Grid:
    cells: Cells = {}
    for row in data.to_dict("records"):
        if pd.isna(row["lower"]):
            text = row["outcome"]
        else:
            text = f"{row['gain']:+.3f} ({row['lower']:+.3f}, {row['upper']:+.3f})"
        text = mark_if_tuned(text, results.is_tuned(OURS, row["dataset"]))
        if row["outcome"] in (WIN, LOSS):
            text = Bold(text)
        cells.setdefault((row["rival"],), {})[row["dataset"]] = text
    title = (
        f"{OURS}'s gain in R² over each rival on {setting}, with its {confidence(results)}"
        " interval."
    )
    return grid_from_cells(cells, ["rival"], title)


def _rows(results: Results) -> Iterator[Record]:
    """A row for each survey, setting and rival."""
    if not results.settings.saves_predictions(EXPERIMENT):
        return
    runs = scored_or_failed(results.runs(EXPERIMENT).query("n_known == 0"), "mse")
    for (dataset, setting), fits in group_by(runs, "dataset", "setting"):
        methods = list(fits["method"].unique())
        if OURS not in methods:
            continue
        failures = failures_by_method(fits)
        sums = _sums_by_unit(results, dataset, setting)
        for rival in rivals_among(results, methods):
            row = {"dataset": dataset, "setting": setting.replace(NONE_KNOWN, ""), "rival": rival}
            failed = [method for method in (OURS, rival) if method in failures]
            if failed:
                yield row | {"outcome": f"{failed[0]}: {failures[failed[0]]}"}
                continue
            gains = (sums["error"][rival] - sums["error"][OURS]).to_numpy()
            spreads = sums["spread"][OURS].to_numpy()
            yield row | paired_interval(gains, spreads, results.settings.significance)


def _sums_by_unit(results: Results, dataset: str, setting: str) -> pd.DataFrame:
    """Sum the two parts of R² over the seeds, for each unit and method.

    They are the squared errors (`error`), and the true targets' squared deviations (`spread`).
    """
    predictions = pd.read_parquet(
        results.folder / f"predictions/{EXPERIMENT}.parquet",
        filters=[("dataset", "==", dataset), ("setting", "==", setting)],
    )
    truths = predictions["truth"]
    mean_truths = truths.groupby(predictions["method"]).transform("mean")
    squares = predictions.assign(
        unit=predictions["row"].map(_unit_of_each_row(results, dataset)),
        error=(predictions["prediction"] - truths) ** 2,
        spread=(truths - mean_truths) ** 2,
    )
    return squares.pivot_table(["error", "spread"], index="unit", columns="method", aggfunc="sum")


def _unit_of_each_row(results: Results, dataset: str) -> pd.Series:
    """Map each row of the survey's original file to its group, or else to itself."""
    slug_of = {name: slug for slug, name in slugs(results.settings.datasets).items()}
    stem = f"data/processed/{slug_of[dataset]}"
    rows = np.load(f"{stem}.rows.npy")
    with np.load(f"{stem}.survey.npz") as survey:
        return pd.Series(survey.get("groups", rows), index=rows)


def paired_interval(gains: Floats, spreads: Floats, level: float) -> Record:
    """The gain in R², which is Σ gains / Σ spreads over the units, with its interval and outcome.

    The bootstrap's percentiles are too narrow with few units, so they are widened as a t-interval
    widens a normal one.
    """
    from scipy.special import ndtr, stdtrit

    n_units = len(gains)
    result = {"n_units": n_units, "gain": gains.sum() / spreads.sum(), "outcome": UNCLEAR}
    if n_units < 2:
        return result
    rng = np.random.default_rng(0)
    resampled = []
    for _ in range(N_RESAMPLES):
        drawn = rng.integers(n_units, size=n_units)
        resampled.append(gains[drawn].sum() / spreads[drawn].sum())
    tail = ndtr(np.sqrt(n_units / (n_units - 1)) * stdtrit(n_units - 1, level / 2))
    lower, upper = np.quantile(resampled, [tail, 1 - tail])
    if lower > 0:
        result["outcome"] = WIN
    elif upper < 0:
        result["outcome"] = LOSS
    return result | {"lower": lower, "upper": upper}
