"""The check step: before any fit, try to build whatever the user's config declares."""

import inspect
from collections.abc import Callable
from typing import Any

from uncoupled.experiments.common import Config, WorkflowProblem, call, is_declaration, resolve
from uncoupled.experiments.config.design import conditions_of
from uncoupled.experiments.protocol.scoring import varied
from uncoupled.experiments.report.catalog import HERE, Catalog
from uncoupled.experiments.tables.own_metrics import perfect_and_poor

WHERE_TO_PUT_IT = "Its module must be installed, in the working folder, or beside the config file."


def check(settings: Config) -> None:
    """The built-in methods are left to the tests, since importing them takes seconds."""
    for label, method in settings["methods"].items():
        if label in settings["own_methods"] or f"methods.{label}" in settings["changed"]:
            check_method(f"methods.{label}", method)
    for metric in filter(is_declaration, settings["metrics"]):
        _try("metrics", metric, make=perfect_and_poor)
    catalog = Catalog(settings)
    for entry in (*catalog.tables.values(), *catalog.figures.values()):
        if not entry.maker.startswith(HERE):
            _check_function(f"experiments.{entry.needs[0]}", entry.maker)
    for name, experiment in settings["experiments"].items():
        if not experiment.get("study", HERE).startswith(HERE):
            _check_function(f"experiments.{name}.study", f"{experiment['study']}.measure.measure")
        methods = {label: settings["methods"][label] for label in experiment["methods"]}
        for condition in conditions_of(settings, name).values():
            for key in ("judge", "pairing"):
                if is_declaration(condition[key]):
                    _try(
                        key if condition[key] == settings[key] else f"experiments.{name}: {key}",
                        condition[key],
                    )
            if "params" in condition and methods:
                _check_varied(f"experiments.{name}.vary", methods, condition["params"])


def _check_function(key: str, path: str) -> None:
    try:
        resolve(path)
    except Exception as error:
        raise WorkflowProblem(f"Config key {key}: cannot load {path} ({error}). {WHERE_TO_PUT_IT}") from None


def _check_varied(key: str, methods: dict[str, Config], params: Config) -> None:
    """A method without the parameter stands beside the others as it is, but one of them must have it."""
    (name,) = params
    probed = {label: varied(method, {name: object()}) for label, method in methods.items()}
    if probed == methods:
        raise WorkflowProblem(
            f"Config key {key}.params.{name}: none of {', '.join(methods)} has that parameter."
        )
    for label, method in methods.items():
        check_method(f"{key}, for {label}", varied(method, params))


def check_method(key: str, method: Config) -> None:
    model = _try(key, method)
    if isinstance(method["marginal"], dict):
        _try(f"{key}.marginal", method["marginal"], [0.0, 1.0, 2.0, 3.0, 4.0])
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise WorkflowProblem(f"Config key {key}.import: {method['import']} has no fit and predict methods.")
    signature = inspect.signature(model.fit)
    if method["supervised"] and "comparisons" in signature.parameters:
        raise WorkflowProblem(
            f"Config key {key}.supervised: {method['import']} takes no labels. Remove the key."
        )
    if not method["supervised"] and not _takes_comparisons(signature):
        raise WorkflowProblem(
            f"Config key {key}.import: {method['import']} has no fit(X, comparisons=, marginal=). "
            f"For a regressor that takes labels, set {key}.supervised to true."
        )
    try:
        if hasattr(model, "_check_parameters"):
            model._check_parameters()
        elif hasattr(model, "_parameter_constraints") and hasattr(model, "_validate_params"):
            model._validate_params()
    except ValueError as error:
        raise WorkflowProblem(f"Config key {key}.params: {error}") from None


def _takes_comparisons(fit: inspect.Signature) -> bool:
    try:
        fit.bind(None, comparisons=None, marginal=None)
    except TypeError:
        return False
    return True


def _try(key: str, declared: Config, *arguments: object, make: Callable[..., Any] = call) -> Any:
    try:
        return make(declared, *arguments)
    except (TypeError, ValueError) as error:
        raise WorkflowProblem(f"Config key {key}.params: {error}") from None
    except Exception as error:
        raise WorkflowProblem(
            f"Config key {key}.import: cannot load {declared['import']} ({error}). {WHERE_TO_PUT_IT}"
        ) from None
