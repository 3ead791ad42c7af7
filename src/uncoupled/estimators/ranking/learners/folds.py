"""Cross-fitting, which gets held-out predictions from any scikit-learn regressor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from uncoupled.arrays import Floats


@dataclass(frozen=True)
class FoldAverage:
    """The mean prediction of models that were each fitted without one fold."""

    models: list[Any]

    def __call__(self, X: Floats) -> Floats:
        """Predict each row of X."""
        return np.mean([np.ravel(model.predict(X)) for model in self.models], axis=0)


def fit_by_folds(
    regressor: Any, X: Floats, targets: Floats, weights: Floats, n_folds: int, seed: int
) -> tuple[FoldAverage, Floats]:
    """Fit a clone without each fold, and return their average and the out-of-fold predictions.

    Row i is in fold i mod `n_folds`. X may be a sparse matrix, if the regressor takes one.
    """
    n_items = len(targets)
    folds = np.arange(n_items) % n_folds
    keyword, _ = weight_keyword(regressor)
    models = []
    held_out = np.empty(n_items)
    for fold in range(min(n_folds, n_items)):
        test = folds == fold
        train = ~test
        model = _seeded_clone(regressor, seed + fold)
        model.fit(X[train], targets[train], **{keyword: weights[train]})
        held_out[test] = np.ravel(model.predict(X[test]))
        models.append(model)
    return FoldAverage(models), held_out


def weight_keyword(regressor: Any) -> tuple[str, Any]:
    """The keyword by which `fit` takes sample weights, and the estimator that gets them."""
    if not isinstance(regressor, Pipeline):
        return "sample_weight", regressor
    name, last_step = regressor.steps[-1]
    keyword, estimator = weight_keyword(last_step)
    return f"{name}__{keyword}", estimator


def _seeded_clone(regressor: Any, seed: int) -> Any:
    """A clone in which every `random_state` that was None is `seed`."""
    model = clone(regressor)
    for name, value in model.get_params().items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: seed})
    return model
