"""Reading the user's own dataset or survey, with the readers that the command line uses too.

`key` is the dataset's place in the config, `datasets.NAME`, with which every message starts.
"""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pandas as pd

from uncoupled.experiments.common import Record, WorkflowProblem
from uncoupled.experiments.datasets.items import Items, numeric_table
from uncoupled.experiments.settings.model import Dataset
from uncoupled.files.comparisons import read_comparisons
from uncoupled.files.errors import collected_warnings
from uncoupled.files.tables import Table, read_table

MIN_ROWS = 10
MAX_CATEGORIES = 1000

log = logging.getLogger(__name__)


class Columns(NamedTuple):
    """The use of each column, under the name that it has in the file."""

    target: str
    kept: list[str]
    """The features and the target."""
    one_hot: list[str]


def read_user_table(key: str, dataset: Dataset, path: str) -> Items:
    """Read the file at `path` as the `dataset` describes it, and print the readers' warnings."""
    with collected_warnings() as notes:
        items = _read(key, dataset, path)
    for note in notes:
        log.info(note)
        print(note, file=sys.stderr)
    return items


def _read(key: str, dataset: Dataset, path: str) -> Items:
    with _naming_the_key(key):
        table = read_table(
            path, decimal=dataset.decimal, encoding=dataset.encoding, sheet=dataset.sheet
        )
    columns = _find_columns(key, dataset, table)
    ids = table.text(dataset.id) if dataset.id else None
    frame = pd.DataFrame(_read_columns(key, table, columns), index=ids)
    _check_categories(key, path, frame, columns.one_hot)

    items = numeric_table(frame, columns.target, columns.one_hot)
    items = items._replace(file_rows=table.data_rows()[items.file_rows])
    _check_rows(key, path, frame, items.table[columns.target])
    if dataset.comparisons:
        groups = pd.Series(table.text(dataset.group), frame.index) if dataset.group else None
        return _as_survey(key, items, dataset.comparisons, groups)
    if columns.kept == [columns.target]:
        raise WorkflowProblem(f"Config key {key}.drop: {path} has no feature left.")
    return items


def _find_columns(key: str, dataset: Dataset, table: Table) -> Columns:
    """Match the names in the config to the file's columns."""
    names_by_role: dict[str, list[str]] = {}
    for role in ("target", "drop", "one_hot", "id", "group"):
        given = getattr(dataset, role) or []
        names = [given] if isinstance(given, str) else given
        with _naming_the_key(f"{key}.{role}"):
            names_by_role[role] = [table.find(name) for name in names]
    named = [name for names in names_by_role.values() for name in names]
    if len(set(named)) < len(named):
        roles = ", ".join(names_by_role)
        raise WorkflowProblem(f"Config key {key}: a column may be only one of {roles}.")

    (target,) = names_by_role["target"]
    left_out = names_by_role["drop"] + names_by_role["id"] + names_by_role["group"]
    kept = [column for column in table.columns if column not in left_out]
    one_hot = names_by_role["one_hot"]
    if dataset.text_as_categories:
        one_hot += [column for column in kept if column != target and not table.is_numeric(column)]
    return Columns(target, kept, one_hot)


def _read_columns(key: str, table: Table, columns: Columns) -> dict[str, object]:
    values: dict[str, object] = {}
    for column in columns.kept:
        if column == columns.target:
            with _naming_the_key(f"{key}.target"):
                values[column] = table.numbers(column)
        else:
            read = table.categories if column in columns.one_hot else table.numbers
            with _naming_the_key(key, " If it is not a number, list it under one_hot or drop."):
                values[column] = read(column)
    return values


def _check_categories(key: str, path: str, frame: pd.DataFrame, one_hot: list[str]) -> None:
    for column in one_hot:
        if frame[column].nunique() > MAX_CATEGORIES:
            raise WorkflowProblem(
                f"Config key {key}.one_hot: {path} has over {MAX_CATEGORIES} categories in"
                f" {column!r}. Group them, or drop the column."
            )


def _check_rows(key: str, path: str, frame: pd.DataFrame, targets: pd.Series) -> None:
    """`frame` has all of the file's rows, and `targets` only those with no missing value."""
    if len(targets) < MIN_ROWS:
        emptiest = frame.isna().sum().idxmax()
        raise WorkflowProblem(
            f"Config key {key}: {path} has {len(targets)} rows with no missing value, and"
            f" {MIN_ROWS} are needed. The emptiest column is {emptiest!r}: fill it, or drop it."
        )
    if targets.nunique() < 2:
        raise WorkflowProblem(
            f"Config key {key}.target: {path} has only one value of {targets.name!r}."
        )


def _as_survey(key: str, items: Items, declared: Record, groups: pd.Series | None) -> Items:
    """Add the verdicts that the key `comparisons` declares."""
    keywords = dict(declared)
    paths = keywords.pop("path")
    with _naming_the_key(f"{key}.comparisons"):
        comparisons = read_comparisons(paths, **keywords)
        survey = items.as_survey(comparisons, groups)
    n_lost = len(comparisons) - len(survey.comparisons or ())
    if n_lost:
        print(
            f"{key}: {n_lost:,} comparisons name items with no whole row, and are left out.",
            file=sys.stderr,
        )
    return survey


@contextmanager
def _naming_the_key(key: str, hint: str = "") -> Iterator[None]:
    """Report a reader's error as a mistake under a config key."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise WorkflowProblem(f"Config key {key}: {error}{hint}") from None
