"""Weighted regressions, each returning its fit and its out-of-fold predictions."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.pipeline import Pipeline

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.fitted import Score
from uncoupled.estimators.latent.linear import LinearScore

MAX_LEAVES = 10_000
FEATURES = 0.5
LEAF = 1


class Average(NamedTuple):
    models: list[Any]

    def __call__(self, X: Floats) -> Floats:
        return sum(np.ravel(model.predict(X)) for model in self.models) / len(self.models)


def fit_ridge(X: Floats, targets: Floats, weights: Floats) -> tuple[Score, Floats]:
    """The penalty with the least leave-one-out error."""
    centre = weights @ X / weights.sum()
    centred = X - centre
    variances, axes = np.linalg.eigh((centred.T * weights) @ centred)
    rotated = centred @ axes
    shrinkage = 1 / (variances[:, None] + np.geomspace(1e-2, 1e4, 13))
    coefs = (weights * targets @ rotated)[:, None] * shrinkage
    leverages = weights[:, None] * (rotated**2 @ shrinkage)
    errors = (targets[:, None] - rotated @ coefs) / (1 - leverages)
    best = np.argmin(weights @ errors**2)
    coef = axes @ coefs[:, best]
    return LinearScore(-centre @ coef, coef), targets - errors[:, best]


def fit_trees(X: Floats, targets: Floats, weights: Floats, n_trees: int, seed: int) -> tuple[Score, Floats]:
    """Extra trees, out of bag."""
    forest = ExtraTreesRegressor(
        n_trees,
        bootstrap=True,
        oob_score=True,
        max_features=FEATURES,
        min_samples_leaf=LEAF + len(X) // MAX_LEAVES,
        random_state=seed,
    )
    forest.fit(X, targets, weights)
    return Average([forest]), forest.oob_prediction_


def fit_by_folds(
    regressor: Any, X: Floats, targets: Floats, weights: Floats, folds: Indices, seed: int
) -> tuple[Score, Floats]:
    """A clone without each fold. Their average is the fit."""
    models, held_out = [], np.empty(len(X))
    for fold in np.unique(folds):
        out = folds == fold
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
