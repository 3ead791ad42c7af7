"""The one fitting loop: infer each item's z from the verdicts, regress it on the features, and repeat."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.copies import CopyEffects, find_copies
from uncoupled.estimators.latent.diagnostics import Accuracy, credibility, feature_evidence, held_out_accuracy
from uncoupled.estimators.latent.feature_error import FeatureError
from uncoupled.estimators.latent.groups import GROUP_VARIANCE
from uncoupled.estimators.latent.means import MeanFunction, Score, Stage
from uncoupled.estimators.latent.means.linear import LinearScore, Ridge
from uncoupled.estimators.latent.observations import Observations
from uncoupled.estimators.latent.posterior import ROUGH, TOLERANCE, Posterior
from uncoupled.estimators.latent.probit import refine
from uncoupled.estimators.latent.repeats import without_echoes
from uncoupled.marginals.base import Marginal

Progress = Callable[[float, str], object]

# The penalty, the judges' noise and the accuracy are a few numbers: this many verdicts settle them.
PILOT_VERDICTS = 20_000
PILOT_VERDICTS_PER_FEATURE = 500
MIN_ITEMS_PER_FEATURE = 20  # With fewer, the direct probit would learn the items by heart.
LINKED_SHARE = 0.8  # Without features, a graph is in groups unless one component has this share of items.
NEGLIGIBLE = 1e-3  # Features for each label's worth of verdicts. With fewer, a line's own error is nil.
EXTRA_ROUNDS = 3
CLOSE = 0.7  # The mean square of the pairs' gaps in m, as a share of that of random pairs.


@dataclass(frozen=True)
class Fitted:
    """m(x) = offset + scale · score(x), with the posterior's offset and scale."""

    observations: Observations
    pilot: Posterior
    """Of the observations that m was fitted to."""
    score: Score
    scores: Floats
    """For each row of X. A compared row's is held out, so that no verdict counts twice."""
    accuracy: Accuracy
    feature_credibility: float
    """NaN without features."""
    item_credibility: float
    """NaN if no verdict can check another."""
    n_rounds: int
    feature_error: FeatureError | None = None
    copy_effects: CopyEffects | None = None

    @cached_property
    def group_variance(self) -> float:
        """Of the offset of a row whose group is unknown."""
        if offsets := self.pilot.offsets:
            variance, sizes = offsets.variance, offsets.sizes
        elif self.observations.has_closed_groups:
            variance, sizes = GROUP_VARIANCE, np.bincount(self.observations.components)
        else:
            return 0.0
        return variance * float(1 - sizes @ sizes / sizes.sum() ** 2)

    @property
    def has_features(self) -> bool:
        return not np.isnan(self.feature_credibility)

    @property
    def credibility(self) -> float:
        """Of the items' estimates: either the features or the other verdicts may bear a verdict out."""
        if np.isnan(self.item_credibility) and np.isnan(self.accuracy.value):
            return 1.0  # Nothing can check the verdicts.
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
        """Given all the observations. It is computed on first use, as it can cost more than the fit."""
        if self.pilot.observations is self.observations:
            return self.pilot
        posterior = self.restart()
        posterior.run(tolerance=ROUGH)
        return posterior

    def restart(self) -> Posterior:
        """The prior and the noise that the pilot found, with all the observations still to be taken in."""
        pilot, observations = self.pilot, self.observations
        has_new_ties = observations.tied.any() and not pilot.noise.tie_margin
        posterior = Posterior(observations, None if has_new_ties else pilot.noise)
        posterior.set_scores(pilot.offset + pilot.scale * self.scores[observations.rows])
        posterior.variance = pilot.variance
        return posterior


def fit_latent(
    X: Floats,
    observations: Observations,
    mean_function: MeanFunction,
    marginal: Marginal,
    rng: np.random.Generator,
    progress: Progress,
) -> Fitted:
    """Choose the verdicts that m is fitted to, and run the loop on them."""
    observations = useful = without_echoes(observations)
    n_features = X.shape[1]
    if n_features and _ties_are_equal_targets(observations, marginal):
        useful = observations.select(np.flatnonzero(~observations.tied))
    size = max(PILOT_VERDICTS, PILOT_VERDICTS_PER_FEATURE * n_features)
    is_large = len(useful) > 2 * size and 0 < MIN_ITEMS_PER_FEATURE * n_features <= len(useful.rows)
    if mean_function is not Ridge or not is_large:
        return replace(_loop(X, useful, mean_function, rng, progress), observations=observations)

    # The fast path: the loop runs on a sample, and a direct probit on all verdicts refines m's direction.
    fitted = _loop(X, useful.sample(size, rng), mean_function, rng, progress)
    assert isinstance(fitted.score, LinearScore)
    score = refine(fitted.score, X, useful, fitted.pilot)
    error = fitted.feature_error if len(useful.rows) < 2 * len(fitted.observations.rows) else None
    return replace(fitted, observations=observations, score=score, scores=score(X), feature_error=error)


def _loop(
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
    learn, n_rounds = mean_function(X[distinct], int(rng.integers(1 << 31))), 0
    for n_rounds, stage in enumerate(_stages(posterior, mean_function is Ridge), 1):
        progress(0.6 if stage == "last" else n_rounds / 12, f"round {n_rounds}")
        targets, weights = posterior.working_response()
        totals = np.bincount(copies, weights)
        centre = weights @ targets / weights.sum()
        merged = np.bincount(copies, weights * targets) / totals - centre
        score, held_out = learn(merged, np.minimum(totals, 1), stage)
        posterior.set_scores(held_out[copies])
        posterior.offset = centre
        posterior.run(tolerance=TOLERANCE if stage == "last" else ROUGH)

    scores, uncompared = np.empty(len(X)), np.bincount(rows, minlength=len(X)) == 0
    # To copy the rows costs more than a linear score, and to score all rows more than the copy.
    scores[uncompared] = score(X)[uncompared] if isinstance(score, LinearScore) else score(X[uncompared])
    scores[rows] = posterior.scores
    accuracy = held_out_accuracy(observations.gaps(posterior.scores), observations)
    believed = credibility(feature_evidence(posterior.scores, from_verdicts, copies), len(distinct))
    error = None
    if not isinstance(score, LinearScore) or X.shape[1] > NEGLIGIBLE * weights.sum():
        means = np.bincount(copies, posterior.prior_means) / np.bincount(copies)
        error = FeatureError.of(X[distinct], means, np.minimum(totals, 1), posterior.variance)
    fitted = Fitted(
        observations, posterior, score, scores, accuracy, believed, item_credibility, n_rounds, error
    )
    if len(distinct) == len(rows) or isinstance(score, LinearScore):  # A linear model stays linear.
        return fitted
    return replace(fitted, copy_effects=CopyEffects.of(X[distinct], copies, posterior))


def _stages(posterior: Posterior, is_linear: bool) -> Iterator[Stage]:
    """The rounds to make. Each is chosen after the one before has updated the posterior.

    An item with few verdicts mostly repeats the last round's m, which a flexible learner would overfit. So it
    gets no more rounds than it needs. Close pairs need more: at m = 0, their items seem to be all alike.
    A line goes first where it can. It carries the differences within groups over to those between them, and
    it stretches z to a scale on which a trend stays straight, even in long tails.
    """
    observations = posterior.observations
    for _ in range(EXTRA_ROUNDS if (posterior.offsets or observations.is_dense) and not is_linear else 0):
        yield "line"
    yield "tune"
    gaps = observations.gaps(posterior.scores)
    are_close = np.average(gaps**2, weights=observations.weights) < CLOSE * 2 * posterior.scores.var()
    for _ in range(EXTRA_ROUNDS if is_linear or are_close else 0):
        yield "repeat"
    if observations.is_dense:
        yield "tune"
    yield "last"


def _orient(posterior: Posterior) -> None:
    """Judges are taken to be careful, each by the standard errors by which their record beats chance."""
    observations = posterior.observations
    if posterior.panel is None or observations.judge is None:
        return
    weights = posterior.weights * ~observations.tied
    agreement = np.bincount(observations.judge, weights * np.sign(posterior.held_out_gaps()))
    if agreement @ (np.bincount(observations.judge, weights) + 1) ** -0.5 < 0:
        posterior.reverse()
        posterior.run()


def _ties_are_equal_targets(observations: Observations, marginal: Marginal) -> bool:
    """If most items have one value, such as zero, they tie however far apart their m are."""
    if not observations.tied.any() or observations.tied.all():
        return False
    below, up_to = marginal.cdf(np.nextafter(marginal.ppf(0.5), [-np.inf, np.inf]))
    return bool(up_to - below >= 0.5)
