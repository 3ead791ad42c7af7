"""The replay's fits."""

from collections.abc import Iterator

from uncoupled.experiments.common import Config
from uncoupled.experiments.methods.replay.run import METHODS, Replay
from uncoupled.experiments.methods.replay.switches import AS_PRINTED
from uncoupled.experiments.studies.case import Case


def measure(case: Case) -> Iterator[Config]:
    replay = Replay(case.X, case.y, case.seed, case.protocol)
    for method in case.methods:
        if method in METHODS:
            yield replay.score(method, AS_PRINTED[case.dataset]) | {"setting": "protocol"}
