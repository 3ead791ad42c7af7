"""The second stage of calibrated ranking, against closed forms and an independent sampler."""

import bisect
from dataclasses import replace
from functools import cmp_to_key

import numpy as np
import pytest
from estimators import written_model
from estimators.simulated import covered, judged, linear_world, over_seeds, r2, shown, verdicts
from numpy.testing import assert_allclose
from scipy import stats

from uncoupled import CalibratedRanking, Comparisons
from uncoupled.estimators.ranking.consensus import averaging
from uncoupled.estimators.ranking.consensus.likelihood import (
    JudgeMixture,
    Likelihood,
    Noise,
    PerceivedDifference,
)
from uncoupled.estimators.ranking.consensus.parameters import Parameters
from uncoupled.estimators.ranking.consensus.propagation import Propagation
from uncoupled.estimators.ranking.study import read_study
from uncoupled.estimators.ranking.study.verdicts import Verdicts

pytestmark = pytest.mark.filterwarnings("ignore:.*(no better than chance|unlinked groups)")
slow = pytest.mark.slow

# Item 0 wins from the left, wins from the right, and ties.
OUTCOMES = Verdicts.of(Comparisons([[0, 1]] * 3, ties=[0, 0, 1], left_won=[1, 0, 1]), 2)
NOISE = Noise(0.3, side_bias=0.2, tie_margin=0.25, tie_proneness=np.full(2, 0.1), tie_rate=0.2)
MIXTURE = JudgeMixture(careful=0.6, backward=0.1, lean=0.15)


def fit(n_items, pairs, X=None, judges=None, **given):
    """With the shipped defaults."""
    X = np.empty((n_items, 0)) if X is None else X
    comparisons = Comparisons(pairs, judges=judges)
    return CalibratedRanking().fit(X, comparisons=comparisons, marginal=stats.norm(), **given)


def likelihood(gap=0.4, variance=0.5, noise=NOISE):
    return Likelihood(PerceivedDifference(OUTCOMES, np.full(3, gap), variance, noise), MIXTURE)


def test_the_likelihood_matches_simulated_judges(rng):
    n = 400_000
    unit = np.sqrt(2.3)
    for chance, side, is_tie in zip(likelihood().chance, OUTCOMES.side, OUTCOMES.tied, strict=True):
        seen = rng.normal(0.4 + 0.2 * unit * side, np.sqrt(0.8), n)
        careful = np.sign(seen) * (np.abs(seen) > 0.25 * unit * np.exp(0.2))
        guess = np.where(rng.random(n) < 0.5 + side * 0.15 / 0.6, 1, -1) * (rng.random(n) > 0.2)
        outcome = np.choose(rng.choice(3, n, p=[0.6, 0.1, 0.3]), [careful, -careful, guess])
        assert chance == pytest.approx(np.mean(outcome == (0 if is_tie else 1)), abs=0.003)


def test_the_likelihoods_derivatives_match_finite_differences():
    h = 1e-5

    def change(**moved):
        return np.log(likelihood(**moved).chance / likelihood().chance) / h

    exact = likelihood()
    assert_allclose(exact.slope, change(gap=0.4 + h), atol=1e-4)
    assert_allclose(exact.curvature, (exact.slope - likelihood(0.4 + h).slope) / h, atol=1e-4)
    assert_allclose(exact.by_variance, change(variance=0.5 + h), atol=1e-4)
    assert_allclose(exact.by_side_bias, change(noise=replace(NOISE, side_bias=0.2 + h)), atol=1e-4)
    wider = replace(NOISE, tie_margin=0.25 * np.exp(h))
    assert_allclose(exact.by_log_margin, change(noise=wider), atol=1e-4)


@pytest.mark.parametrize("is_exact", [False, True])
def test_the_evidence_of_a_small_graph_matches_simulation(is_exact, rng):
    pairs = np.array([[0, 1], [1, 2], [0, 2], [3, 1], [2, 4], [4, 3], [0, 4]])
    study = read_study(Comparisons(pairs), 5, None, None)
    state = Propagation(study, replace(Parameters.first_guess(study), noise=Noise(1)))
    state.run(learning=None)
    if is_exact:
        state = state.with_exact_covariance()
        state.run(learning=None)
    z = rng.normal(size=(300_000, 5))
    slips = written_model.draw_slip_rates(rng, len(z))[:, None]
    right = stats.norm.cdf(z[:, pairs[:, 0]] - z[:, pairs[:, 1]])
    chance = np.prod(slips + (1 - 2 * slips) * right, axis=1).mean()
    assert state.log_evidence() == pytest.approx(np.log(chance), abs=0.1 if is_exact else 0.3)


@pytest.mark.parametrize(
    ("n_items", "n_pairs", "errors"),
    [
        (6, 10, {"blur": 0.5}),
        pytest.param(12, 40, {"blur": 0.7}, marks=slow),
        pytest.param(15, 30, {}, marks=slow),
        pytest.param(12, 80, {"blur": 0.2, "flip": 0.1}, marks=slow),
        pytest.param(10, 30, {"flip": 0.5}, marks=slow),
        pytest.param(16, 15, {"blur": 0.3}, marks=slow),
    ],
)
def test_the_posterior_matches_a_sampler_of_the_written_model(n_items, n_pairs, errors, rng):
    pairs = verdicts(rng.normal(size=n_items), n_pairs, rng, **errors)
    draws = written_model.sample_posterior(rng, n_items, pairs, 3000)
    draws -= draws.mean(axis=1, keepdims=True)
    z = fit(n_items, pairs)._consensus.items
    assert_allclose(z.means - z.means.mean(), draws.mean(axis=0), atol=0.1)
    assert_allclose(np.sqrt(z.variances), draws.std(axis=0), rtol=0.15)


@pytest.mark.parametrize("has_groups", [False, True])
def test_the_exact_and_the_factorised_covariance_agree_where_they_meet(
    has_groups, rng, monkeypatch
):
    groups = np.arange(400) // 20
    y = rng.normal(size=400) + has_groups * rng.normal(size=20)[groups]
    within = shown(20, 1500, rng) + 20 * rng.integers(20, size=(1500, 1))
    pairs = np.vstack([within, shown(400, 60, rng)]) if has_groups else shown(400, 2000, rng)
    pairs = judged(pairs, y, rng, blur=0.5)
    exact = fit(400, pairs)
    monkeypatch.setattr(averaging, "MAX_EXACT_UNKNOWNS", 399)
    factorised = fit(400, pairs)
    assert exact._consensus.fitted.covariance is not None
    assert factorised._consensus.fitted.covariance is None
    assert np.abs(exact.estimate_items() - factorised.estimate_items()).mean() < 0.04
    assert_allclose(
        np.diff(exact.item_intervals()), np.diff(factorised.item_intervals()), rtol=0.15
    )


def sort_log(y, sort):
    log = []

    def compare(i, j):
        log.append((i, j) if y[i] > y[j] else (j, i))
        return y[i] - y[j]

    sort(map(cmp_to_key(compare), range(len(y))))
    return log


def insertion_sort(items):
    done = []
    for item in items:
        bisect.insort(done, item)


@pytest.mark.parametrize("sort", [sorted, insertion_sort])
def test_the_log_of_a_sort_is_not_taken_for_coin_flips(sort):
    def explained(rng):
        y = rng.normal(size=90)
        return r2(fit(90, sort_log(y, sort)).estimate_items(), y)

    assert over_seeds(explained, 3) > 0.8


def test_a_knockout_keeps_its_answer_after_one_more_match(rng):
    y = rng.normal(size=64)
    rounds = [judged(np.arange(64).reshape(-1, 2), y, rng)]
    while len(rounds[-1]) > 1:
        rounds.append(judged(rounds[-1][:, 0].reshape(-1, 2), y, rng))
    cup = fit(64, np.vstack(rounds))
    with_bronze = fit(64, np.vstack([*rounds, judged(rounds[-2][:, 1][None], y, rng)]))
    assert r2(cup.estimate_items(), y) > 0.35
    assert np.abs(cup.estimate_items() - with_bronze.estimate_items()).mean() < 0.08
    # No verdict can contradict another, so the prior answers.
    assert cup.validity_interval_[0] < 0.6 < 0.95 < cup.validity_interval_[1]


def test_the_order_of_the_rows_does_not_matter(rng):
    y = rng.normal(size=25)
    order = np.argsort(-y)
    pairs = np.vstack([np.column_stack([order[:-1], order[1:]]), verdicts(y, 100, rng, blur=0.8)])
    shuffled = fit(25, rng.permutation(pairs))
    assert_allclose(shuffled.estimate_items(), fit(25, pairs).estimate_items(), atol=1e-9)


def test_five_careful_judges_outweigh_a_backward_one_who_says_ten_times_as_much(rng):
    y = rng.normal(size=60)
    pairs = np.vstack([verdicts(y, 300, rng, blur=0.3), verdicts(-y, 3000, rng, blur=0.3)])
    model = fit(60, pairs, judges=np.append(np.arange(300) % 5, np.full(3000, 5)))
    assert r2(model.estimate_items(), y) > 0.8
    assert model.judges_["kind"].tolist() == ["careful"] * 5 + ["backward"]


def test_a_backward_judge_of_one_village_is_found_by_the_features_and_the_links(rng):
    X, y = linear_world(150, rng, noise=0.6)
    views = [-y, y, y, y, y]
    parts = [judged(shown(30, 150, rng) + 30 * k, views[k], rng, blur=0.3) for k in range(5)]
    pairs = np.vstack([*parts, verdicts(y, 150, rng, blur=0.3)])
    model = fit(150, pairs, X, judges=np.repeat(range(6), 150))
    assert model.judges_["kind"].tolist() == ["backward"] + ["careful"] * 5
    assert r2(model.estimate_items()[:30], y[:30]) > 0.5


def test_a_shortlist_whose_features_seem_unrelated_is_not_taken_for_typical():
    def coverage(rng):
        X, y = linear_world(400, rng, noise=0.7)
        top = np.argsort(X.sum(axis=1))[-30:]
        model = fit(400, judged(top[shown(30, 300, rng)], y, rng, blur=0.2), X)
        return covered(model.item_intervals()[top], y[top])

    assert over_seeds(coverage, 5) > 0.8


def test_an_uncompared_item_takes_the_level_of_its_declared_group(rng):
    groups = np.arange(200) // 20
    y = 0.9 * np.linspace(-1.5, 1.5, 10)[groups] + 0.4 * rng.normal(size=200)
    is_compared = np.arange(200) % 20 < 15
    pairs = judged(np.flatnonzero(is_compared)[shown(150, 900, rng)], y, rng, blur=0.3)
    estimates = fit(200, pairs, groups=groups).estimate_items()
    assert r2(estimates[~is_compared], y[~is_compared]) > 0.6


def test_declared_groups_that_cut_across_unlinked_villages_leave_their_levels_open(rng):
    villages = np.arange(300) // 15
    y = np.sqrt(0.5) * (stats.zscore(rng.normal(size=20))[villages] + rng.normal(size=300))
    pairs = judged(shown(15, 1500, rng) + 15 * rng.integers(20, size=(1500, 1)), y, rng, blur=0.3)
    with pytest.warns(UserWarning, match="20 groups"):
        by_sex = fit(300, pairs, groups=np.arange(300) % 2)
    assert_allclose(by_sex.item_intervals(), fit(300, pairs).item_intervals(), atol=0.2)


@pytest.mark.parametrize("size", [1, 20])
def test_declaring_well_linked_groups_does_not_lower_the_validity(size, rng):
    groups = np.arange(200) // size
    y = 0.95 * rng.normal(size=200)[groups] + 0.3 * rng.normal(size=200)
    pairs = verdicts(y, 2000, rng, blur=0.4)
    assert fit(200, pairs, groups=groups).validity_ > fit(200, pairs).validity_ - 0.03


@slow
def test_many_verdicts_within_villages_leave_their_levels_open():
    def coverage(rng):
        groups = np.arange(4000) // 200
        y = np.sqrt(0.5) * (rng.normal(size=20)[groups] + rng.normal(size=4000))
        within = shown(200, 250_000, rng) + 200 * rng.integers(20, size=(250_000, 1))
        pairs = judged(np.vstack([within, shown(4000, 19, rng)]), y, rng, blur=0.3)
        return covered(fit(4000, pairs).item_intervals(), y)

    assert over_seeds(coverage, 2) > 0.8
