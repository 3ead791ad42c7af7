"""What one fit is given. Each random draw has a stream of its own, so that adding one changes no other."""

import math
import zlib
from typing import Any, NamedTuple

import numpy as np

from uncoupled.arrays import Floats, Indices


class Trial(NamedTuple):
    """All that an uncoupled method may see."""

    setting: str
    X: Floats
    pairs: Indices
    targets: Floats
    """Sorted, so that nothing ties a target to its row."""
    X_test: Floats
    bandwidth: float | None = None
    """Of the protocol's KDE, for real data."""
    exact_marginal: Any = None
    """In place of the KDE, for synthetic data."""
    ties: np.ndarray | None = None
    """Which pairs were judged equal, if any were."""


class Labels(NamedTuple):
    """For the supervised references and the scorer alone."""

    train: Floats
    test: Floats


def stream(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def train_test_rows(n: int, test_share: float, seed: int) -> tuple[Indices, Indices]:
    """The rows that scikit-learn's `train_test_split` picks, without the seconds that importing it takes."""
    order = np.random.RandomState(seed).permutation(n)
    n_test = math.ceil(test_share * n)
    return order[n_test:], order[:n_test]


def target_sample(pool: Floats, size: int, seed: int) -> Floats:
    """A sorted sample, drawn again if it is constant, as a few wines can be."""
    rng = stream(seed, "targets")
    for _ in range(100):
        sample = np.sort(rng.permutation(pool)[:size])
        if sample[0] < sample[-1]:
            break
    return sample
