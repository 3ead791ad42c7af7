import numpy as np
import pandas as pd
import pytest
from estimators.problems import problem, with_intercept
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import linprog, minimize_scalar
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from uncoupled import Comparisons, KDEMarginal, RiskApproximation
from uncoupled.estimators.rank_line import l1_line, least_squares_line
from uncoupled.estimators.risk_approximation import least_variance_lambda
from uncoupled.experiments.protocol import synthetic
from uncoupled.experiments.protocol.pairs import draw_pairs

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*far outside")


def l1_by_linprog(ranks, y, weights):
    """The least weighted L1 error and its (c₁, c₂), from the dual linear programme."""
    bounds = np.column_stack([-weights, weights])
    result = linprog(-y, A_eq=[ranks, 1 - ranks], b_eq=[0, 0], bounds=bounds)
    return -result.fun, -result.eqlin.marginals


@pytest.mark.parametrize("seed", range(20))
def test_the_l1_line_reaches_the_linear_programmes_optimum(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([2, 3, 4, 30, 300])
    ranks = np.sort(rng.random(n))
    y = np.sort(rng.standard_t(2, n))
    weights = rng.exponential(size=n) ** 3 if seed % 2 else np.ones(n)
    c1, c2 = l1_line(ranks, y, weights)
    error = weights @ np.abs(y - c1 * ranks - c2 * (1 - ranks))
    least_error, _ = l1_by_linprog(ranks, y, weights)
    assert error == pytest.approx(least_error, abs=1e-8)


def test_the_least_squares_line_is_polyfits():
    ranks, y, weights = np.random.default_rng(0).random((3, 50))
    line = np.polyfit(ranks, y, 1, w=np.sqrt(weights))
    assert_allclose(least_squares_line(ranks, y, weights), np.polyval(line, [1, 0]))


@pytest.mark.parametrize("distribution", [stats.norm(5, 2), stats.gamma(3), stats.t(3, loc=1)])
def test_the_default_weights_are_the_appendixs(distribution):
    model = problem()._replace(y=distribution).fit(RiskApproximation())
    y = np.linspace(*distribution.ppf([0.01, 0.99]), 1001)
    _, (c1, c2) = l1_by_linprog(distribution.cdf(y), y, distribution.pdf(y))
    assert_allclose([model.w1_, model.w2_, model.lam_], [c1 / 2, c2 / 2, (c1 + c2) / 2], atol=1e-3)


def test_a_samples_weights_use_its_mid_ranks():
    y = np.random.default_rng(0).poisson(4, 301).astype(float)
    model = problem()._replace(y=y).fit(RiskApproximation())
    _, line = l1_by_linprog((stats.rankdata(y) - 0.5) / len(y), y, np.ones(len(y)))
    assert_allclose([2 * model.w1_, 2 * model.w2_], line, atol=1e-8)


def test_a_large_sample_gives_the_weights_of_its_distribution():
    data = problem()
    distribution = stats.gamma(3)
    sampled = data._replace(y=distribution.rvs(200_000, random_state=0)).fit(RiskApproximation())
    exact = data._replace(y=distribution).fit(RiskApproximation(tail=0, n_grid=5000))
    assert_allclose([sampled.w1_, sampled.w2_], [exact.w1_, exact.w2_], atol=0.02)


@pytest.mark.parametrize("line", ["l1", "least_squares"])
def test_a_uniform_targets_weights_are_half_its_ends(line):
    model = problem()._replace(y=stats.uniform(2, 4)).fit(RiskApproximation(line=line))
    assert_allclose([model.w1_, model.w2_, model.lam_], [3, 1, 4])


@pytest.mark.parametrize("lam", ["sum", "released", "optimal", 0.0, 7])
def test_the_fit_solves_the_papers_linear_system(lam):
    data = problem(n=30_000)  # More rows than one block holds.
    model = data.fit(RiskApproximation(lam=lam))
    a = with_intercept(data.X)
    plus, minus = a[data.pairs].mean(axis=0)
    half = model.lam_ / 2
    right = model.lam_ * a.mean(axis=0) + (model.w1_ - half) * plus + (model.w2_ - half) * minus
    theta = np.linalg.solve(a.T @ a / len(a), right)
    assert_allclose(model.predict(data.new), with_intercept(data.new) @ theta, rtol=1e-9)


def test_the_released_recipe():
    distribution = stats.beta(2, 5, loc=10, scale=3)
    model = RiskApproximation(line="least_squares", tail=0, n_grid=1000, lam="released")
    problem(n=200, n_pairs=1500)._replace(y=distribution).fit(model)
    y = np.linspace(10, 13, 1000)
    line = np.polyfit(distribution.cdf(y), y, 1, w=np.sqrt(distribution.pdf(y)))
    c1, c2 = np.polyval(line, [1, 0])
    lam = 200 * (c1 + c2) / (2 * 200 + 4 * 1500)
    assert_allclose([model.w1_, model.w2_, model.lam_], [c1 / 2, c2 / 2, lam], rtol=1e-5)


def test_for_a_uniform_target_it_approaches_least_squares_on_the_labels():
    rng = np.random.default_rng(0)
    X, y, marginal = synthetic.draw("uniform", 20_000, 3, 0.1, rng)
    model = RiskApproximation().fit(X, comparisons=draw_pairs(y, 200_000, rng), marginal=marginal)
    supervised, *_ = np.linalg.lstsq(with_intercept(X), y)
    assert_allclose([model.intercept_, *model.coef_], supervised, atol=0.015)


def variance_of_the_risk(lam, slopes, pairs, w1, w2):
    return np.var(slopes[pairs] @ [w1 - lam / 2, w2 - lam / 2])


@pytest.mark.parametrize("loss", ["squared", "kl"])
def test_the_optimal_lambda_has_the_least_variance_for_the_pilot_fit(loss):
    # Skewed, so that it differs from w₁ + w₂.
    data = problem().with_features(lambda X: np.exp(X / 2))
    pilot = data.fit(RiskApproximation(loss=loss))
    slopes = np.log(pilot.predict(data.X)) if loss == "kl" else 2 * pilot.predict(data.X)
    best = minimize_scalar(variance_of_the_risk, args=(slopes, data.pairs, pilot.w1_, pilot.w2_)).x
    assert abs(best - pilot.lam_) > 0.05
    model = data.fit(RiskApproximation(loss=loss, lam="optimal"))
    assert model.lam_ == pytest.approx(best, rel=1e-6)


def test_two_pairs_cannot_send_the_optimal_lambda_far():
    slopes = np.array([1, 0, 2, -0.999])
    assert 2 <= least_variance_lambda(slopes, Comparisons([[0, 1], [2, 3]]), w1=3, w2=1) <= 6


def test_one_pair_leaves_lambda_at_its_default():
    one_pair = Comparisons([[0, 1]], weights=[3])
    assert least_variance_lambda(np.array([0.1, 0.7]), one_pair, w1=3, w2=1) == 4


def test_kl_predicts_positive_values_and_refuses_negative_targets():
    data = problem()
    assert (data._replace(new=10 * data.new).predict(RiskApproximation(loss="kl")) > 0).all()
    with pytest.raises(ValueError, match="positive targets"):
        data._replace(y=data.y - 2).fit(RiskApproximation(loss="kl"))


def test_a_kde_swamped_by_outliers_suits_the_squared_loss_but_not_kl():
    data = problem()._replace(y=KDEMarginal(np.random.default_rng(0).pareto(0.5, 200)))
    assert np.isfinite(data.predict(RiskApproximation())).all()
    with pytest.raises(ValueError, match="too skewed"):
        data.fit(RiskApproximation(loss="kl"))


@pytest.mark.parametrize("lam", ["sum", "released", "optimal"])
def test_with_linear_regression_it_is_the_plain_method(lam):
    data = problem()
    with_regressor = RiskApproximation(regressor=LinearRegression(), lam=lam)
    plain = RiskApproximation(lam=lam)
    assert_allclose(data.predict(with_regressor), data.predict(plain), rtol=1e-9)
    assert not hasattr(with_regressor.regressor, "coef_")


def test_a_regressor_learns_what_a_line_cannot_and_sees_the_columns_names():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, size=(1000, 2)), columns=["noise", "signal"])
    y = X["signal"].abs().to_numpy()
    given = {"comparisons": draw_pairs(y, 20_000, rng), "marginal": y}
    model = RiskApproximation().fit(X, **given)
    assert model.score(X, y) < 0.05
    trees = make_pipeline(
        make_column_transformer(("passthrough", ["signal"])), DecisionTreeRegressor(max_depth=4)
    )
    assert model.set_params(regressor=trees).fit(X, **given).score(X, y) > 0.9
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("parameters", [{"alpha": 1}, {"loss": "kl"}])
def test_settings_that_a_regressor_would_ignore_are_refused(parameters):
    with pytest.raises(ValueError, match="linear model only"):
        problem().fit(RiskApproximation(regressor=LinearRegression(), **parameters))
