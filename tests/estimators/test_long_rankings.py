"""The pairs that stand for a ranking."""

from itertools import combinations

import numpy as np
import pytest

from uncoupled.comparisons import MAX_PARTNERS, pairs_in_rankings


def test_short_rankings_give_all_their_pairs():
    sizes = np.array([2, 0, 1, 3, 4, 7, MAX_PARTNERS, MAX_PARTNERS + 1])
    rankings = np.split(np.arange(sizes.sum()), np.cumsum(sizes))
    all_pairs = [list(pair) for ranking in rankings for pair in combinations(ranking, 2)]
    assert pairs_in_rankings(sizes).tolist() == all_pairs


@pytest.mark.parametrize("size", [MAX_PARTNERS + 2, 101, 2000])
def test_a_long_ranking_keeps_its_order_and_each_items_share_of_wins(size):
    pairs = pairs_in_rankings(np.array([size]))
    assert len(np.unique(pairs, axis=0)) == len(pairs) == size * MAX_PARTNERS / 2
    assert (np.diff(pairs) == 1).sum() == size - 1
    wins = np.bincount(pairs[:, 0], minlength=size) / MAX_PARTNERS
    assert np.abs(wins - np.linspace(1, 0, size)).max() < 0.02
