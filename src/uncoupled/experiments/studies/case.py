"""What a study is given.

A study is a package with these modules, which stand apart so that editing a table redoes no fit:

- `measure`. Its `measure(case) -> Iterable[dict]` gives the rows for one dataset and seed. Each has `method`,
  `setting`, and whatever the study measures. The workflow adds `dataset` and `seed`, and gathers them in
  `runs/NAME.csv`. If the study generates its data, `SCENARIOS` has the names that stand in for datasets.
- `table`. Its `table(results) -> Table` reads those rows by `results.runs(NAME)`. It may have
  `findings(results) -> Iterable[str]`: computed sentences for the verdict that opens the report.
- `figure`, with `figure(results) -> Figure`, unless the config says `figure: false`.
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
    """The config's settings of the protocol, such as `test_share` and `n_pairs`."""
    params: Config
    """The experiment's `params`: sizes that a quick run makes smaller."""
