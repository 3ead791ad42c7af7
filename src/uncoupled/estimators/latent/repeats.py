"""A judge who is asked again may repeat their error, and a row may have been entered twice."""

from dataclasses import replace

import numpy as np

from uncoupled.estimators.latent.observations import Observations
from uncoupled.estimators.latent.posterior import Posterior

MIN_SHARE = 0.05  # Of the verdicts that are repeats. Fewer do no harm.
MIN_EXPECTED = 8  # Changes of mind. With fewer, their absence shows nothing.


def without_echoes(observations: Observations, pilot: Posterior) -> Observations | None:
    """Each judge's k verdicts on a pair count as k / (1 + (k − 1)ρ), or None if ρ seems to be 0.

    ρ is the share that is missing of the disagreements that fresh verdicts would have with each other.
    """
    counts, repeated = observations.counts * ~observations.tied, pilot.observations.counts >= 2
    if np.maximum(counts - 1, 0).sum() < MIN_SHARE * counts.sum() or not repeated.any():
        return None
    low, high = np.sort(observations.ends, axis=0)
    cells = np.unique(low * len(observations.rows) + high, return_inverse=True)[1]
    if observations.judge is not None:
        cells = np.unique(observations.judge * len(cells) + cells, return_inverse=True)[1]
    totals, one_way = np.bincount(cells, counts), np.bincount(cells, counts * (low == observations.ends[0]))
    k, a = totals[totals >= 2], one_way[totals >= 2]
    observed = np.sum(2 * a * (k - a) / (k * (k - 1)))
    expected = len(k) * pilot.disagreements()[repeated].mean()
    if expected < max(MIN_EXPECTED, 2 * observed):
        return None
    echoes = np.maximum(np.bincount(cells, observations.counts) - 1, 0)[cells] * (1 - observed / expected)
    return replace(observations, counts=observations.counts / (1 + echoes))
