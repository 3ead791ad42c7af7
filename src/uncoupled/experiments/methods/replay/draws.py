"""The random part of one seed: the pairs, and the sample and bandwidth of the KDE."""

from dataclasses import dataclass

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.protocol.judges import flip_pairs, judged_pairs
from uncoupled.experiments.protocol.pairs import larger_first
from uncoupled.experiments.protocol.split import candidate_bandwidths
from uncoupled.experiments.protocol.trial import stream
from uncoupled.experiments.settings.model import Protocol
from uncoupled.marginals.bandwidth import best_bandwidth, choose_bandwidth

KDE_SAMPLE_SIZE = 2000
SHUFFLES_AT_ONCE = 25  # Few enough to stay in the processor's cache.


@dataclass(frozen=True, eq=False)  # Hashed by identity, so that what is made from it can be cached.
class Draws:
    """The judged pairs, and the sample of targets and the bandwidth from which the KDE is made."""

    pairs: Indices
    sample: Floats
    bandwidth: float


def authors_draws(y: Floats, seed: int, protocol: Protocol, *, kde_subsample: bool) -> Draws:
    """Repeat the authors' random draws, from NumPy's legacy generator."""
    bits = np.random.MT19937()  # Shared by the legacy generator and by a faster one.
    rng = np.random.RandomState(bits)
    rng.set_state(np.random.RandomState(seed).get_state())
    drawn = _first_two_of_shuffles(bits, len(y), protocol.n_pairs)
    # NumPy promises to keep the stream of RandomState, but not that of Generator.
    authors_first_pair = np.random.RandomState(seed).choice(len(y), 2, replace=False)
    if (drawn[0] != authors_first_pair).any():
        raise WorkflowProblem(
            f"NumPy {np.__version__} does not repeat the authors' draws. "
            "Install the version in requirements.txt."
        )
    pairs = flip_pairs(larger_first(drawn, y), protocol.flip, stream(seed, "flips"))
    sample = rng.choice(y, KDE_SAMPLE_SIZE) if kde_subsample and len(y) > KDE_SAMPLE_SIZE else y
    bandwidth = best_bandwidth(sample, candidate_bandwidths(protocol.bandwidths))
    return Draws(pairs, sample, bandwidth)


def _first_two_of_shuffles(bits: np.random.MT19937, n_rows: int, n_pairs: int) -> Indices:
    """The authors' `RandomState.choice(n_rows, 2, replace=False)`, once for each pair.

    That shuffles all the rows and keeps two. A `Generator` makes the same shuffles from the same
    bits, in less time.
    """
    rng = np.random.Generator(bits)
    pairs = np.empty((n_pairs, 2), dtype=np.intp)
    for start in range(0, n_pairs, SHUFFLES_AT_ONCE):
        batch = pairs[start : start + SHUFFLES_AT_ONCE]
        rows = np.broadcast_to(np.arange(n_rows), (len(batch), n_rows))
        shuffles = rng.permuted(rows, axis=1, out=np.empty(rows.shape, np.intp))
        batch[:] = shuffles[:, :2]
    return pairs


def our_draws(y: Floats, seed: int, protocol: Protocol) -> Draws:
    """Repeat the random draws of our experiment `table1`."""
    pairs, _ = judged_pairs(y, protocol, seed)
    bandwidth = choose_bandwidth(y, candidate_bandwidths(protocol.bandwidths))
    return Draws(pairs, np.sort(y), bandwidth)
