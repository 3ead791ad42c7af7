"""The reasons for an item's estimate are the features that move it most.

A feature's effect is the item's estimate, less the estimate that it would get if that feature alone
were at its mean over the fitted items. The effects are in the target's units. The marginal bends
the scale, so they need not add up to the item's distance from the average.
"""

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.saved.contents import Contents
from uncoupled.files.features import column_slices
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table

N_REASONS = 3
STEP = 0.05  # Slopes are measured over this share of each column's range.


def find_reasons(contents: Contents, table: Table, X: Floats) -> pd.DataFrame:
    """For each item, the columns `reason_1`, `effect_1` and so on, the largest effect first.

    A reason is a text such as "rooms: 1". `X` is the table, encoded.
    """
    features = _strongest_features(contents, X)
    effects = np.column_stack([_effects(contents, X, chosen) for chosen in features.T])
    order = np.argsort(-np.abs(effects), axis=1, kind="stable")
    features = np.take_along_axis(features, order, axis=1)
    effects = np.take_along_axis(effects, order, axis=1)

    reasons = pd.DataFrame()
    for place in range(features.shape[1]):
        texts = _describe(contents, table, features[:, place])
        reasons[f"reason_{place + 1}"] = np.where(effects[:, place] == 0, "", texts)
        reasons[f"effect_{place + 1}"] = effects[:, place]
    return reasons


def _strongest_features(contents: Contents, X: Floats) -> Indices:
    """For each row, the positions of the features that move its normal score most."""
    slopes = _slopes(contents)
    deviations = np.clip(X, *contents.predictor.bounds) - contents.means
    terms = np.column_stack(
        [deviations[:, columns] @ slopes[columns] for columns in column_slices(contents.encoders)]
    )
    return np.argsort(-np.abs(terms), axis=1, kind="stable")[:, :N_REASONS]


def _slopes(contents: Contents) -> Floats:
    """The slope of the target's normal score in each column of X, at the mean row."""
    widths = contents.ranges.high - contents.ranges.low
    steps = np.where(widths > 0, STEP * widths, 1)
    above = contents.predictor.truth(contents.means + np.diag(steps)).means
    below = contents.predictor.truth(contents.means - np.diag(steps)).means
    return (above - below) / (2 * steps)


def _effects(contents: Contents, X: Floats, features: Indices) -> Floats:
    """The effect on each row of one feature, which `features` names for that row."""
    at_mean = X.copy()
    for feature, columns in enumerate(column_slices(contents.encoders)):
        at_mean[features == feature, columns] = contents.means[columns]
    return contents.predictor.means(X) - contents.predictor.means(at_mean)


def _describe(contents: Contents, table: Table, features: Indices) -> Texts:
    """The name of one feature of each row, with the row's cell as it was written."""
    texts = np.empty(len(features), dtype=object)
    for feature in np.unique(features):
        column = contents.encoders[feature].column
        rows = features == feature
        texts[rows] = [f"{column}: {cell or '(empty)'}" for cell in table.select(rows).text(column)]
    return texts
