"""The third stage of calibrated ranking: the marginal, the validity and known values."""

import numpy as np
import pytest
from estimators import written_model
from estimators.simulated import census, covered, intervals, judged, over_seeds, r2, shown, verdicts
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import softmax

from uncoupled import CalibratedRanking
from uncoupled.estimators.ranking.scale.calibration import Calibration
from uncoupled.estimators.ranking.scale.known import (
    VALIDITIES,
    KnownItems,
    MarginalPrior,
    ReversedError,
    measure,
)
from uncoupled.estimators.ranking.scale.population import Population
from uncoupled.estimators.ranking.scale.quantiles import Quantiles
from uncoupled.estimators.ranking.scale.validity import Validity
from uncoupled.marginals.convert import as_marginal

pytestmark = pytest.mark.filterwarnings("ignore:.*(no better than chance|unlinked groups)")
slow = pytest.mark.slow


def fit(n_items, pairs, marginal=None, known=None, groups=None):
    """With the shipped defaults."""
    return CalibratedRanking().fit(
        np.empty((n_items, 0)), comparisons=pairs, marginal=marginal, known=known, groups=groups
    )


def survey(n_items, rng):
    """Standard normal targets, and the verdicts of judges who share some of their errors."""
    y = rng.normal(size=n_items)
    return y, verdicts((y + 0.4 * rng.normal(size=n_items)) / 1.08, 5 * n_items, rng, blur=0.5)


def values_of(y, rows):
    return {int(row): y[row] for row in rows}


def population_of(marginal, n_items):
    return Population.of(as_marginal(marginal), n_items, may_differ=False, is_pooled=False)


def test_calibration_standardises_a_normal_mixture_and_continues_beyond_it(rng):
    n = 20_000
    variances = rng.uniform(0.2, 0.7, size=n) ** 2
    means = stats.norm.ppf((np.arange(n) + 0.5) / n) * np.sqrt(1 - variances)
    at = np.array([-1.0, 0.0, 1.0, 6.0])
    calibration = Calibration.of(3 + 2 * means, 4 * variances)
    scores, spreads = calibration.moments(3 + 2 * at, np.full(4, 4 * 0.2))
    assert_allclose(scores, at, atol=0.01, rtol=0.05)
    assert_allclose(spreads[:3], 0.2, rtol=0.02)
    assert spreads[3] > 0.4


def test_population_has_the_closed_forms_of_a_log_normal_and_of_two_values():
    means = np.array([-1.0, 0.0, 1.0])
    sds = np.array([0.3, 0.45, 0.6])
    log_normal = population_of(stats.lognorm(1), 10**9)
    assert_allclose(log_normal.means(means, sds**2), np.exp(means + sds**2 / 2), rtol=0.005)
    bounds = np.exp([means - 1.6449 * sds, means + 1.6449 * sds]).T
    assert_allclose(log_normal.intervals(means, sds**2, 0.9), bounds, rtol=0.001)
    coin = population_of(stats.bernoulli(0.5), 10**9)
    assert_allclose(coin.means(means, sds**2), stats.norm.cdf(means / sds), atol=0.02)
    assert coin.tied_variance == pytest.approx(1 - 2 / np.pi, abs=0.002)


@pytest.mark.parametrize("n", [5, 1000])
def test_the_items_sorted_targets_are_order_statistics(n, rng):
    population = population_of(stats.uniform(), n)
    draws = np.array([population.draw_sorted(n, rng) for _ in range(500)])
    exact = stats.beta(np.arange(1, n + 1), np.arange(n, 0, -1))
    assert (np.abs(draws.mean(axis=0) - exact.mean()) < 0.2 * exact.std()).all()
    assert_allclose(draws.std(axis=0), exact.std(), rtol=0.2)


SAMPLES = {
    "normal": lambda n, rng: rng.normal(size=n),
    "skewed": lambda n, rng: rng.lognormal(size=n),
    "counts": lambda n, rng: np.append(rng.poisson(3, n - 2), [0, 1]).astype(float),
    "mostly zero": lambda n, rng: np.append(np.maximum(rng.normal(-1, 1, n - 2), 0), [0, 1]),
    "one differs": lambda n, rng: np.append(np.zeros(n - 1), 1),
    "two values": lambda n, rng: np.arange(n) % 2.0,
}


@pytest.mark.parametrize("n", [2, 3, 7, 12, 60, 3000])
@pytest.mark.parametrize("kind", SAMPLES)
def test_a_samples_table_rises_keeps_its_mean_and_holds_no_rare_value(kind, n, rng):
    sample = np.sort(SAMPLES[kind](n, rng))
    table = Quantiles.of_sample(sample)
    assert (np.diff(table.scores) >= 0).all()
    assert (np.diff(table.values) >= 0).all()
    assert table.values[0] < table.values[-1]
    assert table.values[0] >= 0 or sample[0] < 0
    if n >= 60:
        mean = table(stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)).mean()
        assert mean == pytest.approx(sample.mean(), abs=0.08 * sample.std())
    if n >= 12 and kind in ("normal", "skewed"):
        assert not np.isin(sample, table.values).any()


@pytest.mark.parametrize("kind", ["normal", "skewed", "mostly zero"])
def test_a_sample_that_is_not_pooled_keeps_its_extremes(kind, rng):
    sample = np.sort(SAMPLES[kind](250, rng))
    table = Quantiles.of_sample(sample, is_pooled=False)
    assert (np.diff(table.scores) >= 0).all()
    assert (np.diff(table.values) >= 0).all()
    ends = stats.norm.ppf([1 / 251, 250 / 251])
    assert_allclose(table(ends), sample[[0, -1]], rtol=1e-6)


def test_the_posterior_of_the_validity_matches_a_joint_normal_likelihood(rng):
    c = rng.normal(size=20)
    t = 0.7 * c + 0.7 * rng.normal(size=20)
    shared = rng.normal(size=(20, 3))
    covariance = 0.05 * shared @ shared.T + 0.1 * np.eye(20)
    items = KnownItems(
        t + np.array([[-1e-3], [1e-3]]), c, covariance, np.zeros((20, 20)), np.eye(20), 1
    )
    vague = Validity(np.linspace(0.01, 0.99, 50), np.full(50, 0.02))
    prior = measure([items], vague, MarginalPrior.exact(), weight=0).validity.chances
    log_likelihoods = [
        stats.multivariate_normal(r * c, r**2 * covariance + (1 - r**2) * np.eye(20)).logpdf(t)
        for r in VALIDITIES
    ]
    posterior = measure([items], vague, MarginalPrior.exact(), weight=1).validity.chances
    assert_allclose(posterior, softmax(np.log(prior) + log_likelihoods), atol=1e-3)


@slow
@pytest.mark.parametrize(
    ("n_groups", "size", "n_within", "n_links"),
    [(1, 60, 180, 0), (1, 60, 50, 0), (8, 12, 30, 20), (8, 12, 25, 0)],
)
def test_intervals_cover_on_studies_drawn_from_the_priors(n_groups, size, n_within, n_links):
    groups = np.arange(n_groups * size) // size

    def coverages(rng):
        pairs = [shown(size, n_within, rng) + size * k for k in range(n_groups)]
        pairs = np.vstack([*pairs, shown(len(groups), n_links, rng)])
        y, pairs = written_model.draw_study(rng, groups, pairs)
        model = fit(len(y), pairs, stats.norm(), groups=groups)
        draws = model.sample_items(200)
        group_means = draws.reshape(n_groups, size, -1).mean(axis=1)
        return (
            covered(model.item_intervals(), y),
            covered(intervals(stats.rankdata(draws, axis=0)), stats.rankdata(y)),
            covered(intervals(group_means), y.reshape(n_groups, size).mean(axis=1)),
        )

    assert_allclose(over_seeds(coverages, 150), 0.9, atol=0.03)


def test_a_nonlinear_model_reaches_the_top_of_a_long_tail(rng):
    X = rng.uniform(-1.7, 1.7, size=(120, 1))
    y = np.exp(2 * X[:, 0] + X[:, 0] ** 3 / 2)
    model = CalibratedRanking(validity=1).fit(
        X, comparisons=verdicts(y, 2500, rng), marginal=census(y)
    )
    assert r2(model.predict(X), y) > 0.98


def test_doubt_about_the_marginal_reaches_a_share_unless_it_is_a_census(rng):
    y, pairs = survey(2000, rng)
    shares = [
        np.mean(fit(2000, pairs, marginal).sample_items(200) < -0.5, axis=0)
        for marginal in (stats.norm(), census(y))
    ]
    assert np.ptp(intervals(shares[0][None])) > 0.12
    assert np.ptp(shares[1]) == 0


@pytest.mark.parametrize(("shift", "stretch"), [(-0.6, 1), (0, 0.6)])
def test_known_values_move_a_marginal_that_is_of_a_wider_population(shift, stretch, rng):
    y, pairs = survey(200, rng)
    y = shift + stretch * y
    model = fit(200, pairs, stats.norm(), values_of(y, range(60)))
    assert model.marginal_shift_ == pytest.approx(y.mean(), abs=0.15)
    assert model.marginal_stretch_ == pytest.approx(stretch, abs=0.15)
    assert covered(model.item_intervals()[60:], y[60:]) == pytest.approx(0.9, abs=0.07)


@pytest.mark.parametrize(
    "ranks", [np.r_[:40], np.r_[80:120], np.r_[:15, 185:200]], ids=["poor", "middle", "both ends"]
)
def test_known_values_that_were_chosen_by_their_value_do_no_harm(ranks, rng):
    y, pairs = survey(200, rng)
    rows = rng.choice(np.argsort(y)[ranks], 25, replace=False)
    others = np.setdiff1d(np.arange(200), rows)
    plain = fit(200, pairs, stats.norm())
    measured = fit(200, pairs, stats.norm(), values_of(y, rows))
    assert measured.known_weight_ < 0.1
    explained = [r2(model.estimate_items()[others], y[others]) for model in (plain, measured)]
    assert explained[1] > explained[0] - 0.03


def test_a_register_of_the_poor_is_noticed_where_the_judges_cannot_see_it(rng):
    groups = np.arange(600) // 6
    y = 0.9 * rng.normal(size=100)[groups] + 0.44 * rng.normal(size=600)
    pairs = judged(shown(6, 2000, rng) + 6 * rng.integers(100, size=(2000, 1)), y, rng, blur=0.5)
    known = values_of(y, rng.choice(np.argsort(y)[:120], 30, replace=False))
    assert abs(fit(600, pairs, stats.norm(), known).marginal_shift_) < 0.1


@pytest.mark.parametrize("marginal", [None, stats.norm(50, 10)])
def test_a_mistyped_known_value_is_named(marginal, rng):
    y, pairs = survey(100, rng)
    with pytest.warns(UserWarning, match="known value 999 lies far"):
        fit(100, pairs, marginal, values_of(50 + 10 * y, range(20)) | {20: 999})


def test_every_draw_of_a_census_holds_each_of_its_values_beside_the_known_ones(rng):
    y, pairs = survey(40, rng)
    draws = fit(40, pairs, census(y), values_of(y, range(10))).sample_items(20)
    assert (np.sort(draws.T) == np.sort(y)).all()


def test_the_answer_moves_smoothly_with_the_number_of_known_values(rng):
    y, pairs = survey(100, rng)
    fits = [fit(100, pairs, stats.norm(), values_of(y, range(n))) for n in range(9)]
    estimates = np.array([model.estimate_items()[9:] for model in fits])
    assert np.abs(np.diff(estimates, axis=0)).mean(axis=1).max() < 0.08


def test_known_values_place_their_own_unlinked_village(rng):
    groups = np.arange(240) // 30
    y = np.sqrt(0.5) * (stats.zscore(rng.normal(size=8))[groups] + rng.normal(size=240))
    within = shown(30, 1600, rng) + 30 * rng.integers(8, size=(1600, 1))
    is_known = np.arange(240) % 30 < 3
    known = values_of(y, np.flatnonzero(is_known))
    model = fit(240, judged(within, y, rng, blur=0.2), stats.norm(), known)
    assert r2(model.estimate_items()[~is_known], y[~is_known]) > 0.85


def test_known_values_correct_judges_who_misjudge_a_whole_group(rng):
    groups = np.arange(200) // 40
    seen = rng.normal(size=200)
    y = 0.7 * seen + 0.7 * np.linspace(-1.3, 1.3, 5)[groups] + 0.2 * rng.normal(size=200)
    is_known = np.arange(200) % 40 < 8
    known = values_of(y, np.flatnonzero(is_known))
    model = fit(200, verdicts(seen, 3000, rng, blur=0.7), census(y), known, groups)
    assert r2(model.estimate_items()[~is_known], y[~is_known]) > 0.7


def test_without_a_marginal_a_few_marks_set_the_scale():
    def scores(rng):
        y, pairs = survey(150, rng)
        marks = 55 + 12 * y
        model = fit(150, pairs, known=values_of(marks, range(12)))
        explained = r2(model.estimate_items()[12:], marks[12:])
        return explained, covered(model.item_intervals()[12:], marks[12:])

    explained, coverage = over_seeds(scores, 6)
    assert explained > 0.6
    assert coverage == pytest.approx(0.9, abs=0.06)


def test_without_a_marginal_or_known_values_the_results_are_percentiles(rng):
    y = rng.normal(size=100)
    model = fit(100, verdicts(y, 3000, rng))
    assert_allclose(model.estimate_items(), stats.rankdata(y) - 0.5, atol=6)
    assert model.validity_ == 1


def test_without_a_marginal_known_values_that_cannot_set_the_scale_are_named(rng):
    y, pairs = survey(100, rng)
    with pytest.raises(ValueError, match="at least 5"):
        fit(100, pairs, known=values_of(y, range(3)))
    with pytest.raises(ValueError, match="all equal"):
        fit(100, pairs, known=dict.fromkeys(range(6), 50))
    with pytest.warns(UserWarning, match="not find the known items typical"):
        fit(100, pairs, known=values_of(y, np.argsort(y)[-12:]))


@slow
def test_correct_known_values_are_refused_in_under_one_fit_in_a_thousand():
    """With judges as weak as those of the households, where it is likeliest."""
    rng = np.random.default_rng(100)
    validity = Validity.inferred(np.array([0.4]), np.ones(1))
    n_refused = 0
    for n in np.tile([5, 8, 12, 30], 1000):
        c = 0.9 * rng.normal(size=n)
        t = 0.55 * c + np.sqrt(1 - 0.5**2) * rng.normal(size=n)
        bounds = t + np.array([[-0.01], [0.01]])
        items = KnownItems(bounds, c, 0.19 * np.eye(n), np.zeros((n, n)), np.eye(n), 1)
        try:
            measure([items], validity, MarginalPrior.exact(), weight=1)
        except ReversedError:
            n_refused += 1
    assert n_refused < 4
