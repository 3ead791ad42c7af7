"""The second step of reading comparisons: a table becomes `Verdicts`.

A layout is one way to state comparisons in a table, such as a winner and a loser in each row. Each
layout is a function of a table and the user's `Flags`. It returns the verdicts, or None if the
table does not have its columns. `recognition` tries the layouts in order.

The layouts themselves are in `pairs` and `rankings`. They share `columns`, which finds the columns
of items and judges; `marks`, which reads yes and no; and `options`, which follows a letter such as
B to the column that holds the item. To add a layout, write its function, and list it with its flags
in `recognition`.
"""

from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.recognition import read_verdicts
from uncoupled.files.layouts.verdicts import Verdicts

__all__ = ["Flags", "Verdicts", "read_verdicts"]
