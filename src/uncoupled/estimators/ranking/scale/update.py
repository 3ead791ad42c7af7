"""Known values update the answer that there was without them.

What they leave unexplained is regressed on the errors that they share with other items: those of
their group, of the items that they were compared with, and of the judges' weights on the features.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.belief import Belief, Learnt


@dataclass(frozen=True)
class Correction:
    """βᵀx = `origin` + `coef` · x + `slope` · c, and the variance of t that it has `explained`."""

    origin: float
    coef: Floats
    slope: float = 0.0
    explained: float = 0.0

    @classmethod
    def none(cls, n_features: int) -> Self:
        """Without known values."""
        return cls(0.0, np.zeros(n_features))

    def apply(self, truth: Belief, X: Floats, consensus: Floats) -> Belief:
        """The corrected belief about t, given the rows' features and the means of their c."""
        means = truth.means + self.origin + X @ self.coef + self.slope * consensus
        own_variances = np.maximum(truth.own_variances - self.explained, truth.own_variances / 10)
        return replace(truth, means=means, own_variances=own_variances)


class SideFeatures(NamedTuple):
    """The features, standardised to a total variance of 1, less their part that follows c."""

    means: Floats
    scales: Floats
    slopes: Floats

    @classmethod
    def of(cls, X: Floats, consensus: Floats) -> Self:
        """From all rows' features, and the means of their c."""
        varies = np.ptp(X, axis=0) > 0
        scales = np.zeros(X.shape[1])
        scales[varies] = 1 / (X.std(axis=0)[varies] * np.sqrt(varies.sum()))
        slopes = scales * ((consensus - consensus.mean()) @ X) / len(X)
        return cls(X.mean(axis=0), scales, slopes)

    def at(self, X: Floats, consensus: Floats) -> Floats:
        """Their values at some rows."""
        return self.scales * (X - self.means) - np.outer(consensus, self.slopes)

    def correction(self, beta: Floats, explained: float) -> Correction:
        """The correction that has these weights on them."""
        coef = self.scales * beta
        return Correction(float(-self.means @ coef), coef, float(-self.slopes @ beta), explained)


def mean_square(features: Floats) -> float:
    """The share of the features' variance that does not follow c, as these rows show it."""
    return min(float(np.sum(features**2)) / len(features), 1.0)


class Observed(NamedTuple):
    """The known `rows`, their t, its `noise` variances, and the sd of an offset that they share."""

    rows: Indices
    values: Floats
    noise: Floats
    offset_sd: float


def update(
    truth: Belief, observed: Observed, features: Floats, feature_variance: float
) -> tuple[Belief, Floats, float]:
    """The updated belief, β's posterior mean, and the variance of t that β explains.

    `features` are the known rows' coordinates. β's prior variance is a part of each row's own.
    """
    rows = observed.rows
    shared = truth.loadings(rows)
    offset = np.full((len(rows), 1), observed.offset_sd)
    design = np.hstack([shared, np.sqrt(feature_variance) * features, offset])
    own_variances = (truth.own_variances + truth.undrawn_variances)[rows]
    own_variances -= feature_variance * mean_square(features)
    sds = np.sqrt(np.maximum(own_variances, 0) + observed.noise)

    left, singular_values, axes = np.linalg.svd(design / sds[:, None], full_matrices=False)
    residuals = (observed.values - truth.means[rows]) / sds
    normals = (singular_values / (1 + singular_values**2) * (residuals @ left)) @ axes
    # The share of each normal's variance that is now explained is the diagonal of gainsᵀ gains.
    gains = (singular_values / np.sqrt(1 + singular_values**2))[:, None] * axes

    of_shared = slice(shared.shape[1])
    _, shares, shared_axes = np.linalg.svd(gains[:, of_shared], full_matrices=False)
    learnt = Learnt(shared_axes.T, np.sqrt(np.maximum(1 - shares**2, 0)))
    of_features = slice(shared.shape[1], -1)
    explained_share = np.sum(gains[:, of_features] ** 2) / max(features.shape[1], 1)
    explained = feature_variance * mean_square(features) * explained_share
    belief = replace(
        truth, means=truth.means + truth.shared_errors(normals[of_shared]), learnt=learnt
    )
    return belief, np.sqrt(feature_variance) * normals[of_features], float(explained)
