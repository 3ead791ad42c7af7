"""A nonlinear m(x): infer each item's z from the comparisons, regress it on the features, and repeat."""

from typing import Any

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.accuracy import held_out_accuracy
from uncoupled.estimators.latent.ensemble import DefaultLearners, GivenLearner
from uncoupled.estimators.latent.fitted import Fitted, Progress
from uncoupled.estimators.latent.graph import Graph
from uncoupled.estimators.latent.probit import fit_probit
from uncoupled.estimators.latent.propagation import Beliefs, Judges
from uncoupled.estimators.latent.stacking import Stack, stack

N_ROUNDS = 3
N_SWEEPS = 16
ECHO = 8
MAX_ECHO = 2
MAX_ITEMS = 60_000  # The default learners see no more: those with the most comparisons.


def fit_flexible(
    X: Floats, graph: Graph, regressor: Any, rng: np.random.Generator, progress: Progress
) -> Fitted:
    """Fit with the given regressor or, for None, the default learners."""
    items = np.lexsort([rng.random(len(graph.rows)), -graph.degrees])
    if regressor is None:
        items = items[:MAX_ITEMS]
    rows, seed = graph.rows[items], int(rng.integers(1 << 31))
    learners = DefaultLearners(X[rows], seed) if regressor is None else GivenLearner(regressor, X[rows], seed)
    unseen = np.setdiff1d(graph.rows, rows, assume_unique=True)

    # Starting from a fitted m would echo each item's own comparisons into its out-of-fold prediction.
    centres = np.zeros(len(X))
    beliefs = Beliefs(graph, centres[graph.rows], Judges.first_guess(graph))
    for done in range(N_ROUNDS):
        progress(done / (N_ROUNDS + 2), f"round {done + 1} of {N_ROUNDS}")
        beliefs.propagate(N_SWEEPS, learn_judges=graph.items_recur)
        targets, weights = (values[items] for values in beliefs.working_response())
        targets -= weights @ targets / weights.sum()
        score = stack(learners(targets, weights, last=done == N_ROUNDS - 1), targets, weights)
        centres[rows], centres[unseen] = score.held_out(), score(X[unseen])

        # The comparisons themselves set the scale of m against the noise.
        gaps = graph.gaps(centres[graph.rows])
        flip = beliefs.judges.flip if graph.items_recur and done else None
        probit = fit_probit(gaps[None], graph.weights, np.ones(1), flip=flip)
        scale = max(probit.theta[0], 0)
        centres *= scale
        score = Stack(score.members, scale * score.shares)
        beliefs.prior, beliefs.judges = centres[graph.rows], beliefs.judges._replace(flip=probit.flip)
        if not done:  # Without a prior, slips and blur look alike in a sparse graph.
            beliefs.judges = Judges(probit.flip, min(beliefs.judges.share, 0.1))

    progress((N_ROUNDS + 1.5) / (N_ROUNDS + 2), "scoring the rows")
    uncompared = np.setdiff1d(np.arange(len(X)), graph.rows, assume_unique=True)
    centres[uncompared] = score(X[uncompared])
    accuracy = held_out_accuracy(gaps, graph.decisive, len(graph.rows))
    return Fitted(score, centres, _echo(centres[rows], weights), beliefs.judges, accuracy, N_ROUNDS)


def _echo(centres: Floats, weights: Floats) -> float:
    """The variance that out-of-fold errors miss: an item with few comparisons mostly repeats the last round.

    A rule of thumb, from the coverage of intervals. The weights' sum is the comparisons' worth in labels.
    """
    return float(min(ECHO * centres.var() * (1 - weights.mean()) / weights.sum(), MAX_ECHO))
