"""Each φ against the paper's risk, evaluated term by term over the rows and the pairs."""

import numpy as np
import pytest
from estimators.problems import problem, with_intercept
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit, logit

from uncoupled import Comparisons, RiskApproximation, TargetTransformation
from uncoupled.estimators.bregman import (
    BINARY_ENTROPY,
    GENERALISED_KL,
    SQUARED_SIGMOID,
    pseudo_targets,
    sigmoid,
)
from uncoupled.estimators.solvers import penalised_risk
from uncoupled.estimators.whitening import Whitening

pytestmark = pytest.mark.filterwarnings("error")

# The link, φ and φ′.
SQUARED = np.positive, np.square, lambda h: 2 * h
KL = np.exp, lambda h: h * np.log(h) - h, np.log
SIGMOID = expit, np.square, lambda u: 2 * u
ENTROPY = expit, lambda u: u * np.log(u) + (1 - u) * np.log(1 - u), logit
each_loss = pytest.mark.parametrize(
    ("loss", "definition"),
    [(GENERALISED_KL, KL), (SQUARED_SIGMOID, SIGMOID), (BINARY_ENTROPY, ENTROPY)],
    ids=["kl", "squared sigmoid", "entropy"],
)


def papers_risk(definition, scores, pairs, w1, w2, lam):
    link, phi, slope = definition
    h = link(scores)
    return (
        -np.mean(phi(h) - (h - lam) * slope(h))
        - (w1 - lam / 2) * np.mean(slope(h[pairs[:, 0]]))
        - (w2 - lam / 2) * np.mean(slope(h[pairs[:, 1]]))
    )


@each_loss
@pytest.mark.parametrize("seed", range(3))
def test_the_objective_and_its_gradient_are_the_papers(loss, definition, seed):
    data = problem(seed).with_features(lambda X: np.add(X, [0, 100, 0]))
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=3)
    theta = rng.normal(scale=0.5, size=4)
    whitening = Whitening(data.X)
    targets = pseudo_targets(Comparisons(data.pairs), len(data.X), *weights)

    def direct(theta):
        intercept, coef = whitening.on_features(theta)
        penalty = 0.3 * np.sum((coef * data.X.std(axis=0)) ** 2)
        return papers_risk(definition, data.X @ coef + intercept, data.pairs, *weights) + penalty

    value, gradient = penalised_risk(data.X, targets, whitening, loss, alpha=0.3)(theta)
    assert value == pytest.approx(direct(theta), rel=1e-10)
    assert_allclose(gradient, approx_fprime(theta, direct, 1e-7), rtol=1e-4, atol=1e-5)


@each_loss
def test_curvature_is_the_second_derivative_where_the_fit_is_exact(loss, definition):
    z = np.linspace(-4, 4, 17)
    link, _, _ = definition
    _, slopes_after = loss.risk(z + 1e-5, link(z))
    _, slopes_before = loss.risk(z - 1e-5, link(z))
    assert_allclose(loss.curvature(z), (slopes_after - slopes_before) / 2e-5, rtol=1e-6)


@each_loss
def test_extreme_scores_do_not_overflow(loss, definition):
    z = np.array([-1e6, 0, 1e6])
    assert np.isfinite(np.hstack([*loss.risk(z, np.full(3, 0.5)), loss.curvature(z)])).all()


def test_sigmoid_is_the_logistic_function():
    z = np.linspace(-400, 400, 4001)
    assert_allclose(sigmoid(z), expit(z), rtol=1e-13)


@pytest.mark.parametrize("alpha", [0, 0.05])
@pytest.mark.parametrize(
    ("model", "definition"),
    [
        (RiskApproximation(), SQUARED),
        (RiskApproximation(lam=-2.0), SQUARED),
        (RiskApproximation(loss="kl"), KL),
        (RiskApproximation(loss="kl", lam="optimal"), KL),
        (TargetTransformation(), SIGMOID),
        (TargetTransformation(loss="entropy"), ENTROPY),
    ],
    ids=["RA", "RA-given", "RA-kl", "RA-kl-optimal", "TT", "TT-entropy"],
)
def test_a_fit_is_the_minimum_of_the_papers_risk(model, definition, alpha):
    data = problem()
    data.fit(model.set_params(alpha=alpha))
    is_ra = isinstance(model, RiskApproximation)
    weights = (model.w1_, model.w2_, model.lam_) if is_ra else (0.5, 0, 0.5)
    # KL has the target's units, and alpha has none.
    unit = model.w1_ + model.w2_ if definition is KL else 1

    def direct(theta):
        risk = papers_risk(definition, with_intercept(data.X) @ theta, data.pairs, *weights)
        return risk / unit + alpha * np.sum((theta[1:] * data.X.std(axis=0)) ** 2)

    reference = minimize(direct, np.zeros(4), jac="3-point", tol=1e-9).x
    assert_allclose([model.intercept_, *model.coef_], reference, atol=2e-4)
