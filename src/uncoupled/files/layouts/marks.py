"""Reading cells that say yes or no, and the words for a tie."""

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.missing import is_missing
from uncoupled.files.spelling import Texts, fold, map_cells
from uncoupled.files.tables.table import Mask, Table

TIE_WORDS = {"tie", "tied", "equal", "draw", "same", "tiebothbad", "bothbad"}
# In a column that marks ties, the word "tie" is a yes.
_YES = ("1", "1.0", "true", "yes", "y", "t", "x", *TIE_WORDS)
_NO = ("0", "0.0", "false", "no", "n", "f", "")
MARKS = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0)


def yes_or_no(cells: Texts) -> Floats:
    """1 for yes, 0 for no or a missing value, and NaN for anything else."""
    return map_cells(_value_of_mark, cells, float)


def _value_of_mark(cell: str) -> float:
    return 0.0 if is_missing(cell) else MARKS.get(fold(cell), np.nan)


def read_marks(table: Table, column: str) -> Mask:
    """Which cells say yes. One that says neither yes nor no is refused."""
    marks = yes_or_no(table.text(column))
    table.refuse(np.isnan(marks), column, "is not clear. Write yes or no.")
    return marks == 1
