"""Weighted regressions, each returning its fit and its out-of-fold predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.tree import ExtraTreeRegressor

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.means.base import Score

MAX_LEAVES = 10_000
FEATURE_SHARE = 0.7
# One-hot columns split off a level at a time: without these limits, hundreds of them take many minutes.
MAX_CANDIDATES = 24
MAX_DEPTH = 40
N_TREES = 60
TREE_FOLDS = 6


@dataclass(frozen=True)
class Average:
    models: list[Any]

    def __call__(self, X: Floats) -> Floats:
        return np.mean([np.ravel(model.predict(X)) for model in self.models], axis=0)


@dataclass(frozen=True)
class Forest:
    trees: list[ExtraTreeRegressor]

    def __call__(self, X: Floats) -> Floats:
        rows = np.ascontiguousarray(X, dtype=np.float32)
        return np.mean([tree.predict(rows, check_input=False) for tree in self.trees], axis=0)


def fit_trees(X: Floats, targets: Floats, weights: Floats, leaf: int, seed: int) -> tuple[Score, Floats]:
    """Extra trees, each without one fold of the items. So all items are left out equally often."""
    rows, random = np.ascontiguousarray(X, dtype=np.float32), np.random.RandomState(seed)
    trees, held_out = [], np.zeros(len(X))
    with config_context(skip_parameter_validation=True):
        for _ in range(N_TREES // TREE_FOLDS):
            folds = random.permutation(len(X)) % TREE_FOLDS
            for fold in range(TREE_FOLDS):
                out = folds == fold
                tree = ExtraTreeRegressor(
                    max_features=min(max(int(FEATURE_SHARE * X.shape[1]), 1), MAX_CANDIDATES),
                    max_depth=MAX_DEPTH,
                    min_samples_leaf=leaf + len(X) // MAX_LEAVES,
                    random_state=random,
                )
                trees.append(tree.fit(rows, targets, weights * ~out, check_input=False))
                held_out[out] += tree.predict(rows[out], check_input=False)
    return Forest(trees), held_out / (N_TREES // TREE_FOLDS)


def fit_by_folds(
    regressor: Any, X: Floats, targets: Floats, weights: Floats, n_folds: int, seed: int
) -> tuple[Score, Floats]:
    """A clone without each fold. Their average is the fit."""
    models, held_out = [], np.empty(len(X))
    for fold in range(min(n_folds, len(X))):
        out = np.arange(len(X)) % n_folds == fold
        model = clone(regressor)
        unseeded = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
        model.set_params(**dict.fromkeys(unseeded, seed))
        model.fit(X[~out], targets[~out], **{weight_keyword(model)[0]: weights[~out]})
        held_out[out] = np.ravel(model.predict(X[out]))
        models.append(model)
    return Average(models), held_out


def weight_keyword(regressor: Any) -> tuple[str, Any]:
    """The keyword by which `fit` takes sample weights, and the estimator that gets them."""
    if not isinstance(regressor, Pipeline):
        return "sample_weight", regressor
    name, last = regressor.steps[-1]
    keyword, final = weight_keyword(last)
    return f"{name}__{keyword}", final
