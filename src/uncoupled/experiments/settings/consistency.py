"""What a reader of the results must know about the settings behind them.

That is which columns the runs have, which keys had no effect, and where the settings depart from
the paper's protocol or from the published run. `defaults` are the settings of the built-in config.
"""

from collections.abc import Iterable

from uncoupled.experiments import paper
from uncoupled.experiments.settings.model import Experiment, Protocol, Settings
from uncoupled.experiments.settings.values import Section

# The columns that every file of runs has, in their order.
RUN_COLUMNS = (
    "dataset",
    "method",
    "setting",
    "n_pairs",
    "flip",
    "per_item",
    "n_targets",
    "seed",
    "mse",
    "converged",
    "coverage",
    "width",
    "leak",
    "accuracy",
    "flip_rate",
    "mae",
    "r2",
    "spearman",
    "own_leak",
    "test_share",
    "n_known",
    "interval_score",
    "seconds",
    "reason",
    "copies",
    "mse_no_copies",
    "status",
)
# The keys of a method on which its scores depend.
FIT_KEYS = {"path", "params", "supervised", "marginal", "judges", "if_judges_are_exact"}
# The keys of the protocol that only one kind of pairing reads, and that kind.
PAIRING_OF_KEY = {"window": "close", "groups": "groups", "batches": "chosen"}
KEYS_THAT_SURVEYS_FOLLOW = ("test_share", "marginal_shift", "n_known", "coverage")
EXPERIMENTS_THAT_JUDGE_THE_PAPER = ("table1", "replay", "ladder")
# A published run may set these as it likes, since they change no table.
KEYS_FREE_WHEN_PUBLISHING = {
    "results_dir",
    "require_all_data",
    "save_predictions",
    "verify_tolerance",
    "download",
    "blocks",
}


def idle_keys(protocol: Protocol, data: str) -> dict[str, str]:
    """The keys that have no effect under a protocol, each with the end of "it has no effect …"."""
    reasons = {
        key: f"unless pairing is {pairing}"
        for key, pairing in PAIRING_OF_KEY.items()
        if protocol.pairing != pairing
    }
    if protocol.per_item:
        reasons |= dict.fromkeys(["n_pairs", "pairing", *PAIRING_OF_KEY], "while per_item is set")
    if protocol.judge:
        reasons |= dict.fromkeys(["blur", "tie_gap", "shared_error"], "while judge is set")
    if data == "synthetic":
        ignored = ["n_targets", "test_share", "bandwidths", "coverage"]
        reasons |= dict.fromkeys(ignored, "on synthetic data")
    if data == "surveys":
        ignored = [key for key in Protocol.model_fields if key not in KEYS_THAT_SURVEYS_FOLLOW]
        reasons |= dict.fromkeys(ignored, "on a survey")
    return reasons


def idle_varied_keys(settings: Settings, name: str) -> dict[str, str]:
    """The keys that an experiment varies with no effect in any of its settings, and why."""
    experiment = settings.experiments[name]
    protocol = settings.protocol_of(name)
    idle = {}
    for key in experiment.varied:
        conditions = [protocol.varied(changes) for changes in experiment.changes if key in changes]
        reasons = [idle_keys(condition, experiment.data).get(key, "") for condition in conditions]
        if all(reasons):
            idle[key] = reasons[0]
    return idle


def departures(settings: Settings, defaults: Settings) -> list[str]:
    """The config keys in which a run departs from the paper's protocol."""
    protocol_keys = [key for key in Protocol.model_fields if key not in ("coverage", "batches")]
    changed = _changed_keys(settings, defaults, ["seeds", *protocol_keys])
    changed += _changed_methods(settings, defaults, paper.METHODS)
    for name in EXPERIMENTS_THAT_JUDGE_THE_PAPER:
        keys = _changed_keys(
            settings.experiments[name],
            defaults.experiments[name],
            ["settings", "max_seeds", "data", "measure"],
        )
        changed += [f"experiments.{name}.{key}" for key in keys]
    return changed


def reasons_not_to_publish(settings: Settings, defaults: Settings) -> list[str]:
    """How a run falls short of the whole replication.

    It may have further methods, datasets and experiments, so those are compared one by one.
    """
    compared_below = {"methods", "only_methods", "datasets", "only_datasets", "experiments"}
    skipped = KEYS_FREE_WHEN_PUBLISHING | compared_below
    fixed_keys = [key for key in Settings.model_fields if key not in skipped]
    changed = _changed_keys(settings, defaults, fixed_keys)
    changed += _changed_methods(settings, defaults, defaults.methods)
    for name, built_in in defaults.experiments.items():
        keys = _changed_experiment_keys(settings.experiments[name], built_in)
        changed += [f"experiments.{name}.{key}" for key in keys]
    absent = [name for name in defaults.datasets if name not in settings.datasets]
    return [f"{key} is changed" for key in changed] + [f"{name} is left out" for name in absent]


def _changed_keys(section: Section, default: Section, keys: Iterable[str]) -> list[str]:
    values = section.model_dump(by_alias=False)
    default_values = default.model_dump(by_alias=False)
    return [key for key in keys if values[key] != default_values[key]]


def _changed_experiment_keys(experiment: Experiment, default: Experiment) -> list[str]:
    """A method that was added to the experiment is no change."""
    kept = [label for label in experiment.methods or () if label in (default.methods or ())]
    without_added = experiment.model_copy(update={"methods": kept})
    return _changed_keys(without_added, default, Experiment.model_fields)


def _changed_methods(settings: Settings, defaults: Settings, labels: Iterable[str]) -> list[str]:
    return [
        f"methods.{label}"
        for label in labels
        if label in settings.methods
        and _changed_keys(settings.methods[label], defaults.methods[label], FIT_KEYS)
    ]
