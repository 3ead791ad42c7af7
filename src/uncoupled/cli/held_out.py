"""The accuracy of the paper's methods is measured here, on held-out comparisons.

Calibrated ranking measures its own. The paper's methods are linear, and cannot learn items by
heart, so it is enough to hold out comparisons and keep their items.
"""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.marginals.base import Marginal
from uncoupled.scoring import accuracy_of

HELD_OUT_SHARE = 0.2
MIN_HELD_OUT = 10


class Accuracy(NamedTuple):
    """The share of held-out comparisons that a model gets right, or NaN if they are too few."""

    share: float
    may_be_chance: bool = False


def held_out_accuracy(
    model: Any, X: Floats, comparisons: Comparisons, marginal: Marginal, seed: int
) -> Accuracy:
    """Fit a copy of the model without a fifth of the comparisons, and score it on those."""
    blocks = _blocks(comparisons, len(X))
    is_held_block = np.random.default_rng(seed).random(blocks.max() + 1) < HELD_OUT_SHARE
    is_held = is_held_block[blocks]
    is_scored = is_held & ~comparisons.ties
    if is_scored.sum() < MIN_HELD_OUT or is_held.all():
        return Accuracy(np.nan)

    with warnings.catch_warnings(action="ignore"):  # The full fit has given them.
        refitted = clone(model).fit(X, comparisons=comparisons.select(~is_held), marginal=marginal)
        estimates = refitted.predict(X)
    share = accuracy_of(estimates, comparisons.select(is_scored))
    n_effective = _effective_weights(comparisons, blocks)[is_scored].sum()
    standard_error = 0.5 / np.sqrt(n_effective)
    return Accuracy(share, may_be_chance=share <= 0.5 + 2 * standard_error)


def _blocks(comparisons: Comparisons, n_items: int) -> Indices:
    """A label that is shared by the pairs of one ranking, or by the repeats of one pair."""
    if comparisons.rankings is not None:
        blocks, _ = pd.factorize(comparisons.rankings)
        return blocks
    pair_codes = comparisons.pairs.min(axis=1) * n_items + comparisons.pairs.max(axis=1)
    _, blocks = np.unique(pair_codes, return_inverse=True)
    return blocks


def _effective_weights(comparisons: Comparisons, blocks: Indices) -> Floats:
    """How many independent verdicts each comparison is worth.

    By the variance of Kendall's τ, each of the k(k − 1)/2 pairs of a ranking of k items is worth
    9/(2k + 5).
    """
    if comparisons.rankings is None:
        return np.ones(len(comparisons))
    n_pairs = np.bincount(blocks)[blocks]
    n_ranked = (1 + np.sqrt(1 + 8 * n_pairs)) / 2
    return 9 / (2 * n_ranked + 5)
