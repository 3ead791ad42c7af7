"""The fit step: one method on one dataset, for a block of seeds."""

from pathlib import Path
from typing import Any

from uncoupled.experiments.common import Config
from uncoupled.experiments.scoring import score_all
from uncoupled.experiments.split import stored_trials


def run(
    *, seeds: list[int], conditions: dict[str, Config], splits: Path, labels: Path, out: Path, **scoring: Any
) -> None:
    score_all(stored_trials(splits, labels, seeds, conditions), conditions=conditions, out=out, **scoring)
