"""Combining learners by how well they predict items that they did not see."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.features import Warp, coarse
from uncoupled.estimators.latent.fitted import Score
from uncoupled.estimators.latent.kernel import Kernel, fit_kernel, tune_kernel
from uncoupled.estimators.latent.learners import fit_by_folds, fit_ridge, fit_trees

BLOCK = 65_536
N_FOLDS = 5
TREES = (0, 100)


class Member(NamedTuple):
    view: Callable[[Floats], Floats]
    score: Score
    held_out: Floats


class Stack(NamedTuple):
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
    """Non-negative least squares on the out-of-fold predictions."""
    columns = np.column_stack([member.held_out for member in members])
    columns -= weights @ columns / weights.sum()
    root = np.sqrt(weights)
    return Stack(members, nnls(columns * root[:, None], targets * root)[0])


class DefaultLearners:
    """Ridge, a Gaussian process and extra trees, for rows in random order."""

    def __init__(self, X: Floats, seed: int) -> None:
        self._warp = Warp(X)
        self._standard, self._warped = self._warp.standardise(X), self._warp(X)
        self._seed = seed
        self._kernel: Kernel | None = None

    def __call__(self, targets: Floats, weights: Floats, last: bool) -> list[Member]:
        if self._kernel is None:
            self._kernel = tune_kernel(self._warped, targets, weights)
        members = [
            Member(self._warp.standardise, *fit_ridge(self._standard, targets, weights)),
            Member(self._warp, *fit_kernel(self._kernel, self._warped, targets, weights)),
        ]
        if TREES[last]:
            trees = fit_trees(self._warped, coarse(targets), coarse(weights), TREES[last], self._seed)
            members.append(Member(self._warp, *trees))
        return members


class GivenLearner:
    """The user's regressor, on the features as they came, for rows in random order."""

    def __init__(self, regressor: Any, X: Floats, seed: int) -> None:
        self._regressor, self._X, self._seed = regressor, X, seed

    def __call__(self, targets: Floats, weights: Floats, last: bool) -> list[Member]:
        folds = np.arange(len(targets)) % N_FOLDS
        fit = fit_by_folds(self._regressor, self._X, coarse(targets), coarse(weights), folds, self._seed)
        return [Member(np.asarray, *fit)]
