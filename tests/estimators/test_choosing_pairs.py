"""What a batch of chosen pairs guarantees, and which pairs it prefers."""

import warnings
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binomtest

from uncoupled import Comparisons
from uncoupled.estimators.ranking.pairs import Scores, choose_pairs


def scores_of(n, seed=0, noise=0.01):
    rng = np.random.default_rng(seed)
    return Scores(rng.normal(size=n), rng.uniform(0.05, 0.3, n), np.ones(n), noise)


def as_sets(pairs):
    return {frozenset(pair) for pair in np.asarray(pairs).tolist()}


def components(pairs, items=()):
    """The sets of linked items, found slowly. Any of `items` that is in no pair is its own set."""
    found = [{item} for item in items]
    for pair in as_sets(pairs):
        touched = [component for component in found if component & pair]
        found = [component for component in found if not component & pair]
        found.append(set(pair).union(*touched))
    return found


def chain(items):
    return np.column_stack([items[:-1], items[1:]])


def random_request(seed):
    """A small study and a batch size. The seed decides which of the limits apply."""
    rng = np.random.default_rng(seed)
    n_items = int(rng.integers(2, 25))
    n = int(rng.integers(1, 60))
    old = np.empty((0, 2), int)
    if seed % 5:
        old = rng.integers(n_items, size=(rng.integers(1, 40), 2))
    limits = {
        "items": np.flatnonzero(rng.random(n_items) < 0.8) if seed % 2 else np.arange(n_items),
        "groups": rng.choice(["x", "y", "z"], n_items) if seed % 3 == 0 else np.zeros(n_items),
        "max_per_item": int(rng.integers(1, 8)) if seed % 4 == 0 else 1000,
    }
    return n_items, n, old, limits


@pytest.mark.parametrize("seed", range(150))
def test_every_limit_holds_and_a_batch_is_short_only_if_no_pair_is_left(seed):
    n_items, n, old, limits = random_request(seed)
    asked = Comparisons(old) if len(old) else None
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            pairs = choose_pairs(n, scores_of(n_items, seed), asked, **limits, random_state=seed)
        except ValueError:
            pairs = np.empty((0, 2), int)
    messages = " ".join(str(warning.message) for warning in caught)

    real_old = old[old[:, 0] != old[:, 1]]
    counts = np.bincount(np.vstack([real_old, pairs]).ravel(), minlength=n_items)
    has_room = counts < limits["max_per_item"]
    groups = limits["groups"]
    allowed = as_sets(
        [(i, j) for i, j in combinations(limits["items"], 2) if groups[i] == groups[j]]
    )
    left = {pair for pair in allowed - as_sets(pairs) if has_room[list(pair)].all()}
    assert len(as_sets(pairs)) == len(pairs) <= n
    assert as_sets(pairs) <= allowed
    assert (counts[pairs] <= limits["max_per_item"]).all()
    assert len(pairs) == n or not left
    assert ("Only" in messages) == (0 < len(pairs) < n)
    assert ("asked before" in messages) == bool(as_sets(pairs) & as_sets(old))
    assert "asked before" not in messages or left <= as_sets(old)


@pytest.mark.parametrize("n", [1, 10, 39, 40, 100])
def test_a_first_batch_is_connected_and_even(n):
    pairs = choose_pairs(n, Scores.unknown(40), None)
    counts = np.bincount(pairs.ravel(), minlength=40)
    assert len(components(pairs)) == 1
    assert np.count_nonzero(counts) == min(n + 1, 40)
    assert np.ptp(counts) <= 2


def test_a_first_batch_is_connected_in_each_group():
    pairs = choose_pairs(27, Scores.unknown(30), None, groups=np.arange(30) % 3)
    assert sorted(components(pairs), key=min) == [set(range(k, 30, 3)) for k in range(3)]


@pytest.mark.parametrize("seed", range(5))
def test_components_are_linked_by_the_fewest_pairs_however_far_apart(seed):
    old = np.vstack([chain(np.arange(start, start + 10)) for start in range(0, 100, 10)])
    scores = scores_of(103, seed)
    scores = scores._replace(means=scores.means + 50 * (np.arange(103) // 10))
    pairs = choose_pairs(12, scores, Comparisons(old), random_state=seed)
    assert len(components(np.vstack([old, pairs]), range(103))) == 1


def test_the_seed_fixes_the_batch_and_the_sides_say_nothing():
    scores = scores_of(500)
    asked = Comparisons(chain(np.arange(500)))
    pairs = choose_pairs(2000, scores, asked, random_state=1)
    assert np.array_equal(pairs, choose_pairs(2000, scores, asked, random_state=1))
    assert not np.array_equal(pairs, choose_pairs(2000, scores, asked, random_state=2))
    for values in (scores.means, scores.variances, np.arange(500)):
        n_larger_on_right = np.count_nonzero(np.diff(values[pairs]) > 0)
        assert binomtest(n_larger_on_right, 2000).pvalue > 0.001


@pytest.mark.parametrize("field", ["variances", "slopes"])
def test_close_pairs_of_the_items_with_most_to_gain_are_chosen(field):
    scores = scores_of(1000)
    getattr(scores, field)[200:] /= 20
    pairs = choose_pairs(200, scores, Comparisons(chain(np.arange(1000))))
    assert (pairs < 200).mean() > 0.75
    assert np.median(np.abs(np.diff(scores.means[pairs]))) < 0.4  # Random pairs give 0.95.


def test_a_close_pair_is_asked_again_only_on_request():
    scores = Scores(np.array([0, 0.01, 5, 10]), np.array([1, 1, 0.1, 0.1]), np.ones(4), 1.0)
    asked = Comparisons(chain(np.arange(4)))
    assert as_sets(choose_pairs(1, scores, asked, ask_again=True)) == {frozenset([0, 1])}
    assert not as_sets(choose_pairs(3, scores, asked)) & as_sets(asked.pairs)


def test_weights_count_toward_the_limit():
    asked = Comparisons([[0, 1], [2, 3]], weights=[5, 1])
    assert set(choose_pairs(2, scores_of(5), asked, max_per_item=5).ravel()) == {2, 3, 4}


@pytest.mark.parametrize(
    ("n", "limits", "message"),
    [
        (0, {}, "at least 1"),
        (2.5, {}, "whole number"),
        (1, {"max_per_item": 0}, "max_per_item"),
        (1, {"items": [0, 5]}, "from 0 to 4"),
        (1, {"items": [True, False]}, "for each of the rows"),
        (1, {"items": ["a", "b"]}, "row positions"),
        (1, {"items": [3]}, "No pair can be suggested"),
        (1, {"groups": [1, 2]}, "each of the 5 rows"),
        (1, {"groups": ["a", "a", None, "b", "b"]}, "no label for row 2"),
    ],
)
def test_bad_arguments_are_named(n, limits, message):
    with pytest.raises(ValueError, match=message):
        choose_pairs(n, Scores.unknown(5), None, **limits)
