"""The workflow's settings: the user's config laid over the defaults, validated, and with its gaps filled."""

import json
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.utils import update_config, validate

from uncoupled.experiments.common import Config, WorkflowProblem, split_import
from uncoupled.experiments.config import mistakes
from uncoupled.experiments.config.conversion import converted
from uncoupled.experiments.config.plan import FIT_KEYS, slugs

BUILT_IN_METRICS = ("mse", "mae", "r2", "spearman")
JUDGING_THE_PAPER = ("replay", "table1", "replication", "ladder", "deviations")
# A config that names a built-in method by its earlier import path has not changed that method.
MOVED = {"baselines": "methods.rivals", "variants": "methods.variants"}


def load_settings(root: Path, given: Config, search_dirs: Iterable[str]) -> Config:
    """Settings for the workflow in `root`. A dataset's relative path is looked up in `search_dirs`."""
    defaults, settings = _validated(root, given)
    mistakes.check_against_defaults(settings, defaults)
    if settings["per_item"]:  # Our curves over the number of pairs then spend each number in rounds.
        for name in defaults["experiments"]:
            if "n_pairs" in (experiment := settings["experiments"][name]).get("vary", {}):
                rounds = {"per_item": None, "pairing": "rounds"}
                experiment["settings"] = rounds | experiment.get("settings", {})
    mistakes.check_references(settings)
    mistakes.check_studies(settings, defaults)
    mistakes.check_effects(settings, defaults)

    settings["changed"] = [
        f"methods.{label}"
        for label, method in settings["methods"].items()
        if any(defaults["methods"].get(label, method)[key] != method[key] for key in FIT_KEYS)
    ]
    # These depart from the paper just as a changed method does, and get the same warning.
    settings["changed"] += [
        f"experiments.{name}.{key}"
        for name in JUDGING_THE_PAPER
        for key in ("settings", "max_seeds", "data")
        if settings["experiments"][name].get(key) != defaults["experiments"][name].get(key)
    ]
    settings["own_methods"] = [label for label in settings["methods"] if label not in defaults["methods"]]
    _enrol_methods(settings, defaults)
    for section in ("datasets", "methods"):
        chosen = settings.pop(f"only_{section}")
        settings[section] = {name: v for name, v in settings[section].items() if not chosen or name in chosen}
    for slug, name in slugs(settings["datasets"]).items():
        _locate(name, settings["datasets"][name], slug, search_dirs)
    for owner in (settings, settings["synthetic"]):
        if isinstance(owner["seeds"], int):
            owner["seeds"] = list(range(owner["seeds"]))
    settings["metrics"] = list(map(_metric, settings["metrics"]))
    mistakes.check_metrics(settings)
    settings["results_dir"] = str(Path(settings["results_dir"]).expanduser())
    return settings


def check_writable(results_dir: str) -> None:
    folder = next(path for path in (Path(results_dir), *Path(results_dir).parents) if path.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise WorkflowProblem(
            f"Cannot write to {folder}: it is read-only, or not a folder. Mend that, or set results_dir."
        )


def _validated(root: Path, given: Config) -> tuple[Config, Config]:
    """The defaults, and the config over them. Snakemake merges them too, but not for a module."""
    schema_file = root / "workflow/schemas/config.schema.yaml"
    schema, defaults = _read(schema_file), _read(root / "config/config.yaml")
    # Through JSON, every key becomes text, and YAML's anchors become copies.
    # NaN, which passes any bound, becomes text as well.
    text = json.dumps([defaults, given], default=str)
    for old, new in MOVED.items():
        text = text.replace(f'"uncoupled.experiments.{old}.', f'"uncoupled.experiments.{new}.')
    settings, given = json.loads(text, parse_constant=str)
    update_config(settings, given)
    defaults, settings = (converted(config, schema, schema["$defs"]) for config in (defaults, settings))
    try:
        validate(settings, str(schema_file), set_default=False)
    except WorkflowError as error:
        raise WorkflowProblem(mistakes.explain(error.__context__)) from None
    return defaults, settings


@cache
def _read(file: Path) -> Config:
    return yaml.safe_load(file.read_bytes())


def _enrol_methods(settings: Config, defaults: Config) -> None:
    """Give each experiment the whole list of its methods, from both sides' declarations."""
    chosen = settings["only_methods"] or settings["methods"]
    for name, experiment in settings["experiments"].items():
        named = experiment.get("methods", [])
        if name == "table1":  # A built-in method that is asked for by name should show in the main table.
            named = [*named, *(label for label in settings["only_methods"] if label in defaults["methods"])]
        # A method that lists no experiments joins ours, and those of a user that list no methods.
        is_open = "study" not in experiment and (
            name in defaults["experiments"] or "methods" not in experiment
        )
        members = [
            label
            for label, method in settings["methods"].items()
            if label in named or name in method.get("experiments", [name] * is_open)
        ]
        if not members and name not in defaults["experiments"]:
            raise WorkflowProblem(f"Config key experiments.{name}.methods: name at least one method.")
        if name == settings["ranks"]["experiment"] and settings["ranks"]["reference"] not in ("", *members):
            raise WorkflowProblem(
                f"Config key ranks.reference: {settings['ranks']['reference']} has no part in {name}. Add it "
                f"to that experiment's methods, set ranks.experiment, or choose one of {', '.join(members)}."
            )
        experiment["methods"] = [label for label in members if label in chosen]


def _metric(metric: Any) -> Any:
    if metric in BUILT_IN_METRICS:
        return metric
    declared = {"import": metric} if isinstance(metric, str) else metric
    return {"name": split_import(declared["import"])[1]} | declared


def _locate(name: str, dataset: Config, slug: str, search_dirs: Iterable[str]) -> None:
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
        prepared = Path(f"data/processed/{slug}.csv")
        if prepared.exists() and found.samefile(prepared):
            raise WorkflowProblem(
                f"Config key datasets.{name}.path: the workflow writes {prepared} itself, and would "
                "overwrite your file. Move it to another folder."
            )
        dataset["path"] = str(found)
