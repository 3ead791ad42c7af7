"""Judges give their verdicts on sheets, which are laid out and recognised here.

A sheet has the columns `left`, `right` and `winner`. It may also show more about both items, and
name its judge.
"""

import re
from argparse import Namespace
from pathlib import Path

import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.files.errors import InputError, collected_warnings
from uncoupled.files.sheets import is_sheet_header
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import read_table

_UNSAFE_IN_FILE_NAMES = re.compile(r'[\s\x00-\x1f/\\:*?"<>|#]')


def sheet_paths(options: Namespace) -> list[str]:
    """The path of the one sheet, or one for each judge, such as round1-Ana.csv."""
    if not options.split_among:
        return [options.out]
    out = Path(options.out)
    names = [_UNSAFE_IN_FILE_NAMES.sub("_", judge) for judge in options.split_among]
    return [str(out.parent / f"{out.stem}-{name}{out.suffix}") for name in names]


def make_sheets(
    pairs: Indices, ids: Texts, shown_columns: dict[str, Texts], judges: list[str]
) -> list[pd.DataFrame]:
    """One sheet of all the pairs, or one for each judge, who get the pairs in turn."""
    columns = {}
    for side, rows in zip(("left", "right"), pairs.T, strict=True):
        columns[side] = ids[rows]
        for name, cells in shown_columns.items():
            columns[f"{side}_{name}"] = cells[rows]
    sheet = pd.DataFrame(columns).assign(winner="")
    if not judges:
        return [sheet]
    return [sheet[turn :: len(judges)].assign(judge=judge) for turn, judge in enumerate(judges)]


def read_blank_sheet(path: Path) -> pd.DataFrame | None:
    """The sheet in a file, if nobody has added anything to it. For any other file, None."""
    try:
        with collected_warnings() as skipped_parts:
            table = read_table(path)
    except InputError:
        return None
    if skipped_parts or not is_sheet_header(table.columns):
        return None
    sheet = pd.DataFrame({column: table.text(column) for column in table.columns}, dtype=object)
    is_unanswered = (sheet["winner"] == "") & (sheet["left"] != "") & (sheet["right"] != "")
    judges = set(sheet.get("judge", ()))
    return sheet if is_unanswered.all() and len(judges) <= 1 else None
