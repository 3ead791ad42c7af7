"""A marginal may be typed as figures, in place of a file's name.

The figures are percentiles, as in `p10=12000,p50=22000,p90=48000`, or brackets with counts, as in
`0-10=13,10-50=61,50+=26`.
"""

import os
import re
from dataclasses import replace

import pandas as pd

from uncoupled.files.errors import InputError, shown
from uncoupled.files.spelling import is_number
from uncoupled.files.tables.records import read_frame
from uncoupled.files.tables.table import Table

_FORMAT = "typed"
_PERCENTILE_COLUMNS = ["percentile", "value"]
_BRACKET_COLUMNS = ["bracket", "count"]
_PERCENTILE = re.compile(r"[pqd][\d.]+|[\d.]+(%|th)|min|median|max", re.IGNORECASE)


def is_typed(source: str) -> bool:
    """Whether the text holds figures, and is not the name of a file."""
    # Unlike `Path.exists`, `os.access` accepts a text that is too long to be a file's name.
    return "=" in source and "/" not in source and not os.access(source, os.F_OK)


def read_figures(figures: str) -> Table:
    """The table that would hold these figures."""
    rows = []
    for figure in re.split("[,;]", figures.strip(",; ")):
        label, _, value = (part.strip() for part in figure.rpartition("="))
        if not label or is_number(label) or not is_number(value):
            raise InputError(
                f"The marginal {shown(figures)} is neither a file nor a list of figures. Type"
                " percentiles like p10=12000,p50=22000,p90=48000, or brackets with counts like"
                " 0-10=13,10-50=61,50+=26. Use no commas within a number."
            )
        rows.append((label, value))
    are_percentiles = all(_PERCENTILE.fullmatch(label) for label, _ in rows)
    frame = pd.DataFrame(rows, columns=_PERCENTILE_COLUMNS if are_percentiles else _BRACKET_COLUMNS)
    return replace(read_frame(frame, "the figures", _FORMAT), unit="figure")


def typed_brackets(table: Table) -> list[str]:
    """The columns of brackets, if that is what was typed. Their labels alone might not show it."""
    is_brackets = table.format == _FORMAT and table.columns == _BRACKET_COLUMNS
    return table.columns if is_brackets else []
