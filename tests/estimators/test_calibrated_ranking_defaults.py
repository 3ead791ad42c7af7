"""Surveys on which a model that leaves out some of its uncertainty is confidently wrong."""

import pickle

import numpy as np
import pytest
from estimators.simulated import (
    census,
    covered,
    fit,
    judged,
    linear_world,
    over_seeds,
    r2,
    shown,
    verdicts,
    villages,
)
from numpy.testing import assert_allclose
from scipy import stats

from uncoupled import CalibratedRanking, Comparisons
from uncoupled.estimators.ranking.consensus import propagation
from uncoupled.estimators.ranking.scale.known import ReversedError

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(no better than chance|unlinked groups|far outside|extreme)"
)
slow = pytest.mark.slow


def test_by_default_judges_who_disagree_share_errors_and_exact_ones_do_not():
    rng = np.random.default_rng(100)
    y, shared = rng.normal(size=(2, 300))
    seen, model = 0.85 * y + 0.53 * shared, CalibratedRanking()
    model.fit(None, comparisons=verdicts(seen, 3000, rng, blur=0.7), marginal=census(y))
    assert 0.85 < covered(model.item_intervals(), y) < 0.96
    assert model.validity_interval_[0] < 0.85 < model.validity_interval_[1]
    for exact in y, np.round(y):  # Equal targets are ordered at random.
        assert (
            model.fit(None, comparisons=verdicts(exact, 3000, rng), marginal=exact).validity_ > 0.97
        )


@pytest.mark.parametrize("regressor", ["auto", "linear"])
def test_by_default_the_features_count_for_more_against_judges_who_share_errors(regressor):
    rng = np.random.default_rng(100)
    X, y = linear_world(300, rng)
    pairs = verdicts(y + 0.55 * rng.normal(size=300), 3000, rng, blur=0.7)
    auto, stated = (
        fit(X, pairs, census(y), regressor=regressor, validity=r) for r in ("auto", 0.85)
    )
    assert r2(auto.estimate_items(), y) > r2(stated.estimate_items(), y) + 0.03
    assert auto.reliability_ == stated.reliability_


def test_by_default_many_verdicts_lift_an_item_far_above_its_features():
    rng = np.random.default_rng(100)
    X, y = linear_world(300, rng, noise=0.3)
    X[0], y[0] = 0, 2.5
    pairs = np.vstack([shown(300, 4000, rng), np.column_stack([[0] * 200, np.arange(1, 201)])])
    model = fit(X, judged(pairs, y, rng, blur=0.7), regressor="linear", validity="auto")
    assert np.mean(model.estimate_items() > model.estimate_items()[0]) < 0.08


def test_by_default_uncompared_rows_are_asked_about_first():
    rng = np.random.default_rng(100)
    X, y = linear_world(300, rng)
    model = fit(X, verdicts(y[:150], 1500, rng, blur=0.8), regressor="linear", validity="auto")
    assert np.mean(model.suggest_pairs(100) >= 150) > 0.9


def test_known_values_restore_the_weight_of_judges_who_share_no_errors():
    rng = np.random.default_rng(100)
    X, y = linear_world(300, rng)
    pairs = verdicts(y, 4000, rng, blur=0.6)
    valid, measured = (
        1 - r2(fit(X, pairs, census(y), regressor="linear", **given).estimate_items()[30:], y[30:])
        for given in ({}, {"validity": "auto", "known": dict(enumerate(y[:30]))})
    )
    assert measured < 1.15 * valid


@pytest.mark.parametrize("n_seeds", [1, pytest.param(15, marks=slow)])
@pytest.mark.parametrize(("n_others", "each", "flip"), [(30, 5, 0.5), (2, 3, 1)])
def test_an_expert_outweighs_many_who_say_little(n_others, each, flip, n_seeds):
    def is_upright(rng):
        y = rng.normal(size=100)
        pairs = np.vstack(
            [verdicts(y, 1000, rng, blur=0.3), verdicts(y, n_others * each, rng, flip=flip)]
        )
        judges = np.repeat(np.arange(n_others + 1), [1000] + [each] * n_others)
        return r2(fit(None, Comparisons(pairs, judges=judges)).estimate_items(), y) > 0.7

    assert over_seeds(is_upright, n_seeds) == 1


def test_known_values_that_run_against_the_verdicts_stop_the_fit():
    rng = np.random.default_rng(100)
    y, shared = rng.normal(size=(2, 200))
    pairs, known = verdicts(0.6 * y + 0.8 * shared, 1000, rng, blur=0.5), dict(enumerate(y[:30]))
    assert fit(None, pairs, known=known).validity_ > 0.4
    with pytest.raises(ReversedError, match="rank_one"):
        fit(None, pairs[:, ::-1], known=known)


@slow
def test_a_villages_offset_stays_uncertain_until_links_settle_it():
    def coverages(rng):
        y, pairs = villages(rng)
        pairs = judged(pairs, y, rng, blur=0.3)
        first = fit(None, pairs, census(y))
        links = (judged(first.suggest_pairs(n), y, rng, blur=0.3) for n in (19, 50, 200))
        models = [first, *(fit(None, np.vstack([pairs, more]), census(y)) for more in links)]
        return [covered(model.item_intervals(), y) for model in models]

    assert_allclose(over_seeds(coverages, 8), 0.905, atol=0.055)


def test_a_few_links_let_a_feature_of_whole_villages_be_learnt():
    rng = np.random.default_rng(100)
    own, pairs = villages(rng, share=0)
    X = np.column_stack([own, np.repeat(rng.normal(size=20), 15)])
    y = X @ [0.5, 0.8] + 0.33 * rng.normal(size=300)
    model = fit(X, judged(np.vstack([pairs, shown(300, 20, rng)]), y, rng, blur=0.5), census(y))
    assert r2(model.predict(X), y) > 0.8


@slow
@pytest.mark.usefixtures("marginal_is_right")
@pytest.mark.parametrize(("n_items", "sizes"), [(300, (10, 20, 50)), (100, (100, 101))])
def test_intervals_allow_for_a_marginal_that_is_a_sample(n_items, sizes):
    def coverages(rng):
        y = rng.normal(size=n_items)
        pairs = verdicts(y, 10 * n_items, rng)
        return [
            covered(fit(None, pairs, rng.normal(size=size)).item_intervals(), y) for size in sizes
        ]

    assert_allclose(over_seeds(coverages, 25), 0.905, atol=0.055)


def test_only_a_census_says_that_a_sample_is_the_items_own_values():
    rng = np.random.default_rng(100)
    y = rng.normal(size=100)
    pairs = verdicts(y, 2000, rng)
    own, same, longer = (
        np.diff(fit(None, pairs, f).item_intervals()).mean() for f in (census(y), y, [*y, 0])
    )
    assert same == pytest.approx(longer, rel=0.02)
    assert own < 0.6 * same


def test_known_values_correct_a_marginal_that_is_too_high():
    rng = np.random.default_rng(100)
    y, sample = rng.normal(size=(2, 300))
    model = fit(None, verdicts(y, 3000, rng, blur=0.3), sample + 1, dict(enumerate(y[:30])))
    assert abs(np.mean(model.estimate_items() - y)) < 0.2
    assert model.validity_ > 0.9


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("blur", [0, 0.5])
def test_rows_that_were_entered_twice_count_once(blur, named):
    rng = np.random.default_rng(100)
    y = rng.normal(size=100)
    clean = Comparisons(
        verdicts(y, 600, rng, blur=blur), judges=rng.integers(5, size=600) if named else None
    )
    once, twice = (
        fit(None, given, census(y)) for given in (clean, clean.select(np.r_[:600, :300]))
    )
    assert np.diff(twice.item_intervals()).mean() == pytest.approx(
        np.diff(once.item_intervals()).mean(), rel=0.08
    )


def test_fresh_verdicts_on_the_same_pairs_count_in_full():
    rng = np.random.default_rng(100)
    y, pairs = rng.normal(size=100), shown(100, 600, rng)
    once, often = (
        fit(None, judged(np.tile(pairs, (n, 1)), y, rng, blur=0.7), census(y)) for n in (1, 4)
    )
    assert np.diff(often.item_intervals()).mean() < 0.6 * np.diff(once.item_intervals()).mean()


LISTS = {
    "shuffled": lambda steps, y, rng: rng.permutation(steps),
    "from the bottom": lambda steps, y, rng: steps[::-1],
    "entered twice": lambda steps, y, rng: np.vstack([steps, steps]),
    "each row twice": lambda steps, y, rng: np.repeat(steps, 2, axis=0),
    "beside other pairs": lambda steps, y, rng: np.vstack([steps, verdicts(y, 20, rng)]),
}


@pytest.mark.parametrize("n", [100, 300])
@pytest.mark.parametrize("written", LISTS)
def test_a_sorted_list_given_as_adjacent_pairs_gets_its_order(written, n):
    rng = np.random.default_rng(100)
    order = np.argsort(-(y := rng.normal(size=n)))
    pairs = LISTS[written](np.column_stack([order[:-1], order[1:]]), y, rng)
    estimates = fit(None, pairs, validity="auto").estimate_items()
    assert stats.spearmanr(estimates, y).statistic > 0.999
    assert r2(estimates, y) > 0.95


@pytest.mark.parametrize("seed", range(100, 106))
def test_the_fit_settles_when_thousands_of_repeats_push_at_once(seed):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=12)
    pairs = verdicts(y, 60, rng)
    estimates = fit(None, Comparisons(pairs, weights=rng.integers(1, 10_000, 60))).estimate_items()
    assert (np.diff(estimates[pairs]) < 0).all()


def test_a_fit_that_does_not_converge_is_refused(monkeypatch):
    rng = np.random.default_rng(100)
    monkeypatch.setattr(propagation, "MAX_SWEEPS", 3)
    with pytest.raises(ValueError, match="did not converge"):
        fit(None, verdicts(rng.normal(size=100), 2000, rng))


@slow
@pytest.mark.parametrize("chosen_by", ["target", "features"])
def test_only_the_top_quarter_is_compared(chosen_by):
    def scores(rng):
        X, y = linear_world(400, rng, noise=0.5)
        top = np.argsort(y if chosen_by == "target" else X.sum(axis=1))[-100:]
        model = fit(X, judged(top[shown(100, 1000, rng)], y, rng), census(y))
        return r2(model.estimate_items()[top], y[top]), covered(model.item_intervals()[top], y[top])

    explained, coverage = over_seeds(scores, 4)
    assert explained > 0
    assert coverage > 0.8


@slow
def test_new_rows_beyond_the_fitted_ones_follow_a_linear_trend():
    def coverages(rng):
        X, y = linear_world(300, rng, d=1)
        model = fit(np.column_stack([X, rng.normal(size=300)]), verdicts(y, 3000, rng))
        beyond = X.max() + np.array([1, 4])
        intervals = model.predict_interval(np.column_stack([beyond, [0, 0]]))
        return np.diff(stats.norm.cdf(intervals, np.sqrt(0.84) * beyond[:, None], 0.4)).ravel()

    assert (over_seeds(coverages, 4) > 0.8).all()


def test_intervals_widen_beyond_the_rows_of_a_curved_truth():
    rng = np.random.default_rng(100)
    X = rng.uniform(-2, 2, size=(150, 1))
    model = fit(X, verdicts(X[:, 0] + np.sin(3 * X[:, 0]) + 0.2 * rng.normal(size=150), 600, rng))
    assert (np.diff(np.diff(model.predict_interval([[1], [3], [6]])).ravel()) > 0).all()


@slow
@pytest.mark.parametrize("kind", ["long tails", "mostly zero"])
def test_auto_keeps_up_with_a_line(kind):
    def scores(rng):
        X, y = linear_world(1300, rng, 5, 0.25, rng.lognormal if kind == "long tails" else None)
        y = np.maximum(y - 0.95, 0)
        pairs = verdicts(y[:300], 1500, rng)
        given = Comparisons(pairs, ties=y[pairs[:, 0]] == y[pairs[:, 1]])
        models = (
            fit(X[:300], given, census(y[:300]), regressor=name) for name in ("auto", "linear")
        )
        return [r2(model.predict(X[300:]), y[300:]) for model in models]

    auto, linear = over_seeds(scores, 3)
    assert auto > linear - 0.03


@slow
def test_intervals_allow_for_few_distinct_rows_of_many_features():
    def coverage(rng):
        (X, y), rows = linear_world(1030, rng, 20, 0.45), np.arange(150) // 5
        pairs = verdicts(y[rows], 750, rng, blur=0.35)
        new, items = (
            fit(X[rows], pairs, y[rows]).predict_interval(X[30:]),
            fit(X[rows], pairs).item_intervals(),
        )
        return covered(new, y[30:]), covered(items, y[rows])

    assert (over_seeds(coverage, 10) > 0.85).all()


def test_a_fitted_model_keeps_no_copy_of_the_features():
    rng = np.random.default_rng(100)
    X, y = linear_world(1000, rng, d=100)
    assert len(pickle.dumps(fit(X, verdicts(y, 500, rng), regressor="linear"))) < 0.6 * X.nbytes


@pytest.mark.parametrize("kind", ["more features than items", "ties", "rankings"])
def test_intervals_hold_on_awkward_surveys(kind):
    def coverages(rng):
        X, y = linear_world(650, rng)
        pairs = shown(150, 750, rng)
        seen = np.diff(y[pairs] + 0.25 * rng.normal(size=pairs.shape)).ravel()
        given = Comparisons(
            np.where(seen[:, None] < 0, pairs, pairs[:, ::-1]),
            ties=(kind == "ties") & (abs(seen) < 0.7),
        )
        if kind == "more features than items":
            X = np.column_stack([X, rng.normal(size=(650, 200))])
        elif kind == "rankings":
            chosen = rng.random((125, 150)).argsort()[:, :6]
            orders = np.take_along_axis(
                chosen, np.argsort(-y[chosen] + 0.5 * rng.normal(size=chosen.shape)), axis=1
            )
            places = np.column_stack(np.triu_indices(6, 1))
            given = Comparisons(
                orders[:, places].reshape(-1, 2), rankings=np.repeat(np.arange(125), 15)
            )
        model = fit(X[:150], given, census(y[:150]), regressor="linear")
        return covered(model.item_intervals(), y[:150]), covered(
            model.predict_interval(X[150:]), y[150:]
        )

    assert_allclose(over_seeds(coverages, 3), 0.9, atol=0.06)
