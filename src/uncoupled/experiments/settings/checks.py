"""The checks that no key's type can make: whether the keys of the config fit each other.

Each check raises a ValueError that starts with the key at fault. `defaults` are the settings of
the built-in config.
"""

from typing import Any

from uncoupled.experiments import paper
from uncoupled.experiments.settings.consistency import RUN_COLUMNS, idle_keys, idle_varied_keys
from uncoupled.experiments.settings.model import PROTOCOL, Dataset, Protocol, Settings
from uncoupled.experiments.settings.values import check_known

# The names that `metrics` may list. `protocol.metrics` computes them.
BUILT_IN_METRICS = [
    "mse",
    "mae",
    "r2",
    "spearman",
    "interval_score",
    "seconds",
    "coverage",
    "width",
    "accuracy",
    "leak",
    "own_leak",
    "copies",
    "mse_no_copies",
]
# An experiment becomes a rule of its own name, so it cannot have one of these.
RULE_NAMES = {
    "all",
    "default",
    "full",
    "publish",
    "verify",
    "verify_full",
    "manifest",
    "download",
    "preprocess",
    "split",
    "fit",
    "aggregate",
    "predictions",
    "report",
    "extend_report",
}
FIXED_KEYS_OF_BUILT_IN_DATASETS = ("target", "drop", "one_hot", "layout", "suite")


def check_settings(settings: Settings, defaults: Settings) -> None:
    """Make every check, and raise a ValueError for the first mistake."""
    check_known(settings.only_methods, settings.methods, "only_methods")
    _check_ranks(settings)
    for label, method in settings.methods.items():
        check_known(method.experiments or [], settings.experiments, f"methods.{label}.experiments")
    _check_metrics(settings)
    _check_result_names(settings)
    for name in settings.experiments:
        _check_experiment(settings, name, is_built_in=name in defaults.experiments)
    for name in defaults.experiments:
        _check_built_in_experiment(settings, defaults, name)
    _check_effects(settings, defaults)
    for name, dataset in settings.datasets.items():
        _check_dataset(name, dataset, defaults.datasets.get(name))
    _check_theorems(settings, defaults)


def _with_default_measure(settings: Settings) -> list[str]:
    return [name for name, each in settings.experiments.items() if each.has_default_measure]


def _check_ranks(settings: Settings) -> None:
    ranked = settings.ranks.experiment
    check_known([ranked], _with_default_measure(settings), "ranks.experiment")
    if settings.experiments[ranked].data == "surveys":
        raise ValueError(
            "ranks.experiment: no test over a survey's seeds is valid, as they share its verdicts."
        )


def _check_metrics(settings: Settings) -> None:
    own_names = [metric.name for metric in settings.own_metrics]
    columns = [*RUN_COLUMNS, *own_names]
    for name in own_names:
        if columns.count(name) > 1:
            raise ValueError(
                f"metrics: a column is already called {name!r}. Write {{import: ..., name: ...}}."
            )
    known = BUILT_IN_METRICS + own_names
    check_known(settings.metric_names, known, "metrics")
    for name, experiment in settings.experiments.items():
        check_known(experiment.metrics, known, f"experiments.{name}.metrics")


def _check_result_names(settings: Settings) -> None:
    """No two rules, tables or figures may share a name, even on a disk that ignores case."""
    taken = RULE_NAMES | {PROTOCOL}
    for name in settings.experiments:
        wanted = {result.lower() for result in (name, *settings.figures_of(name))}
        if wanted & taken:
            key = f"experiments.{name}" if name.lower() in taken else f"experiments.{name}.figure"
            raise ValueError(f"{key}: a rule or another result has that name. Choose another.")
        taken |= wanted


def _check_experiment(settings: Settings, name: str, *, is_built_in: bool) -> None:
    experiment = settings.experiments[name]
    place = f"experiments.{name}"
    check_known(experiment.methods or [], settings.methods, f"{place}.methods")
    check_known(experiment.needs, settings.experiments, f"{place}.needs")
    for key in experiment.grid:
        if key in experiment.vary:
            raise ValueError(f"{place}.grid.{key}: it is under vary too. Keep one of the two.")
    if len(experiment.variations) < len(experiment.changes):
        raise ValueError(
            f"{place}.{experiment.sweep_key}: two values would get the same name. Rename a class."
        )
    if experiment.params and (experiment.has_default_measure or is_built_in):
        raise ValueError(
            f"{place}.params: they are for a measure of your own. Vary params.NAME instead."
        )


def _check_built_in_experiment(settings: Settings, defaults: Settings, name: str) -> None:
    """Refuse the changes that its measure or its table could not follow."""
    experiment = settings.experiments[name]
    default = defaults.experiments[name]
    if experiment.varied and not default.varied:
        raise ValueError(
            f"experiments.{name}.{experiment.sweep_key}: this experiment has a single setting."
            " Declare an experiment of your own."
        )
    if default.data == "paper":
        joining = [
            label
            for label, method in settings.methods.items()
            if name in (method.experiments or ())
        ]
        labels = [*(experiment.methods or ()), *joining]
        check_known(labels, paper.METHODS, f"experiments.{name}.methods")


def _check_effects(settings: Settings, defaults: Settings) -> None:
    """Refuse a key that would be ignored, since the tables would then show that it is harmless."""
    names = _with_default_measure(settings)
    for name in names:
        if name not in defaults.experiments:
            _check_varied_keys(settings, name)
    for key in Protocol.model_fields:
        reason = _why_idle(settings, defaults, key, getattr(settings, key), names)
        if reason:
            raise ValueError(f"{key}: it has no effect {reason}.")
    for name in names:
        protocol = settings.protocol_of(name)
        for key in settings.experiments[name].settings:
            reason = _why_idle(settings, defaults, key, getattr(protocol, key), [name])
            if reason:
                raise ValueError(f"experiments.{name}.settings.{key}: it has no effect {reason}.")


def _check_varied_keys(settings: Settings, name: str) -> None:
    for key, reason in idle_varied_keys(settings, name).items():
        sweep_key = "grid" if key in settings.experiments[name].grid else "vary"
        raise ValueError(f"experiments.{name}.{sweep_key}.{key}: it has no effect {reason}.")


def _why_idle(
    settings: Settings, defaults: Settings, key: str, value: Any, names: list[str]
) -> str | None:
    """Why a key that the user has set has no effect in any of these experiments, if it has none."""
    # `pairing: rounds` beside `per_item` only says again what `per_item` implies.
    if value in (getattr(defaults, key), "rounds"):
        return None
    reasons = [
        idle_keys(condition, settings.experiments[name].data).get(key)
        for name in names
        for condition in settings.conditions_of(name).values()
        if getattr(condition, key) == value
    ]
    return reasons[0] if reasons and all(reasons) else None


def _check_dataset(name: str, dataset: Dataset, built_in: Dataset | None) -> None:
    origins = [dataset.path, dataset.url, dataset.layout, dataset.reader]
    if sum(bool(origin) for origin in origins) != 1:
        raise ValueError(
            f"datasets.{name}: give either path or url, under a name that is not built in."
        )
    has_a_survey_key = dataset.id or dataset.comparisons or dataset.group
    if has_a_survey_key and not (dataset.id and dataset.comparisons):
        raise ValueError(f"datasets.{name}: a survey needs both id and comparisons.")
    if built_in is None:
        return
    for key in FIXED_KEYS_OF_BUILT_IN_DATASETS:
        if getattr(dataset, key) != getattr(built_in, key):
            raise ValueError(
                f"datasets.{name}.{key}: a built-in dataset stays as it is. Add yours under"
                f" another name; its path can be a copy of data/processed/{name}.csv."
            )


def _check_theorems(settings: Settings, defaults: Settings) -> None:
    check_known(settings.theorems, defaults.theorems, "theorems")
    for name, arguments in settings.theorems.items():
        check_known(arguments, defaults.theorems[name], f"theorems.{name}")
        for key, value in arguments.items():
            default = defaults.theorems[name][key]
            if not _is_like(value, default):
                raise ValueError(f"theorems.{name}.{key}: {value!r} should be like {default}.")


def _is_like(value: Any, default: Any) -> bool:
    """Whether it is a positive number of the default's type, or a list of several of them."""
    if isinstance(default, list):
        is_long_list = isinstance(value, list) and len(value) > 1
        return is_long_list and all(_is_like(item, default[0]) for item in value)
    return type(value) in (int, type(default)) and (value > 0 or value == default)
