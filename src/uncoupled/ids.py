"""Matching the ids that comparisons hold to the rows of X, by way of X's index."""

import warnings
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from uncoupled.arrays import Indices
from uncoupled.comparisons import Comparisons


def index_of(X: Any) -> pd.Index:
    """The ids of X's rows, which only a pandas object has."""
    if not isinstance(getattr(X, "index", None), pd.Index):
        raise ValueError(
            "The comparisons hold ids, so X must be a pandas DataFrame with the ids as its index. "
            'To keep the index through a Pipeline, call its set_output(transform="pandas").'
        )
    return X.index


def find_rows(ids: ArrayLike, index: pd.Index) -> Indices:
    """Each id's position in `index`, or −1 if it is not there.

    Files hold ids as text, so "7", "007" and "7.0" all find the number 7.
    """
    wanted = pd.Index(ids, dtype=object, tupleize_cols=False)
    numeric = _are_numbers(wanted) or _are_numbers(index)
    row_ids = _as_text(index, numeric=numeric)
    if row_ids.has_duplicates:
        repeated = row_ids[row_ids.duplicated()]
        raise ValueError(
            f"X's index has the id {repeated[0]!r} more than once. "
            "Give each item one row, with an id of its own."
        )
    rows = row_ids.get_indexer(_as_text(wanted, numeric=numeric))
    return np.asarray(rows, dtype=np.intp)


def among_rows(comparisons: Comparisons, index: pd.Index) -> tuple[Comparisons, bool]:
    """Keep the comparisons whose two items are both in `index`.

    Returns
    -------
    comparisons : Comparisons
        Those that were kept. Their pairs are positions in `index`, and they have no ids.
    any_left_out : bool
        Whether any comparison was left out.
    """
    assert comparisons.ids is not None
    rows = find_rows(comparisons.ids, index)
    pairs = rows[comparisons.pairs]
    kept = (pairs >= 0).all(axis=1)
    if not comparisons.weights[kept].any():
        raise ValueError(
            f"No comparison is between two of X's {len(index)} rows. The comparisons have ids such"
            f" as {comparisons.ids[:3].tolist()}, and X's index has {index[:3].tolist()}. If the"
            " ids are in a column, make it the index with set_index. In cross-validation, use"
            " fewer folds."
        )
    # Ids outside X are normal in cross-validation, so only two patterns of them get a warning.
    if (rows < 0).any():
        unknown = pd.Index(comparisons.ids[rows < 0], tupleize_cols=False)
        uncompared = index.delete(rows[rows >= 0])
        mistake = _off_by_one(unknown, uncompared, index) or _misspelling(unknown, uncompared)
        if mistake:
            warnings.warn(mistake, stacklevel=4)
    return comparisons._with(pairs, kept, ids=None), not kept.all()


def warn_of_unknown_ids(unknown: Collection[Any], lost: str, stacklevel: int) -> None:
    """Say what a fit leaves out because X has no row for it.

    Parameters
    ----------
    unknown : ids
        Those that are not in X's index.
    lost : str
        What is left out, such as "3 of the 40 comparisons".
    stacklevel : int
        As the caller would pass it to `warnings.warn`.
    """
    examples = ", ".join(repr(str(name)) for name in islice(unknown, 3))
    warnings.warn(
        f"X lacks {len(unknown):,} of the ids, such as {examples}, so {lost} were left out. Add"
        " those items to X, or correct the ids. If you left them out on purpose, as in"
        " cross-validation, call warnings.filterwarnings('ignore', 'X lacks').",
        stacklevel=stacklevel + 1,
    )


def _off_by_one(unknown: pd.Index, uncompared: pd.Index, index: pd.Index) -> str | None:
    """A warning, if the ids seem to count from 1 while X's index counts from 0."""
    n_rows = len(index)
    if not index.equals(pd.RangeIndex(n_rows)) or 0 not in uncompared:
        return None
    is_only_n_unknown = find_rows(unknown, pd.Index([n_rows])).tolist() == [0]
    if not is_only_n_unknown:
        return None
    return (
        f"The ids run from 1 to {n_rows}, but X's index runs from 0 to {n_rows - 1}, so each"
        " comparison may be matched to the wrong rows. Make the ids X's index with set_index."
    )


def _misspelling(unknown: pd.Index, uncompared: pd.Index) -> str | None:
    """A warning, if an unknown id is an uncompared row's, but for letter case or zeros."""
    unknown_keys = _as_text(unknown, numeric=True).str.casefold()
    uncompared_keys = _as_text(uncompared, numeric=True).str.casefold()
    misspelled = unknown_keys.isin(uncompared_keys)
    if not misspelled.any():
        return None
    first = misspelled.argmax()
    spellings_in_index = uncompared[uncompared_keys == unknown_keys[first]]
    return (
        f"The comparisons of {unknown[first]!r} were left out, since X's index spells that id"
        f" {spellings_in_index[0]!r}. Use one spelling: {misspelled.sum()} of the ids differ only"
        " in letter case or zeros."
    )


def _are_numbers(ids: pd.Index) -> bool:
    return ids.inferred_type in ("integer", "floating", "mixed-integer-float")


def _as_text(ids: pd.Index, *, numeric: bool) -> pd.Index:
    """The ids as text. If `numeric`, whole numbers lose any leading zeros and any ".0".

    Numbers are compared as text too, since a long id does not survive conversion to a float.
    """
    text = ids.to_flat_index().astype(str).str.strip()
    # pandas writes midnight with or without its time, depending on the other dates.
    text = text.str.removesuffix(" 00:00:00")
    if numeric:
        return text.str.replace(r"^0*(\d+)(?:\.0*)?$", r"\1", regex=True)
    return text
