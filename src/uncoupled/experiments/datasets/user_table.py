"""A researcher's own dataset, through the reader that analysts' files take too."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.files.errors import InputError, collected_warnings
from uncoupled.files.tables import read_table


def read_user_table(name: str, dataset: Config, path: Path) -> tuple[pd.DataFrame, Config]:
    """The wanted columns; and the target and one-hot columns, as the file spells them."""
    with collected_warnings() as notes:
        found = _read(f"datasets.{name}", dataset, path)
    for note in notes:
        logging.getLogger(__name__).info(note)
    return found


def _read(key: str, dataset: Config, path: Path) -> tuple[pd.DataFrame, Config]:
    with _blaming(key):
        table = read_table(
            path, decimal=dataset.get("decimal"), encoding=dataset.get("encoding"), sheet=dataset.get("sheet")
        )
    with _blaming(f"{key}.target"):
        target = table.find(dataset["target"])
    with _blaming(f"{key}.drop"):
        drop = [table.find(column) for column in dataset.get("drop", [])]
    with _blaming(f"{key}.one_hot"):
        one_hot = [table.find(column) for column in dataset.get("one_hot", [])]
    if target in drop + one_hot or set(drop) & set(one_hot):
        raise WorkflowProblem(f"Config key {key}: a column may be only one of target, drop and one_hot.")

    columns = {}
    for column in table.columns:
        if column not in drop:
            cure = (
                "" if column == target else f" If it is not a number, list it in {key}.one_hot or {key}.drop."
            )
            with _blaming(f"{key}.target" if column == target else key, cure):
                columns[column] = table.categories(column) if column in one_hot else table.numbers(column)
    return pd.DataFrame(columns), {"target": target, "one_hot": one_hot}


@contextmanager
def _blaming(key: str, cure: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise WorkflowProblem(f"Config key {key}: {error}{cure}") from None
