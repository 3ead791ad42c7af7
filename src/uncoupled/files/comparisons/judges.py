"""Taking a file that names no judge for the work of one judge.

That is done if the user asks for it, or if the file is one of several sheets from `suggest`.
"""

from dataclasses import replace

import numpy as np

from uncoupled.files.layouts import Verdicts
from uncoupled.files.sheets import is_sheet_header
from uncoupled.files.tables import Table


def find_sheets(tables: list[Table]) -> list[str]:
    """The names of the sheets from `suggest` among several tables.

    Other programs write that header too. If any file with it has pairs that `suggest` would not
    have drawn, then the header proves nothing, and no file counts as a sheet.
    """
    sheets = [table for table in tables if is_sheet_header(table.columns)]
    if len(tables) > 1 and all(map(_has_drawn_pairs, sheets)):
        return [table.name for table in sheets]
    return []


def _has_drawn_pairs(table: Table) -> bool:
    """Whether no pair is repeated, and no item is in every row."""
    pairs = [frozenset(pair) for pair in zip(table.text("left"), table.text("right"), strict=True)]
    items_in_every_row = frozenset.intersection(*pairs)
    return len(set(pairs)) == len(pairs) and not items_in_every_row


def with_files_as_judges(
    files: list[Verdicts], sheets: list[str], judge_per_file: bool
) -> list[Verdicts]:
    """Make a judge of every file if `judge_per_file`, or else of those that `sheets` names."""
    if judge_per_file:
        return [_as_one_judge(file, "the file is one judge's") for file in files]
    answered = [file for file in files if len(file.pairs)]
    # A sheet's sides are random. If every sheet has just one outcome, they were split by it.
    has_mixed_sheet = any(_both_sides_won(file) for file in answered if file.source.name in sheets)
    if len(answered) < 2 or not has_mixed_sheet:
        return files
    reason = "the file is like a sheet from suggest, so it is one judge's"
    return [_as_one_judge(file, reason) if file.source.name in sheets else file for file in files]


def _both_sides_won(file: Verdicts) -> bool:
    return file.left_won is not None and bool(file.left_won.any()) and not file.left_won.all()


def _as_one_judge(file: Verdicts, reason: str) -> Verdicts:
    if file.judges is not None and any(file.judges):
        return file
    judges = np.full(len(file.pairs), file.source.name, dtype=object)
    return replace(file, judges=judges, meaning=f"{file.meaning}; {reason}")
