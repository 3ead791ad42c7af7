"""Writing the estimates."""

import re
from typing import TextIO

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.spelling import Texts

_BLOCK = 65_536


def formulas(ids: Texts) -> list[int]:
    """The positions of the ids that a spreadsheet would run. A negative number is not one."""
    suspects = np.flatnonzero(np.isin(ids.astype("U1"), ["=", "+", "-", "@", "\t", "\r"]))
    return [row for row in suspects.tolist() if not re.fullmatch(r"-\d+(\.\d+)?", ids[row])]


def write_estimates(stream: TextIO, ids: Texts, values: Floats, separator: str = ",") -> None:
    """`values` has a column of estimates and, where there are intervals, one for each end."""
    width = values.shape[1]
    stream.write(separator.join(["id", "estimate", "lower", "upper"][: 1 + width]) + "\n")
    line = separator.join(["%s"] + ["%.10g"] * width) + "\n"
    # Formatting a block of rows at once is several times as fast as the csv module.
    for start in range(0, len(ids), _BLOCK):
        block = slice(start, start + _BLOCK)
        cells = np.column_stack([_as_text(ids[block]), values[block]])
        stream.write(line * len(cells) % tuple(cells.ravel().tolist()))


def _as_text(ids: Texts) -> Texts:
    cells = ids.copy()
    cells[formulas(ids)] = "'" + ids[formulas(ids)]
    # A spreadsheet may split at any of these separators, whichever the file uses.
    special = re.compile(r'[",;\t\r\n]')
    if special.search("".join(cells)):
        cells[:] = ['"' + cell.replace('"', '""') + '"' if special.search(cell) else cell for cell in cells]
    return cells
