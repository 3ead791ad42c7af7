"""The predictions for the test rows: each fit job stores its own, and a later step joins them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from uncoupled.atomic import replacing
from uncoupled.experiments.common import Record, read_csv
from uncoupled.experiments.protocol.metrics import Predictions

SUFFIX = ".predictions.npz"
FIELDS = np.dtype([("rows", np.int64), ("truth", float), ("predicted", float)])


def save_block(path: str, fits: Sequence[Predictions | None]) -> None:
    """Store the predictions of a job's fits, each under the number of its row in the job's CSV."""
    arrays: Record = {}
    for number, predictions in enumerate(fits):
        if predictions is not None:
            arrays[str(number)] = np.rec.fromarrays(predictions, dtype=FIELDS)
    with replacing(path) as scratch:
        np.savez(scratch, **arrays)


def join(
    fits: dict[str, list[str]], file_rows: dict[str, str], methods: list[str], out: str
) -> None:
    """Write the predictions of these `methods` as Parquet, one job at a time.

    For each dataset, `fits` has its jobs' CSV files, and `file_rows` the file that says which row
    of the original each prepared row is.
    """
    import pyarrow as pa  # A fit job does without it.
    from pyarrow.parquet import ParquetWriter

    schema = pa.schema(
        {
            "dataset": pa.string(),
            "setting": pa.string(),
            "method": pa.string(),
            "seed": pa.int64(),
            "row": pa.int64(),
            "truth": pa.float64(),
            "prediction": pa.float64(),
        }
    )
    with replacing(out) as scratch, ParquetWriter(scratch, schema) as writer:
        for dataset, files in fits.items():
            original_rows = np.load(file_rows[dataset])
            for file in files:
                parts = _columns_of_each_fit(file, dataset, methods, original_rows)
                tables = [pa.table(part, schema) for part in parts]
                if tables:
                    writer.write_table(pa.concat_tables(tables))


def _columns_of_each_fit(
    scores: str, dataset: str, methods: list[str], original_rows: np.ndarray
) -> Iterator[Record]:
    """The stored predictions of the job that wrote the CSV file `scores`."""
    with np.load(Path(scores).with_suffix(SUFFIX)) as stored:
        for number, fit in enumerate(read_csv(scores)):
            is_wanted = fit["dataset"] == dataset and fit["method"] in methods
            if not is_wanted or str(number) not in stored:
                continue
            predictions = np.sort(stored[str(number)], order="rows")
            n_rows = len(predictions)
            yield {
                "dataset": [dataset] * n_rows,
                "setting": [fit["setting"]] * n_rows,
                "method": [fit["method"]] * n_rows,
                "seed": np.full(n_rows, int(fit["seed"])),
                "row": original_rows[predictions["rows"]],
                "truth": predictions["truth"],
                "prediction": predictions["predicted"],
            }
