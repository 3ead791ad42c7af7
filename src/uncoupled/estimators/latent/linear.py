"""The linear model m(x) = θᵀx, and the model without features."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.accuracy import Accuracy, held_out_accuracy, pair_accuracy
from uncoupled.estimators.latent.features import prior_precisions
from uncoupled.estimators.latent.fitted import Fitted
from uncoupled.estimators.latent.graph import Graph
from uncoupled.estimators.latent.link import Link
from uncoupled.estimators.latent.probit import Probit, fit_probit
from uncoupled.estimators.latent.propagation import Beliefs, Judges
from uncoupled.estimators.whitening import Whitening

# The penalty, the judges' noise and the accuracy are a few numbers: this many edges settle them.
PILOT_EDGES = 30_000
N_FOLDS = 5
DENSE_DEGREE = 4
SLIP_ALLOWANCE = 1.15  # Without features, the flip rate comes out about a tenth too low.


@dataclass(frozen=True)
class LinearScore:
    origin: float
    coef: Floats

    def __call__(self, X: Floats) -> Floats:
        return X @ self.coef + self.origin


def fit_featureless(n_rows: int, graph: Graph, rng: np.random.Generator) -> Fitted:
    pilot = graph.sample(4 * PILOT_EDGES, rng)
    beliefs = Beliefs(pilot, np.zeros(len(pilot.rows)), Judges.first_guess(graph))
    beliefs.propagate(60, learn_judges=graph.items_recur)
    if pilot is not graph:
        beliefs = Beliefs(graph, np.zeros(len(graph.rows)), beliefs.judges)
        beliefs.propagate(8)
    accuracy = pair_accuracy(beliefs.held_out_gaps(), graph)
    return Fitted(_zero, np.zeros(n_rows), 0.0, beliefs.judges, accuracy, 1)


def _zero(X: Floats) -> Floats:
    return np.zeros(len(X))


def fit_linear(X: Floats, whitening: Whitening, graph: Graph, rng: np.random.Generator) -> Fitted:
    pilot, ridge = graph.sample(PILOT_EDGES, rng), prior_precisions(whitening)
    items = whitening.transform(X[pilot.rows])
    differences = np.ascontiguousarray(pilot.gaps(items).T)
    probit = fit_probit(differences, pilot.weights, ridge)
    accuracy = _cross_validate(differences, pilot, ridge, probit, rng)

    judges = Judges(probit.flip)
    if graph.items_recur:
        # No prior at first: a tight one would pass off the comparisons of items that it misplaces as slips.
        beliefs = Beliefs(pilot, np.zeros(len(items)), Judges.first_guess(graph))
        beliefs.propagate(8, learn_judges=True)
        if pilot.degrees.mean() >= DENSE_DEGREE:
            # Here slips would show as contradictions. Upsets beyond those are the linear model's own errors.
            beliefs.propagate(12, learn_judges=True)
            most = SLIP_ALLOWANCE * beliefs.judges.flip + beliefs.judges.share
            beliefs.max_flip = min(most, beliefs.max_flip)
        # Without features, slips and blur look alike in a sparse graph, so the judges start afresh.
        beliefs.judges = Judges(min(probit.flip, beliefs.max_flip), 0.1)
        for _ in range(2):
            beliefs.prior = items @ probit.theta
            beliefs.propagate(14, learn_judges=True)
            judges = beliefs.judges
            probit = fit_probit(differences, pilot.weights, ridge, start=probit, flip=judges.flip)
    if pilot is not graph:
        probit = _refit_on_all(X, whitening, graph, probit, graph.weights.sum() / pilot.weights.sum())

    score = LinearScore(*whitening.on_features(np.append(0, probit.theta)))
    return Fitted(score, score(X), _doubt(probit, ridge), judges, accuracy, probit.n_iter)


def _cross_validate(
    differences: Floats, graph: Graph, ridge: Floats, probit: Probit, rng: np.random.Generator
) -> Accuracy:
    """Score the edges within each fold of items, by a fit to the edges that touch none of them."""
    folds = graph.folds(N_FOLDS, rng)
    gaps, weights = np.zeros((2, len(graph)))
    for fold in range(N_FOLDS):
        winner_out, loser_out = folds[graph.winners] == fold, folds[graph.losers] == fold
        train, test = ~(winner_out | loser_out), winner_out & loser_out
        if train.any() and test.any():
            theta = fit_probit(
                differences.compress(train, axis=1),
                graph.weights[train],
                ridge,
                start=probit,
                flip=probit.flip,
                alpha=probit.alpha,
            ).theta
            gaps[test], weights[test] = theta @ differences[:, test], graph.decisive[test]
    return held_out_accuracy(gaps, weights, float(np.count_nonzero(graph.totals(weights, weights))))


def _refit_on_all(X: Floats, whitening: Whitening, graph: Graph, pilot: Probit, ratio: float) -> Probit:
    """L-BFGS in units of θ's standard errors, where the pilot's curvature leaves it a few passes to make."""
    penalty = pilot.alpha * prior_precisions(whitening)
    information = ratio * pilot.information
    root = np.linalg.cholesky(information + np.diag(penalty))
    basis = solve_triangular(root, np.eye(len(root)), lower=True).T
    winners, losers = graph.rows[graph.winners], graph.rows[graph.losers]

    def objective(step: Floats) -> tuple[float, Floats]:
        theta = pilot.theta + basis @ step
        scores = X @ (whitening.basis @ theta / np.sqrt(2))
        link = Link(scores[winners] - scores[losers], pilot.flip)
        pull = graph.weights * link.by_gap / link.chance / np.sqrt(2)
        pulls = np.bincount(winners, pull, len(X)) - np.bincount(losers, pull, len(X))
        gradient = penalty * theta - pulls @ X @ whitening.basis
        return penalty @ theta**2 / 2 - link.log_posterior(graph.weights), gradient @ basis

    options = {"gtol": 0.2, "ftol": 0, "maxiter": 50}
    result = minimize(objective, np.zeros(len(root)), jac=True, method="L-BFGS-B", options=options)
    theta = pilot.theta + basis @ result.x
    return pilot._replace(theta=theta, information=information, n_iter=pilot.n_iter + result.nit)


def _doubt(probit: Probit, ridge: Floats) -> float:
    """The variance of θᵀx about its fit, less the part along θ: that changes no row's rank."""
    covariance = np.linalg.inv(probit.information + np.diag(probit.alpha * ridge))
    along = probit.theta @ covariance @ probit.theta / (probit.theta @ probit.theta + 1e-300)
    # Perfectly ordered pairs leave the likelihood flat between walls, which its curvature does not see.
    return float(min(np.trace(covariance) - along, len(ridge)))
