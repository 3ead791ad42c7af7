"""The workflow's settings: the user's laid over the defaults, converted, and checked against the schema."""

import json
import os
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from uncoupled.experiments.common import Config, WorkflowProblem

FIT_KEYS = ("import", "params", "supervised", "marginal")  # All that a method's fits depend on.


def load_settings(root: Path, given: Config, search_dirs: Iterable[str]) -> Config:
    """Settings for the workflow in `root`. A dataset's relative path is looked up in `search_dirs`."""
    defaults = yaml.safe_load((root / "config/config.yaml").read_text(encoding="utf-8"))
    schema = yaml.safe_load((root / "workflow/schemas/config.schema.yaml").read_text(encoding="utf-8"))
    # Through JSON, every key becomes text, and YAML's anchors become copies.
    # NaN, which passes any bound, becomes text as well.
    defaults, given = json.loads(json.dumps([defaults, given], default=str), parse_constant=str)
    settings = _convert(_merge(defaults, given), schema, schema["$defs"])
    errors = list(Draft202012Validator(schema).iter_errors(settings))
    if errors:
        raise WorkflowProblem("\n".join(dict.fromkeys(map(_explain, errors))))
    _check_against_defaults(settings, defaults)

    settings["changed_methods"] = [
        f"methods.{name}"
        for name, method in _convert(defaults, schema, schema["$defs"])["methods"].items()
        if any(settings["methods"][name][key] != method[key] for key in FIT_KEYS)
    ]

    for name in set(settings["only_methods"]) & set(defaults["methods"]):
        if "table1" not in (experiments := settings["methods"][name]["experiments"]):
            experiments.append("table1")  # A method asked for by name should show in the main table.
    for section in ("datasets", "methods"):
        chosen = settings.pop(f"only_{section}")
        _check_known(f"only_{section}", chosen, settings[section])
        settings[section] = {name: v for name, v in settings[section].items() if not chosen or name in chosen}
    for name, method in settings["methods"].items():
        method.setdefault("experiments", list(settings["experiments"]))
        _check_known(f"methods.{name}.experiments", method["experiments"], settings["experiments"])
    for name, dataset in settings["datasets"].items():
        _locate(name, dataset, search_dirs)
    for owner in (settings, settings["synthetic"]):
        if isinstance(owner["seeds"], int):
            owner["seeds"] = list(range(owner["seeds"]))
    settings["results_dir"] = str(Path(settings["results_dir"]).expanduser())
    return settings


def check_writable(results_dir: str) -> None:
    folder = next(path for path in (Path(results_dir), *Path(results_dir).parents) if path.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise WorkflowProblem(
            f"Cannot write to {folder}: it is read-only, or not a folder. Mend that, or set results_dir."
        )


def _merge(default: Any, given: Any) -> Any:
    if not (isinstance(default, dict) and isinstance(given, dict)):
        return given
    return default | {key: _merge(default.get(key), value) for key, value in given.items()}


def _convert(value: Any, schema: Config, definitions: Config) -> Any:
    """Fill in defaults, and give each value the type that the schema asks for: `--config` hands over text."""
    schema = definitions[schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
    wanted = schema.get("type", [])
    if isinstance(value, dict):
        known = schema.get("properties", {})
        others = schema.get("additionalProperties") or {}
        filled = {key: rule["default"] for key, rule in known.items() if "default" in rule} | value
        return {key: _convert(item, known.get(key, others), definitions) for key, item in filled.items()}
    if wanted == "array" and value in (None, ""):
        value = []
    if (wanted == "array" and isinstance(value, str | int | float)) or (
        "array" in wanted and _has_commas(value)
    ):
        value = [part.strip() for part in str(value).split(",")]
    if isinstance(value, list):
        return [_convert(item, schema.get("items", {}), definitions) for item in value]
    if "string" in wanted:
        return str(value) if type(value) is int else value
    if isinstance(value, str):
        value = _from_text(value)
    return int(value) if "integer" in wanted and isinstance(value, float) and value.is_integer() else value


def _has_commas(value: Any) -> bool:
    return isinstance(value, str) and "," in value


def _from_text(text: str) -> Any:
    if re.fullmatch(r"[-+]?\d+", text):
        return int(text)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        return float(text)
    return {"true": True, "false": False, "null": None}.get(text.lower(), text)


def _explain(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path))
    schema, value = dict(error.schema), error.instance
    if error.validator == "additionalProperties":
        unknown = [key for key in value if key not in schema["properties"]]
        return _unknown(place, unknown[0], schema["properties"])
    if error.validator in ("pattern", "type") and "description" in schema:
        return f"Config key {place}: {value!r} is not {schema['description']}."
    return f"Config key {place}: {error.message}."


def _unknown(place: str, name: str, known: Collection[str]) -> str:
    close = get_close_matches(name, known, n=1)
    cure = f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(known) or 'none'}."
    return (
        f"Config key {place}: {name!r} is unknown. {cure}"
        if place
        else f"Unknown config key {name!r}. {cure}"
    )


def _check_known(place: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise WorkflowProblem(_unknown(place, name, known))


def _check_against_defaults(settings: Config, defaults: Config) -> None:
    """A figure's axis and a theorem's arguments can take other values, but not other names."""
    for name, experiment in settings["experiments"].items():
        if name != "stress":
            known = defaults["experiments"][name].get("vary", {})
            _check_known(f"experiments.{name}.vary", experiment.get("vary", {}), known)
    for name, dataset in defaults["datasets"].items():
        for key in ("target", "drop", "one_hot", "layout"):
            if settings["datasets"][name].get(key) != dataset.get(key):
                raise WorkflowProblem(
                    f"Config key datasets.{name}.{key}: a built-in dataset stays as the paper has it. "
                    f"Add yours under another name; its path can be a copy of data/processed/{name}.csv."
                )
    _check_known("theorems", settings["theorems"], defaults["theorems"])
    for name, arguments in settings["theorems"].items():
        if not isinstance(arguments, dict):
            raise WorkflowProblem(f"Config key theorems.{name}: {arguments!r} is not a table of settings.")
        _check_known(f"theorems.{name}", arguments, defaults["theorems"][name])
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


def _locate(name: str, dataset: Config, search_dirs: Iterable[str]) -> None:
    if sum(map(bool, ("path" in dataset, "url" in dataset, "layout" in dataset))) != 1:
        raise WorkflowProblem(
            f"Config key datasets.{name}: give either path or url, under a name that no built-in dataset has."
        )
    if "path" in dataset:
        places = [Path(folder, Path(dataset["path"]).expanduser()) for folder in search_dirs]
        found = next((place for place in places if place.is_file()), None)
        if found is None:
            raise WorkflowProblem(
                f"Config key datasets.{name}.path: there is no file {dataset['path']!r}. "
                "Give a path from the working folder or from the config file's."
            )
        dataset["path"] = str(found)
