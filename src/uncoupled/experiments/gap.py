"""Measure what RA and TT would reach with all pairs, and the paper's bounds on that.

This is the measure of the experiment `gap`, whose table is made by `present.gap`. It is a
diagnostic and not an uncoupled method, because it reads the training labels.
"""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.risk_approximation import RiskApproximation
from uncoupled.estimators.target_transformation import TargetTransformation
from uncoupled.experiments.common import FAILED, Record, WorkflowProblem, failure_message
from uncoupled.experiments.protocol.case import Case
from uncoupled.experiments.protocol.fitting import fitted
from uncoupled.experiments.protocol.isolation import describe
from uncoupled.experiments.protocol.trial import Labels, Trial
from uncoupled.experiments.settings.model import Method

LR_TOLERANCE = 1e-12  # As for the method LR, so that no feature is lost for its small scale.

log = logging.getLogger(__name__)


def measure(case: Case) -> Iterator[Record]:
    """Yield a row for each setting and method.

    `mse` is with the protocol's pairs, as in the usual measure. `mse_all_pairs` is with all pairs
    of the training rows, and `mse_lr` is that of least squares with the labels.
    """
    for setting, trial, labels in case.trials():
        for label, method in case.methods.items():
            row = {"dataset": case.dataset, "method": label, "seed": case.seed, "setting": setting}
            try:
                row |= _scores(case, method, trial, labels)
            except Exception as error:
                row |= {"status": FAILED, "reason": describe(error)}
                if case.on_failure == "stop":
                    raise WorkflowProblem(failure_message(row)) from error
                log.exception("This failure is recorded.")
            yield row | {"n_pairs": len(trial.pairs)}


def _scores(case: Case, method: Method, trial: Trial, labels: Labels) -> Record:
    if not isinstance(method(), RiskApproximation | TargetTransformation):
        return {"reason": "is neither RA nor TT"}
    if case.protocol.is_chosen:
        return {"reason": "cannot choose pairs"}

    # This hands the method `Comparisons` with weights, and not a pair for each unit of weight.
    method = method.model_copy(update={"judges": True})
    pairs, weights = like_all_pairs(labels.train)
    all_pairs = trial._replace(pairs=pairs, details={"weights": weights})
    with_drawn = fitted(method, method(), trial, labels, case.protocol, case.seed)
    with_all = fitted(method, method(), all_pairs, labels, case.protocol, case.seed)
    least_squares = LinearRegression(tol=LR_TOLERANCE).fit(trial.X, labels.train)

    models = {"mse": with_drawn.model, "mse_all_pairs": with_all.model, "mse_lr": least_squares}
    scores = {
        name: mean_squared_error(labels.test, model.predict(trial.X_test))
        for name, model in models.items()
    }
    scores["converged"] = with_drawn.converged and with_all.converged
    best_line = least_squares.predict(trial.X)
    if isinstance(with_all.model, RiskApproximation):
        return scores | theorem2_terms(with_all.model, trial.X, labels.train, best_line)
    return scores | {"bound": least_theorem4_term(labels.train, best_line)}


def wins_against_all(y: Floats) -> Floats:
    """How many of the other rows each row beats. An equal target counts half."""
    return np.asarray(rankdata(y) - 1)


def like_all_pairs(y: Floats) -> tuple[Indices, Floats]:
    """At most 2n pairs and their weights, which stand for all n (n − 1) / 2 pairs of the rows.

    RA and TT see only how often each row wins and loses, so it does not matter who meets whom. We
    lay the rows' wins end to end and their losses beside them, and pair the rows that overlap.
    """
    wins = wins_against_all(y)
    ends_of_wins = np.cumsum(wins)
    ends_of_losses = np.cumsum(len(y) - 1 - wins)
    cuts = np.unique(np.concatenate([[0], ends_of_wins, ends_of_losses]))
    winners = np.searchsorted(ends_of_wins, cuts[1:])
    losers = np.searchsorted(ends_of_losses, cuts[1:])
    return np.column_stack([winners, losers]), np.diff(cuts)


def theorem2_terms(model: Any, X: Floats, y: Floats, best_line: Floats) -> Record:
    """Theorem 2's Err, and M · Err, which bounds RA's excess risk with unlimited data.

    Err(w₁, w₂) is the mean of |y − 2 w₁ F(y) − 2 w₂ (1 − F(y))|, with each row's rank for F(y).
    """
    ranks = wins_against_all(y) / (len(y) - 1)
    err = np.abs(y - 2 * model.w1_ * ranks - 2 * model.w2_ * (1 - ranks)).mean()
    # M bounds |φ′(h)| = 2 |h|, so it depends on where the target's zero is. The most favourable
    # zero is in the middle of the predictions, and makes M their range.
    M = np.ptp([model.predict(X), best_line])
    return {"err": err, "bound": M * err}


def least_theorem4_term(y: Floats, best_line: Floats) -> float:
    """Theorem 4's bound 2 (σP/p)², with the ratio of densities P/p at its least, which is 1."""
    sigma = np.abs(y - best_line).max()  # The theorem's bound on the noise.
    return float(2 * sigma**2)
