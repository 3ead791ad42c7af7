"""What the plan hands to a job of the rule `fit`, and what that job asks of a cluster."""

import math
from dataclasses import dataclass, field
from typing import Any

from uncoupled.experiments.settings.model import Condition, Method, Metric, Synthetic

# Both were measured.
BASE_MEMORY_MB = 600  # A process that has imported scikit-learn and pandas.
COPIES_OF_X = 40  # The copies of the features that a fit may hold.


@dataclass(frozen=True)
class Job:
    """What a job measures on one dataset."""

    measure: str
    dataset: str
    seeds: list[int]
    methods: dict[str, Method]
    conditions: dict[str, Condition]
    metrics: list[Metric]
    params: dict[str, Any]
    synthetic: Synthetic | None
    save_predictions: bool
    split_digest: str | None


@dataclass(frozen=True)
class Bundle:
    """What a job measures on all of its datasets.

    It is no plain list, since Snakemake would then rerun the job after any change to that list's
    text, such as a method's `cost`. It leaves an object alone, so the digest in the path decides.
    """

    jobs: list[Job] = field(repr=False)


def memory_mb(n_cells: int, attempt: int) -> int:
    """The memory to ask for, given the size of the table of features. Each retry doubles it."""
    data_mb = COPIES_OF_X * 8 * n_cells // 2**20
    return (BASE_MEMORY_MB + data_mb) * 2 ** (attempt - 1)


def runtime_minutes(seconds: float, attempt: int) -> int:
    """The time to ask for: 5 minutes plus 4 times the estimate. Each retry quadruples it."""
    return math.ceil(5 + 4 * seconds / 60) * 4 ** (attempt - 1)
