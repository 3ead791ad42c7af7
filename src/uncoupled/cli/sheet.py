"""The sheet that judges fill in: left, right, winner."""

from pathlib import Path

import numpy as np
import pandas as pd

from uncoupled.files.errors import InputError, collected_warnings
from uncoupled.files.output import write_csv
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import read_table

COLUMNS = ["left", "right", "winner"]


def write_sheet(pairs: Texts, path: str, winners: Texts | str = "") -> None:
    write_csv(pd.DataFrame(dict(zip(COLUMNS, [pairs[:, 0], pairs[:, 1], winners], strict=True))), path)


def blank_sheet(path: Path) -> Texts | None:
    """The (n, 2) ids of a sheet to which nobody has added anything, and None for any other file."""
    try:
        with collected_warnings() as skipped:
            table = read_table(path)
    except InputError:
        return None
    if skipped or table.columns != COLUMNS or (table.text("winner") != "").any():
        return None
    return np.column_stack([table.text("left"), table.text("right")])
