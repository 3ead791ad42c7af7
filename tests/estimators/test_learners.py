"""The learners of m, each against scikit-learn, finite differences or a slow and obvious
version."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.dummy import DummyRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.tree import ExtraTreeRegressor

from uncoupled.estimators.ranking.learners import folds, kernel, linear
from uncoupled.estimators.ranking.learners.stacking import Member, stack
from uncoupled.experiments.methods.references import SupervisedEnsemble


@pytest.fixture
def rng():
    return np.random.default_rng(100)


@pytest.fixture
def regression(rng):
    X = rng.normal(size=(40, 3))
    return (
        X,
        np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * rng.normal(size=40),
        rng.uniform(0.3, 2, size=40),
    )


def test_evidence_gradient_matches_finite_differences(regression):
    logs = np.array([0.2, -0.5, -1.0, -2.0])
    numeric = approx_fprime(
        logs, lambda p: kernel.negative_log_evidence(p, *regression, 0.5)[0], 1e-6
    )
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
    assert_allclose(
        held_out[:5], [peer(np.arange(40) != i).predict(X[[i]])[0] for i in range(5)], atol=1e-4
    )


def test_axis_kernel_is_a_product_of_exponential_ones(regression):
    X, scales = regression[0], np.array([1.0, 0.5, 0.2])
    factors = [Matern(1 / scale, nu=0.5)(X[:, [j]]) for j, scale in enumerate(scales)]
    assert_allclose(kernel.AxisKernel(scales, 0.1)(X, X), np.prod(factors, axis=0))


@pytest.mark.parametrize("n_noise_columns", [0, 60])
def test_ridge_matches_ridge_cv_and_refits(regression, rng, n_noise_columns):
    X, targets, weights = regression
    X = np.column_stack([X, rng.normal(size=(40, n_noise_columns))])
    score, held_out = linear.fit_ridge(X, targets, weights)
    peer = RidgeCV(linear.PENALTIES).fit(X, targets, weights)
    assert_allclose(score(X), peer.predict(X), atol=1e-8)
    for i in range(5):
        kept = np.arange(40) != i
        refit = Ridge(peer.alpha_).fit(X[kept], targets[kept], weights[kept])
        assert held_out[i] == pytest.approx(refit.predict(X[[i]])[0])


def test_ridge_within_groups_matches_least_squares_with_a_level_for_each(rng):
    groups, (centres, levels) = np.arange(600) // 6, rng.normal(size=(2, 100))
    X = rng.normal(size=(600, 2)) + 2 * centres[groups, None]
    targets = X @ [1, -0.5] + (3 * centres + levels)[groups] + 0.1 * rng.normal(size=600)
    score, held_out = linear.Ridge(X, groups=groups)(targets - targets.mean(), np.ones(600))
    peer = LinearRegression().fit(np.column_stack([X, np.eye(100)[groups]]), targets)
    assert_allclose(score.coef, peer.coef_[:2], atol=0.005)
    assert_allclose(held_out, score(X), atol=0.02)


def test_trees_memorise_noise_but_not_out_of_fold(rng):
    X, noise = rng.normal(size=(400, 3)), rng.normal(size=400)
    score, held_out = folds.fit_by_folds(ExtraTreeRegressor(), X, noise, np.ones(400), 8, 0)
    assert np.corrcoef(score(X), noise)[0, 1] > 0.9
    assert np.corrcoef(held_out, noise)[0, 1] < 0.1


def test_folds_pass_on_the_weights(regression):
    _, targets, weights = regression
    held_out = folds.fit_by_folds(DummyRegressor(), *regression, 2, 0)[1]
    assert_allclose(held_out[::2], np.average(targets[1::2], weights=weights[1::2]))


def test_stack_recovers_a_mixture_and_gives_no_negative_share(rng):
    columns = rng.normal(size=(3, 20_000))
    targets = [0.7, 0.3, -0.4] @ columns
    members = [Member(np.asarray, np.asarray, column) for column in columns]
    assert_allclose(
        stack(members, targets - targets.mean(), np.ones(20_000)).shares, [0.7, 0.3, 0], atol=0.01
    )


def test_supervised_ensemble_predicts_in_the_labels_units(rng):
    X = rng.normal(size=(500, 3))
    y = 100 + 10 * (X[:, 0] ** 2 + X[:, 1]) + rng.normal(size=500)
    ours, line = (
        model.fit(X[:300], y[:300]) for model in (SupervisedEnsemble(), LinearRegression())
    )
    errors = [np.mean((model.predict(X[300:]) - y[300:]) ** 2) for model in (ours, line)]
    assert errors[0] < 0.1 * errors[1]
