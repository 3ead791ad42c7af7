"""The latent model's parts, each against a closed form, quadrature or a slow obvious version."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import approx_fprime, minimize
from sklearn.dummy import DummyRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from uncoupled import Comparisons
from uncoupled.estimators.latent import kernel, learners, linear
from uncoupled.estimators.latent.accuracy import lead_of_records
from uncoupled.estimators.latent.calibration import Calibration
from uncoupled.estimators.latent.graph import Graph
from uncoupled.estimators.latent.link import FLIP_PULL, FLIP_RANGE
from uncoupled.estimators.latent.probit import fit_probit
from uncoupled.estimators.latent.propagation import Beliefs, Judges
from uncoupled.estimators.latent.stacking import Member, stack
from uncoupled.estimators.whitening import Whitening
from uncoupled.experiments.protocol.pairs import draw_pairs
from uncoupled.marginals.convert import as_marginal


@pytest.fixture
def rng():
    return np.random.default_rng(100)


@pytest.fixture
def regression(rng):
    X = rng.normal(size=(40, 3))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * rng.normal(size=40), rng.uniform(0.3, 2, size=40)


def test_graph_merges_repeats_splits_ties_and_drops_self_pairs():
    pairs = [[5, 2], [5, 2], [2, 7], [3, 3], [0, 1]]
    graph = Graph.of(Comparisons(pairs, ties=[0, 0, 1, 0, 0], weights=[1, 2, 1, 1, 0]), 9)
    edges = np.column_stack(
        [graph.rows[graph.winners], graph.rows[graph.losers], graph.weights, graph.decisive]
    )
    assert edges.tolist() == [[2, 7, 0.5, 0], [5, 2, 3, 3], [7, 2, 0.5, 0]]


def test_folds_keep_lone_pairs_together_whoever_won():
    pairs = np.arange(200).reshape(-1, 2)
    folds, reversed_folds = (
        Graph.of(Comparisons(p), 200).folds(5, np.random.default_rng(0)) for p in (pairs, pairs[:, ::-1])
    )
    assert (folds[::2] == folds[1::2]).all()
    assert (folds == reversed_folds).all()
    assert set(folds) == set(range(5))


def test_probit_reaches_the_optimum_that_a_general_solver_finds(rng):
    differences, weights = rng.normal(size=(2, 800)), rng.uniform(0.5, 2, size=800)
    agrees = (np.array([3, -1]) @ differences + np.sqrt(2) * rng.normal(size=800) > 0) ^ (
        rng.random(800) < 0.1
    )
    differences *= np.where(agrees, 1, -1)
    ridge = np.array([1.0, 3.0])

    def loss(p):
        chance = p[2] + (1 - 2 * p[2]) * stats.norm.cdf(p[:2] @ differences / np.sqrt(2))
        return -weights @ np.log(chance) + 0.5 * ridge @ p[:2] ** 2 / 2 + FLIP_PULL * p[2]

    expected = minimize(loss, [1, 0, 0.1], bounds=[(None, None)] * 2 + [FLIP_RANGE]).x
    fit = fit_probit(differences, weights, ridge, alpha=0.5)
    assert_allclose([*fit.theta, fit.flip], expected, rtol=0.01)


def test_refit_from_a_pilot_matches_a_fit_to_all_edges(rng, monkeypatch):
    X = rng.normal(size=(12_000, 3))
    graph = Graph.of(Comparisons(draw_pairs(X @ [1, 0.5, 0] + rng.normal(size=len(X)), 4000, rng)), len(X))
    monkeypatch.setattr(linear, "fit_probit", lambda *a, **k: fit_probit(*a, **k | {"flip": 0.01}))
    monkeypatch.setattr(Graph, "items_recur", False)
    whole = linear.fit_linear(X, Whitening(X), graph, rng)
    monkeypatch.setattr(linear, "PILOT_EDGES", 400)
    assert_allclose(linear.fit_linear(X, Whitening(X), graph, rng).score.coef, whole.score.coef, atol=0.02)


@pytest.mark.parametrize("judges", [Judges(0.0001, 0.01), Judges(0.1, 0.3)])
def test_beliefs_after_one_comparison_match_quadrature(judges, monkeypatch):
    monkeypatch.setattr(Beliefs, "_anchor", lambda self: None)
    prior, sd = np.array([0.4, -0.3]), np.sqrt(1 - judges.share)
    beliefs = Beliefs(Graph.of(Comparisons([[0, 1]]), 2), prior, judges)
    beliefs.propagate(40)

    z = np.stack(np.meshgrid(*[np.linspace(-7, 7, 701)] * 2)).reshape(2, -1)
    chance = judges.flip + (1 - 2 * judges.flip) * stats.norm.cdf((z[0] - z[1]) / np.sqrt(2 * judges.share))
    mass = chance * stats.norm.pdf(z, prior[:, None], sd).prod(axis=0)
    means = z @ mass / mass.sum()
    assert_allclose(beliefs.posterior(), [means, z**2 @ mass / mass.sum() - means**2], atol=1e-6)


def test_beliefs_on_a_loopy_graph_match_rejection_sampling(rng, monkeypatch):
    monkeypatch.setattr(Beliefs, "_anchor", lambda self: None)
    pairs = np.array([[0, 1], [1, 2], [0, 2], [3, 2], [1, 3], [4, 1]])
    beliefs = Beliefs(Graph.of(Comparisons(pairs), 5), np.zeros(5), Judges(0.0001, 0.2))
    beliefs.propagate(40)
    z = np.sqrt(0.8) * rng.normal(size=(400_000, 5))
    kept = z[
        (z[:, pairs[:, 0]] - z[:, pairs[:, 1]] > np.sqrt(0.4) * rng.normal(size=(len(z), 6))).all(axis=1)
    ]
    assert_allclose(beliefs.posterior(), [kept.mean(axis=0), kept.var(axis=0)], atol=0.04)


@pytest.mark.parametrize("varied", [False, True])
def test_calibration_has_the_log_normal_closed_form(varied, rng):
    n = 200_000
    sds = rng.uniform(0.2, 0.7, size=n) if varied else 0.6
    centres = stats.norm.ppf((np.arange(n) + 0.5) / n) * np.sqrt(1 - sds**2)
    calibration = Calibration(centres, sds, as_marginal(stats.lognorm(1)))
    at, sd = np.array([-1.0, 0.0, 1.0]), np.array([0.3, 0.45, 0.6]) if varied else 0.6
    assert_allclose(calibration.mean(at, sd), np.exp(at + sd**2 / 2), rtol=0.01)
    bounds = np.exp([at - 1.6449 * sd, at + 1.6449 * sd]).T
    assert_allclose(calibration.interval(at, sd, 0.9), bounds, rtol=0.01)


def test_calibration_to_two_values_is_a_probit():
    centres = np.linspace(-2, 2, 101)
    means = Calibration(centres, 0.5, as_marginal([0, 1])).mean(centres, 0.5)
    assert_allclose(means, stats.norm.cdf(centres / 0.5), atol=0.01)


def test_evidence_gradient_matches_finite_differences(regression):
    logs = np.array([0.2, -0.5, -1.0, -2.0])
    numeric = approx_fprime(logs, lambda p: kernel.negative_log_evidence(p, *regression, 0.5)[0], 1e-6)
    assert_allclose(kernel.negative_log_evidence(logs, *regression, 0.5)[1], numeric, atol=1e-3)


@pytest.mark.parametrize("exact_items", [1000, 10], ids=["exact", "nystrom on every item"])
def test_kernel_fit_and_leave_one_out_match_scikit_learn(regression, exact_items, monkeypatch):
    monkeypatch.setattr(kernel, "EXACT_ITEMS", exact_items)
    X, targets, weights = regression
    scales = np.array([1.0, 0.5, 0.2])

    def peer(kept):
        model = GaussianProcessRegressor(
            Matern(np.sqrt(3) / scales), alpha=0.1 / weights[kept], optimizer=None
        )
        return model.fit(X[kept], targets[kept])

    score, held_out = kernel.fit_kernel(kernel.Kernel(scales, 0.1), *regression)
    assert_allclose(score(X + 0.1), peer(slice(None)).predict(X + 0.1), atol=1e-4)
    assert_allclose(held_out[:5], [peer(np.arange(40) != i).predict(X[[i]])[0] for i in range(5)], atol=1e-4)


def test_axis_kernel_is_a_product_of_exponential_ones(regression):
    X, scales = regression[0], np.array([1.0, 0.5, 0.2])
    factors = [Matern(1 / scale, nu=0.5)(X[:, [j]]) for j, scale in enumerate(scales)]
    assert_allclose(kernel.AxisKernel(scales, 0.1)(X, X), np.prod(factors, axis=0))


def test_lead_of_records_is_standard_normal_for_coin_flips(rng):
    pairs = draw_pairs(rng.normal(size=12), 200, rng)
    turned = (np.where(rng.random((200, 1)) < 0.5, pairs, pairs[:, ::-1]) for _ in range(2000))
    leads = [lead_of_records(Graph.of(Comparisons(verdicts), 12)) for verdicts in turned]
    assert_allclose(np.quantile(leads, [0.16, 0.5, 0.84, 0.977]), [-1, 0, 1, 2], atol=0.15)


def test_ridge_leave_one_out_matches_refits(regression, monkeypatch):
    monkeypatch.setattr(learners, "PENALTIES", np.array([2.0]))
    X, targets, weights = regression
    centred = X - weights @ X / weights.sum()
    expected = []
    for i in range(len(X)):
        kept = centred.T * weights * (np.arange(len(X)) != i)
        expected.append(centred[i] @ np.linalg.solve(kept @ centred + 2 * np.eye(3), kept @ targets))
    assert_allclose(learners.fit_ridge(*regression)[1], expected)


def test_trees_memorise_noise_but_not_out_of_fold(rng):
    X, noise = rng.normal(size=(400, 3)), rng.normal(size=400)
    score, held_out = learners.fit_trees(X, noise, np.ones(400), 1, 0)
    assert np.corrcoef(score(X), noise)[0, 1] > 0.9
    assert np.corrcoef(held_out, noise)[0, 1] < 0.1


def test_folds_pass_on_the_weights(regression):
    _, targets, weights = regression
    held_out = learners.fit_by_folds(DummyRegressor(), *regression, 2, 0)[1]
    assert_allclose(held_out[::2], np.average(targets[1::2], weights=weights[1::2]))


def test_stack_recovers_a_mixture_and_gives_no_negative_share(rng):
    columns = rng.normal(size=(3, 20_000))
    targets = [0.7, 0.3, -0.4] @ columns
    members = [Member(np.asarray, np.asarray, column) for column in columns]
    assert_allclose(
        stack(members, targets - targets.mean(), np.ones(20_000)).shares, [0.7, 0.3, 0], atol=0.01
    )
