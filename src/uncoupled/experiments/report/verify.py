"""The verify step: a fresh run's tables against the published ones, cell by cell."""

import csv
import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from uncoupled.experiments.common import WorkflowProblem

KEYS = ("theorem", "claim", "dataset", "method", "setting", "rival", "metric")
# Rows that differ in these come from different experiments.
DESIGN = ("n_pairs", "n_seeds", "n_datasets")
# These lie near zero, so their tolerance is absolute.
SHARES = (
    *("relative_difference", "change", "z", "p_value", "friedman_p_value", "coverage", "accuracy"),
    *("leak", "leak_mean", "leak_sd", "own_leak", "own_leak_mean", "own_leak_sd", "measured"),
)
SHOWN = 30

Row = dict[str, str]


@dataclass
class Outcome:
    n_cells: int = 0
    largest: float = 0.0
    differences: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def verify(tables: list[Path], published: Path, tolerance: float) -> None:
    outcome = compare(tables, published, tolerance)
    lines = [f"Not compared: {what} ({n} rows)." for what, n in outcome.skipped.items()]
    if outcome.differences:
        lines += outcome.differences[:SHOWN]
        lines.append(
            f"{len(outcome.differences)} of {outcome.n_cells} cells differ from {published} "
            f"by over {tolerance:g}. If the change is meant, run the publish target."
        )
        raise WorkflowProblem("\n".join(["verify failed.", *lines]))
    if not outcome.n_cells:
        raise WorkflowProblem("\n".join([f"verify found no result to compare with {published}.", *lines]))
    lines.append(
        f"Verified: {outcome.n_cells} cells agree with {published} to within {tolerance:g}. "
        f"The largest relative difference is {outcome.largest:.1e}."
    )
    print("\n".join(["", *lines, ""]))


def compare(tables: list[Path], published: Path, tolerance: float) -> Outcome:
    outcome, fresh, results_compared = Outcome(), {path.name: path for path in tables}, False
    for name in sorted({*fresh, *(path.name for path in published.glob("*.csv"))}):
        old = _read(published / name) if (published / name).exists() else {}
        if name not in fresh:
            outcome.skipped[f"{name}, which only verify_full checks"] += len(old)
            continue
        new = _read(fresh[name])
        ours, theirs = ({row.get("dataset") for row in rows.values()} for rows in (new, old))
        if "all" in theirs and ours != theirs:
            outcome.skipped[f"{name}, whose verdicts are on other datasets than the published ones"] += len(
                old
            )
            continue
        for key in {**old, **new}:
            if key not in new or key not in old:
                side = "this run" if key in old else "the published run"
                outcome.skipped[f"{key[0]} in {name}, which {side} lacks wholly or in part"] += 1
            elif changed := [column for column in DESIGN if old[key].get(column) != new[key].get(column)]:
                outcome.skipped[f"{name}, where {' and '.join(changed)} is not the published run's"] += 1
            else:
                _compare_row(f"{name}, {' / '.join(key)}", old[key], new[key], tolerance, outcome)
                results_compared |= "mse_mean" in old[key]
    if not results_compared and not outcome.differences:
        outcome.n_cells = 0  # The datasets' sizes alone verify nothing.
    return outcome


def _compare_row(place: str, old: Row, new: Row, tolerance: float, outcome: Outcome) -> None:
    for column in (column for column in old if column not in KEYS):
        gap = _gap(old[column], new.get(column), absolute=column in SHARES)
        outcome.n_cells += 1
        outcome.largest = max(outcome.largest, gap)
        if not gap <= tolerance:
            outcome.differences.append(f"{place}, {column}: published {old[column]}, now {new.get(column)}.")


def _gap(old: str, new: str | None, *, absolute: bool) -> float:
    if old == new:
        return 0.0
    try:
        return abs(float(new or "") - float(old)) / (1 if absolute else abs(float(old)) or 1)
    except ValueError:
        return math.inf


def _read(path: Path) -> dict[tuple[str, ...], Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return {tuple(row[key] for key in KEYS if key in row): row for row in csv.DictReader(file)}
