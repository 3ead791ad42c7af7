"""The loop with the features: regress what the verdicts say of each item on x, and propagate again.

The learners' predictions are held out, so no verdict counts twice in an item's posterior.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_ndtr, logit

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.belief import Belief
from uncoupled.estimators.ranking.consensus.direction import with_likelier_judges
from uncoupled.estimators.ranking.consensus.propagation import (
    ROUGH_TOLERANCE,
    TOLERANCE,
    Propagation,
)
from uncoupled.estimators.ranking.consensus.trend import CopyEffects, FeatureError
from uncoupled.estimators.ranking.learners import MeanFunction, Score, Stage
from uncoupled.estimators.ranking.learners.linear import LinearScore, Ridge
from uncoupled.estimators.ranking.study.copies import find_copies
from uncoupled.estimators.ranking.study.verdicts import Verdicts

Progress = Callable[[float, str], object]

EXTRA_ROUNDS = 3
DENSE_DEGREE = 4


@dataclass(frozen=True)
class FeatureFit:
    """The last round's fit.

    Attributes
    ----------
    score : callable
        m, up to a shift and a scale.
    chance_related : float
        The posterior chance that the features say anything about z.
    items_per_row : float
        The number of items for each distinct row of X.
    n_rounds : int
    error : FeatureError or None
    copies : CopyEffects or None
    """

    score: Score
    chance_related: float = 0.0
    items_per_row: float = 1.0
    n_rounds: int = 1
    error: FeatureError | None = None
    copies: CopyEffects | None = None


def fit_features(
    X: Floats, state: Propagation, model: MeanFunction, rng: np.random.Generator, progress: Progress
) -> tuple[FeatureFit, Propagation]:
    """Make the rounds, starting from the posterior without features.

    An item with few verdicts mostly repeats the last round's m, which a flexible learner would
    overfit, so it gets no more rounds than it needs.
    """
    rounds = _Rounds(X, state, model, rng, progress)
    has_many_verdicts = is_dense(state.verdicts)
    # A line carries the differences within groups over to those between them, and puts z on a
    # scale on which a trend stays straight in long tails.
    if model is Ridge or has_many_verdicts or state.study.groupings:
        rounds.make("line", EXTRA_ROUNDS)
    rounds.make("first")
    if _pairs_are_close(rounds.state):  # At m = 0, their items seemed all alike.
        rounds.make("repeat", EXTRA_ROUNDS)
    if has_many_verdicts:
        rounds.make("tune")
    rounds.make("last")
    return rounds.result(), rounds.state


def is_dense(verdicts: Verdicts) -> bool:
    """Whether the items of a typical verdict have several other verdicts with a winner."""
    degrees = verdicts.item_totals(verdicts.weights() * ~verdicts.tied)
    return bool(degrees @ (degrees - 1) > DENSE_DEGREE * degrees.sum())


class _Rounds:
    """The loop's learners, and the posterior and the fit that its last round left."""

    def __init__(
        self,
        X: Floats,
        state: Propagation,
        model: MeanFunction,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        self.state = state
        self._progress = progress
        self._n_rounds = 0
        self._without_features = state.item_means()
        self._copies, firsts = _distinct_items(X, state, rng)
        self._distinct = X[state.verdicts.rows[firsts]]
        self._learner = model(self._distinct, int(rng.integers(1 << 31)))
        # Where groups are unlinked, only the differences within them are of any use to a line.
        sets = state.verdicts.linked_sets[firsts] if state.study.has_unlinked_groups else None
        self._line = Ridge(self._distinct, groups=sets)

    def make(self, stage: Stage, n_rounds: int = 1) -> None:
        """Fit m to what the verdicts say of each item, and update the posterior."""
        learner = self._line if stage == "line" else self._learner
        for _ in range(n_rounds):
            self._n_rounds += 1
            self._progress(
                0.6 if stage == "last" else self._n_rounds / 15, f"round {self._n_rounds}"
            )
            self._targets, self._weights, level = _working_response(self.state, self._copies)
            self._score, held_out = learner(self._targets, self._weights, stage)
            self.state.parameters = replace(
                self.state.parameters, scores=held_out[self._copies], origin=level, slope=1
            )
            self.state.solve()
            self.state.run(TOLERANCE if stage == "last" else ROUGH_TOLERANCE)
            if self._n_rounds == 1:
                self.state = with_likelier_judges(self.state)

    def result(self) -> FeatureFit:
        """The last round's fit, with its errors."""
        parameters = self.state.parameters
        items_per_row = len(self._copies) / len(self._distinct)
        line = self._score
        copy_effects = None
        if not isinstance(line, LinearScore):  # A linear model stays linear, and ignores copies.
            line, _ = self._line(self._targets, self._weights)
            if items_per_row > 1:
                copy_effects = _copy_effects(self.state, self._distinct, self._copies)
        slopes = parameters.slope * line.coef
        error = FeatureError.of(
            self._distinct, self._line.basis, slopes, self._weights, parameters.variance
        )
        chance = _chance_related(
            parameters.scores, self._without_features, self._copies, self._weights.sum()
        )
        return FeatureFit(self._score, chance, items_per_row, self._n_rounds, error, copy_effects)


def _pairs_are_close(state: Propagation) -> bool:
    """Whether the pairs' mean square gap in m is three standard errors below random ones'."""
    scores = state.parameters.scores
    weights = state.verdicts.weights()
    mean_square_gap = np.average(state.verdicts.gaps(scores) ** 2, weights=weights)
    relative_error = np.sqrt(2 / min(weights.sum(), len(scores)))
    return bool(mean_square_gap < 2 * scores.var() * (1 - 3 * relative_error))


def _distinct_items(
    X: Floats, state: Propagation, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """Each item's number among the distinct rows, and the first item of each.

    The learners see each distinct row once, so that copies are held out together. The most
    compared come first.
    """
    verdicts = state.verdicts
    order = np.lexsort([rng.random(verdicts.n_items), -verdicts.item_totals(verdicts.weights())])
    copies = np.empty_like(order)
    copies[order] = find_copies(X[verdicts.rows[order]])
    firsts = order[np.unique(copies[order], return_index=True)[1]]
    return copies, firsts


def _epsilon(state: Propagation) -> Belief:
    items = slice(state.verdicts.n_items)
    posterior = state.sites.posterior
    return Belief(posterior.means[items] - state.parameters.trend, posterior.variances[items])


def _working_response(state: Propagation, copies: Indices) -> tuple[Floats, Floats, float]:
    """What the verdicts alone say of each distinct row, as targets with a mean of 0.

    Also gives the targets' weights, where 1 is worth a label, and the mean that was taken off.
    """
    epsilon = _epsilon(state)
    weights = 1 - epsilon.variances / state.parameters.variance
    weights = np.maximum(weights, weights.mean() / 10 + 1e-9)
    targets = state.parameters.trend + state.group_levels(unshrunk=True) + epsilon.means / weights
    level = float(np.average(targets, weights=weights))
    totals = np.bincount(copies, weights)
    return np.bincount(copies, weights * targets) / totals - level, np.minimum(totals, 1), level


def _copy_effects(state: Propagation, distinct: Floats, copies: Indices) -> CopyEffects:
    parameters = state.parameters
    return CopyEffects.of(distinct, copies, parameters.scores, _epsilon(state), parameters.variance)


def _chance_related(
    held_out: Floats, from_verdicts: Floats, copies: Indices, n_labels: float
) -> float:
    """From a score test of whether the held-out m follows what the verdicts alone say.

    Its statistic is standard normal if the features are unrelated to z. If they are related, it has
    a half-normal mean that grows with the root of the number of labels.
    """
    products = (held_out - held_out.mean()) * (from_verdicts - from_verdicts.mean())
    products = np.bincount(copies, products)
    # Two items each help to predict the other, which doubles the variance of the sum.
    statistic = products.sum() / np.sqrt(2 * products @ products + 1e-300)
    signal_share = n_labels / (n_labels + 2)
    log_bayes_factor = (
        np.log(2)
        + log_ndtr(statistic * np.sqrt(signal_share))
        + (signal_share * statistic**2 + np.log(1 - signal_share)) / 2
    )
    return float(expit(logit(priors.RELATED_FEATURES) + log_bayes_factor))
