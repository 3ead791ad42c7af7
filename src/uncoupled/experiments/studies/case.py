"""What a study is given.

A study is a module with these names:

- `measure(case) -> Iterable[dict]`: the rows for one dataset and seed. Each has `method`, `setting`, and
  whatever the study measures. The workflow adds `dataset` and `seed`, and gathers them in `runs/NAME.csv`.
- `table(results) -> Table`, which reads those rows by `results.runs(NAME)`.
- `figure(results) -> Figure`, if the study has one.
- `findings(results) -> Iterable[str]`: computed sentences for the verdict that opens the report.
- `SCENARIOS`, if the study generates its data: the names that stand in for datasets.
"""

from typing import NamedTuple

from uncoupled.arrays import Floats
from uncoupled.experiments.common import Config


class Case(NamedTuple):
    dataset: str
    """A dataset's name, or one of the study's scenarios."""
    X: Floats
    y: Floats
    """All rows and their labels, in file order. Both are empty for a scenario."""
    seed: int
    methods: dict[str, Config]
    """The declarations of the experiment's methods that this run includes, by label."""
    protocol: Config
    """The config's `test_share`, `n_pairs`, `flip`, `bandwidths` and `coverage`."""
    params: Config
    """The experiment's `params`: sizes that a quick run makes smaller."""
