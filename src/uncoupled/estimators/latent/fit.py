"""The one fitting loop: infer each item's z from the verdicts, regress it on the features, and repeat."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.copies import CopyEffects, find_copies
from uncoupled.estimators.latent.diagnostics import Accuracy, credibility, feature_evidence, held_out_accuracy
from uncoupled.estimators.latent.means import MeanFunction
from uncoupled.estimators.latent.means.linear import LinearScore, linear_rounds
from uncoupled.estimators.latent.means.stacking import Score
from uncoupled.estimators.latent.observations import Observations
from uncoupled.estimators.latent.posterior import TOLERANCE, Posterior
from uncoupled.estimators.latent.probit import refine

Progress = Callable[[float, str], object]

# The penalty, the judges' noise and the accuracy are a few numbers: this many verdicts settle them.
PILOT_VERDICTS = 20_000
PILOT_VERDICTS_PER_FEATURE = 500
MIN_ITEMS_PER_FEATURE = 20  # With fewer, the direct probit would learn the items by heart.
LINKED_SHARE = 0.8
DENSE_DEGREE = 4
ROUGH = 0.02


@dataclass(frozen=True)
class Fitted:
    """m(x) = offset + scale · score(x), with the posterior's offset and scale."""

    observations: Observations
    pilot: Posterior
    """Of all the observations, or on the fast path of a sample of them."""
    score: Score
    scores: Floats
    """For each row of X. A compared row's is held out, so that no verdict counts twice."""
    accuracy: Accuracy
    feature_credibility: float
    """NaN without features."""
    item_credibility: float
    """NaN if no verdict can check another."""
    n_rounds: int
    copy_effects: CopyEffects | None = None

    @property
    def has_features(self) -> bool:
        return not np.isnan(self.feature_credibility)

    @property
    def credibility(self) -> float:
        """Of the items' estimates: either the features or the other verdicts may bear a verdict out."""
        if np.isnan(self.item_credibility):
            return 1.0
        return float(np.fmax(self.item_credibility, self.feature_credibility))

    @cached_property
    def groups(self) -> Indices | None:
        """Each compared item's group, if groups were never compared with each other and that matters.

        Sparse random pairs also leave the graph in pieces, but the features can place those.
        """
        observations = self.observations
        unplaced = not self.has_features and np.mean(observations.components == 0) < LINKED_SHARE
        return observations.components if unplaced or observations.has_closed_groups else None

    @cached_property
    def posterior(self) -> Posterior:
        """On the fast path it is computed when first asked for, since it costs more than the fit."""
        if self.pilot.observations is self.observations:
            return self.pilot
        posterior = Posterior(self.observations, self.pilot.noise)
        posterior.set_scores(self.pilot.offset + self.pilot.scale * self.scores[self.observations.rows])
        posterior.variance = self.pilot.variance
        posterior.run(learn=False, tolerance=ROUGH)
        return posterior


def fit_latent(
    X: Floats,
    observations: Observations,
    mean_function: MeanFunction,
    rng: np.random.Generator,
    progress: Progress,
) -> Fitted:
    """If no feature varies among the compared items, m is 0."""
    progress(0.0, "ranking the items")
    rows, posterior = observations.rows, Posterior(observations)
    has_features = bool((X[rows] != X[rows[0]]).any())
    posterior.run(tolerance=ROUGH if has_features else TOLERANCE)
    _orient(posterior)
    item_credibility, accuracy = np.nan, Accuracy()
    if observations.items_recur:
        item_credibility = credibility(posterior.log_bayes_factor(), len(rows))
        accuracy = held_out_accuracy(posterior.held_out_gaps(), observations)
    if not has_features:
        flat = LinearScore(0.0, np.zeros(X.shape[1]))
        return Fitted(observations, posterior, flat, np.zeros(len(X)), accuracy, np.nan, item_credibility, 1)

    # The learners see each distinct row once, the most compared first, so that copies are held out together.
    from_verdicts = posterior.moments()[0]
    order = np.lexsort([rng.random(len(rows)), -observations.degrees])
    copies = np.empty_like(order)
    copies[order] = find_copies(X[rows[order]])
    distinct = rows[order][np.unique(copies[order], return_index=True)[1]]
    posterior.items_per_row = len(rows) / len(distinct)
    # An item with few verdicts mostly repeats the last round's m, which a flexible learner would then overfit.
    n_rounds = 3 if observations.degrees.mean() >= DENSE_DEGREE else 2
    learners = mean_function(X[distinct], n_rounds, int(rng.integers(1 << 31)))
    for done, learn in enumerate(learners):
        progress((done + 1) / (len(learners) + 2), f"round {done + 1} of {len(learners)}")
        targets, weights = posterior.working_response()
        totals = np.bincount(copies, weights)
        centre = weights @ targets / weights.sum()
        score, held_out = learn(
            np.bincount(copies, weights * targets) / totals - centre, np.minimum(totals, 1)
        )
        posterior.set_scores(held_out[copies])
        posterior.offset = centre
        posterior.run(tolerance=TOLERANCE if done == len(learners) - 1 else ROUGH)

    scores = np.empty(len(X))
    uncompared = np.setdiff1d(np.arange(len(X)), rows, assume_unique=True)
    scores[rows], scores[uncompared] = posterior.scores, score(X[uncompared])
    accuracy = held_out_accuracy(observations.gaps(posterior.scores), observations)
    believed = credibility(feature_evidence(posterior.scores, from_verdicts, copies), len(distinct))
    fitted = Fitted(
        observations, posterior, score, scores, accuracy, believed, item_credibility, len(learners)
    )
    if len(distinct) == len(rows) or isinstance(score, LinearScore):  # A linear model stays linear.
        return fitted
    return replace(fitted, copy_effects=CopyEffects.of(X[distinct], copies, posterior))


def fit_linear(X: Floats, observations: Observations, rng: np.random.Generator, progress: Progress) -> Fitted:
    """On many comparisons, the loop runs on a sample, and a direct probit on all refines m's direction."""
    size = max(PILOT_VERDICTS, PILOT_VERDICTS_PER_FEATURE * X.shape[1])
    if len(observations) <= 2 * size or not 0 < MIN_ITEMS_PER_FEATURE * X.shape[1] <= len(observations.rows):
        return fit_latent(X, observations, linear_rounds, rng, progress)
    fitted = fit_latent(X, observations.sample(size, rng), linear_rounds, rng, progress)
    assert isinstance(fitted.score, LinearScore)
    score = refine(fitted.score, X, observations, fitted.pilot)
    return replace(fitted, observations=observations, score=score, scores=score(X))


def _orient(posterior: Posterior) -> None:
    """Careful judges are taken to outnumber backward ones, however many verdicts each gives."""
    if posterior.panel and posterior.panel.reliabilities.mean() < 0:
        posterior.reverse()
        posterior.run()
