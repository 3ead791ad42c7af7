"""From settings to jobs: which fits an experiment needs, in what blocks, and at what cost."""

import hashlib
import math
import re

from uncoupled.experiments.common import Config

PROTOCOL = "protocol"
# Measured: a process that has imported scikit-learn and pandas, and the copies of X that a fit may hold.
BASE_MEMORY_MB = 600
COPIES_OF_X = 40


def slug(name: str) -> str:
    """A user's name as a safe part of a path."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", name)
    return (
        name if safe == name else f"{safe.strip('-') or 'x'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    )


def design_of(settings: Config, experiment: str) -> str:
    """Experiments that vary nothing share their splits and their fits."""
    return experiment if settings["experiments"][experiment] else PROTOCOL


def methods_of(settings: Config, experiment: str) -> list[str]:
    return [name for name, method in settings["methods"].items() if experiment in method["experiments"]]


def seeds_of(settings: Config, design: str) -> list[int]:
    seeds = (settings["synthetic"] if design == "synthetic" else settings)["seeds"]
    return seeds[: settings["experiments"].get(design, {}).get("max_seeds")]


def conditions_of(settings: Config, design: str) -> dict[str, Config]:
    """The protocol with one setting changed at a time, by name: `n_pairs=20`."""
    base = {"n_pairs": settings["n_pairs"], "flip": settings["flip"]}
    if design == PROTOCOL:
        return {PROTOCOL: base}
    varied = settings["experiments"][design]["vary"]
    return {f"{key}={value}": base | {key: value} for key, values in varied.items() for value in values}


def fit_seconds(settings: Config, design: str, method: str, n_rows: int) -> float:
    """A rough time for all of a method's fits to a dataset. Up to 10⁵ rows, it grows like the rows' root."""
    declared = settings["methods"][method]
    n_fits = len(seeds_of(settings, design))
    if not declared["supervised"]:
        n_fits *= len(conditions_of(settings, design))
    return n_fits * declared["cost"] * max(math.sqrt(n_rows / 1000), n_rows / 10_000)


def blocks_of(settings: Config, design: str, method: str, n_rows: int) -> list[str]:
    """Names such as `2of5`: enough blocks of seeds for each to take about `blocks.seconds`."""
    wanted = math.ceil(fit_seconds(settings, design, method, n_rows) / settings["blocks"]["seconds"])
    count = min(wanted, settings["blocks"]["max"], len(seeds_of(settings, design)))
    return [f"{number}of{count}" for number in range(1, count + 1)]


def seeds_in(block: str, seeds: list[int]) -> list[int]:
    number, count = map(int, block.split("of"))
    return seeds[(number - 1) * len(seeds) // count : number * len(seeds) // count]


def memory_mb(n_cells: int, attempt: int) -> int:
    return (BASE_MEMORY_MB + COPIES_OF_X * 8 * n_cells // 2**20) * 2 ** (attempt - 1)


def runtime_minutes(seconds: float, attempt: int) -> int:
    return math.ceil(5 + 4 * seconds / 60) * 4 ** (attempt - 1)
