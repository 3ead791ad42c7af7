"""What known values say about the validity r, the shift a, the stretch s and the features' share φ.

A known item has Φ⁻¹(F(y)) = a + s (r c + βᵀx + e). Given r, φ and s this is jointly normal, and a's
prior is a mixture of normals. So the posterior is found on a grid, with a in closed form.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import log_ndtr, logit, logsumexp, ndtr, softmax

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.scale.population import N_PARTICLES
from uncoupled.estimators.ranking.scale.validity import Validity

_EDGES = np.sin(np.linspace(0, np.pi / 2, 25))
VALIDITIES = (_EDGES[1:] + _EDGES[:-1]) / 2
LOG_STRETCHES = np.linspace(-1.5, 1.5, 61)
PAIR, STRETCH, SHIFT_PRIOR = range(3)  # The grid's axes: (r, φ), s, and the prior variance of a.
N_PASSES = 3  # Of the approximation of values that only bound a score.


class ReversedError(ValueError):
    """The known values run against the comparisons."""


class MarginalPrior(NamedTuple):
    """a is normal with one of the `shift_variances`, and s is one of the `stretches`."""

    shift_variances: Floats
    shift_chances: Floats
    stretches: Floats
    stretch_chances: Floats

    @classmethod
    def exact(cls) -> "MarginalPrior":
        """For a census."""
        return cls(np.zeros(1), np.ones(1), np.ones(1), np.ones(1))

    @classmethod
    def near(cls, sampling_error: float) -> "MarginalPrior":
        """For a marginal that the items' population may differ from."""
        # Student's t with two degrees of freedom is normal, with an exponential precision.
        variances = priors.SHIFT_SCALE**2 * np.geomspace(0.25, 2500, 12)
        precisions = priors.SHIFT_SCALE**2 / variances
        shift_chances = softmax(np.log(precisions) - precisions)
        stretch_chances = softmax(stats.t.logpdf(LOG_STRETCHES, 2, scale=priors.STRETCH_SCALE))
        return cls(
            variances + sampling_error, shift_chances, np.exp(LOG_STRETCHES), stretch_chances
        )

    @classmethod
    def flat(cls) -> "MarginalPrior":
        """For a normal marginal that has only the known values' own mean and sd to go by."""
        return cls(np.array([100.0]), np.ones(1), np.exp(LOG_STRETCHES), softmax(0 * LOG_STRETCHES))


@dataclass(frozen=True)
class KnownItems:
    """The known items' side of the model.

    Attributes
    ----------
    bounds : (2, n) numbers
        On each item's Φ⁻¹(F(y)).
    consensus : (n,) numbers
        The mean of c.
    consensus_covariance, feature_covariance, error_covariance : (n, n) numbers
        Those of c, of βᵀx and of e. The last two are for variances of up to 1.
    chance_random : float
        The chance that the items are a random sample. Otherwise their errors share an offset.
    """

    bounds: Floats
    consensus: Floats
    consensus_covariance: Floats
    feature_covariance: Floats
    error_covariance: Floats
    chance_random: float

    def covariances(self, validities: Floats, feature_shares: Floats) -> Floats:
        """The covariance of t for each pair of r and φ."""
        explained = validities[:, None, None] ** 2
        shares = feature_shares[:, None, None]
        left_shares = 1 - shares * min(self.feature_covariance.diagonal().mean(), 1)
        errors = shares * self.feature_covariance + left_shares * self.error_covariance
        offset_variance = (1 - self.chance_random) ** 2
        return explained * self.consensus_covariance + (1 - explained) * errors + offset_variance


class Measured(NamedTuple):
    """The posterior of r, equally likely pairs of a and s, and the mean of φ."""

    validity: Validity
    shifts: Floats
    stretches: Floats
    feature_share: float


def as_normal(bounds: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Values and noise variances that tell as much about N(means, variances) as the bounds do.

    For close bounds, those are their middle and nearly 0.
    """
    sds = np.sqrt(variances)
    sign = np.where((bounds - means).sum(axis=0) > 0, -1, 1)  # Φ is precise only on the left.
    low, high = np.sort(sign * (bounds - means) / sds, axis=0)
    log_chance = log_ndtr(high) + np.log(-np.expm1(log_ndtr(low) - log_ndtr(high)))
    at_low, at_high = np.exp(stats.norm.logpdf([low, high]) - log_chance)
    slope = at_low - at_high
    curvature = np.clip(slope**2 + high * at_high - low * at_low, 1e-4, 1)
    return means + sign * sds * slope / curvature, variances * (1 / curvature - 1) + 1e-5


def measure(
    blocks: list[KnownItems], validity: Validity, prior: MarginalPrior, weight: float
) -> Measured:
    """The posterior, in which the known values' likelihood has this `weight`.

    The errors of different blocks of the known items are taken to be independent.
    """
    has_features = any(block.feature_covariance.any() for block in blocks)
    grid = _Grid.of(validity, prior, has_features)
    bounds = np.hstack([block.bounds for block in blocks])
    consensus = np.hstack([block.consensus for block in blocks])
    consensus_variances = np.hstack([block.consensus_covariance.diagonal() for block in blocks])
    means = np.zeros(len(consensus))
    variances = np.ones(len(consensus))
    has_wide_bounds = np.mean(np.ptp(bounds, axis=0) > 0.5) > 0.05
    for _ in range(N_PASSES if has_wide_bounds else 1):
        whitened = _Whitened.of(*as_normal(bounds, means, variances), blocks, grid)
        fit = whitened.fit(grid.validities, prior, weight)
        chances = softmax(grid.log_prior + fit.log_likelihoods)
        by_pair = chances.sum(axis=(STRETCH, SHIFT_PRIOR))
        r = by_pair @ grid.validities
        s = chances.sum(axis=(PAIR, SHIFT_PRIOR)) @ prior.stretches
        means = np.sum(chances * fit.shift_means) + s * r * consensus
        variances = s**2 * (1 - r**2 + r**2 * consensus_variances)

    _refuse_if_reversed(whitened, grid, prior)
    by_validity = by_pair.reshape(-1, len(VALIDITIES)).sum(axis=0)
    shifts, stretches = _particles(chances, fit, prior.stretches)
    feature_share = float(by_pair @ grid.feature_shares)
    return Measured(Validity(VALIDITIES, by_validity), shifts, stretches, feature_share)


class _Grid(NamedTuple):
    """Each pair of r and φ, and the log prior over the three axes."""

    validities: Floats
    feature_shares: Floats
    log_prior: Floats

    @classmethod
    def of(cls, validity: Validity, prior: MarginalPrior, has_features: bool) -> "_Grid":
        shares = priors.FEATURE_SHARES if has_features else {0.0: 1.0}
        validities, feature_shares = np.meshgrid(VALIDITIES, list(shares))
        of_pairs = np.outer(list(shares.values()), _validity_prior(validity)).ravel()
        of_marginal = np.outer(prior.stretch_chances, prior.shift_chances)
        log_prior = np.log(of_pairs)[:, None, None] + np.log(of_marginal)
        return cls(validities.ravel(), feature_shares.ravel(), log_prior)


class _GridFit(NamedTuple):
    """At each point of the grid, the log likelihood, and the posterior mean and variance of a."""

    log_likelihoods: Floats
    shift_means: Floats
    shift_variances: Floats


class _Whitened(NamedTuple):
    """The values, the consensus and a column of ones, on the axes of each pair's covariance."""

    eigenvalues: Floats
    values: Floats
    consensus: Floats
    ones: Floats

    @classmethod
    def of(
        cls, values: Floats, noise: Floats, blocks: list[KnownItems], grid: _Grid
    ) -> "_Whitened":
        parts = []
        start = 0
        for block in blocks:
            items = slice(start, start + len(block.consensus))
            start = items.stop
            sds = np.sqrt(noise[items])
            covariances = block.covariances(grid.validities, grid.feature_shares)
            eigenvalues, axes = np.linalg.eigh(covariances / np.outer(sds, sds))
            rotated = [(column / sds) @ axes for column in (values[items], block.consensus, 1)]
            parts.append([np.maximum(eigenvalues, 0), *rotated])
        return cls(*np.concatenate(parts, axis=-1)[:, :, None])

    def fit(self, validities: Floats, prior: MarginalPrior, weight: float) -> _GridFit:
        """Regress the residuals from s r c on the column of ones, whose coefficient is a."""
        s = prior.stretches[:, None]
        variances = s**2 * self.eigenvalues + 1
        residuals = self.values - s * validities[:, None, None] * self.consensus

        def over_items(terms: Floats) -> Floats:
            return weight * terms.sum(axis=-1, keepdims=True)

        information = over_items(self.ones**2 / variances)
        gradient = over_items(self.ones * residuals / variances)
        precision_ratio = 1 + information * prior.shift_variances
        shift_variances = prior.shift_variances / precision_ratio
        deviance = over_items(residuals**2 / variances + np.log(variances))
        deviance = deviance - gradient**2 * shift_variances + np.log(precision_ratio)
        return _GridFit(-deviance / 2, gradient * shift_variances, shift_variances)


def _refuse_if_reversed(whitened: _Whitened, grid: _Grid, prior: MarginalPrior) -> None:
    forward = whitened.fit(grid.validities, prior, weight=1).log_likelihoods
    backward = whitened.fit(-grid.validities, prior, weight=1).log_likelihoods
    log_bayes_factor = logsumexp(grid.log_prior + backward) - logsumexp(grid.log_prior + forward)
    if logit(priors.REVERSED) + log_bayes_factor > 0:
        raise ReversedError(
            "The known values run against the comparisons: the items that win have the smaller"
            " values. Put the larger item first in each pair, or change how the file is read:"
            " reverse rank_one (--rank-one), or swap winner and loser."
        )


def _validity_prior(validity: Validity) -> Floats:
    """On the grid: near what was stated or inferred, or else anywhere."""
    centres = np.arctanh(np.minimum(validity.values, VALIDITIES[-1]))
    inner_edges = np.arctanh(_EDGES[1:-1])
    below = validity.chances @ ndtr((inner_edges - centres[:, None]) / priors.VALIDITY_SD)
    near = np.diff(below, prepend=0, append=1).clip(0)
    return (1 - priors.ANY_VALIDITY) * near + priors.ANY_VALIDITY * np.diff(_EDGES)


def _particles(chances: Floats, fit: _GridFit, stretches: Floats) -> tuple[Floats, Floats]:
    """Equally likely pairs of a and s, spread evenly over the posterior."""
    levels = priors.quantiles(N_PARTICLES)
    picks = np.unravel_index(np.searchsorted(np.cumsum(chances), levels), chances.shape)
    normals = np.random.default_rng(0).permutation(stats.norm.ppf(levels))
    picked_shifts = fit.shift_means[picks] + np.sqrt(fit.shift_variances[picks]) * normals
    picked_stretches = stretches[picks[STRETCH]]
    # The exact means, so that the estimates do not depend on the picks.
    picked_shifts += np.sum(chances * fit.shift_means) - picked_shifts.mean()
    picked_stretches *= chances.sum(axis=(PAIR, SHIFT_PRIOR)) @ stretches / picked_stretches.mean()
    return picked_shifts, picked_stretches
