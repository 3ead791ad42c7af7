"""Fitting one method to one trial. This module alone decides what a method's `fit` is given.

Arrays are handed over as copies, since other fits share them, and a method may write to them.
"""

import inspect
import logging
import time
import warnings
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.common import Record
from uncoupled.experiments.protocol.judges import verdicts
from uncoupled.experiments.protocol.trial import Labels, Trial, stream, tie_details
from uncoupled.experiments.settings.model import Condition, Method
from uncoupled.marginals.empirical import EmpiricalMarginal
from uncoupled.marginals.kde import KDEMarginal

log = logging.getLogger(__name__)


class Fit(NamedTuple):
    """A fitted estimator, its CPU time, and whether it gave no ConvergenceWarning."""

    model: Any
    seconds: float
    converged: bool


def reason_to_skip(method: Method, model: Any, trial: Trial, condition: Condition) -> str | None:
    """Why the method cannot take part in a trial, or None if it can."""
    has_features = trial.X.shape[1] > 0
    works_without_features = method.gets_judges and hasattr(model, "estimate_items")
    if not (has_features or works_without_features):
        return "needs features"
    if method.supervised and condition.scored != "new":
        return "would be fitted to the values that it is scored on"
    if condition.scored == "new" and not hasattr(model, "predict"):
        return "cannot estimate new items"
    if _requires(model.fit, "known") and not trial.known:
        return "needs known values"
    if condition.is_chosen and not method.supervised and not hasattr(model, "suggest_pairs"):
        return "cannot choose pairs"
    return None


def fit_key(method: Method, model: Any, trial: Trial, condition: Condition) -> object:
    """A value that is equal for two settings of a case in which the method is given the same."""
    if method.supervised:
        return method, len(trial.X), len(trial.X_test)
    n_known = condition.n_known if _takes(model.fit, "known") else 0
    return method, condition.replace(params={}, n_known=n_known)


def fitted(
    method: Method, model: Any, trial: Trial, labels: Labels, condition: Condition, seed: int
) -> Fit:
    """Fit `model`, the method's estimator, and time it. Its warnings go to the log."""
    arguments = {} if method.supervised else _fit_arguments(method, model, trial)
    start = time.process_time()  # After the imports that the model and its marginal bring about.
    with warnings.catch_warnings(record=True, action="always") as caught:
        if method.supervised:
            model.fit(trial.X.copy(), labels.train.copy())
        else:
            model.fit(trial.X.copy(), **arguments)
            if condition.is_chosen:
                _refit_on_chosen_pairs(method, model, trial, labels.train, condition, seed)
    converged = True
    for warning in caught or ():
        log.warning("%s: %s", warning.category.__name__, warning.message)
        if warning.category.__name__ == "ConvergenceWarning":
            converged = False
    return Fit(model, time.process_time() - start, converged)


def _fit_arguments(method: Method, model: Any, trial: Trial) -> Record:
    """The keyword arguments of an uncoupled method's `fit`."""
    arguments = {"comparisons": _comparisons(method, trial), "marginal": _marginal(method, trial)}
    if trial.known and _takes(model.fit, "known"):
        arguments["known"] = dict(trial.known)
    return arguments


def _comparisons(method: Method, trial: Trial) -> Any:
    """A plain array of pairs, unless that would lose the ties, or the method asks who judged."""
    if trial.details and (method.gets_judges or trial.details["ties"].any()):
        # It loads pandas, which a user's method may not need.
        from uncoupled.comparisons import Comparisons

        return Comparisons(trial.pairs.copy(), **deepcopy(trial.details))
    repeats = np.ceil(trial.details.get("weights", 1)).astype(int)
    return np.repeat(trial.pairs, repeats, axis=0)


def _marginal(method: Method, trial: Trial) -> Any:
    """The marginal, in the form that the method's key `marginal` asks for."""
    if method.marginal == "sample":
        return trial.targets.copy()
    if method.marginal == "census":
        return EmpiricalMarginal(trial.targets, census=trial.is_census)
    if method.marginal == "kde":
        return trial.exact_marginal or KDEMarginal(trial.targets, bandwidth=trial.bandwidth)
    return method.marginal(trial.targets.copy())


def _refit_on_chosen_pairs(
    method: Method, model: Any, trial: Trial, y: Floats, condition: Condition, seed: int
) -> None:
    """For each batch after the first: the model asks, the judges answer, and it is fitted again."""
    rng = stream(seed, "suggestions")
    for batch in range(2, condition.batches + 1):
        n_wanted = condition.n_pairs * batch // condition.batches - len(trial.pairs)
        if n_wanted > 0:
            asked = _suggested_pairs(model, n_wanted, len(trial.X), rng)
            trial = _with_answers(trial, asked, y, condition, seed)
            model.fit(trial.X.copy(), **_fit_arguments(method, model, trial))


def _suggested_pairs(model: Any, n_wanted: int, n_rows: int, rng: np.random.Generator) -> Indices:
    keywords = {"random_state": rng} if _takes(model.suggest_pairs, "random_state") else {}
    suggested = model.suggest_pairs(n_wanted, **keywords)
    pairs = np.asarray(suggested, dtype=np.intp).reshape(-1, 2)
    if len(pairs) > n_wanted or (pairs < 0).any() or (pairs >= n_rows).any():
        raise ValueError(f"suggest_pairs({n_wanted}) may return at most that many pairs of rows")
    return pairs


def _with_answers(
    trial: Trial, asked: Indices, y: Floats, condition: Condition, seed: int
) -> Trial:
    """Add the judges' verdicts on the pairs that were asked.

    All pairs are judged again, so that the judges' random streams go on where they stopped: their
    shared errors stay, and their other errors are new. The earlier verdicts are then put back.
    """
    pairs, ties = verdicts(y, np.vstack([trial.pairs, asked]), condition, seed)
    n_earlier = len(trial.pairs)
    pairs[:n_earlier] = trial.pairs
    ties[:n_earlier] = trial.details.get("ties", False)
    return trial._replace(pairs=pairs, details=tie_details(ties))


def _takes(function: Any, name: str) -> bool:
    return name in inspect.signature(function).parameters


def _requires(function: Any, name: str) -> bool:
    parameter = inspect.signature(function).parameters.get(name)
    return parameter is not None and parameter.default is parameter.empty
