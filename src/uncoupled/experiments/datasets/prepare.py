"""The preprocess step, which turns a dataset's files into a CSV of numbers with the target last."""

import io
import logging
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from uncoupled.atomic import replacing, write_text
from uncoupled.experiments.common import Record, WorkflowProblem, sha256, write_json
from uncoupled.experiments.datasets.download import is_intact, missing_note
from uncoupled.experiments.datasets.items import Items, numeric_table
from uncoupled.experiments.settings.model import Dataset, Layout
from uncoupled.experiments.settings.values import resolve

MAX_WIDE_ROWS = 10_000  # About the size of the paper's largest dataset.

log = logging.getLogger(__name__)


def preprocess(
    name: str,
    dataset: Dataset,
    downloaded: Record,
    required: bool,
    *,
    table: str,
    survey: str,
    file_rows: str,
    status: str,
) -> None:
    """Read what was `downloaded`, and write the four files that data/README.md describes.

    A survey that is missing gets no rows, and its status says why. If it is `required`, that is an
    error.
    """
    if not is_intact(downloaded):
        raise WorkflowProblem(f"A file of {name} changed during the run. Run the command again.")
    items, origin = _read(name, dataset, downloaded, required)
    header = [_plain_column_name(column) for column in items.table.columns]
    write_text(table, items.table.to_csv(index=False, header=header))
    with replacing(survey) as scratch, scratch.open("wb") as file:
        np.savez(file, **_survey_arrays(items))
    with replacing(file_rows) as scratch:
        np.save(scratch, items.file_rows)
    n_rows, n_columns = items.table.shape
    facts = {
        "rows": n_rows,
        "d": n_columns - 1,
        "dropped": items.dropped,
        "fingerprint": fingerprint(items.table),
        "digest": downloaded["digest"],
    }
    write_json(status, origin | facts)


def _read(name: str, dataset: Dataset, downloaded: Record, required: bool) -> tuple[Items, Record]:
    """The dataset, and the entry of its status that says where it came from."""
    files = downloaded["files"]
    failures = downloaded["failures"]
    if files and not failures:
        return from_files(name, dataset, list(files)), {"files": files}
    if dataset.package:
        return from_package(name, dataset), {"package": dataset.package.path}
    log.warning("%s is missing: %s", name, failures)
    origin = {"missing": failures}
    if required:
        note = missing_note({name: origin})
        raise WorkflowProblem("\n".join([f"require_all_data is set. {note}", *failures.values()]))
    return numeric_table(pd.DataFrame(columns=["target"]), "target"), origin


def from_files(name: str, dataset: Dataset, paths: list[str]) -> Items:
    """Read a built-in survey, a built-in table, or the user's own dataset."""
    if dataset.reader:
        return resolve(dataset.reader)(*paths)
    if dataset.layout:
        frame = _read_built_in_table(paths[0], dataset.layout).drop(columns=dataset.drop)
        items = numeric_table(frame, dataset.target, dataset.one_hot)
        return _subsample(items, MAX_WIDE_ROWS) if dataset.suite == "wide" else items
    # Imported here, so that the built-in datasets do not load the reader of users' files.
    from uncoupled.experiments.datasets.user_table import read_user_table

    return read_user_table(f"datasets.{name}", dataset, paths[0])


def _read_built_in_table(path: str, layout: Layout) -> pd.DataFrame:
    """The file's columns, with NaN for each missing value."""
    content = Path(path).read_bytes()
    if layout.member:
        content = zipfile.ZipFile(io.BytesIO(content)).read(layout.member)
    options = {
        "skiprows": layout.skip,
        "header": 0 if layout.header else None,
        "names": layout.columns or None,
        "na_values": "?",
    }
    if layout.separator:
        separator = layout.separator.replace("whitespace", r"\s+")
        frame = pd.read_csv(io.BytesIO(content), sep=separator, **options)
    else:
        frame = pd.read_excel(io.BytesIO(content), engine="calamine", **options)
    return frame.mask(frame.isin(layout.missing))


def _subsample(items: Items, size: int) -> Items:
    """At most `size` random rows, in the file's order."""
    # Unlike a Generator, a RandomState draws the same in every version of NumPy.
    order = np.random.RandomState(0).permutation(len(items.table))
    kept = np.sort(order[:size])
    return items._replace(table=items.table.iloc[kept], file_rows=items.file_rows[kept])


def from_package(name: str, dataset: Dataset) -> Items:
    """Take a built-in table from a package that has the original's values, but not its file."""
    package = dataset.package
    assert package and dataset.layout
    problem = f"{name} cannot be taken from {package.path}"
    hint = "Install the version in requirements.txt, or put the original file in data/raw."
    try:
        values = np.column_stack(package())
    except (ImportError, AttributeError, OSError) as error:
        raise WorkflowProblem(f"{problem}: {error}. {hint}") from error
    frame = pd.DataFrame(values, columns=package.columns or dataset.layout.columns)
    table = numeric_table(frame.drop(columns=dataset.drop), dataset.target, dataset.one_hot).table
    if fingerprint(table) != package.fingerprint:
        raise WorkflowProblem(f"{problem}: its values differ from the original's. {hint}")
    n_dropped = len(package.dropped)
    file_rows = np.delete(np.arange(len(table) + n_dropped), package.dropped)
    return Items(table, n_dropped, file_rows)


def fingerprint(table: pd.DataFrame) -> str:
    """A checksum of a table's values.

    It takes them in single precision, since a package may compute them, and their last bits then
    vary between machines.
    """
    return sha256(np.ascontiguousarray(table, dtype="<f4").tobytes())


def _plain_column_name(column: object) -> str:
    """The name on one line, and without a start that a spreadsheet would take for a formula."""
    return " ".join(str(column).split()).lstrip("=+-@")


def _survey_arrays(items: Items) -> Record:
    """A survey's verdicts and groups. People and groups are numbered, so that no name is stored."""
    verdicts = items.comparisons
    if verdicts is None:
        return {}
    arrays = {"pairs": verdicts.pairs, "ties": verdicts.ties, "weights": verdicts.weights}
    named = {"judges": verdicts.judges, "rankings": verdicts.rankings, "groups": items.groups}
    for part, names in named.items():
        if names is not None:
            arrays[part], _ = pd.factorize(np.asarray(names))
    if verdicts.left_won is not None:
        arrays["left_won"] = verdicts.left_won
    return arrays
