"""Combining learners by how well they predict items that they did not see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.fitted import Score

BLOCK = 65_536
EVENNESS = 30  # The prior precision of a share about the others'. Few items cannot tell learners apart.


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
    """Non-negative least squares on the out-of-fold predictions, for targets with a weighted mean of zero."""
    columns = np.column_stack([member.held_out for member in members])
    columns -= weights @ columns / weights.sum()
    design, response = columns * np.sqrt(weights)[:, None], targets * np.sqrt(weights)
    noise = ((design - response[:, None]) ** 2).mean(axis=0).min()
    pull = np.sqrt(EVENNESS * noise) * (np.eye(len(members)) - 1 / len(members))
    return Stack(members, nnls(np.vstack([design, pull]), np.append(response, np.zeros(len(pull))))[0])
