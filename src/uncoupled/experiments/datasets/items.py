"""The form that every dataset has once it is read, whatever its file looked like."""

from collections.abc import Collection
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.comparisons import Comparisons
from uncoupled.ids import among_rows


class Items(NamedTuple):
    """A dataset with a row for each item, and its verdicts if it is a survey."""

    table: pd.DataFrame
    """Numbers, with the target last."""
    dropped: int
    """How many rows were dropped for a missing value."""
    file_rows: Indices
    """Which data row of the original file each row is, counted from 0."""
    comparisons: Comparisons | None = None
    """A survey's verdicts, by row position."""
    groups: Any = None
    """Each row's group, where a survey holds out whole groups."""

    def as_survey(self, comparisons: Comparisons, groups: Any = None) -> Self:
        """Add verdicts, whose ids are those of the table's index. Any others are left out."""
        ids = self.table.index
        kept, _ = among_rows(comparisons, ids)
        return self._replace(comparisons=kept, groups=None if groups is None else groups.loc[ids])


def numeric_table(frame: pd.DataFrame, target: str | None, one_hot: Collection[str] = ()) -> Items:
    """Drop the rows with a missing value, encode the `one_hot` columns, and put the target last."""
    is_complete = frame.notna().all(axis=1).to_numpy()
    complete = frame[is_complete]
    features = [
        pd.get_dummies(complete[name], prefix=name) if name in one_hot else complete[name]
        for name in complete.columns.drop(target)
    ]
    table = pd.concat([*features, complete[target]], axis=1).astype(float)
    return Items(table, dropped=len(frame) - len(complete), file_rows=np.flatnonzero(is_complete))
