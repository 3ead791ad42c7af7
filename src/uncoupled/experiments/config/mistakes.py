"""Mistakes in the config, each refused with its key and its cure."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any

from jsonschema import ValidationError

from uncoupled.experiments import paper
from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.config.design import PROTOCOL_KEYS, conditions_of, protocol_of, variations_of
from uncoupled.experiments.protocol.runs import RUN_COLUMNS
from uncoupled.experiments.report.catalog import DERIVED, THEOREMS, metrics_of

RULES = (
    *("all", "full", "full_report", "publish", "verify", "verify_full"),
    *("check", "settings", "download", "preprocess", "manifest"),
    *("split", "fit", "fit_synthetic", "fit_study", "theorem", "aggregate", "table", "plot", "report"),
)
# Their tables and sentences take one setting for granted.
UNVARIED = ("table1", "replication", "deviations", "beyond")
MEASURES = ("mse", "mae", "r2", "spearman", "coverage", "width", "accuracy", "leak", "own_leak")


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
    taken = {*RULES, *DERIVED, *THEOREMS, "protocol"}
    for name, experiment in experiments.items():
        place = f"experiments.{name}"
        check_known(f"{place}.methods", experiment.get("methods", []), methods)
        check_known(f"{place}.needs", experiment.get("needs", []), experiments)
        for key, result in {place: name, f"{place}.figure": experiment.get("figure") or name}.items():
            if result.lower() in taken:
                raise WorkflowProblem(
                    f"Config key {key}: a rule or another result has that name. Choose another."
                )
        taken |= {name.lower(), (experiment.get("figure") or name).lower()}
        if name in UNVARIED and experiment.get("vary"):
            raise WorkflowProblem(
                f"Config key {place}.vary: this one has a single setting. Declare an experiment of your own."
            )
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


def _idle(protocol: Config, experiment: Config) -> dict[str, str]:
    """The keys that have no effect under a protocol, and why."""
    reasons = {
        "window": protocol["pairing"] != "close" and "unless pairing is close",
        "groups": protocol["pairing"] != "groups" and "unless pairing is groups",
    }
    if protocol["per_item"]:
        reasons |= dict.fromkeys(("n_pairs", "pairing", "window", "groups"), "while per_item is set")
    if protocol["judge"]:
        reasons |= dict.fromkeys(("blur", "tie_gap", "shared_error"), "while judge is set")
    if experiment["data"] == "synthetic":
        reasons |= dict.fromkeys(("n_targets", "test_share", "bandwidths", "coverage"), "on synthetic data")
    return {key: reason for key, reason in reasons.items() if reason}


def check_effects(settings: Config, defaults: Config) -> None:
    """A changed key of the protocol must have an effect in one of the conditions that it reaches."""
    experiments = {name: e for name, e in settings["experiments"].items() if "study" not in e}
    scopes = [("", {key: settings[key] for key in PROTOCOL_KEYS}, list(experiments))]
    scopes += [(f"experiments.{n}.settings.", e.get("settings", {}), [n]) for n, e in experiments.items()]
    for place, values, names in scopes:
        for key, value in values.items():
            reasons = [
                _idle(condition, experiments[name]).get(key)
                for name in names
                for condition in conditions_of(settings, name).values()
                if condition[key] == value
            ]
            if (key, value) != ("pairing", "rounds") and value != defaults[key] and reasons and all(reasons):
                raise WorkflowProblem(f"Config key {place}{key}: it has no effect {reasons[0]}.")


def _check_variations(place: str, settings: Config, name: str) -> None:
    """A setting that would have no effect must not pass for a finding that it has none."""
    experiment, protocol = settings["experiments"][name], protocol_of(settings, name)
    varied, idle = experiment.get("vary", {}), _idle(protocol, experiment)
    for key in varied:
        if key in idle:
            raise WorkflowProblem(f"Config key {place}.vary.{key}: it has no effect {idle[key]}.")
    if len(variations_of(settings, name)) < sum(map(len, varied.values())):
        raise WorkflowProblem(f"Config key {place}.vary: two values would get the same name. Rename a class.")


def check_studies(settings: Config, defaults: Config) -> None:
    """What a built-in study would accept and then ignore."""
    homes = {usual["study"]: name for name, usual in defaults["experiments"].items() if "study" in usual}
    for name, experiment in settings["experiments"].items():
        if (home := homes.get(experiment.get("study"))) is None:
            continue
        place, usual = f"experiments.{name}", defaults["experiments"][home]
        if name != home:
            raise WorkflowProblem(
                f"Config key {place}.study: that study runs only as {home}. "
                "To keep two versions, give each its own results_dir."
            )
        for key in ("settings", "metrics", "data"):
            if experiment.get(key) != usual.get(key):
                cure = ", or the protocol of the whole run" * (key == "settings")
                raise WorkflowProblem(
                    f"Config key {place}.{key}: a study has its own procedure. Change its params{cure}."
                )
        check_known(f"{place}.params", experiment.get("params", {}), usual.get("params", {}))
        if usual["data"] == "paper":
            listing = [label for label, m in settings["methods"].items() if name in m.get("experiments", [])]
            check_known(f"{place}.methods", [*experiment["methods"], *listing], paper.METHODS)


def check_metrics(settings: Config) -> None:
    names = [*RUN_COLUMNS, "seconds"]
    own = [metric["name"] for metric in settings["metrics"] if isinstance(metric, dict)]
    for experiment in settings["experiments"]:
        check_known(f"experiments.{experiment}.metrics", metrics_of(settings, experiment), [*MEASURES, *own])
    for name in own:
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
