"""The two steps that make an experiment's runs, a CSV file with a row for each fit.

The fit step measures a block of seeds. The aggregate step joins the blocks. It runs often and
needs no NumPy, so whatever loads NumPy is imported inside the functions of the fit step.
"""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from uncoupled.atomic import replacing
from uncoupled.experiments.common import (
    FAILED,
    OK,
    TIMEOUT,
    Record,
    WorkflowProblem,
    check_fresh,
    failure_message,
    read_csv,
)
from uncoupled.experiments.jobs import Job
from uncoupled.experiments.settings.consistency import RUN_COLUMNS
from uncoupled.experiments.settings.values import resolve


def fit(
    jobs: Sequence[Job],
    splits: Sequence[str] = (),
    labels: Sequence[str] = (),
    *,
    on_failure: str = "stop",
    scores: str,
    predictions: str,
) -> None:
    """Measure the jobs, and write all of their rows or none.

    `splits` and `labels` have an input file for each job, unless the jobs generate their data.
    `scores` and `predictions` are the output files.
    """
    from uncoupled.experiments.predictions import save_block

    rows: list[Record] = []
    for number, job in enumerate(jobs):
        data = _load_data(job, splits[number], labels[number]) if splits else {}
        is_missing_survey = bool(data) and len(data["y"]) == 0
        if not is_missing_survey:
            rows += _measure(job, data, on_failure)
    if jobs[0].save_predictions:
        save_block(predictions, [row.pop("predictions", None) for row in rows])
    else:
        save_block(predictions, [])
    _write_runs(scores, [column for row in rows for column in row], rows)


def _load_data(job: Job, splits: str, labels: str) -> Record:
    """The fields of a `Case` that the split step has stored."""
    import numpy as np

    stored = np.load(splits)
    check_fresh(splits, stored.get("digest"), job.split_digest)
    return {"X": stored["features"], "y": np.load(labels)["labels"], "splits": stored}


def _measure(job: Job, data: Record, on_failure: str) -> Iterator[Record]:
    """Call the job's measure on each seed, and fill in the columns that it leaves out."""
    from uncoupled.experiments.protocol.case import Case

    for seed in job.seeds:
        case = Case(
            dataset=job.dataset,
            seed=seed,
            methods=job.methods,
            conditions=job.conditions,
            metrics=job.metrics,
            params=job.params,
            synthetic=job.synthetic,
            on_failure=on_failure,
            save_predictions=job.save_predictions,
            **data,
        )
        defaults = {
            "dataset": job.dataset,
            "setting": next(iter(job.conditions)),
            "seed": seed,
            "test_share": case.protocol.test_share if data else 0,  # Generated rows never overlap.
            "status": OK,
        }
        measure = resolve(job.measure)
        for row in measure(case):
            yield defaults | row


def aggregate(
    fits: dict[str, list[str]], methods: list[str] | None, on_failure: str, out: str
) -> None:
    """Join the files of an experiment's fit jobs, which `fits` lists for each dataset.

    Other experiments may share those files, so only the rows of `methods` are kept, if it is given.
    """
    n_datasets_in = Counter(file for files in fits.values() for file in files)

    def kept_rows() -> Iterator[Record]:
        for dataset, files in fits.items():
            rows = []
            for file in files:
                # A user's measure has a file to itself, and may name its datasets as it likes.
                is_shared = n_datasets_in[file] > 1
                rows += [r for r in read_csv(file) if not is_shared or r["dataset"] == dataset]
            if methods is not None:
                rows = [row for label in methods for row in rows if row["method"] == label]
            if on_failure == "stop":
                _refuse_failures(rows)
            yield from rows

    columns = [column for file in n_datasets_in for column in _header(file)]
    _write_runs(out, columns, kept_rows())


def _refuse_failures(rows: list[Record]) -> None:
    """Stop at a failure that an earlier run has recorded."""
    for row in rows:
        if row["status"] in (FAILED, TIMEOUT):
            raise WorkflowProblem(failure_message(row))


def _header(path: str) -> list[str]:
    with Path(path).open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file))


def _write_runs(path: str, columns: list[str], rows: Iterable[Record]) -> None:
    """Write the standard columns, then any other `columns`, and `status` last."""
    distinct = dict.fromkeys([*RUN_COLUMNS, *columns])
    header = [column for column in distinct if column != "status"] + ["status"]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, header, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
