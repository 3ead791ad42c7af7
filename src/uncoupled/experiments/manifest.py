"""The manifest step, which comes before any fit.

It imports and tries the user's own code, so that a mistake in it shows at once. Then it records the
settings, from which every table and figure is made. `defaults` are the built-in config's settings.
"""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from uncoupled.experiments.common import Record, WorkflowProblem
from uncoupled.experiments.protocol.metrics import perfect_and_poor
from uncoupled.experiments.settings.consistency import departures
from uncoupled.experiments.settings.model import Condition, Method, Settings
from uncoupled.experiments.settings.values import Declared, is_built_in, resolve

EXAMPLE_TARGETS = (0.0, 1.0, 2.0, 3.0, 4.0)


def manifest(settings: Settings, defaults: Settings, digest: str) -> Record:
    """Try the user's code, and return the content of manifest.json."""
    check_user_code(settings, defaults)
    return {
        "digest": digest,
        "departures": departures(settings, defaults),
        "settings": settings.model_dump(),
    }


def check_user_code(settings: Settings, defaults: Settings) -> None:
    """Try each class and function that the user has declared or changed.

    What is built in is left to the tests, since importing all of it takes seconds.
    """
    for label, method in settings.methods.items():
        if method != defaults.methods.get(label):
            check_method(f"methods.{label}", method)
    for metric in settings.own_metrics:
        with _naming_the_key("metrics", metric.path):
            perfect_and_poor(metric)
    for name in settings.experiments:
        _check_measure_and_present(settings, name)
        for condition in settings.conditions_of(name).values():
            _check_judge_and_pairing(settings, name, condition)
            _check_varied_params(settings, name, condition.params)


def check_method(key: str, method: Method) -> None:
    """Build a method and its marginal, and check its interface and its parameters."""
    with _naming_the_key(key, method.path):
        model = method.with_exact_judges()()
    if isinstance(method.marginal, Declared):
        with _naming_the_key(f"{key}.marginal", method.marginal.path):
            method.marginal(list(EXAMPLE_TARGETS))
    _check_interface(key, method, model)
    with _naming_the_key(key, method.path):
        if hasattr(model, "_check_parameters"):  # An estimator of this library.
            model._check_parameters()
        elif hasattr(model, "_parameter_constraints"):  # One of scikit-learn.
            model._validate_params()


def _check_interface(key: str, method: Method, model: Any) -> None:
    can_estimate = hasattr(model, "predict") or hasattr(model, "estimate_items")
    if not (hasattr(model, "fit") and can_estimate):
        raise WorkflowProblem(
            f"Config key {key}.import: {method.path} has no fit and predict methods."
        )
    signature = inspect.signature(model.fit)
    if method.supervised:
        if "comparisons" in signature.parameters:
            raise WorkflowProblem(
                f"Config key {key}.supervised: {method.path} takes no labels. Remove the key."
            )
        return
    try:
        signature.bind_partial(None, comparisons=None, marginal=None)
    except TypeError:
        raise WorkflowProblem(
            f"Config key {key}.import: {method.path} has no fit(X, comparisons=, marginal=). "
            f"For a regressor that takes labels, set {key}.supervised to true."
        ) from None


def _check_measure_and_present(settings: Settings, name: str) -> None:
    for key in ("measure", "present"):
        path = getattr(settings.experiments[name], key)
        if path and not is_built_in(path):
            with _naming_the_key(f"experiments.{name}.{key}", path):
                resolve(path)


def _check_judge_and_pairing(settings: Settings, name: str, condition: Condition) -> None:
    for key in ("judge", "pairing"):
        declared = getattr(condition, key)
        if isinstance(declared, Declared):
            is_for_whole_run = declared == getattr(settings, key)
            place = key if is_for_whole_run else f"experiments.{name}: {key}"
            with _naming_the_key(place, declared.path):
                declared()


def _check_varied_params(settings: Settings, name: str, params: dict[str, Any]) -> None:
    """A method that lacks a varied parameter runs as it is, but some method must have it."""
    experiment = settings.experiments[name]
    if not (params and experiment.methods):
        return
    key = f"experiments.{name}.{experiment.sweep_key}"
    methods = {label: settings.methods[label] for label in experiment.methods}
    for parameter in params:
        if not any(_has_parameter(method, parameter) for method in methods.values()):
            raise WorkflowProblem(
                f"Config key {key}.params.{parameter}: none of {', '.join(methods)} has that"
                " parameter."
            )
    for label, method in methods.items():
        check_method(f"{key}, for {label}", method.varied(params))


def _has_parameter(method: Method, parameter: str) -> bool:
    """`varied` ignores a parameter that is not there, so see whether a new value leaves a trace."""
    probed = method.varied({parameter: "probe"})
    return "probe" in str(probed.params)


@contextmanager
def _naming_the_key(key: str, path: str) -> Iterator[None]:
    """Report an error of the code at the import `path` as a mistake under the config `key`."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise WorkflowProblem(f"Config key {key}.params: {error}") from None
    except Exception as error:
        raise WorkflowProblem(
            f"Config key {key}.import: cannot load {path} ({error}). "
            "Its module must be installed, in the working folder, or beside the config file."
        ) from None
