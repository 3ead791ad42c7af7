"""The latent model's parts, each against a closed form, quadrature or a slow obvious version."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln
from sklearn.metrics import adjusted_rand_score

from uncoupled import Comparisons
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.latent import validity
from uncoupled.estimators.latent.calibration import Calibration
from uncoupled.estimators.latent.copies import find_copies
from uncoupled.estimators.latent.groups import find_groups
from uncoupled.estimators.latent.judges import Panel
from uncoupled.estimators.latent.likelihood import Habits, Likelihood, Noise, Percept
from uncoupled.estimators.latent.observations import Observations, linked_groups
from uncoupled.estimators.latent.population import Population
from uncoupled.estimators.latent.posterior import Posterior
from uncoupled.estimators.ranking.outliers import tame_ranges
from uncoupled.experiments.protocol.pairs import draw_pairs
from uncoupled.marginals.convert import as_marginal

NOISE = Noise(blur_variance=0.4, flip_rate=0.1, side_bias=0.2, tie_margin=0.3, tie_guesses=0.25)


@pytest.fixture
def rng():
    return np.random.default_rng(100)


def observe(pairs, **details):
    return Observations.of(Comparisons(pairs, **details), np.max(pairs) + 1)


def three_outcomes():
    """Item 0 stands on the left and item 1 on the right: a win for each, and a tie."""
    return observe([[0, 1], [1, 0], [0, 1]], ties=[0, 0, 1], left_won=[1, 0, 1])


def test_observations_merge_repeats_and_drop_self_pairs():
    pairs = [[5, 2], [5, 2], [7, 2], [2, 7], [3, 3], [0, 1]]
    seen = observe(pairs, ties=[0, 0, 1, 1, 0, 0], weights=[1, 2, 1, 1, 1, 0])
    assert np.column_stack([*seen.rows[seen.ends], seen.tied, seen.weights]).tolist() == [
        [2, 7, 1, 2],
        [5, 2, 0, 3],
    ]


@pytest.mark.parametrize("n_pairs", [0, 100, 260, 1000])
def test_linked_groups_match_scipy(n_pairs, rng):
    pairs = rng.integers(500, size=(n_pairs, 2))
    graph = coo_array((np.ones(n_pairs), tuple(pairs.T)), shape=(500, 500))
    assert (
        linked_groups(pairs, 500).tolist()
        == connected_components(graph, directed=False)[1].tolist()
    )


def test_sides_are_unknown_if_the_table_puts_the_winner_first():
    assert observe([[0, 1], [2, 1]], left_won=[1, 1]).side is None


@pytest.mark.parametrize("k", [2, 3, 5])
def test_a_rankings_weights_give_net_wins_the_variance_of_independent_verdicts(k):
    pairs = np.array(list(combinations(range(k), 2)))
    rankings = [
        observe(np.array(order)[pairs], rankings=np.zeros(len(pairs)))
        for order in permutations(range(k))
    ]
    net_wins = [seen.totals(seen.weights, -seen.weights)[0] for seen in rankings]
    assert np.var(net_wins) == pytest.approx(rankings[0].degrees[0])


@pytest.mark.parametrize("habits", [None, Habits(0.5, 0.2, 0.1)])
def test_likelihood_matches_simulated_judges(habits, rng):
    seen, n = three_outcomes(), 400_000
    chances = Likelihood(Percept(seen, seen.gaps(np.array([0.5, 0])), 0.3, NOISE), habits).chance

    careful, backward, lean = habits or (0.8, 0, 0)
    unit, guess = np.sqrt(2.4), 1 - careful - backward
    gaps = 0.5 + 0.2 * unit + np.sqrt(0.3 + 0.4) * rng.normal(size=n)
    honest = np.sign(gaps) * (np.abs(gaps) > 0.3 * unit)
    guessed = rng.choice(
        [1, -1, 0], n, p=[0.375 * (1 + lean / guess), 0.375 * (1 - lean / guess), 0.25]
    )
    said = np.choose(rng.choice(3, n, p=[careful, backward, guess]), [honest, -honest, guessed])
    assert_allclose(
        chances, [np.mean(said == outcome) for outcome in seen.side * ~seen.tied], atol=0.003
    )


@pytest.mark.parametrize("habits", [None, Habits(0.5, 0.2, 0.1)])
def test_likelihoods_derivatives_match_finite_differences(habits):
    seen, gaps, h = three_outcomes(), np.array([0.5, -0.2, 1.0]), 1e-4

    def log_chance(shift=0.0, noise=NOISE):
        return np.log(Likelihood(Percept(seen, gaps + shift, 0.3, noise), habits).chance)

    likelihood = Likelihood(Percept(seen, gaps, 0.3, NOISE), habits)
    assert_allclose(likelihood.slope, (log_chance(h) - log_chance(-h)) / (2 * h), atol=1e-6)
    assert_allclose(
        likelihood.curvature, (2 * log_chance() - log_chance(h) - log_chance(-h)) / h**2, atol=1e-5
    )
    for name, value in NOISE._asdict().items():
        if name != "flip_rate":
            up, down = (
                log_chance(noise=NOISE._replace(**{name: value + step})) for step in (h, -h)
            )
            assert_allclose(likelihood.score(name), (up - down) / (2 * h), atol=1e-6, err_msg=name)


def test_flip_rates_score_is_that_of_a_verdict_given_that_it_has_a_winner():
    seen, h = three_outcomes(), 1e-5

    def likelihood(step):
        return Likelihood(
            Percept(seen, seen.gaps(np.array([0.5, 0])), 0.3, NOISE._replace(flip_rate=0.1 + step))
        )

    up, down = (
        np.log(chances / chances.sum())
        for chances in (likelihood(step).chance[~seen.tied] for step in (h, -h))
    )
    assert_allclose(likelihood(0).score("flip_rate")[~seen.tied], (up - down) / (2 * h), atol=1e-6)


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(("blur_variance", "flip"), [(0.02, 0.0001), (0.6, 0.1)])
def test_posterior_after_one_verdict_matches_quadrature(blur_variance, flip, tied):
    posterior = Posterior(observe([[0, 1]], ties=[tied]), Noise(blur_variance, flip, 0, 0.3, 0.2))
    posterior.set_scores(np.array([0.4, -0.3]))
    posterior.run(learn=False, tolerance=1e-9)

    z = np.stack(np.meshgrid(*[np.linspace(-7, 7, 701)] * 2)).reshape(2, -1)
    error = stats.norm(z[0] - z[1], np.sqrt(blur_variance))
    margin = 0.3 * np.sqrt(2 + blur_variance)
    careful = error.cdf(margin) - error.cdf(-margin) if tied else error.sf(margin)
    chance = 2 * flip * (0.2 if tied else 0.4) + (1 - 2 * flip) * careful
    mass = chance * stats.norm.pdf(z, [[0.4], [-0.3]]).prod(axis=0)
    means = z @ mass / mass.sum()
    assert_allclose(posterior.moments(), [means, z**2 @ mass / mass.sum() - means**2], atol=1e-6)


def test_posterior_and_bayes_factor_on_a_loopy_graph_match_rejection_sampling(rng):
    pairs = np.array([[0, 1], [1, 2], [0, 2], [3, 2], [1, 3], [4, 1]])
    posterior = Posterior(observe(pairs), Noise(0.5))
    posterior.run(learn=False)
    z = rng.normal(size=(400_000, 5))
    kept = z[
        (z[:, pairs[:, 0]] - z[:, pairs[:, 1]] > np.sqrt(0.5) * rng.normal(size=(len(z), 6))).all(
            axis=1
        )
    ]
    assert_allclose(posterior.moments(), [kept.mean(axis=0), kept.var(axis=0)], atol=0.05)
    assert posterior.log_bayes_factor() == pytest.approx(np.log(len(kept) / len(z) * 2**6), abs=0.1)


def test_a_chain_has_the_order_statistics_and_one_in_n_factorial_chance():
    posterior = Posterior(observe([(i + 1, i) for i in range(9)]))
    posterior.run()
    blom = stats.norm.ppf((np.arange(1, 11) - 0.375) / 10.25)
    assert_allclose(posterior.moments()[0], blom, atol=0.03)
    assert posterior.log_bayes_factor() == pytest.approx(9 * np.log(2) - gammaln(11), abs=0.1)


def test_learning_ends_at_the_plain_posterior_with_the_most_likely_noise(rng):
    z = rng.normal(size=150)
    first, second = draw_pairs(z, 3000, rng).T
    upset = z[first] - z[second] < 0.8 * rng.normal(size=3000)
    seen = observe(np.where(upset, [second, first], [first, second]).T)
    learnt = Posterior(seen)
    learnt.run(tolerance=1e-4)

    def plain(factor):
        posterior = Posterior(
            seen, learnt.noise._replace(blur_variance=factor * learnt.noise.blur_variance)
        )
        posterior.run(learn=False, tolerance=1e-4)
        return posterior

    assert_allclose(plain(1).moments(), learnt.moments(), atol=0.02)
    assert np.argmax([plain(factor).log_bayes_factor() for factor in (0.75, 1, 1.33)]) == 1


def test_panel_gives_each_verdict_the_habits_that_its_judges_other_verdicts_show(rng):
    pairs, judges = np.arange(24).reshape(-1, 2), np.arange(12) % 2
    gaps = rng.choice([-2, -0.5, 1, 3], 12)  # At the centres of the panel's bins.
    seen = observe(pairs, judges=judges)
    habits = Panel(seen).update(Percept(seen, gaps, 1.0, Noise()), seen.weights, learn=False)
    for i in range(12):
        others = seen.select(np.delete(np.arange(12), i))
        panel = Panel(others)
        panel.update(Percept(others, np.delete(gaps, i), 1.0, Noise()), others.weights, learn=False)
        assert habits.careful[i] - habits.backward[i] == pytest.approx(
            panel.summary()[0, judges[i]]
        )


def test_validity_matches_a_joint_normal_likelihood(rng):
    X, consensus = rng.normal(size=(200, 3)), rng.normal(size=200)
    t, known = 0.6 * consensus + 0.5 * X[:, 0] + 0.6 * rng.normal(size=200), np.arange(20)
    bounds = t[known] + np.array([[-1e-3], [1e-3]])
    fit = validity.Validity.assumed(0.5, 0).measured(X, consensus, np.full(200, 0.1), known, bounds)

    columns = fit.basis(X)
    u = (columns - np.outer(consensus, np.cov(consensus, columns.T, bias=True)[0, 1:]))[known]
    rs, shares = np.array(
        list(product((validity.EDGES[1:] + validity.EDGES[:-1]) / 2, validity.FEATURE_SHARES))
    ).T
    densities = [
        stats.multivariate_normal(
            r * consensus[known],
            (1 - r**2) * (share * u @ u.T + (1 - share) * np.eye(20)) + 0.1 * r**2 * np.eye(20),
        ).pdf(t[known])
        for r, share in zip(rs, shares, strict=True)
    ]
    near = stats.norm.pdf(np.arctanh(validity.GRID), np.arctanh(0.5), validity.STATED_SD)
    prior = np.repeat(9 * near / near.sum() + np.diff(validity.EDGES), len(validity.FEATURE_SHARES))
    assert fit.mean == pytest.approx(np.average(rs, weights=prior * densities), abs=1e-3)


def test_equal_rows_are_copies_only_if_coincidence_cannot_explain_them(rng):
    assert (
        find_copies(np.repeat(rng.normal(size=(50, 4)), 3, axis=0)).tolist()
        == np.repeat(np.arange(50), 3).tolist()
    )
    assert find_copies(rng.integers(3, size=(150, 3)).astype(float)).tolist() == list(range(150))


def test_only_wild_cells_are_tamed(rng):
    X = np.column_stack([rng.normal(size=500), rng.lognormal(size=500), np.arange(500) < 2])
    ordinary = X[30:, 0].max()
    X[:30, 0] = 99999
    low, high = tame_ranges(X, Ranges.of(X))
    assert np.isinf(low).all()
    assert high.tolist() == [pytest.approx(ordinary, abs=0.1), np.inf, np.inf]


def test_calibration_standardises_a_normal_mixture_and_continues_beyond_it(rng):
    n = 20_000
    variances = rng.uniform(0.2, 0.7, size=n) ** 2
    means = stats.norm.ppf((np.arange(n) + 0.5) / n) * np.sqrt(1 - variances)
    at = np.array([-1.0, 0.0, 1.0, 6.0])
    scores, spreads = Calibration(3 + 2 * means, 4 * variances)(3 + 2 * at, np.full(4, 4 * 0.2))
    assert_allclose(scores, at, atol=0.01, rtol=0.05)
    assert_allclose(spreads[:3], 0.2, rtol=0.02)
    assert spreads[3] > 0.4


def test_population_has_the_closed_forms_of_a_log_normal_and_of_two_values():
    means, sds = np.array([-1.0, 0.0, 1.0]), np.array([0.3, 0.45, 0.6])
    log_normal, coin = (
        Population(as_marginal(f), 10**9) for f in (stats.lognorm(1), stats.bernoulli(0.5))
    )
    assert_allclose(log_normal.means(means, sds**2), np.exp(means + sds**2 / 2), rtol=0.005)
    bounds = np.exp([means - 1.6449 * sds, means + 1.6449 * sds]).T
    assert_allclose(log_normal.intervals(means, sds**2, 0.9), bounds, rtol=0.001)
    assert_allclose(coin.means(means, sds**2), stats.norm.cdf(means / sds), atol=0.01)
    assert coin.tied_variance == pytest.approx(1 - 2 / np.pi, abs=0.002)


@pytest.mark.parametrize("n", [5, 1000])
def test_the_items_sorted_targets_are_order_statistics(n, rng):
    population = Population(as_marginal(stats.uniform()), n)
    draws = np.array([population.draw_sorted(rng) for _ in range(500)])
    exact = stats.beta(np.arange(1, n + 1), np.arange(n, 0, -1))
    assert (np.abs(draws.mean(axis=0) - exact.mean()) < 0.2 * exact.std()).all()
    assert_allclose(draws.std(axis=0), exact.std(), rtol=0.2)


@pytest.mark.parametrize("n_links", [0, 19, 200, 600])
def test_villages_are_found_beside_their_links(n_links, rng):
    within = rng.integers(15, size=(1500, 2)) + 15 * rng.integers(20, size=(1500, 1))
    groups = find_groups(observe(np.vstack([within, rng.integers(300, size=(n_links, 2))])))
    assert adjusted_rand_score(groups, np.arange(300) // 15) > (0.95 if n_links > 200 else 0.999)


@pytest.mark.parametrize(("n_items", "n_pairs"), [(30, 150), (300, 600), (300, 3000)])
def test_random_pairs_make_no_groups(n_items, n_pairs, rng):
    assert find_groups(observe(draw_pairs(np.arange(n_items), n_pairs, rng))) is None


def test_bands_of_close_pairs_are_no_groups(rng):
    """The items are in order, and close pairs happen to skip the gap between the two halves."""
    first = rng.integers(200, size=2000)
    second = np.clip(
        first + rng.integers(-12, 13, size=2000), first // 100 * 100, first // 100 * 100 + 99
    )
    close = np.column_stack([first, second])
    assert find_groups(observe(np.vstack([close, rng.integers(200, size=(200, 2))]))) is None


def test_villages_in_which_neighbours_are_compared_are_found_beside_their_links(rng):
    items = np.arange(300)
    rings = [np.column_stack([items, items // 15 * 15 + (items + step) % 15]) for step in (1, 2, 3)]
    groups = find_groups(observe(np.vstack([*rings, rng.integers(300, size=(50, 2))])))
    assert adjusted_rand_score(groups, items // 15) > 0.9
