"""Joint draws: they agree with the estimates, and carry what items have in common."""

from itertools import combinations

import numpy as np
import pytest
from estimators.simulated import (
    census,
    covered,
    fit,
    intervals,
    judged,
    linear_world,
    over_seeds,
    shown,
    verdicts,
    villages,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from uncoupled import Comparisons

pytestmark = pytest.mark.filterwarnings("ignore:.*unlinked groups")


@pytest.mark.parametrize(
    ("n_known", "marginal"), [(0, census), (0, lambda y: y[:40]), (20, np.sort)]
)
def test_draws_agree_with_the_estimates_and_a_seed_fixes_them(n_known, marginal, rng):
    X, y = linear_world(200, rng)
    known = dict(enumerate(y[:n_known]))
    model = fit(
        X[:150],
        verdicts(y[:120], 400, rng, blur=0.5),
        marginal(y[:150]),
        known,
        regressor="linear",
        validity="auto",
    )
    items, new = model.sample_items(600), model.sample_y(X[150:], 600)
    assert (items.shape, new.shape) == ((150, 600), (50, 600))
    for draws, means, bounds in (
        (items, model.estimate_items(), model.item_intervals()),
        (new, model.predict(X[150:]), model.predict_interval(X[150:])),
    ):
        assert np.abs(draws.mean(axis=1) - means).mean() < 0.04
        assert np.abs(intervals(draws) - bounds).mean() < 0.1
    assert (y[:n_known] == items[:n_known].T).all()
    assert_array_equal(model.sample_items(3), items[:, :3])
    assert not np.array_equal(model.sample_items(3, random_state=1), items[:, :3])


@pytest.mark.usefixtures("marginal_is_right")
def test_a_draw_deals_out_a_census_and_carries_the_error_of_a_sample(rng):
    y = rng.normal(size=200)
    pairs = verdicts(y, 1000, rng)
    assert (np.sort(fit(None, pairs, census(y)).sample_items(5).T) == np.sort(y)).all()
    means = fit(None, pairs, stats.norm.ppf(np.arange(1, 26) / 26)).sample_items(400).mean(axis=0)
    assert means.std() == pytest.approx(np.sqrt(1 / 25 + 1 / 200), rel=0.15)


@pytest.mark.usefixtures("marginal_is_right")
def test_new_rows_share_the_error_in_the_features_effect(rng):
    X, y = linear_world(60, rng, d=10)
    row = 2 * np.resize([1, -1], 10).clip(X.min(axis=0) / 2, X.max(axis=0) / 2)
    correlations = np.corrcoef(
        fit(X, verdicts(y, 200, rng), regressor="linear").sample_y([row, row, -row], 400)
    )
    assert correlations[0, 1] > 0.2 > -0.2 > correlations[0, 2]


def test_a_certain_order_holds_in_every_draw_though_the_values_stay_open():
    pairs = np.array(list(combinations(range(5), 2)))
    wins = np.round(10_000 * stats.norm.cdf(0.3 * np.diff(pairs).ravel()))
    model = fit(
        None,
        Comparisons(np.vstack([pairs, pairs[:, ::-1]]), weights=np.append(wins, 10_000 - wins)),
        [1, 2, 3, 4, 5],
    )
    draws = model.sample_items(200)
    assert (np.diff(draws, axis=0) < 0).all()
    assert draws.std(axis=1).min() > 0.5
    assert model.reliability_ > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("n_links", [0, 50, 200])
def test_intervals_from_draws_hold_groups_means_differences_and_ranks(n_links):
    def coverages(rng):
        y, pairs = villages(rng, share=0.4)
        pairs = judged(np.vstack([pairs, shown(300, n_links, rng)]), y, rng, blur=0.4)
        draws, (first, second) = (
            fit(None, pairs, census(y)).sample_items(200),
            shown(300, 500, rng).T,
        )
        return (
            covered(
                intervals(draws.reshape(20, 15, -1).mean(axis=1)), y.reshape(20, 15).mean(axis=1)
            ),
            covered(intervals(draws[first] - draws[second]), y[first] - y[second]),
            covered(intervals(stats.rankdata(draws, axis=0)), stats.rankdata(y)),
        )

    assert_allclose(over_seeds(coverages, 10), 0.905, atol=0.055)
