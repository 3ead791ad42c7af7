"""The fit step for generated data, which is quicker to draw again than to store."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from uncoupled.experiments.common import Config
from uncoupled.experiments.protocol import Labels, Trial, comparisons_for, stream
from uncoupled.experiments.scoring import score_all
from uncoupled.experiments.synthetic import draw


def run(
    *, dataset: str, seeds: list[int], conditions: dict[str, Config], sizes: Config, out: Path, **scoring: Any
) -> None:
    trials = synthetic_trials(dataset, seeds, conditions, **sizes)
    score_all(trials, dataset=dataset, conditions=conditions, coverage=None, out=out, **scoring)


def synthetic_trials(
    kind: str,
    seeds: list[int],
    conditions: dict[str, Config],
    n_unlabeled: int,
    n_test: int,
    d: int,
    noise: float,
) -> Iterator[tuple[int, Trial, Labels]]:
    n = n_unlabeled
    for seed in seeds:
        X, y, marginal = draw(kind, n + n_test, d, noise, stream(seed, "data"))
        # A method that takes a sample gets the exact marginal too, as evenly spaced quantiles.
        quantiles = marginal.ppf((np.arange(n) + 0.5) / n)
        for setting, condition in conditions.items():
            pairs = comparisons_for(y[:n], condition, seed)
            trial = Trial(setting, X[:n], pairs, quantiles, X[n:], exact_marginal=marginal)
            yield seed, trial, Labels(y[:n], y[n:])
