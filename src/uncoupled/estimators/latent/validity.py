"""From the judges' consensus to the truth, which comparisons alone cannot tell apart.

Let t = Φ⁻¹(F(y)) be an item's true normal score, and c the normal score of its z. The model is

    t = r c + βᵀu + e,

where r is the validity, and u is the part of the features that is uncorrelated with c: judges may weigh the
features wrongly. As t has variance 1, βᵀu and e share the 1 − r² that is left. A few known values give a
posterior over r and that share on a grid, and over β in closed form.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_ndtr, ndtri, softmax

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.means.linear import prior_sds
from uncoupled.estimators.whitening import Whitening
from uncoupled.marginals.base import Marginal

ADVISED_KNOWN = 30
EDGES = np.sin(
    np.linspace(0, np.pi / 2, 41)
)  # Of cells that are equally likely, so the prior leans toward r = 1.
FEATURE_SHARES = np.array([0.02, 0.15, 0.35, 0.6, 0.85])
STATED_SD = 0.3  # Of a stated validity's Fisher transform, when it is the prior for known values.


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
        return np.column_stack([consensus, (X - self.mean) @ self.basis - np.outer(consensus, self.slopes)])


@dataclass(frozen=True)
class Validity:
    """The posterior mean and covariance of (r, β), the variance of e, and a 90% interval for r."""

    features: Features
    coef: Floats
    covariance: Floats
    residual_variance: float
    interval: tuple[float, float] = (np.nan, np.nan)

    @classmethod
    def stated(cls, r: float) -> Self:
        none = Features.of(np.empty((0, 0)), np.empty(0))
        return cls(none, np.array([r]), np.zeros((1, 1)), 1 - r**2)

    @classmethod
    def measured(
        cls, X: Floats, means: Floats, variances: Floats, known: Indices, truth: Floats, stated: float
    ) -> Self:
        """From all rows' features and c ~ N(`means`, `variances`), and the `known` rows' `normal_scores`."""
        features = Features.of(X, means)
        design = features.design(X[known], means[known])
        c, u = design[:, 0], design[:, 1:]
        grid = (EDGES[1:] + EDGES[:-1]) / 2
        log_priors = np.zeros(len(grid))
        if stated < 1:
            log_priors -= (np.arctanh(grid) - np.arctanh(stated)) ** 2 / (2 * STATED_SD**2)

        log_posteriors, coefs, covariances, residual_variances = [], [], [], []
        for r, log_prior in zip(grid, log_priors, strict=True):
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
                log_posteriors.append(log_prior + log_chances.sum() + (apart - together) / 2)
                coefs.append(np.append(r, beta))
                covariances.append(covariance.astype(np.float32))
                residual_variances.append(left)

        posterior = softmax(log_posteriors)
        covariance = np.atleast_2d(np.cov(np.transpose(coefs), aweights=posterior, bias=True))
        covariance[1:, 1:] += sum(p * within for p, within in zip(posterior, covariances, strict=True))
        cdf = np.append(0, np.cumsum(posterior.reshape(len(grid), -1).sum(axis=1)))
        low, high = np.interp([0.05, 0.95], cdf, EDGES).tolist()
        return cls(
            features, posterior @ coefs, covariance, float(posterior @ residual_variances), (low, high)
        )

    def truth(self, X: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of t, from those of c."""
        design = self.features.design(X, means)
        by_consensus = np.append(1, -self.features.slopes)
        gain = (by_consensus @ self.coef) ** 2 + by_consensus @ self.covariance @ by_consensus
        uncertainty = np.einsum("ij,ij->i", design @ self.covariance, design)
        return design @ self.coef, gain * variances + uncertainty + self.residual_variance


def normal_scores(values: Floats, marginal: Marginal, n_items: int) -> Floats:
    """(2, n) bounds on t for each y. They are far apart where many items share that y."""
    below, up_to = (marginal.cdf(np.nextafter(values, side)) for side in (-np.inf, np.inf))
    # A value beyond the marginal's range counts as the outermost of the items.
    bounds = ndtri([np.minimum(below, 1 - 0.5 / n_items), np.maximum(up_to, 0.5 / n_items)])
    return np.clip(bounds, -8, 8) + np.array([[-1e-3], [1e-3]])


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
