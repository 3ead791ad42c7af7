"""What the estimators make of a marginal, seen through their public attributes and methods."""

import warnings

import numpy as np
from scipy.special import logit

from uncoupled import RiskApproximation, TargetTransformation


def fit(model, marginal):
    return model.fit([[0.0], [1.0]], comparisons=[[0, 1], [1, 0]], marginal=marginal)


def predicted_at(marginal, ranks):
    """What TT predicts for rows whose predicted ranks are these."""
    model = fit(TargetTransformation(), marginal)
    model.coef_ = np.ones(1)
    model.intercept_ = 0.0
    scores = np.clip(logit(np.asarray(ranks, dtype=float)), -50, 50)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*far outside")
        return model.predict(scores[:, None])


def rank_line(marginal, **parameters):
    """The slope and intercept of RA's line, by least squares, so that every weight matters."""
    model = fit(RiskApproximation(line="least_squares", **parameters), marginal)
    return 2 * (model.w1_ - model.w2_), 2 * model.w2_
