"""The loop with the features: regress what the verdicts say of each item on x, and propagate again.

The learners' predictions are held out, so no verdict counts twice in an item's posterior.
"""

from collections.abc import Callable, Iterator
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
CLOSE_PAIRS = 0.7  # The mean square of the pairs' gaps in m, as a share of that of random pairs.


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
    """Make the rounds, starting from the posterior without features."""
    rows = state.verdicts.rows
    without_features = _item_means(state)
    copies, firsts = _distinct_items(X, state, rng)
    distinct = X[rows[firsts]]
    learner = model(distinct, int(rng.integers(1 << 31)))
    # Where groups are unlinked, only the differences within them are of any use to a line.
    is_unlinked = state.study.has_unlinked_groups
    line = Ridge(distinct, groups=state.verdicts.linked_sets[firsts] if is_unlinked else None)

    for n_rounds, stage in enumerate(_stages(lambda: state, model is Ridge), 1):
        progress(0.6 if stage == "last" else n_rounds / 15, f"round {n_rounds}")
        targets, labels, level = _working_response(state, copies)
        score, held_out = (line if stage == "line" else learner)(targets, labels, stage)
        state.parameters = replace(state.parameters, scores=held_out[copies], origin=level, slope=1)
        state.solve()
        state.run(TOLERANCE if stage == "last" else ROUGH_TOLERANCE)
        if n_rounds == 1:
            state = with_likelier_judges(state)

    parameters = state.parameters
    linear = score if isinstance(score, LinearScore) else line(targets, labels)[0]
    slopes = parameters.slope * linear.coef
    has_copies = len(distinct) < len(rows) and linear is not score  # A linear model stays linear.
    fit = FeatureFit(
        score=score,
        chance_related=_chance_related(parameters.scores, without_features, copies, labels.sum()),
        items_per_row=len(rows) / len(distinct),
        n_rounds=n_rounds,
        error=FeatureError.of(distinct, line.basis, slopes, labels, parameters.variance),
        copies=_copy_effects(state, distinct, copies) if has_copies else None,
    )
    return fit, state


def is_dense(verdicts: Verdicts) -> bool:
    """Whether the items of a typical verdict have several other verdicts with a winner."""
    degrees = verdicts.item_totals(verdicts.weights() * ~verdicts.tied)
    return bool(degrees @ (degrees - 1) > DENSE_DEGREE * degrees.sum())


def _stages(current: Callable[[], Propagation], is_linear: bool) -> Iterator[Stage]:
    """The rounds to make. Each is chosen once the one before has updated the posterior.

    An item with few verdicts mostly repeats the last round's m, which a flexible learner would
    overfit, so it gets no more rounds than it needs. Close pairs need more: at m = 0, their items
    seem all alike. A line goes first where it can. It carries the differences within groups over
    to those between them, and puts z on a scale on which a trend stays straight in long tails.
    """
    verdicts = current().verdicts
    has_many_verdicts = is_dense(verdicts)
    if is_linear or has_many_verdicts or current().study.groups is not None:
        yield from ["line"] * EXTRA_ROUNDS
    yield "first"
    scores = current().parameters.scores
    mean_square_gap = np.average(verdicts.gaps(scores) ** 2, weights=verdicts.weights())
    if mean_square_gap < CLOSE_PAIRS * 2 * scores.var():
        yield from ["repeat"] * EXTRA_ROUNDS
    if has_many_verdicts:
        yield "tune"
    yield "last"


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


def _group_levels(state: Propagation, unshrunk: bool = False) -> Floats | float:
    """The mean of each item's u. If `unshrunk`, up to half of its prior's pull is undone."""
    if state.study.groups is None:
        return 0.0
    groups = slice(state.verdicts.n_items, None)
    levels = state.sites.posterior.means[groups]
    if unshrunk:
        open_shares = state.sites.posterior.variances[groups] / state.sites.prior.variances[groups]
        levels = levels / np.maximum(1 - open_shares, 0.5)
    return levels[state.study.groups[state.verdicts.rows]]


def _item_means(state: Propagation) -> Floats:
    return state.sites.posterior.means[: state.verdicts.n_items] + _group_levels(state)


def _epsilon(state: Propagation) -> Belief:
    items = slice(state.verdicts.n_items)
    posterior = state.sites.posterior
    return Belief(posterior.means[items] - state.parameters.trend, posterior.variances[items])


def _working_response(state: Propagation, copies: Indices) -> tuple[Floats, Floats, float]:
    """What the verdicts alone say of each distinct row, how many labels that is worth, and its mean.

    The targets are given less that mean.
    """
    epsilon = _epsilon(state)
    labels = 1 - epsilon.variances / state.parameters.variance
    labels = np.maximum(labels, labels.mean() / 10 + 1e-9)
    targets = state.parameters.trend + _group_levels(state, unshrunk=True) + epsilon.means / labels
    level = float(np.average(targets, weights=labels))
    totals = np.bincount(copies, labels)
    return np.bincount(copies, labels * targets) / totals - level, np.minimum(totals, 1), level


def _copy_effects(state: Propagation, distinct: Floats, copies: Indices) -> CopyEffects:
    parameters = state.parameters
    return CopyEffects.of(distinct, copies, parameters.scores, _epsilon(state), parameters.variance)


def _chance_related(
    held_out: Floats, from_verdicts: Floats, copies: Indices, labels: float
) -> float:
    """From a score test of whether the held-out m follows what the verdicts alone say.

    Its statistic is standard normal if the features are unrelated to z. If they are related, it has
    a half-normal mean that grows with the root of the number of labels.
    """
    products = (held_out - held_out.mean()) * (from_verdicts - from_verdicts.mean())
    products = np.bincount(copies, products)
    # Two items each help to predict the other, which doubles the variance of the sum.
    statistic = products.sum() / np.sqrt(2 * products @ products + 1e-300)
    signal_share = labels / (labels + 2)
    log_bayes_factor = (
        np.log(2)
        + log_ndtr(statistic * np.sqrt(signal_share))
        + (signal_share * statistic**2 + np.log(1 - signal_share)) / 2
    )
    return float(expit(logit(priors.RELATED_FEATURES) + log_bayes_factor))
