"""The order in which a batch is filled: pairs that link items, then new pairs, then repeats."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.ranking.pairs.batch import Batch, no_pairs
from uncoupled.estimators.ranking.pairs.limits import check_count, group_codes, item_capacities
from uncoupled.estimators.ranking.pairs.rules import NewPairs
from uncoupled.estimators.ranking.pairs.scores import Scores


def choose_pairs(
    n: int,
    scores: Scores,
    asked: Comparisons | None,
    *,
    items: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    max_per_item: int | None = None,
    ask_again: bool = False,
    random_state: int | np.random.Generator | None = 0,
) -> Indices:
    """Choose n distinct pairs of row positions, in random order and on random sides.

    Pairs that link unlinked items are chosen first. If nothing has been `asked`, they form one
    chain. If the limits leave fewer than n pairs, a warning says so, and if they leave none, a
    ValueError is raised. `CalibratedRanking.suggest_pairs` describes the limits.
    """
    check_count(n, "The number of pairs")
    n_items = len(scores.means)
    rng = np.random.default_rng(random_state)
    asked_pairs, counts = _pairs_and_counts(asked, n_items)
    capacities = item_capacities(counts, items, max_per_item)
    batch = Batch(n, scores, group_codes(groups, n_items), capacities, rng)

    if asked is None and max_per_item != 1:  # A chain puts an item in two pairs.
        batch.add_chains()
    else:
        batch.add_links(asked_pairs)
    if not ask_again and batch.n_missing:
        batch.add_best(NewPairs(np.vstack([asked_pairs, batch.pairs]), n_items), n)
    n_new = len(batch.pairs)
    # From here on, a pair need only be new to this batch.
    batch.add_best(NewPairs(batch.pairs, n_items), n)

    n_found = len(batch.pairs)
    _report_shortfall(n, n_found, n_unwanted_repeats=0 if ask_again else n_found - n_new)
    shuffled = rng.permutation(batch.pairs)
    return rng.permuted(shuffled, axis=1)


def _pairs_and_counts(asked: Comparisons | None, n_items: int) -> tuple[Indices, Floats]:
    """The pairs that were really compared, and the total weight of each item's comparisons."""
    if asked is None:
        return no_pairs(), np.zeros(n_items)
    is_real = (asked.weights > 0) & (asked.pairs[:, 0] != asked.pairs[:, 1])
    pairs = asked.pairs[is_real]
    counts = np.bincount(pairs.ravel(), np.repeat(asked.weights[is_real], 2), minlength=n_items)
    return pairs, np.asarray(counts, dtype=float)


def _report_shortfall(n_wanted: int, n_found: int, n_unwanted_repeats: int) -> None:
    """Raise if the batch is empty, and warn the caller of `suggest_pairs` if it falls short."""
    if not n_found:
        raise ValueError(
            "No pair can be suggested: the limits leave no two items that may be compared. "
            "Allow more items, larger groups or more comparisons for each item."
        )
    if n_found < n_wanted:
        warnings.warn(
            f"Only {n_found:,} of the {n_wanted:,} pairs were found: "
            "the items and limits allow no more.",
            stacklevel=4,
        )
    if n_unwanted_repeats:
        warnings.warn(
            f"New pairs ran out, so the batch has {n_unwanted_repeats:,} that were asked before.",
            stacklevel=4,
        )
