"""Leaving out a file whose rows are all in another, as an earlier export's are in a later one."""

from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from uncoupled.files.errors import warn
from uncoupled.files.layouts import Verdicts
from uncoupled.files.sheets import has_sheet_columns
from uncoupled.files.spelling import fold

# With no judge to tell them apart, fewer distinct rows than this may well match by chance.
_MIN_ROWS_IN_ORDER = 5
_MIN_ROWS_IN_ANY_ORDER = 20


def without_repeated_files(files: list[Verdicts], judge_per_file: bool) -> list[Verdicts]:
    """The files, less those whose rows are all in another. Of two equal files, the first stays."""
    rows = [_row_hashes(file) for file in files]
    n_files_by_length = Counter(map(len, rows))
    containers = {}  # For each repeated file, one that holds its rows.
    for part, whole in permutations(range(len(files)), 2):
        n_rows = len(rows[part])
        is_earlier_twin = len(rows[whole]) == n_rows and whole < part
        if not n_rows or not (n_rows < len(rows[whole]) or is_earlier_twin):
            continue
        has_judges = files[part].judges is not None
        if not _is_within(rows[part], rows[whole], has_judges):
            continue
        # Colleagues may agree on the whole of a short sheet, or of one that several were given.
        may_be_colleagues = not has_judges and (
            judge_per_file or n_files_by_length[n_rows] > 2 or _is_short(files[part], rows[part])
        )
        if not may_be_colleagues:
            containers[part] = whole
    for part, whole in containers.items():
        _warn_of_repeat(files[part], files[whole])
    return [file for position, file in enumerate(files) if position not in containers]


def _row_hashes(file: Verdicts) -> list[int]:
    """A number for each row that gave verdicts, whatever the order of the columns."""
    table = replace(file.source, rows=np.unique(file.source.rows))
    cells = {column: table.text(column) for column in sorted(table.columns, key=fold)}
    return pd.util.hash_pandas_object(pd.DataFrame(cells, dtype=object), index=False).tolist()


def _is_within(part: list[int], whole: list[int], has_judges: bool) -> bool:
    """Whether these rows start or end the whole, or are in it beyond what chance explains."""
    if part[0] not in whole:  # A quick answer for most pairs of files.
        return False
    n_rows = len(part)
    if part in (whole[:n_rows], whole[-n_rows:]):
        return True
    is_varied = len(set(whole)) > 0.8 * len(whole)
    is_beyond_chance = has_judges or _MIN_ROWS_IN_ANY_ORDER <= n_rows < len(whole)
    return is_varied and is_beyond_chance and Counter(part) <= Counter(whole)


def _is_short(file: Verdicts, rows: list[int]) -> bool:
    is_short_sheet = has_sheet_columns(file.source.columns) and len(rows) < _MIN_ROWS_IN_ANY_ORDER
    return is_short_sheet or len(set(rows)) < _MIN_ROWS_IN_ORDER


def _warn_of_repeat(part: Verdicts, whole: Verdicts) -> None:
    message = f"{part.source.name} was left out, since all its rows are in {whole.source.name}."
    if part.judges is None:
        message += " If two judges gave them, add --judge-per-file."
    warn(message)
