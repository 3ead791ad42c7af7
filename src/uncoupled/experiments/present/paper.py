"""Show the paper's own tables, and how ours relate to the printed ones.

`table1` is Table 1 with the methods as the paper describes them. `replay` is Table 1 as the
authors' code computed it, and `ladder` leads from the replay to ours, one change at a time.
`table2` lists the datasets.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.common import listed
from uncoupled.experiments.methods.replay.switches import STEPS, inferred
from uncoupled.experiments.present import plots, scores
from uncoupled.experiments.present.notes import confidence
from uncoupled.experiments.present.outputs import (
    Cells,
    Grid,
    Outputs,
    Plot,
    format_number,
    grid_from_cells,
    percent,
)
from uncoupled.experiments.present.results import (
    Results,
    group_by,
    summarise,
    summarise_with_failures,
)
from uncoupled.experiments.protocol.trial import train_test_rows

# How well a replayed cell matches the printed one.
TO_THE_DIGIT = "to the digit"
ONE_UNIT_OFF = "one unit off"
WITHIN_ERROR = "within sampling error"
DIFFERS = "differs"
NOT_COMPARABLE = "not comparable"
MARKS = {ONE_UNIT_OFF: " †", WITHIN_ERROR: " ‡", DIFFERS: ", differs"}

# Its solver does not converge, and took its random order from the C library of the authors'
# machine. So its cells can match only within sampling error.
UNREPEATABLE_METHOD = "SVMRank"
MAX_STANDARD_ERRORS = 2.5
# The replay ignores every other key of the protocol.
KEYS_OF_THE_REPLAY = ("seeds", "test_share", "n_pairs", "flip", "bandwidths")
FIRST_STEP = "replay"
LAST_STEP = "the rest"


def table1(results: Results, name: str) -> Outputs:
    """The usual table and figure, after a picture of each method's error relative to LR's."""
    outputs = scores.present(results, name)
    runs = results.runs(name)
    methods = list(runs["method"].unique())
    if "LR" in methods or not methods:
        reference = "LR"
        description = "least squares with the labels (LR)"
    else:
        reference = description = methods[0]
    caption = (
        f"Each method's mean test MSE, divided by that of {description}. Lower is better. Each bar"
        f" is a {confidence(results)} interval, from the corrected t-test over the seeds."
    )
    ratios = Plot(caption, partial(plots.ratios_to_reference, results, runs, reference))
    return outputs._replace(plots=[ratios, *outputs.plots])


def table2(results: Results, name: str) -> Outputs:
    """Each dataset's source and size."""
    settings = results.settings
    rows = []
    for dataset, status in results.statuses(name).items():
        train, _ = train_test_rows(status["rows"], settings.test_share, seed=0)
        source = settings.datasets[dataset].source
        rows.append([dataset, len(train), status["d"], source, status["dropped"]])
    data = pd.DataFrame(rows, columns=["dataset", "n_train", "d", "source", "n_dropped"])
    headings = {
        "dataset": "dataset",
        "source": "source",
        "n_train": "training rows",
        "d": "features",
        "n_dropped": "rows dropped",
    }
    texts = data[list(headings)].astype(str).to_numpy().tolist()
    return Outputs(data, [Grid(list(headings.values()), texts, n_text_columns=2)])


def replay(results: Results, name: str) -> Outputs:
    """Each printed cell of Table 1 above the replayed one, which is marked by how it matches."""
    data = summarise(results.runs(name), "dataset", "method")
    matches = []
    cells: Cells = {}
    for cell in data.itertuples():
        mean, sd = paper.cell(cell.dataset, cell.method)
        match, z = judge(cell.dataset, cell.method, cell.mse_mean, cell.mse_sd, cell.n_seeds)
        if results.departures:
            match = NOT_COMPARABLE
        matches.append((float(mean), float(sd), cell.mse_mean / float(mean) - 1, match, z))
        replayed = f"{_rounded_like(cell.mse_mean, mean)} ({_rounded_like(cell.mse_sd, sd)})"
        replayed += MARKS.get(match, "")
        cells.setdefault((cell.dataset, "printed"), {})[cell.method] = f"{mean} ({sd})"
        cells.setdefault((cell.dataset, "replayed"), {})[cell.method] = replayed
    columns = ["printed_mean", "printed_sd", "relative_difference", "verdict", "z"]
    data = data.join(pd.DataFrame(matches, columns=columns))
    grid = grid_from_cells(cells, ["dataset", "figures"], "Mean (sd) of the test MSE.")
    return Outputs(data, [grid], list(_replay_notes(results, data)))


def judge(dataset: str, method: str, mean: float, sd: float, n_seeds: int) -> tuple[str, float]:
    """How a replayed cell matches the printed one, and its distance in standard errors.

    The distance is NaN for the methods that have the authors' own draws, since sampling error is no
    excuse for them.
    """
    printed_mean, printed_sd = paper.cell(dataset, method)
    if method == UNREPEATABLE_METHOD:
        standard_error = np.sqrt(sd**2 / n_seeds + float(printed_sd) ** 2 / paper.N_SEEDS)
        z = float((mean - float(printed_mean)) / standard_error)
        return (WITHIN_ERROR if abs(z) <= MAX_STANDARD_ERRORS else DIFFERS), z
    units_off = max(_units_off(mean, printed_mean), _units_off(sd, printed_sd))
    match = {0: TO_THE_DIGIT, 1: ONE_UNIT_OFF}.get(units_off, DIFFERS)
    return match, np.nan


def _rounded_like(value: float, printed: str) -> str:
    _, _, decimals = printed.partition(".")
    return f"{value:.{len(decimals)}f}"


def _units_off(value: float, printed: str) -> int:
    """The distance after rounding, in units of the last printed digit."""
    rounded = _rounded_like(value, printed)
    return abs(int(rounded.replace(".", "")) - int(printed.replace(".", "")))


def _replay_notes(results: Results, data: pd.DataFrame) -> Iterator[str]:
    yield results.caveat or (
        "A replayed cell without a mark has exactly the printed digits. † marks a mean or sd that"
        " is off by one in its last digit. ‡ marks a mean that is within"
        f" {MAX_STANDARD_ERRORS} standard errors of the printed one, which is as close as SVMRank's"
        " random solver allows."
    )
    yield "One of the authors' faults is that the target's range is taken from the test labels too."
    without_code = inferred(data["dataset"])
    if without_code:
        yield (
            "The authors' repository does not hold the code that they ran on"
            f" {listed(without_code)}. We inferred its settings by matching the printed figures."
        )
    top_level_keys = [key for key in results.departures if key.isidentifier()]
    ignored = [key for key in top_level_keys if key not in KEYS_OF_THE_REPLAY]
    if ignored:
        yield f"The replay ignores this run's {', '.join(ignored)}."


def ladder(results: Results, name: str) -> Outputs:
    """Each method's error after each step from the replay to our Table 1."""
    data = summarise_with_failures(_runs_of_steps(results, name), "dataset", "method", "setting")
    order = {
        "dataset": paper.DATASETS,
        "method": paper.METHODS,
        "setting": (FIRST_STEP, *STEPS, LAST_STEP),
    }
    data = data.sort_values(list(order), key=lambda column: column.map(order[column.name].index))
    data["change"] = group_by(data, "dataset", "method")["mse_mean"].pct_change()
    notes = [
        "Each step keeps the changes of the steps above it.",
        *(f"{label.capitalize()}: {step.meaning}." for label, step in STEPS.items()),
        "The rest: RA's line leaves out the outer 1% at each end, predicted ranks are clipped, and"
        " SVMRank ranks among the training rows alone.",
        results.caveat or _closeness_note(results, data),
    ]
    return Outputs(data, [_ladder_grid(data)], notes)


def _runs_of_steps(results: Results, name: str) -> pd.DataFrame:
    """The ladder's runs, between the same fits of the replay and of Table 1."""
    keys = ["dataset", "method", "seed"]
    steps = results.runs(name)
    fits = steps[keys].drop_duplicates()
    first = fits.merge(results.runs("replay"), on=keys).assign(setting=FIRST_STEP)
    last = fits.merge(results.runs("table1"), on=keys).assign(setting=LAST_STEP)
    return pd.concat([first, steps, last])


def _ladder_grid(data: pd.DataFrame) -> Grid:
    cells: Cells = {}
    for (method,), steps in group_by(data, "method"):
        for step in steps.itertuples():
            if step.setting == FIRST_STEP:
                printed_mean, _ = paper.cell(step.dataset, method)
                cells.setdefault((method, "printed"), {})[step.dataset] = printed_mean
            label = f"{LAST_STEP}: our Table 1" if step.setting == LAST_STEP else step.setting
            text = format_number(step.mse_mean) if pd.isna(step.note) else step.note
            cells.setdefault((method, label), {})[step.dataset] = text
    return grid_from_cells(cells, ["method", "step"], "Mean of the test MSE after each step.")


def _closeness_note(results: Results, data: pd.DataFrame) -> str:
    tolerance = results.settings.replication_tolerance
    n_close = 0
    for cell in data[data["setting"] == LAST_STEP].to_dict("records"):
        printed_mean, _ = paper.cell(cell["dataset"], cell["method"])
        if abs(cell["mse_mean"] / float(printed_mean) - 1) <= tolerance:
            n_close += 1
    n_cells = len(group_by(data, "dataset", "method"))
    return (
        f"Our Table 1 is within {percent(tolerance)} of the printed mean in {n_close} of these"
        f" {n_cells} cells."
    )
