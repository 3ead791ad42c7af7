"""Stacking, which combines fitted models by how well they predict items that they did not see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.learners import Score

BLOCK_ROWS = 8192  # Scored at a time, since a kernel holds a number for each row and each centre.
SHARE_PRECISION = 30  # Of the prior on each model's share.
# When the weights sum to this many labels, the prior reserves half for the simplest model.
HALFWAY_LABELS = 50


class Member(NamedTuple):
    """A fitted model and its held-out predictions."""

    score: Score
    held_out: Floats
    transform: Callable[[Floats], Floats] = np.asarray
    """Maps rows of X to the features that `score` takes. By default they are the same."""


@dataclass(frozen=True)
class Stack:
    """A sum of fitted models, each multiplied by its share."""

    members: list[Member]
    shares: Floats

    def __call__(self, X: Floats) -> Floats:
        """Score each row of X."""
        scores = np.zeros(len(X))
        for start in range(0, len(X), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            for member, share in zip(self.members, self.shares, strict=True):
                if share:
                    scores[rows] += share * member.score(member.transform(X[rows]))
        return scores

    def held_out(self) -> Floats:
        """The same sum of the members' held-out predictions."""
        return self.shares @ np.array([member.held_out for member in self.members])


def stack(members: list[Member], targets: Floats, weights: Floats) -> Stack:
    """Choose the shares by non-negative least squares on the held-out predictions.

    The targets must have a weighted mean of 0, and the simplest member must come first. Few items
    cannot tell the members apart, so a prior adds a row to the regression for each member.
    """
    predictions = np.column_stack([member.held_out for member in members])
    predictions -= weights @ predictions / weights.sum()
    design = predictions * np.sqrt(weights)[:, None]
    response = targets * np.sqrt(weights)
    member_errors = ((design - response[:, None]) ** 2).mean(axis=0)
    prior = _prior_rows(len(members), n_labels=weights.sum(), noise=member_errors.min())
    shares, _ = nnls(np.vstack([design, prior]), np.append(response, np.zeros(len(prior))))
    # A member with no share would keep its training rows for nothing.
    used = np.flatnonzero(shares) if shares.any() else [0]
    return Stack([members[k] for k in used], shares[used])


def _prior_rows(n_members: int, n_labels: float, noise: float) -> Floats:
    """Rows of a regression that pull the shares' proportions, but not their sum, toward a prior.

    With many labels the prior has equal shares. With few, it gives all to the first member.
    """
    evenness = 1 / (1 + (HALFWAY_LABELS / n_labels) ** 2)
    proportions = np.full(n_members, 1 / n_members) * evenness
    proportions[0] += 1 - evenness
    strength = np.sqrt(SHARE_PRECISION * noise / evenness)
    return strength * (np.eye(n_members) - proportions[:, None])
