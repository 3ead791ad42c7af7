"""A fitted latent model's answers, in the target's units."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.special import ndtr, ndtri

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.calibration import Calibration
from uncoupled.estimators.latent.design import Scores
from uncoupled.estimators.latent.fit import Fitted
from uncoupled.estimators.latent.validity import Validity, normal_scores
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.convert import as_marginal
from uncoupled.marginals.empirical import EmpiricalMarginal

GROUP_VARIANCE = 0.5  # Of an unlinked group's own offset, about which the comparisons say nothing.
Normals = tuple[Floats, Floats | float]
"""Means and sds."""


class Estimates:
    """Means and intervals for new rows, and for the fitted rows given their own comparisons too."""

    def __init__(
        self,
        X: Floats,
        fitted: Fitted,
        marginal: Marginal,
        validity: float,
        known_rows: Indices,
        known_values: Floats,
    ) -> None:
        self._fitted, self._marginal = fitted, marginal
        self._known_rows, self._known_values = known_rows, known_values
        self._group_variance = 0.0
        if fitted.groups is not None and fitted.observations.has_closed_groups:
            shares = np.bincount(fitted.groups) / len(fitted.groups)
            self._group_variance = GROUP_VARIANCE * float(1 - shares @ shares)

        # Whatever shrinking takes from the variance of m goes to the noise.
        pilot = fitted.pilot
        self._centre = fitted.scores[pilot.observations.rows].mean()
        credibility = fitted.feature_credibility if fitted.has_features else 0.0
        self.scale = credibility * pilot.scale
        lost = (1 - credibility**2) * pilot.prior_means.var()
        self._sd = float(np.sqrt(pilot.variance + lost + self._group_variance))

        self.validity: Validity | None = None
        self._X = X.copy() if len(known_rows) else np.empty((len(X), 0))  # The features that correct z.
        if len(known_rows):
            truth = normal_scores(known_values, marginal, len(X))
            consensus = _normal_scores(Calibration(*self._item_consensus, _normal()), *self._item_consensus)
            self.validity = Validity.measured(X, *consensus, known_rows, truth, validity)
        elif validity < 1:
            self.validity = Validity.stated(validity)
        prior = self._prior(X, fitted.scores)
        self._ranks = Calibration(*prior, _normal()) if self.validity else None
        self._row_normals = self._truth(self._X, prior, self._ranks)
        self._calibration = Calibration(*self._row_normals, marginal)

    def mean(self, X: Floats) -> Floats:
        return self._calibration.mean(*self._new_rows(X))

    def interval(self, X: Floats, coverage: float) -> Floats:
        return self._calibration.interval(*self._new_rows(X), coverage)

    def item_means(self) -> Floats:
        calibration, normals = self._items
        means = np.where(
            self._compared, calibration.mean(*normals), self._calibration.mean(*self._row_normals)
        )
        means[self._known_rows] = self._known_values
        return means

    def item_intervals(self, coverage: float) -> Floats:
        calibration, (means, sds) = self._items
        row_means, row_sds = np.broadcast_arrays(*self._row_normals)
        intervals, own = np.empty((len(means), 2)), self._compared
        intervals[own] = calibration.interval(means[own], np.asarray(sds)[own], coverage)
        intervals[~own] = self._calibration.interval(row_means[~own], row_sds[~own], coverage)
        intervals[self._known_rows] = self._known_values[:, None]
        return intervals

    def design_scores(self) -> Scores:
        """What further verdicts could teach about each item, and how much that would matter to its target."""
        fitted = self._fitted
        if fitted.pilot.observations is fitted.observations or fitted.observations.is_dense:
            posterior = fitted.posterior
        else:
            posterior = fitted.restart()
            posterior.glance()
        means, variances = self._all_rows(*posterior.moments())
        # Only the shape of z ↦ y matters here, so the features' rough one serves.
        knots = np.linspace(means.min() - 1, means.max() + 1, 200)
        rough = Calibration(means[:: len(means) // 10_000 + 1], np.sqrt(variances.mean()), self._marginal)
        sds = np.sqrt(variances)
        targets = rough.interval(knots, 0.0, 0.5)[:, 0]
        slopes = (np.interp(means + sds, knots, targets) - np.interp(means - sds, knots, targets)) / (2 * sds)
        slopes[self._known_rows] = 0
        return Scores(means, variances, slopes, self._fitted.pilot.noise.blur_variance)

    def _prior(self, X: Floats, scores: Floats) -> Normals:
        if self._fitted.copy_effects is None:
            return self.scale * (scores - self._centre), self._sd
        scores, effects, explained = self._fitted.copy_effects.apply(X, scores)
        trust = self._fitted.credibility
        return self.scale * (scores - self._centre) + trust * effects, np.sqrt(
            self._sd**2 - trust**2 * explained
        )

    def _new_rows(self, X: Floats) -> Normals:
        return self._truth(X[:, : self._X.shape[1]], self._prior(X, self._fitted.score(X)), self._ranks)

    def _truth(self, X: Floats, consensus: Normals, ranks: Calibration | None) -> Normals:
        if self.validity is None or ranks is None:
            return consensus
        means, variances = self.validity.truth(X, *_normal_scores(ranks, *consensus))
        return means, np.sqrt(variances)

    @cached_property
    def _compared(self) -> NDArray[np.bool_]:
        return np.bincount(self._fitted.observations.rows, minlength=len(self._fitted.scores)) > 0

    def _all_rows(self, item_means: Floats, item_variances: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of each row's z, from those of the compared items."""
        fitted, rows = self._fitted, self._fitted.observations.rows
        means = fitted.pilot.offset + fitted.pilot.scale * fitted.scores
        variances = np.full(len(means), fitted.pilot.variance)
        means[rows], variances[rows] = item_means, item_variances
        return means, variances

    def _rank_variances(self, z: Floats) -> Floats | float:
        """Even a known rank leaves an item's quantile open, by the variance of an order statistic.

        But a sample with a value for each row is taken to be the rows' own, so that a rank fixes the value.
        """
        if isinstance(self._marginal, EmpiricalMarginal) and len(self._marginal.sample) == len(z):
            return 0.0
        z = np.minimum(np.abs(z), -ndtri(1 / (len(z) + 1)))
        tail = ndtr(-z)
        return tail * (1 - tail) * 2 * np.pi * np.exp(z**2) / (len(z) + 2)

    @cached_property
    def _item_consensus(self) -> Normals:
        posterior = self._fitted.posterior
        means, variances = self._all_rows(posterior.moments()[0], posterior.full_variances())
        credibility = self._fitted.credibility
        lost = (1 - credibility**2) * means[self._compared].var()
        unranked = self._rank_variances(credibility * means)
        return credibility * means, np.sqrt(variances + lost + unranked + self._group_variance)

    @cached_property
    def _items(self) -> tuple[Calibration, Normals]:
        ranks = Calibration(*self._item_consensus, _normal()) if self.validity else None
        normals = self._truth(self._X, self._item_consensus, ranks)
        return Calibration(*normals, self._marginal), normals


def _normal() -> Marginal:
    return as_marginal(stats.norm())


def _normal_scores(ranks: Calibration, means: Floats, sds: Floats | float) -> tuple[Floats, Floats]:
    """The mean and variance of Φ⁻¹(G(z)), from a calibration to the standard normal."""
    low, high = ranks.interval(means, sds, 2 * stats.norm.cdf(1) - 1).T
    return ranks.mean(means, sds), ((high - low) / 2) ** 2
