"""The manifest step: before any fit, check the methods and record which datasets are there."""

import inspect
import json
from pathlib import Path
from typing import Any

from uncoupled.atomic import write_text
from uncoupled.experiments.common import Config, WorkflowProblem, call
from uncoupled.experiments.notes import missing_note


def run(*, settings: Config, require_all_data: bool, statuses: list[Path], out: Path) -> None:
    for label, method in settings["methods"].items():
        check_method(f"methods.{label}", method)
    found = dict(zip(settings["datasets"], (json.loads(path.read_bytes()) for path in statuses), strict=True))
    manifest = {
        "settings": settings,
        "present": {name: status for name, status in found.items() if "missing" not in status},
        "missing": {name: status for name, status in found.items() if "missing" in status},
    }
    if manifest["missing"] and (require_all_data or not manifest["present"]):
        reasons = [f"{name}: {status['missing']}" for name, status in manifest["missing"].items()]
        why = "require_all_data is set" if require_all_data else "No dataset is available"
        raise WorkflowProblem("\n".join([f"{why}. {missing_note(manifest)}", *reasons]))
    write_text(out, json.dumps(manifest, indent=1))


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


def _try(key: str, declared: Config, *arguments: object) -> Any:
    try:
        return call(declared, *arguments)
    except (TypeError, ValueError) as error:
        raise WorkflowProblem(f"Config key {key}.params: {error}") from None
    except Exception as error:
        raise WorkflowProblem(
            f"Config key {key}.import: cannot load {declared['import']} ({error}). Its module must be "
            "installed, in the working folder, or beside the config file."
        ) from None
