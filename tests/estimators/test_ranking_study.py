"""The first stage of calibrated ranking: what is read from the comparisons, and what is guessed."""

from itertools import combinations, permutations

import numpy as np
import pytest
from estimators.simulated import judged, shown, verdicts
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

from uncoupled import CalibratedRanking, Comparisons
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking.graph import linked_groups
from uncoupled.estimators.ranking.outliers import outlier_bounds
from uncoupled.estimators.ranking.study import read_study
from uncoupled.estimators.ranking.study.copies import find_copies


def study_of(pairs, groups=None, **details):
    return read_study(Comparisons(pairs, **details), np.max(pairs) + 1, groups, None)


def in_villages(rng, n_villages, size, n_within, n_links):
    within = shown(size, n_within, rng) + size * rng.integers(n_villages, size=(n_within, 1))
    return np.vstack([within, shown(n_villages * size, n_links, rng)])


def test_repeats_are_merged_and_a_row_against_itself_is_dropped():
    found = study_of([[4, 2], [2, 2], [2, 4], [4, 2], [0, 4]]).verdicts
    pairs = found.rows[found.ends].T.tolist()
    assert dict(zip(map(tuple, pairs), found.counts, strict=True)) == {
        (0, 4): 1,
        (2, 4): 1,
        (4, 2): 2,
    }


@pytest.mark.parametrize("n_pairs", [0, 50, 100, 400])
def test_linked_groups_match_scipy(n_pairs, rng):
    pairs = rng.integers(200, size=(n_pairs, 2))
    graph = coo_array((np.ones(n_pairs), tuple(pairs.T)), shape=(200, 200))
    assert_array_equal(linked_groups(pairs, 200), connected_components(graph, directed=False)[1])


def test_sides_are_unknown_if_the_table_puts_the_winner_first():
    assert study_of([[0, 1], [2, 1]], left_won=[True, True]).verdicts.side is None
    assert study_of([[0, 1], [2, 1]], left_won=[True, False]).verdicts.side.tolist() == [1, -1]


@pytest.mark.parametrize("k", [2, 3, 5])
def test_a_rankings_weights_give_net_wins_the_variance_of_independent_verdicts(k):
    orders = list(permutations(range(k)))
    pairs = [pair for order in orders for pair in combinations(order, 2)]
    rankings = np.repeat(range(len(orders)), k * (k - 1) // 2)
    found = study_of(pairs, rankings=rankings, judges=rankings).verdicts
    weight = found.weights()[0]
    net_wins = [weight * (k - 1 - 2 * order.index(0)) for order in orders]
    assert np.var(net_wins) == pytest.approx(weight * (k - 1))


@pytest.mark.parametrize(
    ("n_villages", "size", "n_within", "n_links"),
    [(20, 15, 1500, 0), (20, 15, 1500, 19), (20, 15, 1500, 100), (300, 40, 200_000, 500)],
)
def test_villages_are_found_beside_their_links(n_villages, size, n_within, n_links, rng):
    groups = study_of(in_villages(rng, n_villages, size, n_within, n_links)).groups
    assert adjusted_rand_score(groups, np.arange(n_villages * size) // size) > 0.95


def test_villages_in_which_neighbours_are_compared_are_found(rng):
    items = np.arange(300)
    rings = [np.column_stack([items, items // 15 * 15 + (items + step) % 15]) for step in (1, 2, 3)]
    groups = study_of(np.vstack([*rings, shown(300, 50, rng)])).groups
    assert adjusted_rand_score(groups, items // 15) > 0.9


@pytest.mark.parametrize(("n_items", "n_pairs"), [(30, 150), (300, 200), (300, 600), (300, 3000)])
def test_random_pairs_make_no_groups_and_no_lists(n_items, n_pairs):
    for seed in range(100, 110):
        rng = np.random.default_rng(seed)
        study = study_of(verdicts(rng.normal(size=n_items), n_pairs, rng))
        assert study.groups is None
        assert not study.n_lists


@pytest.mark.filterwarnings("ignore")
def test_the_bands_that_chosen_pairs_form_are_no_groups(rng):
    y = rng.normal(size=200)
    pairs = verdicts(y, 400, rng)
    for _ in range(4):
        model = CalibratedRanking().fit(np.empty((200, 0)), comparisons=pairs)
        assert model.study_.groups is None
        pairs = np.vstack([pairs, judged(model.suggest_pairs(500), y, rng)])


@pytest.mark.parametrize("n_links", [20, 250, 400])
def test_the_guess_of_the_groups_depends_on_no_order_of_rows(n_links, rng):
    pairs = in_villages(rng, 20, 15, 1500, n_links)
    new_rows = rng.permutation(300)
    groups = study_of(pairs).groups
    shuffled = study_of(new_rows[rng.permutation(pairs)]).groups
    if groups is None:
        assert shuffled is None
    else:
        assert adjusted_rand_score(groups, shuffled[new_rows]) == 1


def test_declared_groups_replace_the_guess_and_are_described(rng):
    pairs = in_villages(rng, 20, 15, 1500, 0)
    declared = np.minimum(np.arange(300) // 15, 18)
    (grouping,) = study_of(pairs, groups=declared).groupings
    assert_array_equal(grouping.labels, declared)
    assert "declared" in study_of(pairs, groups=declared).describe()[0]
    assert "20 groups" in study_of(pairs).describe()[0]
    across = study_of(pairs, groups=np.arange(300) % 2).groupings
    assert [grouping.n_groups for grouping in across] == [2, 20]


@pytest.mark.parametrize(
    ("groups", "message"), [([0, 1], "each of the 3 rows"), (["a", None, "b"], "row 1")]
)
def test_bad_groups_are_named(groups, message):
    with pytest.raises(ValueError, match=message):
        CalibratedRanking().fit(None, comparisons=[[0, 1], [1, 2]], groups=groups)


def test_a_chain_is_a_list_only_if_it_runs_one_way(rng):
    steps = np.column_stack([np.arange(29), np.arange(1, 30)])
    assert study_of(rng.permutation(steps)).n_lists == 1
    assert study_of(judged(steps, rng.normal(size=30), rng)).n_lists == 0


def test_a_verdict_that_is_repeated_with_its_sides_swapped_is_a_duplicate(rng):
    pairs = verdicts(rng.normal(size=100), 400, rng, blur=0.7)
    left_won = rng.random(400) < 0.5
    study = study_of(np.vstack([pairs, pairs]), left_won=np.append(left_won, ~left_won))
    assert study.verdicts.counts.sum() == pytest.approx(400, rel=0.1)


def test_a_list_leaves_the_other_verdicts_their_sides(rng):
    pairs = np.vstack([shown(30, 200, rng), np.column_stack([np.arange(14), np.arange(1, 15)])])
    study = study_of(pairs, left_won=rng.random(214) < 0.5, judges=np.arange(214) >= 200)
    assert study.n_lists == 1
    assert_array_equal(study.verdicts.side == 0, study.verdicts.judge == 1)


def test_equal_rows_are_copies_only_if_coincidence_cannot_explain_them(rng):
    rare = np.repeat(rng.normal(size=(50, 4)), 3, axis=0)
    assert_array_equal(find_copies(rare), np.repeat(np.arange(50), 3))
    assert_array_equal(find_copies(rng.integers(3, size=(150, 3)).astype(float)), range(150))


def test_an_extreme_cell_of_a_sparse_column_is_clipped_wherever_its_rows_are(rng):
    column = np.concatenate([np.zeros(20_000), rng.normal(size=14), [99999]])
    for _ in range(5):
        X = rng.permutation(column)[:, None]
        assert outlier_bounds(X, Ranges.of(X)).high < 10


def test_only_extreme_cells_are_clipped(rng):
    X = np.column_stack([rng.normal(size=500), rng.lognormal(size=500), np.arange(500) < 2])
    X[:30, 0] = 99999
    low, high = outlier_bounds(X, Ranges.of(X))
    assert np.isinf(low).all()
    assert_allclose(high, [X[30:, 0].max(), np.inf, np.inf], atol=0.5)
