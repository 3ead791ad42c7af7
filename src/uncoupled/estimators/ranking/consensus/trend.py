"""What the features say of z: the fitted m(x), with its errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking.belief import Belief, Factor
from uncoupled.estimators.ranking.learners import Score
from uncoupled.estimators.ranking.learners.linear import Basis
from uncoupled.estimators.ranking.study.copies import row_hashes

# Beyond a feature's range, the trend may go on or level off. This sd is a share of its slope.
EXTRAPOLATION_SD = 0.4
PRIOR_COPY_PAIRS = 10  # Until so many pairs of copies are well known, they share little.


@dataclass(frozen=True)
class FeatureError:
    """The error in m that rows have in common, taken to be that of a Bayesian linear regression.

    Attributes
    ----------
    basis : Basis
        Within the ranges, the error at x is `basis(x)` times standard normals.
    ranges : Ranges
        Those of the fitted rows, rounded outward so that they are nobody's values.
    slopes : (n_features,) numbers
        The slope of m in each feature.
    typical : float
        The error's mean variance among the fitted rows.
    """

    basis: Basis
    ranges: Ranges
    slopes: Floats
    typical: float

    @classmethod
    def of(cls, X: Floats, basis: Basis, slopes: Floats, weights: Floats, variance: float) -> Self:
        """A row with a weight of 1 is worth a label, whose noise has this `variance`."""
        design = basis(X)
        prior_precision = np.eye(design.shape[1]) / max(1 - variance, 0.1)
        precision = prior_precision + (design.T * weights) @ design / variance
        root = np.linalg.inv(np.linalg.cholesky(precision)).T
        typical = float(np.sum((design @ root) ** 2) / len(X))
        ranges = rounded_outward(Ranges.of(X))
        return cls(Basis(basis.mean, basis.axes @ root), ranges, slopes, typical)

    def scaled(self, factor: float) -> Self:
        """The error in m times this factor."""
        basis = self.basis._replace(axes=factor * self.basis.axes)
        return type(self)(basis, self.ranges, factor * self.slopes, factor**2 * self.typical)

    def loadings(self, X: Floats) -> Floats:
        """The matrix that turns standard normals into the errors at the rows of X."""
        inside = np.clip(X, *self.ranges)
        beyond = EXTRAPOLATION_SD * (X - inside) @ self.slopes
        return np.column_stack([self.basis(inside), beyond])


def rounded_outward(ranges: Ranges) -> Ranges:
    """Widened to the next multiples of a round step, which is a fraction of each range."""
    widths = ranges.high - ranges.low
    steps = 10 ** np.floor(np.log10(np.where(widths > 0, widths, 1))) / 4
    return Ranges(np.floor(ranges.low / steps) * steps, np.ceil(ranges.high / steps) * steps)


@dataclass(frozen=True)
class CopyEffects:
    """What a row's compared copies say of it, if ε is a part that they share plus one of its own.

    `table` is indexed by the hash of a row. It holds the copies' held-out `score`, the mean
    `effect` of their shared part, and the variance that this has `explained`.
    """

    table: pd.DataFrame

    @classmethod
    def of(
        cls, distinct: Floats, copies: Indices, scores: Floats, epsilon: Belief, variance: float
    ) -> Self:
        """`distinct` has a row of X for each number in `copies`. ε has the prior `variance`."""
        # The slope and curvature of the log evidence in each item's prior mean.
        slopes = epsilon.means / variance
        curvatures = (1 - epsilon.variances / variance).clip(0) / variance

        def over_pairs(values: Floats) -> float:
            return float(np.sum(np.bincount(copies, values) ** 2) - values @ values) / 2

        share = variance * over_pairs(slopes)
        share /= variance**2 * over_pairs(curvatures) + PRIOR_COPY_PAIRS
        shared_variance = variance * np.clip(share, 0, 0.95)
        precisions = np.bincount(copies, curvatures / (1 - shared_variance * curvatures))
        shifts = np.bincount(copies, slopes / (1 - shared_variance * curvatures))
        variances = shared_variance / (1 + shared_variance * precisions)
        columns = {
            "score": np.bincount(copies, scores) / np.bincount(copies),
            "effect": variances * shifts,
            "explained": shared_variance - variances,
        }
        table = pd.DataFrame(columns, row_hashes(distinct))
        return cls(table[~table.index.duplicated(keep=False)])

    def look_up(self, X: Floats, scores: Floats) -> Floats:
        """The table's three columns as rows. A row that is no copy keeps its score."""
        found = self.table.reindex(row_hashes(X)).reset_index(drop=True)
        return found.fillna({"score": pd.Series(scores), "effect": 0, "explained": 0}).to_numpy().T


@dataclass(frozen=True)
class Trend:
    """z = `slope` · (score(x) − `centre`) + u + ε, for a row with no verdict and no known group.

    Attributes
    ----------
    score : callable
    centre, slope : float
    variance : float
        That of z about the trend, for a typical row.
    error : FeatureError or None
    copies : CopyEffects or None
    """

    score: Score
    centre: float
    slope: float
    variance: float
    error: FeatureError | None = None
    copies: CopyEffects | None = None

    def belief(self, X: Floats, scores: Floats | None = None) -> tuple[Belief, Floats]:
        """The belief about each row's z, and m itself. `scores` are in place of score(X)."""
        scores = self.score(X) if scores is None else scores
        effects: Floats | float = 0.0
        variances = np.full(len(X), self.variance)
        if self.copies is not None:
            scores, effects, explained = self.copies.look_up(X, scores)
            variances = np.maximum(variances - explained, variances / 20)
        trend = self.slope * (scores - self.centre)
        if self.error is None:
            return Belief(trend + effects, variances), trend
        # The variance was measured on held-out rows, so it already holds a typical error in m.
        variances = np.maximum(variances - self.error.typical, variances / 2)
        error = Factor.of_loadings(self.error.loadings(X))
        return Belief(trend + effects, variances, (error,)), trend
