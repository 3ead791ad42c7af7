"""The metrics, and the scoring of a fitted model. Every fit records all that apply to it.

"Add a metric" in docs/researchers.md shows how to add one, from a config or in `METRICS` below.
"""

import time
from typing import Any, NamedTuple

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.common import Record
from uncoupled.experiments.protocol.trial import Labels, Trial
from uncoupled.experiments.settings.model import Condition, Metric


def mse(truth: Floats, predicted: Floats) -> float:
    """The mean squared error, which Table 1 shows."""
    return float(np.mean((predicted - truth) ** 2))


def mae(truth: Floats, predicted: Floats) -> float:
    """The mean absolute error."""
    return float(np.mean(np.abs(predicted - truth)))


def r2(truth: Floats, predicted: Floats) -> float:
    """The share of the variance that is explained. It is 0 where the truth is constant."""
    variance = truth.var()
    return 1 - mse(truth, predicted) / variance if variance else 0.0


def spearman(truth: Floats, predicted: Floats) -> float:
    """The correlation of the ranks. It is 0 where either side is constant."""
    first = _centred_ranks(truth)
    second = _centred_ranks(predicted)
    norms = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / (norms or 1))


def _centred_ranks(values: Floats) -> Floats:
    """Ranks with a mean of 0. Equal values share their mean rank."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    mid_ranks = np.cumsum(counts) - counts / 2
    return mid_ranks[position] - len(values) / 2


METRICS = {"mse": mse, "mae": mae, "r2": r2, "spearman": spearman}


def interval_score(truth: Floats, lower: Floats, upper: Floats, coverage: float) -> float:
    """The intervals' mean width, plus a penalty for each miss (Gneiting and Raftery, 2007).

    The true quantiles minimise it.
    """
    misses = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
    return float(np.mean(upper - lower + 2 / (1 - coverage) * misses))


def perfect_and_poor(metric: Metric) -> tuple[float, float]:
    """A metric's values for a perfect fit and for a poor one, which show whether more is better."""
    truth = np.linspace(1, 2, 20)
    perfect = metric(truth.copy(), truth.copy())
    poor = metric(truth.copy(), 2 * truth[::-1])
    return float(perfect), float(poor)


class Predictions(NamedTuple):
    """The rows that were scored, with their true and their predicted targets."""

    rows: Indices
    """Positions among the trial's test rows."""
    truth: Floats
    predicted: Floats


def score(
    model: Any,
    trial: Trial,
    labels: Labels,
    condition: Condition,
    own_metrics: list[Metric],
    *,
    is_synthetic: bool,
) -> tuple[Record, Predictions]:
    """A fitted model's scores, and the predictions behind them.

    `seconds` is the time to predict. Intervals and leaks are not scored on synthetic data.
    """
    # A survey's compared items are the training rows, of which a model may have estimates.
    by_item = condition.scored == "compared" and hasattr(model, "estimate_items")
    start = time.process_time()
    rows = _scored_rows(trial, labels, condition)
    estimates = model.estimate_items() if by_item else model.predict(np.copy(trial.X_test))
    predicted = _finite(estimates).reshape(labels.test.shape)[rows]
    truth = labels.test[rows]
    scores: Record = {"seconds": time.process_time() - start}

    metrics = METRICS | {metric.name: metric for metric in own_metrics}
    for name, metric in metrics.items():
        value = metric(truth.copy(), predicted.copy())
        scores[name] = float(_finite(value, f"its {name} is not finite"))
    if not is_synthetic:
        intervals = _intervals(model, trial, condition.coverage, by_item=by_item)
        if intervals is not None:
            scores |= _score_intervals(truth, intervals[rows], condition.coverage)
        if condition.scored == "new" and hasattr(model, "estimate_items"):
            scores |= _score_leak(model, labels.train, test_r2=scores["r2"])
    scores["accuracy"] = getattr(model, "accuracy_", None)
    scores["flip_rate"] = getattr(model, "flip_rate_", None)
    return scores, Predictions(rows, truth, predicted)


def _scored_rows(trial: Trial, labels: Labels, condition: Condition) -> Indices:
    """All held-out rows, or else the items that were compared and whose values were not known."""
    if condition.scored == "new":
        return np.arange(len(labels.test))
    return np.setdiff1d(trial.pairs, list(trial.known))


def _intervals(model: Any, trial: Trial, coverage: float, *, by_item: bool) -> Floats | None:
    """The (n, 2) bounds for the test rows, if the model gives any."""
    if by_item and getattr(model, "item_intervals", None):
        return _finite(model.item_intervals(coverage=coverage))
    if not by_item and getattr(model, "predict_interval", None):
        return _finite(model.predict_interval(np.copy(trial.X_test), coverage=coverage))
    return None


def _score_intervals(truth: Floats, intervals: Floats, coverage: float) -> Record:
    lower, upper = intervals.T
    return {
        "coverage": np.mean((lower <= truth) & (truth <= upper)),
        "width": np.mean(upper - lower),
        "interval_score": interval_score(truth, lower, upper, coverage),
    }


def _score_leak(model: Any, train_labels: Floats, test_r2: float) -> Record:
    """How much the model recovers of the training rows' own targets, and how much of it is new."""
    estimates = _finite(model.estimate_items()).reshape(train_labels.shape)
    leak = r2(train_labels, estimates)
    return {"leak": leak, "own_leak": leak - test_r2}


def _finite(values: Any, problem: str = "its predictions are not all finite") -> Floats:
    if not np.isfinite(values).all():
        raise ValueError(problem)
    return np.asarray(values, dtype=float)


def has_copy(X_test: Floats, X: Floats) -> np.ndarray:
    """For each test row, whether a training row has exactly its features."""
    training_rows = set(_rows_as_bytes(X))
    return np.array([row in training_rows for row in _rows_as_bytes(X_test)], dtype=bool)


def _rows_as_bytes(X: Floats) -> list[bytes]:
    whole_row = f"V{X.itemsize * X.shape[1]}"  # A dtype that takes a row for one value.
    return list(np.ascontiguousarray(X).view(whole_row).ravel().tolist())


def score_without_copies(predictions: Predictions, is_copy: np.ndarray) -> Record:
    """The share of the test rows that are copies of training rows, and the MSE on the others.

    A flexible method can score well on a copy without generalising.
    """
    if is_copy.all():
        return {"copies": 1.0}
    error = mse(predictions.truth[~is_copy], predictions.predicted[~is_copy])
    return {"copies": is_copy.mean(), "mse_no_copies": error}
