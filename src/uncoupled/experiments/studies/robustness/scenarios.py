"""The worlds that the study visits, by scenario and setting."""

from dataclasses import replace
from typing import NamedTuple

from uncoupled.experiments.studies.robustness.surveys import World

FEATURES, NO_FEATURES = "features", "no features"
CLEAN, WILD_CELL = "clean", "one wild cell"
VALIDITIES = (0.3, 0.6, 0.9)
DEAF = 1e6  # A judge with this much noise flips coins.


class Scenario(NamedTuple):
    worlds: dict[str, World]
    cause: str | None = None
    """A pattern. A warning that matches it names the cause of poor intervals here."""


def _with_and_without_features(world: World, suffix: str = "") -> dict[str, World]:
    return {FEATURES + suffix: world, NO_FEATURES + suffix: replace(world, shows_features=False)}


def _with_and_without_signal(world: World) -> dict[str, World]:
    return {FEATURES: world, "useless features": replace(world, signal=0)}


SCENARIOS = {
    CLEAN: Scenario(_with_and_without_features(World())),
    "wide features": Scenario(_with_and_without_signal(World(wide=True)), "chance"),
    "repeated rows": Scenario(_with_and_without_signal(World(repeats=5, n_features=20)), "chance"),
    "long-tailed features": Scenario({FEATURES: World(long_tails=True)}, "extreme|far outside"),
    WILD_CELL: Scenario({FEATURES: World(wild_cell=True)}, "extreme"),
    "unlinked groups": Scenario(_with_and_without_features(World(n_groups=10, signal=0.5)), "groups"),
    "close pairs": Scenario({FEATURES: World(close_pairs=True, judge_noise=0.1)}, "close"),
    "ties": Scenario(_with_and_without_features(World(ties=0.4))),
    "zero-inflated target": Scenario(_with_and_without_features(World(zeros=0.83, judge_noise=0))),
    "bad judges": Scenario(_with_and_without_features(World(mixed_judges=True, comparisons_per_item=20))),
    "rankings": Scenario(_with_and_without_features(World(rankings=True, judge_noise=0.5))),
    "shared errors": Scenario(
        {
            setting: world
            for validity in VALIDITIES
            for setting, world in _with_and_without_features(
                World(signal=0.6, validity=validity), f", validity {validity}"
            ).items()
        }
    ),
    "pure noise": Scenario(
        _with_and_without_features(World(judge_noise=DEAF))
        | {"rankings, no features": World(judge_noise=DEAF, rankings=True, shows_features=False)},
        "chance",
    ),
}
