"""From the judges' consensus to the truth, which comparisons alone cannot tell apart.

Let t = Φ⁻¹(F(y)) be an item's true normal score, and c the normal score of its z. The model is

    t = r c + βᵀu + e,

where r is the validity, and u is the part of the features that is uncorrelated with c: judges may weigh the
features wrongly. As t has variance 1, βᵀu and e share the 1 − r² that is left. Judges who disagree with each
other are taken to share errors too, which gives r its prior. A few known values give a posterior over r and
that share on a grid, and over β in closed form.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_ndtr, logsumexp, ndtri, softmax

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.calibration import Normals
from uncoupled.estimators.latent.means.linear import prior_sds
from uncoupled.estimators.latent.population import Population
from uncoupled.estimators.whitening import Whitening

ADVISED_KNOWN = 30
MIN_KNOWN = 5  # Fewer cannot stop a fit.
SHARED_ERROR, SHARED_ERROR_SD = 0.6, 1.3  # The median of its variance over τ², and the sd of the log of that.
EDGES = np.sin(np.linspace(0, np.pi / 2, 41))
GRID = (EDGES[1:] + EDGES[:-1]) / 2
FEATURE_SHARES = np.array([0.02, 0.15, 0.35, 0.6, 0.85])
STATED_SD = 0.3  # Of a stated validity's Fisher transform, when it is the prior for known values.
SURPRISE = 0.1  # The prior chance that the validity is anything at all, and not near what was assumed.
REVERSED_ODDS = 10
WRONG_MARGINAL = 0.05  # The prior chance that the marginal is of some other population.
MAX_CHECKED = 200  # Known values. More add nothing to a check of the marginal.


class ReversedError(ValueError):
    """The known values run against the comparisons."""


@dataclass(frozen=True)
class Features:
    """u = (x − mean) @ basis − c · slopes, scaled so that its variances add up to 1."""

    mean: Floats
    basis: Floats
    slopes: Floats

    @classmethod
    def of(cls, X: Floats, consensus: Floats) -> Self:
        if not X.shape[1]:
            return cls(np.empty(0), np.empty((0, 0)), np.empty(0))
        whitening = Whitening(X, consensus)
        scales = prior_sds(whitening, len(X))
        scales /= np.linalg.norm(scales)
        return cls(whitening.mean, whitening.basis * scales, whitening.covariances * scales)

    def design(self, X: Floats, consensus: Floats) -> Floats:
        """The columns c and u."""
        u = (X[:, : len(self.mean)] - self.mean) @ self.basis - np.outer(consensus, self.slopes)
        return np.column_stack([consensus, u])


@dataclass(frozen=True)
class Validity:
    """A mixture. Each part has a chance, a row (r, β) of `coefs` and a variance of e. `root` spreads β."""

    features: Features
    chances: Floats
    coefs: Floats
    residuals: Floats
    root: Floats

    @classmethod
    def assumed(cls, stated: float | None, blur_variance: float) -> Self:
        ratios = SHARED_ERROR * np.exp(SHARED_ERROR_SD * ndtri((np.arange(100) + 0.5) / 100))
        r = np.array([stated]) if stated else 1 / np.sqrt(1 + ratios[::-1] * blur_variance)
        none = Features.of(np.empty((0, 0)), r)
        return cls(none, np.full(len(r), 1 / len(r)), r[:, None], 1 - r**2, np.zeros((1, 0)))

    def measured(self, X: Floats, means: Floats, variances: Floats, known: Indices, truth: Floats) -> Self:
        """From all rows' features and c ~ N(`means`, `variances`), and bounds on the `known` rows' t."""
        features = Features.of(X, means)
        design = features.design(X[known], means[known])
        c, u = design[:, 0], design[:, 1:]
        distances = np.arctanh(GRID) - np.arctanh(np.minimum(self.coefs, GRID[-1]))
        near = self.chances @ softmax(-((distances / STATED_SD) ** 2) / 2, axis=1)
        log_posteriors, coefs, covariances, residuals = [], [], [], []
        for r, prior in zip(GRID, (1 - SURPRISE) * near + SURPRISE * np.diff(EDGES), strict=True):
            for share in FEATURE_SHARES if u.shape[1] else [0.0]:
                explained, left = share * (1 - r**2), (1 - share) * (1 - r**2)
                by_features = explained * (u**2).sum(axis=1)
                log_chances, errors, totals = _as_normal(
                    truth - r * c, by_features + left + r**2 * variances[known]
                )
                weights = 1 / (totals - by_features)
                precision = np.eye(u.shape[1]) + explained * (u.T * weights) @ u
                covariance = explained * np.linalg.inv(precision)
                beta = covariance @ (weights * errors @ u)
                # The items' chances one by one, and a correction for their sharing β.
                apart = errors**2 @ (1 / totals) + np.log(totals * weights).sum()
                together = weights @ (errors * (errors - u @ beta)) + np.linalg.slogdet(precision)[1]
                log_posteriors.append(np.log(prior) + log_chances.sum() + (apart - together) / 2)
                coefs.append(np.append(r, beta))
                covariances.append(covariance.astype(np.float32))
                residuals.append(left)

        chances = softmax(log_posteriors)
        spreads, axes = np.linalg.eigh(sum(p * each for p, each in zip(chances, covariances, strict=True)))
        root = np.vstack([np.zeros(len(axes)), axes * np.sqrt(np.maximum(spreads, 0))])
        return type(self)(features, chances, np.array(coefs), np.array(residuals), root)

    @property
    def mean(self) -> float:
        return float(np.average(self.coefs[:, 0], weights=self.chances))

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.interp([0.05, 0.95], np.cumsum(self.chances) - self.chances / 2, self.coefs[:, 0])
        return float(low), float(high)

    def truth(self, X: Floats, means: Floats, variances: Floats) -> Normals:
        """The mean and variance of t, from those of c."""
        design, coef = self.features.design(X, means), self.chances @ self.coefs
        covariance = ((self.coefs - coef).T * self.chances) @ (self.coefs - coef) + self.root @ self.root.T
        by_consensus = np.append(1, -self.features.slopes)
        gain = (by_consensus @ coef) ** 2 + by_consensus @ covariance @ by_consensus
        uncertainty = np.einsum("ij,ij->i", design @ covariance, design)
        return design @ coef, gain * variances + uncertainty + self.chances @ self.residuals

    def draw(self, design: Floats, errors: Floats, rng: np.random.Generator) -> Floats:
        """One draw of t, from the `design` at the means of c and a draw of their errors."""
        at = rng.choice(len(self.chances), p=self.chances)
        coef = self.coefs[at] + self.root @ rng.standard_normal(self.root.shape[1])
        t = design @ coef + (coef[0] - self.features.slopes @ coef[1:]) * errors
        return np.asarray(t + np.sqrt(self.residuals[at]) * rng.standard_normal(len(t)))


def correct_marginal(population: Population, consensus: Normals, known: Floats) -> None:
    """Shift and stretch t where the known values show that the marginal is off. Refuse a wrong direction."""
    some = slice(None, None, len(known) // MAX_CHECKED + 1)
    bounds, means, variances = population.bounds(known[some]), consensus[0][some], consensus[1][some]
    shifts, logs = np.mgrid[-3:3:61j, -0.6:0.6:7j].reshape(2, -1)
    near = softmax(-(shifts**2 + 2 * logs**2) / (2 * population.error + 1e-9))
    prior = near + WRONG_MARGINAL * softmax(-(shifts**2 + (logs / 0.3) ** 2) / 2)
    bounds = (bounds[:, None] - shifts[:, None]) / np.exp(logs)[:, None]
    forward, backward = np.log(prior + 1e-300) + [
        [
            _as_normal(bounds - r * means, 1 - r**2 + r**2 * variances)[0].sum(axis=1)
            for r in sign * GRID[2::5]
        ]
        for sign in (1, -1)
    ]
    if logsumexp(backward) - logsumexp(forward) > np.log(REVERSED_ODDS) and len(known) >= MIN_KNOWN:
        raise ReversedError(
            "The known values run against the comparisons: the items that win have the smaller values. "
            "Put the larger item first in each pair, or change how the file is read: reverse rank_one "
            "(--rank-one), or swap winner and loser."
        )
    if not population.is_census:
        chances = softmax(logsumexp(forward, axis=0))
        population.shift, population.scale = float(chances @ shifts), float(np.exp(chances @ logs))
        population.error += float(chances @ (shifts - population.shift) ** 2) * 2 / np.pi


def _as_normal(bounds: Floats, variances: Floats) -> tuple[Floats, Floats, Floats]:
    """The log chance that N(0, variance) is within bounds, and a value and variance that tell as much.

    For close bounds, those are their middle and the same variance.
    """
    sign = np.where(bounds.sum(axis=0) > 0, -1, 1)  # Φ is precise only on the left.
    ends = np.sort(sign * bounds / np.sqrt(variances), axis=0)
    below, up_to = log_ndtr(ends)
    log_chances = up_to + np.log(-np.expm1(below - up_to))
    densities = np.exp(-(ends**2) / 2 - log_chances) / np.sqrt(2 * np.pi)
    slopes = densities[0] - densities[1]
    curvatures = np.clip(slopes**2 + ends[1] * densities[1] - ends[0] * densities[0], 1e-6, 1)
    return log_chances, sign * slopes / curvatures * np.sqrt(variances), variances / curvatures
