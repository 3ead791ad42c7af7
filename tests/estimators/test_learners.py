"""The learners of m, checked against scikit-learn, finite differences and known answers."""

import pickle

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
from uncoupled.estimators.ranking.learners.ensemble import default_learner
from uncoupled.estimators.ranking.learners.inputs import choose_columns
from uncoupled.estimators.ranking.learners.stacking import Member, stack
from uncoupled.experiments.methods.references import SupervisedEnsemble


@pytest.fixture
def rng():
    return np.random.default_rng(100)


@pytest.fixture
def regression(rng):
    X = rng.normal(size=(40, 3))
    targets = np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * rng.normal(size=40)
    weights = rng.uniform(0.3, 2, size=40)
    return X, targets, weights


def test_the_tuning_gradient_matches_finite_differences(regression):
    def loss(logs):
        value, _ = kernel.negative_log_posterior(logs, *regression, prior_sd=0.5)
        return value

    logs = np.array([0.2, -0.5, -1.0, -2.0])
    _, gradient = kernel.negative_log_posterior(logs, *regression, prior_sd=0.5)
    assert_allclose(gradient, approx_fprime(logs, loss, 1e-6), atol=1e-3)


@pytest.mark.parametrize("exact_items", [1000, 10], ids=["exact", "nystrom on every item"])
def test_kernel_fit_and_leave_one_out_match_scikit_learn(regression, exact_items, monkeypatch):
    monkeypatch.setattr(kernel, "MAX_EXACT_ITEMS", exact_items)
    X, targets, weights = regression
    scales = np.array([1.0, 0.5, 0.2])

    def peer(kept):
        model = GaussianProcessRegressor(
            Matern(np.sqrt(3) / scales), alpha=0.1 / weights[kept], optimizer=None
        )
        return model.fit(X[kept], targets[kept])

    score, held_out = kernel.fit_kernel(kernel.MaternKernel(scales, 0.1), *regression)
    assert_allclose(score(X + 0.1), peer(slice(None)).predict(X + 0.1), atol=1e-4)
    for i in range(5):
        refit = peer(np.arange(40) != i)
        assert_allclose(held_out[[i]], refit.predict(X[[i]]), atol=1e-4)


def test_laplacian_kernel_is_a_product_of_exponential_ones(regression):
    X, _, _ = regression
    scales = np.array([1.0, 0.5, 0.2])
    factors = [Matern(1 / scale, nu=0.5)(X[:, [j]]) for j, scale in enumerate(scales)]
    assert_allclose(kernel.LaplacianKernel(scales, 0.1)(X, X), np.prod(factors, axis=0))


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
    groups = np.arange(600) // 6
    centres = rng.normal(size=100)
    levels = rng.normal(size=100)
    X = rng.normal(size=(600, 2)) + 2 * centres[groups, None]
    targets = X @ [1, -0.5] + (3 * centres + levels)[groups] + 0.1 * rng.normal(size=600)
    score, held_out = linear.Ridge(X, groups=groups)(targets - targets.mean(), np.ones(600))
    peer = LinearRegression().fit(np.column_stack([X, np.eye(100)[groups]]), targets)
    assert_allclose(score.coef, peer.coef_[:2], atol=0.005)
    assert_allclose(held_out, score(X), atol=0.02)


def test_trees_memorise_noise_but_not_out_of_fold(rng):
    X = rng.normal(size=(400, 3))
    noise = rng.normal(size=400)
    score, held_out = folds.fit_by_folds(ExtraTreeRegressor(), X, noise, np.ones(400), 8, 0)
    assert np.corrcoef(score(X), noise)[0, 1] > 0.9
    assert np.corrcoef(held_out, noise)[0, 1] < 0.1


def test_folds_pass_on_the_weights(regression):
    _, targets, weights = regression
    _, held_out = folds.fit_by_folds(DummyRegressor(), *regression, n_folds=2, seed=0)
    assert_allclose(held_out[::2], np.average(targets[1::2], weights=weights[1::2]))


def test_stack_recovers_a_mixture_and_gives_no_negative_share(rng):
    columns = rng.normal(size=(3, 20_000))
    targets = [0.7, 0.3, -0.4] @ columns
    members = [Member(np.asarray, held_out=column) for column in columns]
    stacked = stack(members, targets - targets.mean(), np.ones(20_000))
    assert_allclose(stacked.shares, [0.7, 0.3], atol=0.01)


def test_supervised_ensemble_predicts_in_the_labels_units(rng):
    X = rng.normal(size=(500, 3))
    y = 100 + 10 * (X[:, 0] ** 2 + X[:, 1]) + rng.normal(size=500)
    ours = SupervisedEnsemble().fit(X[:300], y[:300])
    line = LinearRegression().fit(X[:300], y[:300])
    assert mse(ours.predict(X[300:]), y[300:]) < 0.1 * mse(line.predict(X[300:]), y[300:])


def mse(predictions, targets):
    return np.mean((predictions - targets) ** 2)


def with_categories(rng, n_items, n_levels):
    """Two numeric columns and a one-hot one, whose levels have their own intercepts and slopes."""
    numeric = rng.normal(size=(n_items, 2))
    levels = rng.integers(n_levels, size=n_items)
    intercepts, slopes = rng.normal(size=(2, n_levels))
    y = intercepts[levels] + slopes[levels] * numeric[:, 0] + np.sin(2 * numeric[:, 1])
    return np.column_stack([numeric, np.eye(n_levels)[levels]]), y - y.mean()


def fit_default(X, targets):
    learner = default_learner(X, seed=0)
    learner(targets, np.ones(len(X)), "first")
    return learner(targets, np.ones(len(X)), "last")


@pytest.mark.parametrize(("n_levels", "n_features"), [(39, 41), (200, 4)])
def test_only_many_rare_indicators_are_encoded(rng, n_levels, n_features):
    X, _ = with_categories(rng, 2000, n_levels)
    assert choose_columns(X).n_features == n_features


def test_an_encoded_fit_learns_each_categorys_slope_and_can_be_pickled(rng):
    X, y = with_categories(rng, 2400, 80)
    score, held_out = fit_default(X[:1600], y[:1600])
    error = mse(pickle.loads(pickle.dumps(score))(X[1600:]), y[1600:])
    assert error < 0.2 * y.var()  # Without the slopes, it would be 0.4 of the variance.
    assert error < mse(held_out, y[:1600]) < 1.5 * error


@pytest.mark.parametrize("n_levels", [80, 800])
@pytest.mark.parametrize("first_column", [0, 2], ids=["with numbers", "categories alone"])
def test_encoded_categories_do_not_leak_an_items_own_target(rng, n_levels, first_column):
    X, _ = with_categories(rng, 800, n_levels)
    noise = rng.normal(size=800)
    noise -= noise.mean()
    _, held_out = fit_default(X[:, first_column:], noise)
    assert mse(held_out, noise) > 0.98 * noise.var()


def test_an_encoded_fit_is_blind_to_how_the_indicators_are_coded(rng):
    X, y = with_categories(rng, 400, 100)
    recoded = 7 + X * np.resize([3, 3, -2], X.shape[1])
    recoded[:, :2] = X[:, :2]
    score, _ = fit_default(X, y)
    recoded_score, _ = fit_default(recoded, y)
    assert_allclose(recoded_score(recoded), score(X), atol=1e-3)
