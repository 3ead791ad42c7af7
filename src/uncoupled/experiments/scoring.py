"""Fitting one method to trials and scoring it. This file alone decides what a method sees."""

import csv
import inspect
import logging
import time
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.atomic import replacing
from uncoupled.experiments.common import RUN_COLUMNS, Config, WorkflowProblem, call, resolve
from uncoupled.experiments.protocol import Labels, Trial, stream
from uncoupled.marginals.kde import KDEMarginal

log = logging.getLogger(__name__)


def score_all(
    trials: Iterable[tuple[int, Trial, Labels]],
    *,
    dataset: str,
    label: str,
    method: Config,
    conditions: dict[str, Config],
    coverage: float | None,
    out: Path,
) -> None:
    """Write a row for each trial, or nothing if any fit fails."""
    rows, seen, scores = [], None, {}
    for seed, trial, labels in trials:
        name = f"dataset {dataset}, method {label}, seed {seed}, setting {trial.setting}"
        # The comparisons mean nothing to a supervised method, so one fit serves all of a seed's settings.
        if not method["supervised"] or seen != (seed, len(trial.X)):
            seen, start = (seed, len(trial.X)), time.process_time()
            try:
                scores = score(method, trial, labels, seed, coverage)
            except Exception as error:
                raise WorkflowProblem(
                    f"The fit failed for {name}: {type(error).__name__}: {error}"
                ) from error
            log.info("%s: MSE %.6g, %.4f CPU-seconds", name, scores["mse"], time.process_time() - start)
        sizes = {"n_pairs": len(trial.pairs), "n_targets": len(trial.targets)}
        keys = {"dataset": dataset, "method": label, "setting": trial.setting, "seed": seed}
        rows.append(conditions[trial.setting] | sizes | keys | scores)
    with replacing(out) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, RUN_COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def score(method: Config, trial: Trial, labels: Labels, seed: int, coverage: float | None) -> dict[str, Any]:
    """The test MSE; with a `coverage`, also the intervals and the leak of a method that has them."""
    model = build(method, seed)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        # Copies, since the next setting may share these arrays, and a user's method may write to them.
        if method["supervised"]:
            model.fit(trial.X.copy(), labels.train.copy())
        else:
            model.fit(trial.X.copy(), comparisons=trial.pairs, marginal=marginal_for(method, trial))
    for warning in caught:
        log.warning("%s: %s", warning.category.__name__, warning.message)

    scores = {
        "mse": _mse(model.predict(trial.X_test.copy()), labels.test),
        "converged": all(warning.category.__name__ != "ConvergenceWarning" for warning in caught),
    }
    if coverage and hasattr(model, "predict_interval"):
        lower, upper = _finite(model.predict_interval(trial.X_test, coverage=coverage)).T
        scores["coverage"] = np.mean((lower <= labels.test) & (labels.test <= upper))
        scores["width"] = np.mean(upper - lower)
    if coverage and hasattr(model, "estimate_items"):
        scores["leak"] = 1 - _mse(model.estimate_items(), labels.train) / labels.train.var()
    return scores | {name: getattr(model, f"{name}_", None) for name in ("accuracy", "flip_rate")}


def build(method: Config, seed: int) -> Any:
    factory = resolve(method["import"])
    takes_seed = "random_state" in inspect.signature(factory).parameters
    seeded = {"random_state": int(stream(seed, "fit").integers(2**31))} if takes_seed else {}
    return factory(**seeded | method["params"])


def marginal_for(method: Config, trial: Trial) -> Any:
    if method["marginal"] == "sample":
        return trial.targets.copy()
    if method["marginal"] != "kde":
        return call(method["marginal"], trial.targets.copy())
    return trial.exact_marginal or KDEMarginal(trial.targets, bandwidth=trial.bandwidth)


def _mse(predictions: Floats, truth: Floats) -> float:
    return float(_finite(np.mean((_finite(predictions).reshape(truth.shape) - truth) ** 2)))


def _finite(values: Any) -> Floats:
    if not np.isfinite(values).all():
        raise ValueError("its predictions are not all finite")
    return np.asarray(values, dtype=float)
