"""The workflow's verify step, which compares a fresh run's tables with the published ones."""

import csv
import math
from collections import Counter
from pathlib import Path

from uncoupled.experiments.common import WorkflowProblem

# Those of these columns that a table has identify its rows.
KEY_COLUMNS = ("theorem", "claim", "dataset", "suite", "method", "rival", "setting", "metric")
# Two rows that differ in one of these are of different experiments, and are not compared.
DESIGN_COLUMNS = ("n_pairs", "n_seeds", "n_datasets")
# A column whose name starts with one of these can lie near zero, so its tolerance is absolute.
ABSOLUTE_PREFIXES = (
    "relative_difference",
    "change",
    "z",
    "friedman",
    "coverage",
    "leak",
    "own_leak",
    "r2",
    "spearman",
    "gain",
    "lower",
    "upper",
)
MAX_LISTED = 30

Key = tuple[str, ...]
Row = dict[str, str]


class TableCheck:
    """What has been found so far in comparing fresh tables with published ones."""

    def __init__(self) -> None:
        self.differences: dict[str, float] = {}  # By a line that names the cell and its values.
        self.n_skipped_rows: Counter[str] = Counter()  # By the reason.
        self.has_scores = False

    def add_table(self, published: Path, fresh: Path | None) -> None:
        """Compare the rows that both files have, and count the others as skipped."""
        name = published.name
        old = _read_rows(published) if published.exists() else {}
        if fresh is None:
            self.n_skipped_rows[f"{name}, which only verify_full checks"] += len(old)
            return
        new = _read_rows(fresh)
        for key in old | new:
            if key in old and key in new:
                self._add_row(name, key, old[key], new[key])
            else:
                side = "this run" if key in old else "the published run"
                reason = f"{key[0]} in {name}, which {side} lacks wholly or in part"
                self.n_skipped_rows[reason] += 1

    def _add_row(self, name: str, key: Key, old: Row, new: Row) -> None:
        changed = [column for column in DESIGN_COLUMNS if old.get(column) != new.get(column)]
        if changed:
            reason = f"{name}, where {' and '.join(changed)} is not the published run's"
            self.n_skipped_rows[reason] += 1
            return
        if name != "table2.csv":  # The datasets' sizes alone verify nothing.
            self.has_scores = True
        for column, then in old.items():
            if column in KEY_COLUMNS or column.startswith("seconds"):
                continue
            now = new.get(column)
            cell = f"{name}, {' / '.join(key)}, {column}: published {then}, now {now}."
            is_absolute = column.startswith(ABSOLUTE_PREFIXES)
            self.differences[cell] = _difference(then, now, is_absolute=is_absolute)


def verify(tables: list[Path], published: Path, tolerance: float) -> None:
    """Raise a `WorkflowProblem` unless these tables agree with those in the folder `published`."""
    fresh = {path.name: path for path in tables}
    check = TableCheck()
    for name in sorted({*fresh, *(path.name for path in published.glob("*.csv"))}):
        check.add_table(published / name, fresh.get(name))

    differences = check.differences
    skipped = [f"Not compared: {why} ({n} rows)." for why, n in check.n_skipped_rows.items()]
    # Written this way round, a difference of NaN fails too.
    failing = [cell for cell, difference in differences.items() if not difference <= tolerance]
    if failing:
        conclusion = (
            f"{len(failing)} of {len(differences)} cells differ from {published} by over"
            f" {tolerance:g}. If the change is meant, run the publish target."
        )
        lines = ["verify failed.", *skipped, *failing[:MAX_LISTED], conclusion]
        raise WorkflowProblem("\n".join(lines))
    if not check.has_scores:
        lines = [f"verify found no result to compare with {published}.", *skipped]
        raise WorkflowProblem("\n".join(lines))
    conclusion = (
        f"Verified: {len(differences)} cells agree with {published} to within {tolerance:g}."
        f" The largest difference is {max(differences.values()):.1e}."
    )
    print("\n".join(["", *skipped, conclusion, ""]))


def _difference(old: str, new: str | None, *, is_absolute: bool) -> float:
    """How far apart two cells are. Texts that differ are infinitely far apart."""
    if old == new:
        return 0.0
    try:
        difference = abs(float(new or "") - float(old))
    except ValueError:
        return math.inf
    if is_absolute or float(old) == 0:
        return difference
    return difference / abs(float(old))


def _read_rows(path: Path) -> dict[Key, Row]:
    """A table's rows by their keys, without the ranks by time, which no two runs share."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row.get("metric") != "seconds"]
    return {tuple(row[column] for column in KEY_COLUMNS if column in row): row for row in rows}
