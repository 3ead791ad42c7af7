"""Files with a row for each fit, and the aggregate step, which joins an experiment's blocks into one."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from uncoupled.atomic import replacing, write_text
from uncoupled.experiments.common import Config

RUN_COLUMNS = (
    *("dataset", "method", "setting", "n_pairs", "flip", "per_item", "n_targets", "seed"),
    *("mse", "converged", "coverage", "width", "leak", "accuracy", "flip_rate"),
    *("mae", "r2", "spearman", "own_leak", "test_share"),
)


def write_rows(path: str, rows: list[Config]) -> None:
    """With no rows the file is empty, which marks the fits of a missing dataset as still to be made."""
    if rows:
        _write(path, [column for row in rows for column in row], rows)
    else:
        write_text(path, "")


def aggregate(experiment: str, fits: dict[str, list[str]], manifest: Config, out: str) -> None:
    """`fits` has each dataset's files. Of the methods in them, only the experiment's own are kept."""
    declared = manifest["settings"]["experiments"][experiment]
    fits = {dataset: files for dataset, files in fits.items() if dataset not in manifest["missing"]}

    def rows() -> Iterator[Config]:
        for files in fits.values():
            found = [row for file in files for row in csv.DictReader(_lines(file))]
            if "study" in declared:
                yield from found
            else:
                yield from (row for method in declared["methods"] for row in found if row["method"] == method)

    headers = (next(csv.reader(_lines(file)), []) for files in fits.values() for file in files)
    _write(out, [column for header in headers for column in header], rows())


def _lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").splitlines(keepends=True)


def _write(path: str, columns: list[str], rows: Iterable[Config]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys([*RUN_COLUMNS, *columns]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
