"""The fits between the replay and our Table 1. Those two have runs of their own."""

from collections.abc import Iterator

from uncoupled.experiments.common import Config
from uncoupled.experiments.methods.replay.run import Replay
from uncoupled.experiments.methods.replay.switches import AS_PRINTED
from uncoupled.experiments.studies.case import Case
from uncoupled.experiments.studies.ladder.steps import STEPS


def measure(case: Case) -> Iterator[Config]:
    replay, switches = Replay(case.X, case.y, case.seed, case.protocol), AS_PRINTED[case.dataset]
    for name, step in STEPS.items():
        switches = switches._replace(**dict.fromkeys(step.switches, False))
        for method in case.methods:
            if method in step.methods:
                yield replay.score(method, switches) | {"setting": name}
