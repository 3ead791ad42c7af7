"""What an experiment's declaration means: its methods, its seeds and its settings."""

import json
from typing import Any

from uncoupled.experiments.common import Config, is_declaration, split_import

PROTOCOL = "protocol"
# The config keys that an experiment can set or vary.
PROTOCOL_KEYS = (
    *("n_pairs", "test_share", "bandwidths", "coverage", "n_targets"),
    *("pairing", "per_item", "window", "groups"),
    *("flip", "blur", "tie_gap", "shared_error", "judge"),
)


def design_of(settings: Config, experiment: str) -> str:
    """Experiments that change nothing of the protocol share its splits and its fits."""
    declared = settings["experiments"][experiment]
    changes = any(declared.get(key) for key in ("vary", "settings", "max_seeds", "study"))
    return experiment if changes or declared["data"] != "datasets" else PROTOCOL


def seeds_of(settings: Config, design: str) -> list[int]:
    declared = settings["experiments"].get(design, {})
    seeds = (settings["synthetic"] if declared.get("data") == "synthetic" else settings)["seeds"]
    return seeds[: declared.get("max_seeds")]


def protocol_of(settings: Config, design: str) -> Config:
    return {key: settings[key] for key in PROTOCOL_KEYS} | settings["experiments"].get(design, {}).get(
        "settings", {}
    )


def variations_of(settings: Config, design: str) -> dict[str, tuple[str, Any]]:
    """Each key and value that an experiment tries, under a name such as `n_pairs=20`."""
    varied = settings["experiments"].get(design, {}).get("vary", {})
    return {f"{key}={shown(value)}": (key, value) for key, values in varied.items() for value in values}


def conditions_of(settings: Config, design: str) -> dict[str, Config]:
    """The protocol with one thing changed at a time. A method's parameter goes under `params`."""
    base = protocol_of(settings, design)
    conditions = {
        name: base | ({key: value} if key in base else {"params": {key.removeprefix("params."): value}})
        for name, (key, value) in variations_of(settings, design).items()
    }
    return conditions or {PROTOCOL: base}


def shown(value: Any) -> str:
    if is_declaration(value):
        params = ", ".join(f"{key}={shown(item)}" for key, item in value.get("params", {}).items())
        return f"{split_import(value['import'])[1]}({params})"
    return value if isinstance(value, str) else json.dumps(value)
