"""The shortcut for a linear m on very many verdicts.

The rounds are made on a sample, which settles the penalty and the judges' noise. Averaged over ε,
z₁ − z₂ ~ N(θᵀ(x₁ − x₂), 2v), so a probit regression on all the verdicts can then refine θ without
any item's posterior.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.consensus.likelihood import (
    JudgeMixture,
    Likelihood,
    PerceivedDifference,
)
from uncoupled.estimators.ranking.consensus.parameters import Parameters
from uncoupled.estimators.ranking.consensus.propagation import Propagation
from uncoupled.estimators.ranking.learners.linear import LinearScore
from uncoupled.estimators.ranking.study.verdicts import Verdicts
from uncoupled.estimators.whitening import Whitening

SAMPLE_VERDICTS = 20_000
SAMPLE_VERDICTS_PER_FEATURE = 500
SAMPLE_DEGREE = 8
MIN_ITEMS_PER_FEATURE = 20  # With fewer, the probit would learn the items by heart.
GRADIENT_TOLERANCE = 2  # In standard errors of θ.


def sample_if_many(verdicts: Verdicts, n_features: int, rng: np.random.Generator) -> Verdicts:
    """The verdicts on random items, since in a plain sample of verdicts no item would recur."""
    size = max(SAMPLE_VERDICTS, SAMPLE_VERDICTS_PER_FEATURE * n_features)
    if len(verdicts) <= 2 * size or verdicts.n_items < MIN_ITEMS_PER_FEATURE * n_features:
        return verdicts
    priorities = rng.random(verdicts.n_items)[verdicts.ends].min(axis=0)
    # In a dense graph a handful of items would fill the sample, so each gives only a few verdicts.
    priorities += rng.random(len(verdicts)) > SAMPLE_DEGREE * verdicts.n_items / (2 * len(verdicts))
    priorities += 1e-9 * rng.random(len(verdicts))
    return verdicts.select(np.sort(np.argpartition(priorities, size)[:size]))


def refine(score: LinearScore, X: Floats, verdicts: Verdicts, sample: Propagation) -> LinearScore:
    """The direction that suits all the verdicts, with the mean and spread that the sample gave.

    The probit treats verdicts as independent, so its own scale is too small on close pairs.
    """
    start = sample.parameters.slope * score.coef
    if not start.any():
        return score
    care = np.average(sample.panel.estimates.care[sample.verdicts.judge], weights=sample.weights)
    mixture = JudgeMixture(max(care, 0.01))
    weights = verdicts.weights()
    axes = _standard_errors(X, start, sample, mixture, weights.sum())
    first, second = verdicts.rows[verdicts.ends]

    def objective(step: Floats) -> tuple[float, Floats]:
        scores = X @ (start + axes @ step)
        likelihood = _probit(verdicts, scores[first] - scores[second], sample.parameters, mixture)
        slopes = weights * likelihood.slope
        by_row = np.bincount(first, slopes, len(X)) - np.bincount(second, slopes, len(X))
        return float(-weights @ np.log(likelihood.chance)), -by_row @ X @ axes

    _, gradient = objective(np.zeros(axes.shape[1]))
    options = {"gtol": GRADIENT_TOLERANCE, "ftol": 0, "maxiter": 50}
    result = minimize(objective, -gradient, jac=True, method="L-BFGS-B", options=options)
    coef = start + axes @ (result.x - result.jac)
    rows = X[sample.verdicts.rows]
    coef *= score(rows).std() / (rows @ coef).std()
    return LinearScore(score(rows).mean() - (rows @ coef).mean(), coef)


def _probit(
    verdicts: Verdicts, gaps: Floats, parameters: Parameters, mixture: JudgeMixture
) -> Likelihood:
    noise = parameters.noise.for_items(verdicts.n_items)
    return Likelihood(PerceivedDifference(verdicts, gaps, 2 * parameters.variance, noise), mixture)


def _standard_errors(
    X: Floats, coef: Floats, sample: Propagation, mixture: JudgeMixture, total_weight: float
) -> Floats:
    """Axes along which θ has about unit standard error, so that L-BFGS needs only a few passes."""
    verdicts = sample.verdicts
    whitening = Whitening(X)
    differences = verdicts.gaps(whitening.transform(X[verdicts.rows]))
    gaps = verdicts.gaps(X[verdicts.rows] @ coef)
    slopes = _probit(verdicts, gaps, sample.parameters, mixture).slope
    information = (differences.T * (sample.weights * slopes**2)) @ differences
    information *= total_weight / sample.weights.sum()
    floor = 1 + information.diagonal().mean() / 20  # The sample may have missed a rare feature.
    root = np.linalg.cholesky(information + floor * np.eye(len(information)))
    return solve_triangular(root, whitening.basis.T, lower=True).T
