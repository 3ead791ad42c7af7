"""Mistakes in the config, each refused with its key and its cure."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any

from jsonschema import ValidationError

from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.config.design import protocol_of, variations_of
from uncoupled.experiments.protocol.runs import RUN_COLUMNS
from uncoupled.experiments.report.catalog import DERIVED, THEOREMS

RULES = (
    *(
        "all",
        "full",
        "publish",
        "verify",
        "verify_full",
        "check",
        "settings",
        "download",
        "preprocess",
        "manifest",
    ),
    *("split", "fit", "fit_synthetic", "fit_study", "theorem", "aggregate", "table", "plot", "report"),
)


def explain(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path))
    schema, value = dict(error.schema), error.instance
    if error.validator == "additionalProperties":
        known = [*schema["properties"], *["params.NAME"] * ("patternProperties" in schema)]
        unknown = [key for key in value if key not in known and not key.startswith("params.")]
        return _unknown(place, (unknown or list(value))[0], known)
    if error.validator in ("pattern", "type") and "description" in schema:
        return f"Config key {place}: {value!r} is not {schema['description']}."
    return f"Config key {place}: {error.message}."


def check_known(place: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise WorkflowProblem(_unknown(place, name, known))


def _unknown(place: str, name: str, known: Collection[str]) -> str:
    close = get_close_matches(name, known, n=1)
    cure = f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(known) or 'none'}."
    return (
        f"Config key {place}: {name!r} is unknown. {cure}"
        if place
        else f"Unknown config key {name!r}. {cure}"
    )


def check_references(settings: Config) -> None:
    """Every name that one part of the config takes from another."""
    methods, experiments, ranks = settings["methods"], settings["experiments"], settings["ranks"]
    for section in ("datasets", "methods"):
        check_known(f"only_{section}", settings[f"only_{section}"], settings[section])
    for label, method in methods.items():
        check_known(f"methods.{label}.experiments", method.get("experiments", []), experiments)
    check_known(
        "ranks.experiment", [ranks["experiment"]], [n for n, e in experiments.items() if "study" not in e]
    )
    check_known("ranks.reference", filter(None, [ranks["reference"]]), methods)
    figures = [e["figure"] for e in experiments.values() if e.get("figure")]
    taken = {*RULES, *DERIVED, *THEOREMS, *figures, "protocol"}
    for name, experiment in experiments.items():
        place = f"experiments.{name}"
        check_known(f"{place}.methods", experiment.get("methods", []), methods)
        check_known(f"{place}.needs", experiment.get("needs", []), experiments)
        if name.lower() in taken:
            raise WorkflowProblem(
                f"Config key {place}: a rule or another result has that name. Choose another."
            )
        taken.add(name.lower())
        if "study" in experiment and (experiment.get("vary") or experiment["data"] == "synthetic"):
            raise WorkflowProblem(
                f"Config key {place}: a study has its own procedure. Change its params instead."
            )
        if "study" not in experiment and (experiment["data"] == "scenarios" or "params" in experiment):
            raise WorkflowProblem(
                f"Config key {place}: only a study has params or scenarios. "
                "To set a method's parameter, vary params.NAME."
            )
        _check_variations(place, settings, name)


def _check_variations(place: str, settings: Config, name: str) -> None:
    """A setting that would have no effect must not pass for a finding that it has none."""
    experiment, protocol = settings["experiments"][name], protocol_of(settings, name)
    varied = experiment.get("vary", {})
    idle = {
        "window": protocol["pairing"] != "close" and "unless pairing is close",
        "groups": protocol["pairing"] != "groups" and "unless pairing is groups",
        **dict.fromkeys(("n_pairs", "pairing"), bool(protocol["per_item"]) and "while per_item is set"),
        **dict.fromkeys(
            ("blur", "tie_gap", "shared_error"), bool(protocol["judge"]) and "while judge is set"
        ),
        **dict.fromkeys(
            ("n_targets", "test_share"), experiment["data"] == "synthetic" and "on synthetic data"
        ),
    }
    for key in varied:
        if idle.get(key):
            raise WorkflowProblem(f"Config key {place}.vary.{key}: it has no effect {idle[key]}.")
    if len(variations_of(settings, name)) < sum(map(len, varied.values())):
        raise WorkflowProblem(f"Config key {place}.vary: two values would get the same name. Rename a class.")


def check_metrics(metrics: list[Any]) -> None:
    names = [*RUN_COLUMNS, "seconds"]
    for name in (metric["name"] for metric in metrics if isinstance(metric, dict)):
        if name in names:
            raise WorkflowProblem(
                f"Config key metrics: a column is already called {name!r}. Write {{import: ..., name: ...}}."
            )
        names.append(name)


def check_against_defaults(settings: Config, defaults: Config) -> None:
    """The built-in datasets stay as they are, and a theorem's arguments keep their names and kinds."""
    for name, dataset in defaults["datasets"].items():
        for key in ("target", "drop", "one_hot", "layout"):
            if settings["datasets"][name].get(key) != dataset.get(key):
                raise WorkflowProblem(
                    f"Config key datasets.{name}.{key}: a built-in dataset stays as the paper has it. "
                    f"Add yours under another name; its path can be a copy of data/processed/{name}.csv."
                )
    check_known("theorems", settings["theorems"], defaults["theorems"])
    for name, arguments in settings["theorems"].items():
        if not isinstance(arguments, dict):
            raise WorkflowProblem(f"Config key theorems.{name}: {arguments!r} is not a table of settings.")
        check_known(f"theorems.{name}", arguments, defaults["theorems"][name])
        for key, value in arguments.items():
            if not _is_like(value, default := defaults["theorems"][name][key]):
                raise WorkflowProblem(
                    f"Config key theorems.{name}.{key}: {value!r} should be like {default}."
                )


def _is_like(value: Any, default: Any) -> bool:
    if isinstance(default, list):
        return (
            isinstance(value, list) and len(value) > 1 and all(_is_like(item, default[0]) for item in value)
        )
    return type(value) in (int, type(default)) and (value > 0 or value == default)
