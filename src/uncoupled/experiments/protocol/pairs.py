"""The ways to choose which rows are compared.

Each function returns an (n_pairs, 2) array of row positions, with the larger target first.
"""

from typing import TYPE_CHECKING

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.common import WorkflowProblem

if TYPE_CHECKING:  # The library's tests draw pairs too, and have none of the workflow's packages.
    from uncoupled.experiments.settings.model import Protocol


def pairs_for(
    y: Floats, protocol: "Protocol", rng: np.random.Generator, groups: Indices | None
) -> Indices:
    """Draw pairs as the key `pairing` says. `groups` has each row's group, if a feature sets it."""
    pairing = protocol.pairing
    n_pairs = protocol.n_pairs
    if pairing == "rounds" or protocol.per_item:
        n_rounds = protocol.per_item or max(round(2 * n_pairs / len(y)), 1)
        return draw_rounds(y, n_rounds, rng)
    if pairing == "random":
        return draw_pairs(y, n_pairs, rng)
    if pairing == "chosen":  # This is the first batch. The method chooses the others.
        return draw_pairs(y, max(n_pairs // protocol.batches, 1), rng)
    if pairing == "close":
        return draw_close(y, n_pairs, protocol.window, rng)
    if pairing == "groups":
        if groups is None:
            groups = _random_groups(len(y), protocol.groups, rng)
        return draw_within(y, n_pairs, groups, rng)
    draw_own = pairing()
    return larger_first(np.asarray(draw_own(y.copy(), n_pairs, rng)), y)


def _random_groups(n_rows: int, n_groups: int | str, rng: np.random.Generator) -> Indices:
    if isinstance(n_groups, str):
        raise WorkflowProblem(
            f"Config key groups: this experiment has no named features, such as {n_groups!r}."
            " Give a number of groups, or set the key only under another experiment's settings."
        )
    return rng.permutation(n_rows) % n_groups


def draw_pairs(y: Floats, n_pairs: int, rng: np.random.Generator) -> Indices:
    """Pairs of two distinct rows, uniform and independent."""
    first = rng.integers(len(y), size=n_pairs)
    second = (first + rng.integers(1, len(y), size=n_pairs)) % len(y)
    return larger_first(np.column_stack([first, second]), y)


def draw_rounds(y: Floats, per_item: int, rng: np.random.Generator) -> Indices:
    """Rounds in which every row meets one other; of an odd number, one sits out."""
    n_paired = len(y) // 2 * 2
    rounds = [rng.permutation(len(y))[:n_paired] for _ in range(per_item)]
    return larger_first(np.concatenate(rounds).reshape(-1, 2), y)


def draw_close(y: Floats, n_pairs: int, window: float, rng: np.random.Generator) -> Indices:
    """Pairs whose ranks differ by at most a `window` share of the rows."""
    rows_by_rank = np.lexsort((rng.random(len(y)), y))  # Equal targets come in a random order.
    max_gap = max(int(window * len(y)), 1)
    gaps = rng.integers(1, max_gap + 1, size=n_pairs)
    lower_ranks = rng.integers(len(y) - gaps)
    return rows_by_rank[np.column_stack([lower_ranks + gaps, lower_ranks])]


def draw_within(y: Floats, n_pairs: int, groups: Indices, rng: np.random.Generator) -> Indices:
    """Pairs of a uniform row and a uniform other row of its group. A lone row is left out."""
    # In this order, each group is a run of neighbouring positions.
    order = np.argsort(groups, kind="stable")
    sorted_groups = groups[order]
    group_start = np.searchsorted(sorted_groups, sorted_groups, "left")
    group_size = np.searchsorted(sorted_groups, sorted_groups, "right") - group_start
    candidates = np.flatnonzero(group_size > 1)
    if len(candidates) == 0:
        raise WorkflowProblem(
            "Config key groups: no group has two training rows. Use fewer groups."
        )
    first = rng.choice(candidates, n_pairs)
    start = group_start[first]
    size = group_size[first]
    second = start + (first - start + rng.integers(1, size)) % size
    return larger_first(order[np.column_stack([first, second])], y)


def larger_first(pairs: Indices, y: Floats) -> Indices:
    """Put each pair's larger target first. A pair of equal targets keeps its order."""
    is_in_order = y[pairs[:, 0]] >= y[pairs[:, 1]]
    return np.where(is_in_order[:, None], pairs, pairs[:, ::-1])
