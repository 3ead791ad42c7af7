"""Loading the settings: a user's config is laid over the built-in one, checked and completed.

A mistake is refused with a message that names its key and says what to do.
"""

import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from snakemake.utils import update_config

from uncoupled.experiments.common import Record, WorkflowProblem
from uncoupled.experiments.settings.checks import check_settings
from uncoupled.experiments.settings.dataset_files import chosen_datasets
from uncoupled.experiments.settings.model import Palette, Protocol, Settings
from uncoupled.experiments.settings.values import check_known

DEFAULT_FILES = ("config/config.yaml", "config/wide.yaml")
MAX_SETTINGS = 10_000


def read_defaults(paths: Iterable[str | Path]) -> Record:
    """The built-in config, from the paths at which its `DEFAULT_FILES` are."""
    config: Record = {}
    for path in paths:
        update_config(config, yaml.safe_load(Path(path).read_bytes()))
    return config


def load_settings(
    default_config: Record, user_config: Record, search_dirs: Sequence[str] = (".",)
) -> Settings:
    """The settings of a run. A relative path in the config is looked up in `search_dirs`."""
    config = _plain_copy(default_config)
    update_config(config, _plain_copy(user_config))
    with _naming_the_key(config):
        defaults = Settings(**default_config)
        settings = Settings(**config)
    if settings.per_item:
        _keep_curves_over_n_pairs(settings, defaults)
    for name in settings.experiments:
        _validate_settings_of(settings, name)
        _validate_sweep(settings, name, "vary")
        _validate_sweep(settings, name, "grid")
    try:
        check_settings(settings, defaults)
        _assign_looks(settings, defaults)
        _enrol_methods(settings, defaults)
        _check_reference_is_ranked(settings)
        settings.datasets = chosen_datasets(settings, search_dirs)
    except ValueError as error:
        raise WorkflowProblem(f"Config key {error}") from None
    settings.experiments["ranks"].needs = [settings.ranks.experiment]
    settings.results_dir = str(Path(settings.results_dir).expanduser())
    return settings


def check_writable(results_dir: str) -> None:
    """Refuse a results folder that can be neither written to nor made."""
    wanted = Path(results_dir)
    nearest = next(folder for folder in (wanted, *wanted.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise WorkflowProblem(
            f"Cannot write to {nearest}: it is read-only, or not a folder."
            " Mend that, or set results_dir."
        )


def _plain_copy(config: Record) -> Record:
    """A deep copy in which every key is text, and YAML's anchors no longer share their values."""
    return json.loads(json.dumps(config, default=str))


def _keep_curves_over_n_pairs(settings: Settings, defaults: Settings) -> None:
    """Have the built-in curves spend each `n_pairs` in rounds, as `per_item` would flatten them."""
    for name in defaults.experiments:
        experiment = settings.experiments[name]
        if "n_pairs" in experiment.vary:
            experiment.settings = {"per_item": None, "pairing": "rounds"} | experiment.settings


def _validate_settings_of(settings: Settings, name: str) -> None:
    """Validate the keys under an experiment's `settings`, by building its protocol."""
    given = settings.experiments[name].settings
    with _naming_the_key(given, "experiments", name, "settings"):
        check_known(given, Protocol.model_fields)
        settings.protocol_of(name)


def _validate_sweep(settings: Settings, name: str, sweep_key: str) -> None:
    """Validate each value under an experiment's `vary` or `grid`, by building its protocol."""
    sweep = getattr(settings.experiments[name], sweep_key)
    with _naming_the_key(sweep, "experiments", name, sweep_key):
        keys = [re.sub(r"^params\.\w+(\.params\.\w+)*$", "params.NAME", key) for key in sweep]
        check_known(keys, [*Protocol.model_fields, "params.NAME"])
        n_combinations = math.prod(len(values) for values in sweep.values())
        if sweep_key == "grid" and n_combinations > MAX_SETTINGS:
            raise ValueError(f"it has over {MAX_SETTINGS:,} settings. List fewer values.")
        protocol = settings.protocol_of(name)
        for key, values in sweep.items():
            for value in values:
                protocol.varied({key: value})


@contextmanager
def _naming_the_key(given: Record, *place: str) -> Iterator[None]:
    """Report a mistake in `given`, the part of the config that stands under the keys `place`."""
    try:
        yield
    except ValidationError as invalid:
        error = _most_specific(invalid, given)
        key = ".".join([*place, *_written_keys(given, error["loc"])])
        prefix = f"Config key {key}: " if key else "Config key "
        raise WorkflowProblem(prefix + _describe(error, key)) from None
    except ValueError as error:
        raise WorkflowProblem(f"Config key {'.'.join(place)}: {error}") from None


def _most_specific(invalid: ValidationError, given: Record) -> Any:
    """A key that takes several types has an error for each. The deepest is of the type meant."""

    def specificity(error: Any) -> tuple[int, bool]:
        depth = len(_written_keys(given, error["loc"]))
        is_from_our_validator = "error" in error.get("ctx", {})
        return depth, is_from_our_validator

    return max(invalid.errors(), key=specificity)


def _written_keys(given: Any, location: Iterable[str | int]) -> list[str]:
    """The parts of pydantic's location that the user wrote. The other parts name types."""
    keys = []
    for part in location:
        if isinstance(given, dict) and part in given:
            given = given[part]
            keys.append(str(part))
    return keys


def _describe(error: Any, key: str) -> str:
    """One of pydantic's errors as a sentence."""
    if "error" in error.get("ctx", {}):
        return str(error["ctx"]["error"])
    if error["type"] == "missing":
        return f"the key {error['loc'][-1]!r} is missing."
    if key in ("datasets", "methods"):
        return f"it holds definitions. To run some of them, use only_{key}."
    return f"{error['msg']}, not {error['input']!r}."


def _assign_looks(settings: Settings, defaults: Settings) -> None:
    """Give each method its colour and marker, before `only_methods` can shift them."""
    n_taken = Counter[str]()
    for label, method in settings.methods.items():
        palette: Palette = "own"
        if label in defaults.methods:
            palette = "supervised" if defaults.methods[label].supervised else "uncoupled"
        method.look = (palette, n_taken[palette])
        n_taken[palette] += 1


def _enrol_methods(settings: Settings, defaults: Settings) -> None:
    """Give each experiment the whole list of its methods, and apply `only_methods`."""
    chosen = settings.only_methods or list(settings.methods)
    for name, experiment in settings.experiments.items():
        members = _members_of(settings, defaults, name)
        if not members and experiment.has_default_measure and name not in defaults.experiments:
            raise ValueError(f"experiments.{name}.methods: name at least one method.")
        experiment.methods = [label for label in members if label in chosen]
    settings.methods = {
        label: method for label, method in settings.methods.items() if label in chosen
    }


def _members_of(settings: Settings, defaults: Settings, name: str) -> list[str]:
    """The methods that an experiment lists, and those that join it."""
    experiment = settings.experiments[name]
    listed = set(experiment.methods or ())
    if name == "table1":
        # A built-in method that is asked for by name should show in the main table.
        listed |= set(settings.only_methods) & set(defaults.methods)
    # A method that lists no experiments joins the built-in ones, and those that list no methods.
    is_open = experiment.has_default_measure and (
        name in defaults.experiments or experiment.methods is None
    )
    members = []
    for label, method in settings.methods.items():
        joins = is_open if method.experiments is None else name in method.experiments
        if joins or label in listed:
            members.append(label)
    return members


def _check_reference_is_ranked(settings: Settings) -> None:
    ranks = settings.ranks
    methods = settings.experiments[ranks.experiment].methods or []
    if ranks.reference and ranks.reference not in methods:
        raise ValueError(
            f"ranks.reference: {ranks.reference} has no part in {ranks.experiment}. Add it to that"
            f" experiment's methods, set ranks.experiment, or choose from {', '.join(methods)}."
        )
