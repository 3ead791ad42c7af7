"""The one fitting loop: infer each item's z from the verdicts, regress it on the features, and
repeat."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.copies import CopyEffects, find_copies
from uncoupled.estimators.latent.diagnostics import (
    Accuracy,
    credibility,
    feature_evidence,
    held_out_accuracy,
)
from uncoupled.estimators.latent.feature_error import FeatureError
from uncoupled.estimators.latent.groups import GROUP_VARIANCE
from uncoupled.estimators.latent.observations import PILOT_VERDICTS, Observations
from uncoupled.estimators.latent.posterior import ROUGH, TOLERANCE, Posterior
from uncoupled.estimators.latent.probit import refine
from uncoupled.estimators.latent.repeats import without_echoes
from uncoupled.estimators.ranking.learners import MeanFunction, Score, Stage
from uncoupled.estimators.ranking.learners.linear import LinearScore, Ridge
from uncoupled.marginals.base import Marginal

Progress = Callable[[float, str], object]

PILOT_VERDICTS_PER_FEATURE = 500
MIN_ITEMS_PER_FEATURE = 20  # With fewer, the direct probit would learn the items by heart.
# Without features, a graph is in groups unless one component has this share of items.
LINKED_SHARE = 0.8
# Features for each label's worth of verdicts. With fewer, a line's own error is nil.
NEGLIGIBLE = 1e-3
EXTRA_ROUNDS = 3
CLOSE = 0.7  # The mean square of the pairs' gaps in m, as a share of that of random pairs.


class Fitted:
    """The loop and its result: m(x) = offset + scale · score(x), with the pilot's offset and scale.

    `pilot` is the posterior on the verdicts that m was fitted to. `scores` has one for each row of
    X, and a compared row's is held out, so that no verdict counts twice. `line` is the linear fit
    in the same units. A credibility is NaN if nothing can check it.
    """

    def __init__(
        self,
        X: Floats,
        observations: Observations,
        model: MeanFunction,
        rng: Generator,
        progress: Progress,
    ) -> None:
        progress(0.0, "ranking the items")
        self.observations, self.pilot, rows = (
            observations,
            Posterior(observations),
            observations.rows,
        )
        self.has_features = bool((X[rows] != X[rows[0]]).any())
        self.pilot.run(tolerance=ROUGH if self.has_features else TOLERANCE)
        _orient(self.pilot)
        self.line = LinearScore(0.0, np.zeros(X.shape[1]))
        self.score: Score = self.line
        self.scores, self.n_rounds, self.accuracy = np.zeros(len(X)), 1, Accuracy()
        self.item_credibility = self.feature_credibility = np.nan
        self.feature_error: FeatureError | None = None
        self.copy_effects: CopyEffects | None = None
        if observations.items_recur:
            self.item_credibility = credibility(self.pilot.log_bayes_factor(), len(rows))
            self.accuracy = held_out_accuracy(self.pilot.held_out_gaps(), observations)
        if self.has_features:
            self._regress(X, model, rng, progress)

    def _regress(self, X: Floats, model: MeanFunction, rng: Generator, progress: Progress) -> None:
        posterior, observations, rows = self.pilot, self.observations, self.observations.rows
        from_verdicts = posterior.moments()[0]
        # The learners see each distinct row once, the most compared first, so copies are held out
        # together.
        order = np.lexsort([rng.random(len(rows)), -observations.degrees])
        copies = np.empty_like(order)
        copies[order] = find_copies(X[rows[order]])
        firsts = order[np.unique(copies[order], return_index=True)[1]]
        distinct = X[rows[firsts]]
        posterior.items_per_row = len(rows) / len(distinct)
        learn = model(distinct, int(rng.integers(1 << 31)))
        groups = observations.components[firsts] if observations.has_closed_groups else None
        line = Ridge(distinct, groups=groups)
        for self.n_rounds, stage in enumerate(_stages(posterior, model is Ridge), 1):
            progress(0.6 if stage == "last" else self.n_rounds / 15, f"round {self.n_rounds}")
            targets, weights = posterior.working_response()
            centre, totals = weights @ targets / weights.sum(), np.bincount(copies, weights)
            merged = np.bincount(copies, weights * targets) / totals - centre, np.minimum(totals, 1)
            self.score, held_out = (line if stage == "line" else learn)(*merged, stage)
            posterior.set_scores(held_out[copies], centre)
            posterior.run(tolerance=TOLERANCE if stage == "last" else ROUGH)

        self.line = self.score if isinstance(self.score, LinearScore) else line(*merged)[0]
        is_line, others = self.line is self.score, self.uncompared
        # To copy the rows costs more than a linear score, and to score all rows more than the copy.
        self.scores[others] = self.score(X)[others] if is_line else self.score(X[others])
        self.scores[rows] = posterior.scores
        self.accuracy = held_out_accuracy(observations.gaps(posterior.scores), observations)
        evidence = feature_evidence(posterior.scores, from_verdicts, copies)
        self.feature_credibility = credibility(evidence, len(distinct))
        if not is_line or X.shape[1] > NEGLIGIBLE * weights.sum():
            trend = self.line.coef
            self.feature_error = FeatureError(
                distinct, line.basis, trend, merged[1], posterior.variance
            )
        if len(distinct) < len(rows) and not is_line:  # A linear model stays linear.
            self.copy_effects = CopyEffects(distinct, copies, posterior)

    @property
    def uncompared(self) -> NDArray[np.bool_]:
        return np.equal(np.bincount(self.observations.rows, minlength=len(self.scores)), 0)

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
    def credibility(self) -> float:
        """Of the items' estimates: either the features or the other verdicts may bear a verdict
        out."""
        if np.isnan(self.item_credibility) and np.isnan(self.accuracy.value):
            return 1.0  # Nothing can check the verdicts.
        return float(np.fmax(self.item_credibility, self.feature_credibility))

    @cached_property
    def groups(self) -> Indices | None:
        """Each compared row's group, if groups were never compared with each other and that
        matters.

        Sparse random pairs also leave the graph in pieces, but the features can place those.
        """
        observations = self.observations
        unplaced = not self.has_features and np.mean(observations.components == 0) < LINKED_SHARE
        if not (unplaced or observations.has_closed_groups):
            return None
        groups = np.full(len(self.scores), -1)
        groups[observations.rows] = observations.components
        return groups

    @cached_property
    def posterior(self) -> Posterior:
        """Given all the observations. It is computed on first use, as it can cost more than the
        fit."""
        if self.pilot.observations is self.observations:
            return self.pilot
        posterior = self.restart()
        posterior.run(tolerance=ROUGH)
        return posterior

    def restart(self) -> Posterior:
        """The prior and the noise that the pilot found, with all the observations still to be taken
        in."""
        pilot, observations = self.pilot, self.observations
        has_new_ties = observations.tied.any() and not pilot.noise.tie_margin
        posterior = Posterior(observations, None if has_new_ties else pilot.noise)
        posterior.set_scores(pilot.offset + pilot.scale * self.scores[observations.rows])
        posterior.variance = pilot.variance
        return posterior


def fit_latent(
    X: Floats,
    given: Observations,
    model: MeanFunction,
    marginal: Marginal,
    rng: Generator,
    progress: Progress,
) -> Fitted:
    """Choose the verdicts that m is fitted to, and run the loop on them."""
    observations = useful = without_echoes(given)
    n_features = X.shape[1]
    if n_features and _ties_are_equal_targets(observations, marginal):
        useful = observations.select(np.flatnonzero(~observations.tied))
    size = max(PILOT_VERDICTS, PILOT_VERDICTS_PER_FEATURE * n_features)
    is_large = len(useful) > 2 * size and 0 < MIN_ITEMS_PER_FEATURE * n_features <= len(useful.rows)
    is_sampled = is_large and model is Ridge
    fitted = Fitted(X, useful.sample(size, rng) if is_sampled else useful, model, rng, progress)
    if is_sampled:  # A direct probit on all verdicts refines the direction of m.
        fitted.score = fitted.line = refine(fitted.line, X, useful, fitted.pilot)
        fitted.scores = fitted.score(X)
        if len(useful.rows) >= 2 * len(fitted.observations.rows):
            fitted.feature_error = None  # It is the sample's, and so far too large.
    fitted.observations = observations
    return fitted


def _stages(posterior: Posterior, is_linear: bool) -> Iterator[Stage]:
    """The rounds to make. Each is chosen after the one before has updated the posterior.

    An item with few verdicts mostly repeats the last round's m, which a flexible learner would
    overfit. So it gets no more rounds than it needs. Close pairs need more: at m = 0, their items
    seem to be all alike. A line goes first where it can. It carries the differences within groups
    over to those between them, and it stretches z to a scale on which a trend stays straight, even
    in long tails.
    """
    observations = posterior.observations
    for _ in range(EXTRA_ROUNDS if is_linear or posterior.offsets or observations.is_dense else 0):
        yield "line"
    yield "first"
    gaps = observations.gaps(posterior.scores)
    are_close = (
        np.average(gaps**2, weights=observations.weights) < CLOSE * 2 * posterior.scores.var()
    )
    for _ in range(EXTRA_ROUNDS if are_close else 0):
        yield "repeat"
    if observations.is_dense:
        yield "tune"
    yield "last"


def _orient(posterior: Posterior) -> None:
    """Judges are taken to be careful, each by the standard errors by which their record beats
    chance."""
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
