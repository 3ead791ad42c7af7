"""Any scikit-learn regressor as a learner, which gives out-of-fold predictions beside its fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.learners import Score


@dataclass(frozen=True)
class Average:
    models: list[Any]

    def __call__(self, X: Floats) -> Floats:
        return np.mean([np.ravel(model.predict(X)) for model in self.models], axis=0)


def fit_by_folds(
    regressor: Any, X: Floats, targets: Floats, weights: Floats, n_folds: int, seed: int
) -> tuple[Score, Floats]:
    """A clone without each fold. Their average is the fit."""
    models, held_out = [], np.empty(len(X))
    for fold in range(min(n_folds, len(X))):
        out = np.arange(len(X)) % n_folds == fold
        model = clone(regressor)
        unseeded = [
            k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
        ]
        model.set_params(**dict.fromkeys(unseeded, seed + fold))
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
