"""Combining learners by how well they predict items that they did not see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.learners import Score

BLOCK = 8192  # Rows. A kernel holds a number for each of them and each of its centres.
SHARE_PRECISION = 30  # Of the prior on each share. Few items cannot tell learners apart.
# On verdicts worth this many labels, the prior gives half to the simplest learner.
HALF_LABELS = 50


class Member(NamedTuple):
    view: Callable[[Floats], Floats]
    """Rows of X ↦ the features that the learner takes."""
    score: Score
    held_out: Floats


@dataclass(frozen=True)
class Stack:
    members: list[Member]
    shares: Floats

    def __call__(self, X: Floats) -> Floats:
        scores = np.zeros(len(X))
        for start in range(0, len(X), BLOCK):
            rows = slice(start, start + BLOCK)
            for member, share in zip(self.members, self.shares, strict=True):
                if share:
                    scores[rows] += share * member.score(member.view(X[rows]))
        return scores

    def held_out(self) -> Floats:
        return self.shares @ np.array([member.held_out for member in self.members])


def stack(members: list[Member], targets: Floats, weights: Floats) -> Stack:
    """Non-negative least squares on the out-of-fold predictions, for targets with a weighted mean
    of zero.

    A weight of 1 is worth a label. The shares are pulled toward being equal or, the fewer the
    labels, toward the first member alone.
    """
    columns = np.column_stack([member.held_out for member in members])
    columns -= weights @ columns / weights.sum()
    design, response = columns * np.sqrt(weights)[:, None], targets * np.sqrt(weights)
    noise = ((design - response[:, None]) ** 2).mean(axis=0).min()
    expected = np.full(len(members), 1 / len(members))
    flexible = 1 / (1 + (HALF_LABELS / weights.sum()) ** 2)
    expected *= flexible
    expected[0] += 1 - flexible
    pull = np.sqrt(SHARE_PRECISION * noise / flexible) * (np.eye(len(members)) - expected[:, None])
    return Stack(
        members, nnls(np.vstack([design, pull]), np.append(response, np.zeros(len(pull))))[0]
    )
