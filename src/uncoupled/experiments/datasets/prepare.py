"""From a raw file or a package to a table of numbers, with the target last."""

import hashlib
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from uncoupled.experiments.common import Config, WorkflowProblem, call

MIN_ROWS = 10
MAX_CATEGORIES = 1000


def from_file(name: str, dataset: Config, path: Path) -> pd.DataFrame:
    if "layout" in dataset:
        return prepare(_read_pinned(path, dataset["layout"]), dataset)
    # Imported here, so that the built-in datasets do not load the reader of users' files.
    from uncoupled.experiments.datasets.user_table import read_user_table

    frame, columns = read_user_table(name, dataset, path)
    for column in columns["one_hot"]:
        if frame[column].nunique() > MAX_CATEGORIES:
            raise WorkflowProblem(
                f"Config key datasets.{name}.one_hot: {column!r} in {path} has over {MAX_CATEGORIES} "
                "categories. Group them, or drop the column."
            )
    if (n_rows := len(frame.dropna())) < MIN_ROWS:
        raise WorkflowProblem(
            f"Config key datasets.{name}: {path} has {n_rows} rows with no missing value, and {MIN_ROWS} "
            f"are needed. The emptiest column is {frame.isna().sum().idxmax()!r}: fill it, or drop it."
        )
    table = prepare(frame, columns)
    if table.shape[1] < 2:
        raise WorkflowProblem(f"Config key datasets.{name}.drop: no feature of {path} is left.")
    if table.iloc[:, -1].nunique() < 2:
        raise WorkflowProblem(
            f"Config key datasets.{name}.target: {dataset['target']!r} is constant in {path}."
        )
    return table


def from_package(dataset: Config) -> pd.DataFrame:
    """The table from a package that carries it. A ValueError if its values are not the original's."""
    package = dataset["package"]
    loaded = call(package)
    frame = loaded if isinstance(loaded, pd.DataFrame) else pd.DataFrame(np.column_stack(loaded))
    table = prepare(frame.set_axis(package.get("columns", dataset["layout"]["columns"]), axis=1), dataset)
    if "decimals" in package:
        table = table.round(package["decimals"])
    if fingerprint(table) != package["fingerprint"]:
        raise ValueError("its values differ from the original's")
    table.attrs["dropped"] += package.get("dropped", 0)
    return table


def prepare(frame: pd.DataFrame, columns: Config) -> pd.DataFrame:
    """Drop the unwanted columns and the rows with missing values, and one-hot the categories in place."""
    n_rows, frame = len(frame), frame.drop(columns=columns.get("drop", [])).dropna()
    features = [
        pd.get_dummies(frame[name], prefix=name) if name in columns.get("one_hot", []) else frame[name]
        for name in frame.columns.drop(columns["target"])
    ]
    table = pd.concat([*features, frame[columns["target"]]], axis=1).astype(float)
    table.attrs["dropped"] = n_rows - len(table)
    return table


def fingerprint(table: pd.DataFrame) -> str:
    # Single precision, since a package may compute its values, and their last bits vary between machines.
    return hashlib.sha256(np.ascontiguousarray(table, dtype="<f4").tobytes()).hexdigest()


def _read_pinned(path: Path, layout: Config) -> pd.DataFrame:
    """A file whose bytes are known by checksum, and whose layout the config states."""
    content = path.read_bytes()
    if "member" in layout:
        content = zipfile.ZipFile(io.BytesIO(content)).read(layout["member"])
    options = {"header": 0 if layout.get("header") else None, "names": layout["columns"], "na_values": "?"}
    if "separator" not in layout:
        return pd.read_excel(io.BytesIO(content), engine="calamine", **options)
    separator = r"\s+" if layout["separator"] == "whitespace" else layout["separator"]
    return pd.read_csv(io.BytesIO(content), sep=separator, **options)
