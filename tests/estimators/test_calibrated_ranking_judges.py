"""`CalibratedRanking` on real judges' habits: bias, ties, rankings, shared errors and chosen
pairs."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.exceptions import NotFittedError

from uncoupled import CalibratedRanking, Comparisons, EmpiricalMarginal
from uncoupled.estimators.ranking.consensus import shortcut

pytestmark = pytest.mark.filterwarnings("error")


def world(n, rng):
    X = rng.normal(size=(n, 3))
    return X, 0.8 * X[:, 0] + 0.6 * rng.normal(size=n)


def shown(n_items, n, rng):
    left = rng.integers(n_items, size=n)
    return np.column_stack([left, (left + rng.integers(1, n_items, size=n)) % n_items])


def ordered(pairs, left_won):
    return np.where(left_won[:, None], pairs, pairs[:, ::-1])


def answered(pairs, y):
    return ordered(pairs, y[pairs[:, 0]] > y[pairs[:, 1]])


def ranked(orders):
    pairs = [pair for order in orders for pair in combinations(order, 2)]
    return Comparisons(pairs, rankings=np.repeat(np.arange(len(orders)), len(pairs) // len(orders)))


def fit(X, comparisons, marginal=None, known=None, **parameters):
    model = CalibratedRanking(**{"regressor": "linear", "validity": 1} | parameters)
    return model.fit(
        X,
        comparisons=comparisons,
        marginal=stats.norm() if marginal is None else marginal,
        known=known,
    )


def mse(a, b):
    return np.mean((a - b) ** 2)


def covered(intervals, y):
    return np.mean((intervals[:, 0] <= y) & (y <= intervals[:, 1]))


@pytest.mark.parametrize("path", ["no features", "features", "fast path"])
def test_kinds_of_judges_are_told_apart(path, rng, monkeypatch):
    kinds = np.array(
        ["careful"] * 4 + ["guessing", "guessing", "backward", "always left", "always right"]
    )
    (X, y), pairs, judges = world(80, rng), shown(80, 2000, rng), rng.integers(9, size=2000)
    truth = y[pairs[:, 0]] > y[pairs[:, 1]]
    says = {
        "careful": truth,
        "guessing": rng.random(2000) < 0.5,
        "backward": ~truth,
        "always left": True,
    }
    left_won = np.select([kinds[judges] == kind for kind in says], list(says.values()), False)
    if path == "fast path":
        monkeypatch.setattr(shortcut, "SAMPLE_VERDICTS", 600)
        monkeypatch.setattr(shortcut, "SAMPLE_VERDICTS_PER_FEATURE", 0)
    comparisons = Comparisons(ordered(pairs, left_won), judges=judges, left_won=left_won)
    model = fit(None if path == "no features" else X, comparisons, y)

    table = model.judges_
    assert table["kind"].tolist() == kinds.tolist()
    assert table["comparisons"].tolist() == np.bincount(judges).tolist()
    assert_allclose(table["reliability"], [1, 1, 1, 1, 0, 0, -1, 0, 0], atol=0.15)
    assert_allclose(table["side_bias"], [0, 0, 0, 0, 0, 0, 0, 1, -1], atol=0.2)
    assert mse(model.estimate_items(), y) < 0.03


def test_careful_judges_outnumber_a_busy_backward_one(rng):
    _, y = world(30, rng)
    judges = np.maximum(rng.integers(-10, 6, size=900), 0)
    pairs = ordered(answered(shown(30, 900, rng), y), judges > 0)
    model = fit(None, Comparisons(pairs, judges=judges), y)
    assert_allclose(model.judges_["reliability"], [-1, 1, 1, 1, 1, 1], atol=0.1)
    assert mse(model.estimate_items(), y) < 0.02


def test_a_judge_with_three_verdicts_is_taken_to_be_typical(rng):
    _, y = world(30, rng)
    judges = np.append(rng.integers(1, 20, size=1500), [0, 0, 0])
    pairs = ordered(
        answered(shown(30, 1503, rng), y), np.append(rng.random(1500) > 0.2, [True] * 3)
    )
    assert fit(None, Comparisons(pairs, judges=judges)).judges_["reliability"][0] == pytest.approx(
        0.6, abs=0.15
    )


def test_judges_whose_care_is_clearly_low_are_named(rng):
    _, y = world(60, rng)
    judges = rng.integers(6, size=900)
    pairs = ordered(answered(shown(60, 900, rng), y), rng.random(900) > 0.31 * (judges < 2))
    kinds = fit(None, Comparisons(pairs, judges=judges)).judges_["kind"]
    assert kinds.tolist() == ["careless"] * 2 + ["careful"] * 4


def test_items_that_draw_many_ties_keep_their_place(rng):
    _, y = world(40, rng)
    pairs = answered(shown(40, 4000, rng), y)
    is_vague = y > np.quantile(y, 0.9)
    margins = 0.3 * np.where(is_vague[pairs].any(axis=1), 6, 1)
    seen = -np.diff(y[pairs])[:, 0] + 0.7 * rng.normal(size=4000)
    model = fit(None, Comparisons(ordered(pairs, seen > 0), ties=np.abs(seen) < margins))
    assert (model.estimate_items()[is_vague] > np.quantile(model.estimate_items(), 0.8)).all()


def test_a_judge_with_under_five_verdicts_is_of_no_kind(rng):
    _, y = world(30, rng)
    judges = np.repeat([0, 1, 2, 3], [1, 4, 5, 600])
    model = fit(None, Comparisons(answered(shown(30, 610, rng), y), judges=judges))
    assert model.judges_["kind"].tolist() == ["unclear", "unclear", "careful", "careful"]


def test_a_judge_who_is_clearly_worse_than_the_others_is_not_called_careful(rng):
    _, y = world(60, rng)
    judges = rng.integers(5, size=2000)
    pairs = ordered(answered(shown(60, 2000, rng), y), rng.random(2000) > 0.17 * (judges == 0))
    assert (
        fit(None, Comparisons(pairs, judges=judges)).judges_["kind"].tolist()
        == ["careless"] + ["careful"] * 4
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*no better than chance")
def test_naming_judges_with_tastes_of_their_own_does_not_unsettle_the_order(real_file, rng):
    votes = pd.read_csv(real_file("comparisons/llmfao.csv"))
    sides = np.unique(votes[["left", "right"]].to_numpy(str), return_inverse=True)[1].reshape(-1, 2)
    left_won, ties = (votes["winner"] != "right").to_numpy(), votes["winner"] == "tie"
    halves = [
        votes["prompt"].isin(rng.permutation(votes["prompt"].unique())[:6]) for _ in range(16)
    ]

    def agreement(judges):
        given = Comparisons(ordered(sides, left_won), ties=ties, left_won=left_won, judges=judges)
        orders = [
            [fit(None, given.select(part)).estimate_items() for part in (half, ~half)]
            for half in halves
        ]
        return np.mean([stats.spearmanr(*both).statistic for both in orders])

    assert agreement(votes["worker"]) > agreement(None) - 0.01


def test_side_bias_is_not_taken_for_an_order(rng):
    pairs = np.array(list(combinations(range(5), 2)))
    pairs = np.vstack([np.repeat(pairs, 24, axis=0), np.repeat(pairs[:, ::-1], 4, axis=0)])
    left_won = rng.random(len(pairs)) < 0.8
    with pytest.warns(UserWarning, match="no better than chance"):
        model = fit(None, Comparisons(ordered(pairs, left_won), left_won=left_won), stats.uniform())
    assert model.side_bias_ == pytest.approx(0.6, abs=0.1)
    assert_allclose(model.estimate_items(), 0.5, atol=0.08)
    assert model.judges_.empty


def test_ties_of_close_pairs_are_no_blur(rng):
    _, y = world(100, rng)
    pairs = answered(shown(100, 1500, rng), y)
    gaps = -np.diff(y[pairs])[:, 0]
    model = fit(None, Comparisons(pairs, ties=gaps < np.quantile(gaps, 0.4)))
    assert model.blur_ < 0.15
    assert model.tie_rate_ == pytest.approx(0.4)


@pytest.mark.parametrize("regressor", [pytest.param("auto", marks=pytest.mark.slow), "linear"])
def test_marking_the_ties_of_a_zero_inflated_target_does_no_harm(regressor, rng):
    X, z = world(1300, rng)
    y = np.maximum(z - 0.95, 0)
    pairs = answered(shown(300, 1500, rng), y)
    marked = Comparisons(pairs, ties=y[pairs[:, 0]] == y[pairs[:, 1]])
    models = [
        fit(X[:300], given, y[:300], regressor=regressor)
        for given in (marked, marked.select(~marked.ties))
    ]
    assert mse(models[0].predict(X[300:]), y[300:]) <= 1.01 * mse(
        models[1].predict(X[300:]), y[300:]
    )
    assert mse(models[0].estimate_items(), y[:300]) <= 1.05 * mse(
        models[1].estimate_items(), y[:300]
    )


@pytest.mark.parametrize("n_rankings", [3, 6])
def test_random_rankings_warn(n_rankings, rng):
    with pytest.warns(UserWarning, match="no better than chance"):
        model = fit(None, ranked([rng.permutation(30) for _ in range(n_rankings)]), stats.uniform())
    assert model.accuracy_ < 0.57
    assert_allclose(model.estimate_items(), 0.5, atol=0.1)


def test_rankings_reveal_the_judges_blur(rng):
    _, y = world(60, rng)
    subsets = (rng.permutation(60)[:8] for _ in range(120))
    model = fit(
        None, ranked([items[np.argsort(-y[items] - 0.5 * rng.normal(size=8))] for items in subsets])
    )
    assert model.blur_ == pytest.approx(0.5 * np.sqrt(2) / y.std(), rel=0.15)


@pytest.mark.parametrize("comparisons", [ranked([range(20)]), [(i, i + 1) for i in range(19)]])
def test_one_ranking_or_chain_gives_its_order_and_claims_no_accuracy(comparisons):
    model = fit(None, comparisons, stats.uniform())
    assert_allclose(model.estimate_items(), np.arange(20, 0, -1) / 21, atol=0.04)
    assert np.isnan(model.accuracy_)


def test_few_items_with_clear_records_draw_no_warning():
    model = fit(
        None, Comparisons([[0, 1], [1, 0], [1, 2], [2, 1]], weights=[12, 4, 9, 3]), stats.uniform()
    )
    assert (np.diff(model.estimate_items()) < -0.15).all()


def test_one_upset_among_few_verdicts_does_not_erase_the_order():
    pairs = [*combinations(range(5), 2), (4, 0)]
    model = fit(None, Comparisons(pairs, weights=[1] * 10 + [0.5]))
    assert (np.diff(model.estimate_items()) < 0).all()


@pytest.mark.parametrize("has_features", [True, False])
def test_unlinked_groups_are_named_and_widen_the_intervals(has_features, rng):
    X, y = world(200, rng)
    y = (y + 0.7 * np.repeat(stats.norm.ppf((np.arange(10) + 0.5) / 10), 20)) / 1.2
    pairs = answered(shown(20, 2000, rng) + 20 * rng.integers(10, size=(2000, 1)), y)
    frame = pd.DataFrame(X[:, : 3 * has_features], index=[f"item {i}" for i in range(200)])
    with pytest.warns(UserWarning, match="10 groups .* 20 items with 'item 0'"):
        model = fit(frame, Comparisons(pairs, ids=frame.index), y)
    assert_array_equal(model.groups_, np.arange(200) // 20)
    assert covered(model.item_intervals(), y) > 0.85


@pytest.mark.slow
@pytest.mark.parametrize("has_features", [True, False])
def test_known_values_measure_the_validity(has_features):
    def trial(rng):
        X, consensus = world(200, rng)
        y = 0.6 * consensus + 0.8 * (0.7 * X[:, 1] + 0.71 * rng.normal(size=200))
        X, pairs = X[:, : 3 * has_features], answered(shown(200, 1500, rng), consensus)
        model = fit(X, pairs, known=dict(enumerate(y[:30])))
        assert_array_equal(model.estimate_items()[:30], y[:30])
        assert_array_equal(model.item_intervals()[:30].T, [y[:30], y[:30]])
        low, high = model.validity_interval_
        errors = mse(model.estimate_items()[30:], y[30:])
        return (
            model.validity_,
            low < 0.6 < high,
            covered(model.item_intervals()[30:], y[30:]),
            errors,
        )

    validity, held, coverage, error = np.mean(
        [trial(np.random.default_rng(s)) for s in range(100, 106)], axis=0
    )
    assert validity == pytest.approx(0.6, abs=0.08)
    assert held > 0.6
    assert coverage == pytest.approx(0.9, abs=0.05)
    assert error < (0.47 if has_features else 0.72)  # With the true weights, 0.32 and 0.64.


def test_known_values_of_a_tied_target_are_bounds(rng):
    _, consensus = world(600, rng)
    y = np.maximum(0.7 * consensus + 0.71 * rng.normal(size=600) - 0.5, 0)
    model = fit(None, answered(shown(600, 5000, rng), consensus), y, dict(enumerate(y[:300])))
    assert model.validity_ == pytest.approx(0.7, abs=0.08)


def test_known_items_are_named_as_the_comparisons_name_them():
    model = fit(
        None, Comparisons.from_ids([["ash", "elm"], ["elm", "oak"]]), known=pd.Series({"oak": -0.3})
    )
    assert model.estimate_items()[2] == -0.3
    with pytest.warns(UserWarning, match="same units"):
        fit(None, [[0, 1]], stats.uniform(), {0: 70})
    with pytest.raises(ValueError, match="same units"):
        fit(None, [[0, 1], [2, 3], [3, 4]], stats.uniform(), dict(enumerate([70, 20, 60, 50, 10])))


@pytest.mark.parametrize(
    ("known", "message"),
    [({7: 1.0}, "no item 7"), ({0: np.nan}, "NaN"), ({0: "tall"}, "numbers"), ([1.0], "dict")],
)
def test_bad_known_values_are_named(known, message):
    with pytest.raises(ValueError, match=message):
        fit(None, [[0, 1]], known=known)


def choose(X, ask, budget, rng):
    pairs = ask(shown(len(X), budget // 5, rng))
    for _ in range(4):
        pairs = np.vstack([pairs, ask(fit(X, pairs).suggest_pairs(budget // 5))])
    return pairs


def test_chosen_pairs_leave_the_scale_and_the_noise_right(rng):
    (X, y), (new, truth) = world(200, rng), world(3000, rng)

    def ask(pairs):
        return ordered(pairs, -np.diff(y[pairs])[:, 0] > 0.5 * rng.normal(size=len(pairs)))

    model = fit(X, choose(X, ask, 2000, rng), EmpiricalMarginal(y, census=True))
    assert model.accuracy_ < 0.65
    assert model.blur_ == pytest.approx(0.5, abs=0.12)
    assert np.polyfit(model.predict(new), truth, 1)[0] == pytest.approx(1, abs=0.15)
    assert covered(model.item_intervals(), y) == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize(("n_items", "n_features"), [(100, 0), (100, 3)])
def test_coin_flips_on_chosen_pairs_warn_and_stay_near_the_mean(n_items, n_features, rng):
    X = rng.normal(size=(n_items, n_features))
    with pytest.warns(UserWarning, match="no better than chance|groups"):
        pairs = choose(X, lambda pairs: pairs, 800, rng)
    with pytest.warns(UserWarning, match="no better than chance"):
        assert fit(X, pairs).estimate_items().std() < 0.25


def test_coin_flips_that_nothing_can_check_do_not_move_the_predictions(rng):
    X = rng.normal(size=(3000, 3))
    with pytest.warns(UserWarning, match="no better than chance"):
        model = fit(X, choose(X, lambda pairs: pairs, 800, rng))
    assert model.predict(X).std() < 0.2


def test_suggestions_need_a_fit():
    with pytest.raises(NotFittedError):
        CalibratedRanking().suggest_pairs(5)


@pytest.mark.usefixtures("marginal_is_right")
@pytest.mark.parametrize("pilot", [None, 1500])
def test_coefficients_are_in_sds_of_z(pilot, rng, monkeypatch):
    if pilot:
        monkeypatch.setattr(shortcut, "SAMPLE_VERDICTS", pilot)
    X, y = world(8000, rng)
    pairs = answered(shown(8000, 10_000, rng), y)
    model = fit(X * [2, 1, 1] + 5, pairs)
    assert_allclose(model.coef_, [0.4, 0, 0], atol=0.025)
    assert mse(model.predict(X * [2, 1, 1] + 5), 0.8 * X[:, 0]) < 0.004
    assert covered(model.item_intervals(), y) == pytest.approx(0.9, abs=0.025)
    assert model.suggest_pairs(50).shape == (50, 2)
    assert not hasattr(fit(X[:20], [[0, 1]], regressor="auto"), "coef_")


def test_a_wild_cell_is_named_and_does_no_harm(rng):
    X, y = world(500, rng)
    pairs, spoilt = answered(shown(500, 2000, rng), y), X.copy()
    spoilt[7, 0] = 99999
    with pytest.warns(UserWarning, match="extreme value: the row at position 7 has 99999"):
        model = fit(spoilt, pairs)
    assert mse(model.predict(X), 0.8 * X[:, 0]) < 0.02


def test_copies_are_held_out_together_but_tell_of_each_other(rng):
    X, y = (np.repeat(rng.normal(size=shape), 5, axis=0) for shape in ((60, 10), 60))
    with pytest.warns(UserWarning, match="no better than chance"):
        model = fit(X, answered(shown(300, 2000, rng), y), regressor="auto")
    assert model.accuracy_ < 0.6
    assert mse(model.predict(X), y) < 0.15
    assert model.predict(rng.normal(size=(200, 10))).std() < 0.2


@pytest.mark.parametrize("judges", [["Ana"] * 8 + ["Ben"] * 7, ["Ben"] * 8 + ["Ana"] * 7])
def test_a_chain_that_two_judges_share_keeps_its_order_and_both_judges(judges):
    chain = Comparisons([[k, k + 1] for k in range(15)], judges=judges)
    model = CalibratedRanking().fit(None, comparisons=chain, marginal=stats.norm())
    assert (np.diff(model.estimate_items()) < 0).all()
    assert list(model.judges_["judge"]) == ["Ana", "Ben"]
    assert list(model.judges_["comparisons"]) == [judges.count("Ana"), judges.count("Ben")]
