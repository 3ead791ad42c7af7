"""Which way round each judge is.

Propagation finds one mode of the posterior, and a judge's verdicts vouch for each other through the
items. So the other modes are tried here, and the likeliest is kept.
"""

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.consensus.propagation import ROUGH_TOLERANCE, Propagation


def with_likelier_direction(state: Propagation) -> Propagation:
    """Turn z upside down, if that makes more of the judges careful. m must still be 0."""
    if state.verdicts.n_judges == 1 or not state.panel.prefers_reversal:
        return state
    state = state.snapshot()
    state.sites.change_units(0, -1)
    state.parameters = state.parameters.upside_down()
    state.panel = state.panel.before(state.verdicts)
    state.solve()
    state.run(ROUGH_TOLERANCE)
    return state


def with_likelier_judges(state: Propagation) -> Propagation:
    """Turn round, one at a time, the judges whom the features and the other judges contradict."""
    log_prior_odds = np.log(priors.JUDGE_KINDS["careful"] / priors.JUDGE_KINDS["backward"])
    for _ in range(state.verdicts.n_judges - 1):
        gains = _gains_from_reversal(state)
        if gains.max() < log_prior_odds:
            break
        # Without their sites, the next sweep weighs this judge by the others alone.
        trial = state.snapshot()
        trial.sites.keep(state.verdicts.judge != gains.argmax())
        trial.solve()
        trial.run(ROUGH_TOLERANCE)
        is_turned = (trial.panel.estimates.care * state.panel.estimates.care)[gains.argmax()] < 0
        if not is_turned or trial.log_evidence() < state.log_evidence():
            break
        state = trial
    return state


def _gains_from_reversal(state: Propagation) -> Floats:
    """Roughly, each judge's log likelihood ratio for the opposite care, given the other judges."""
    verdicts = state.verdicts
    perceived = state.perceived(
        state.sites.cavities_without(state.sites.design.cells(verdicts.judge))
    )
    agreement = state.panel.estimates.care[verdicts.judge] * (perceived.ahead - perceived.behind)
    log_ratios = np.log((1 - agreement) / (1 + agreement))
    gains = np.bincount(verdicts.judge, state.weights * ~verdicts.tied * log_ratios)
    return np.asarray(gains, dtype=float)
