"""Reading comparisons from one or more files or DataFrames, in any layout.

`read_files`, in `reading`, takes each file from its table to its verdicts. On the way,
`rejections` deals with the rows that a file rules out, `recurrence` checks that the columns hold
items, `repeats` drops the files that repeat others, and `judges` makes a judge of a file.
`read_comparisons`, in `keywords`, offers all this to Python.
"""

from uncoupled.files.comparisons.keywords import read_comparisons
from uncoupled.files.comparisons.reading import read_files

__all__ = ["read_comparisons", "read_files"]
