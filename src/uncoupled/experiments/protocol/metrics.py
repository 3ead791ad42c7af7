"""The metrics that every fit records, as functions of the true and the predicted targets."""

import numpy as np

from uncoupled.arrays import Floats


def mse(truth: Floats, predicted: Floats) -> float:
    return float(np.mean((predicted - truth) ** 2))


def mae(truth: Floats, predicted: Floats) -> float:
    return float(np.mean(np.abs(predicted - truth)))


def r2(truth: Floats, predicted: Floats) -> float:
    """As in scikit-learn, it is 0 where the truth is constant."""
    return 1 - mse(truth, predicted) / truth.var() if truth.var() else 0.0


def spearman(truth: Floats, predicted: Floats) -> float:
    """It is 0 where either side is constant."""
    first, second = _centred_ranks(truth), _centred_ranks(predicted)
    return float(first @ second / (np.sqrt((first @ first) * (second @ second)) or 1))


def _centred_ranks(values: Floats) -> Floats:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[which] - len(values) / 2


METRICS = {"mse": mse, "mae": mae, "r2": r2, "spearman": spearman}
