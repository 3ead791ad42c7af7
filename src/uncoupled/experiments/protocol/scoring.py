"""Fitting one method to one trial and scoring it. This file alone decides what a method sees."""

import inspect
import logging
import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.experiments.common import Config, call, instantiated, resolve
from uncoupled.experiments.protocol.metrics import METRICS, mse, r2
from uncoupled.experiments.protocol.trial import Labels, Trial, stream
from uncoupled.marginals.kde import KDEMarginal

log = logging.getLogger(__name__)


def score(
    method: Config,
    trial: Trial,
    labels: Labels,
    seed: int,
    coverage: float | None,
    metrics: Sequence[Config] = (),
) -> Config:
    """The metrics; with a `coverage`, also the intervals and the leak of a method that has them."""
    model = build(method, seed)
    given = {} if method["supervised"] else _uncoupled_inputs(method, trial)
    start = time.process_time()  # After the imports that building the model and its marginal brings about.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        # Copies, since other fits share these arrays, and a user's method may write to them.
        model.fit(trial.X.copy(), *[labels.train.copy()] * method["supervised"], **given)
        predicted = _finite(model.predict(trial.X_test.copy())).reshape(labels.test.shape)
    scores: Config = {"seconds": time.process_time() - start}
    for warning in caught:
        log.warning("%s: %s", warning.category.__name__, warning.message)
    scores["converged"] = all(warning.category.__name__ != "ConvergenceWarning" for warning in caught)

    scores |= {name: float(_finite(metric(labels.test, predicted))) for name, metric in METRICS.items()}
    for metric in metrics:
        value = resolve(metric["import"])(labels.test.copy(), predicted.copy(), **metric.get("params", {}))
        scores[metric["name"]] = float(_finite(value, f"the metric {metric['name']} is not finite"))
    if coverage and hasattr(model, "predict_interval"):
        lower, upper = _finite(model.predict_interval(trial.X_test.copy(), coverage=coverage)).T
        scores["coverage"] = np.mean((lower <= labels.test) & (labels.test <= upper))
        scores["width"] = np.mean(upper - lower)
    if coverage and hasattr(model, "estimate_items"):
        items = _finite(model.estimate_items()).reshape(labels.train.shape)
        scores["leak"] = 1 - mse(labels.train, items) / labels.train.var()
        scores["own_leak"] = scores["leak"] - r2(labels.test, predicted)
    return scores | {name: getattr(model, f"{name}_", None) for name in ("accuracy", "flip_rate")}


def build(method: Config, seed: int) -> Any:
    """The model. It and the estimators among its parameters get a seed, unless the config sets theirs."""
    return instantiated(_seeded(method, int(stream(seed, "fit").integers(2**31))))


def _seeded(declared: Any, random_state: int) -> Any:
    if not isinstance(declared, dict) or "import" not in declared:
        return declared
    params = {key: _seeded(value, random_state) for key, value in declared.get("params", {}).items()}
    seed = {"random_state": random_state} if takes(declared, "random_state") else {}
    return declared | {"params": seed | params}


def takes(declared: Config, parameter: str) -> bool:
    return parameter in inspect.signature(resolve(declared["import"])).parameters


def varied(method: Config, params: Config) -> Config:
    """The method with those `params` set that it takes. `regressor.params.alpha` reaches inside one."""
    for name, value in params.items():
        method = _with_parameter(method, name.split(".params."), value)
    return method


def _with_parameter(declared: Any, path: list[str], value: Any) -> Any:
    if not isinstance(declared, dict) or "import" not in declared:
        return declared
    params, (name, *inner) = declared.get("params", {}), path
    if name not in params and (inner or not takes(declared, name)):
        return declared
    return declared | {
        "params": params | {name: _with_parameter(params[name], inner, value) if inner else value}
    }


def marginal_for(method: Config, trial: Trial) -> Any:
    if method["marginal"] == "sample":
        return trial.targets.copy()
    if method["marginal"] != "kde":
        return call(method["marginal"], trial.targets.copy())
    return trial.exact_marginal or KDEMarginal(trial.targets, bandwidth=trial.bandwidth)


def _uncoupled_inputs(method: Config, trial: Trial) -> Config:
    comparisons: Any = trial.pairs.copy()
    if trial.ties is not None:
        from uncoupled.comparisons import Comparisons  # It loads pandas, which a user's method may not need.

        comparisons = Comparisons(comparisons, ties=trial.ties)
    return {"comparisons": comparisons, "marginal": marginal_for(method, trial)}


def _finite(values: Any, problem: str = "its predictions are not all finite") -> Floats:
    if not np.isfinite(values).all():
        raise ValueError(problem)
    return np.asarray(values, dtype=float)
