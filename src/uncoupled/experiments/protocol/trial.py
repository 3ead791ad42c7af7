"""What one fit is given, and the random draws that decide it."""

import math
import zlib
from typing import Any, NamedTuple

import numpy as np

from uncoupled.arrays import Floats, Indices


class Trial(NamedTuple):
    """All that an uncoupled method may see, for one dataset, seed and setting."""

    X: Floats
    """The features of the training rows."""
    pairs: Indices
    """Positions in X, with the winner first."""
    details: dict[str, np.ndarray]
    """Whichever of ties, weights, judges, rankings and sides the pairs have."""
    targets: Floats
    """The sample of the marginal. It is sorted, so that nothing ties a target to its row."""
    is_census: bool
    """Whether they are the targets of the rows of X, and of no others."""
    known: dict[int, float]
    """The known values, by position in X."""
    X_test: Floats
    bandwidth: float | None = None
    """The bandwidth of the protocol's KDE, for real data."""
    exact_marginal: Any = None
    """The distribution that takes the KDE's place, for synthetic data."""


class Labels(NamedTuple):
    """The true targets, which only supervised methods, simulated judges and the metrics see."""

    train: Floats
    test: Floats
    test_rows: Indices | None = None
    """The test rows' positions in the dataset, unless it is generated."""


def stream(seed: int, purpose: str) -> np.random.Generator:
    """The random stream for one purpose, so that adding a draw for another changes nothing."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def train_test_rows(n: int, test_share: float, seed: int) -> tuple[Indices, Indices]:
    """The training rows and the test rows that scikit-learn's `train_test_split` picks.

    Importing that function would take seconds of every split job.
    """
    order = np.random.RandomState(seed).permutation(n)
    n_test = math.ceil(test_share * n)
    return order[n_test:], order[:n_test]


def known_rows(n: int, n_known: int, seed: int) -> Indices:
    """The rows whose values are known. A larger `n_known` keeps those of a smaller one."""
    if not n_known:
        return np.empty(0, np.intp)
    return stream(seed, "known").permutation(n)[:n_known]


def tie_details(ties: np.ndarray) -> dict[str, np.ndarray]:
    """The `details` of simulated verdicts, which have none unless some are ties."""
    return {"ties": ties} if ties.any() else {}
