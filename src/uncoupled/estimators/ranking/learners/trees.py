"""The two tree models of the default ensemble: extra trees, and histogram boosting."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.learners.folds import fit_by_folds
from uncoupled.estimators.ranking.learners.inputs import Inputs
from uncoupled.estimators.ranking.learners.stacking import Member

FOREST_FOLDS = 8
LABELS_PER_LEAF = 0.3  # A leaf holds items whose weights sum to about this,
MAX_LEAF_ITEMS = 20  # but light weights never ask for more items than this.
MAX_LEAVES = 10_000  # In a tree. It bounds the size of a fitted model.
SPLIT_FEATURE_SHARE = 0.7  # Of the features, that each split tries.
# These two bound the time on wide tables.
MAX_SPLIT_FEATURES = 24
MAX_DEPTH = 40

BOOSTING_FOLDS = 4
MIN_BOOSTING_STEPS = 80
ITEMS_PER_BOOSTING_STEP = 200
BINS_PER_SD = 40
MAX_BIN = 127  # Boosting skips its slow weighted quantiles on columns of at most 255 values.


def leaf_size(weights: Floats) -> int:
    """The fewest items in a leaf of the forest. The less is known of each item, the more."""
    for_noise = int(np.clip(round(LABELS_PER_LEAF / weights.mean()), 1, MAX_LEAF_ITEMS))
    return for_noise + len(weights) // MAX_LEAVES


# On small tables, scikit-learn's checks take as long as the fits.
@config_context(assume_finite=True, skip_parameter_validation=True)
def fit_forest(
    inputs: Inputs, targets: Floats, weights: Floats, trees_per_fold: int, leaf: int, seed: int
) -> Member:
    """Cross-fit extra trees with at least `leaf` items in each leaf."""
    n_features = inputs.features.shape[1]
    forest = ExtraTreesRegressor(
        n_estimators=trees_per_fold,
        min_samples_leaf=leaf,
        max_features=int(np.clip(SPLIT_FEATURE_SHARE * n_features, 1, MAX_SPLIT_FEATURES)),
        max_depth=MAX_DEPTH,
    )
    score, held_out = fit_by_folds(forest, inputs.features, targets, weights, FOREST_FOLDS, seed)
    return Member(score, held_out, inputs.transform)


def fit_boosting(inputs: Inputs, targets: Floats, weights: Floats, seed: int) -> Member:
    """Cross-fit histogram boosting, with more steps for more items."""
    boosting = HistGradientBoostingRegressor(
        max_iter=max(MIN_BOOSTING_STEPS, len(targets) // ITEMS_PER_BOOSTING_STEP),
        learning_rate=0.2,
        max_leaf_nodes=16,
        min_samples_leaf=8,
        max_features=0.5,
        early_stopping=False,
    )
    bins = _bins(inputs.features)
    score, held_out = fit_by_folds(boosting, bins, targets, weights, BOOSTING_FOLDS, seed)
    return Member(score, held_out, _Binned(inputs.transform))


def _bins(features: Floats) -> Floats:
    return np.clip(np.round(features * BINS_PER_SD), -MAX_BIN, MAX_BIN)


@dataclass(frozen=True)
class _Binned:
    """A transform followed by binning. Unlike a closure, it can be pickled."""

    transform: Callable[[Floats], Floats]

    def __call__(self, X: Floats) -> Floats:
        return _bins(self.transform(X))
