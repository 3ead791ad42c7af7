"""Copies of a row of X, which are often the same item twice."""

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices

MAX_COINCIDENCES = 0.1  # The number of rows that are expected to equal a copy by chance.


def find_copies(X: Floats) -> Indices:
    """A number for each row, counted in order of appearance, and shared by the copies of a row.

    Equal rows are copies if their values are too rare to have met by coincidence. Where features
    take few values, different items have equal rows, and so will new ones.
    """
    labels = pd.factorize(row_hashes(X))[0]
    if labels.max() + 1 == len(X):
        return labels
    log_coincidences = np.full(len(X), np.log(len(X)))
    for column in X.T:
        values = pd.factorize(column)[0]
        log_coincidences += np.log(np.bincount(values) / len(X))[values]
    is_rare = log_coincidences < np.log(MAX_COINCIDENCES)
    own_labels = -1 - np.arange(len(X))
    return pd.factorize(np.where(is_rare, labels, own_labels))[0]


def row_hashes(X: Floats) -> Indices:
    """A number for each row, which is equal for equal rows."""
    rows = pd.DataFrame(X + 0.0)  # The sum turns −0 into 0.
    return pd.util.hash_pandas_object(rows, index=False).to_numpy().view(np.intp)
