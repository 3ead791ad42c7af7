"""From the judges' consensus to the truth, which comparisons alone cannot tell apart.

Let t = Φ⁻¹(F(y)) be an item's true normal score, and c the normal score of its z. The model is

    t = r c + βᵀu + e,

where r is the validity, and u is the part of the features that is uncorrelated with c: judges may
weigh the features wrongly. As t has variance 1, βᵀu and e share the 1 − r² that is left. Judges who
disagree with each other are taken to share errors too, which gives r its prior. A few known values
give a posterior over r and that share on a grid, and over β in closed form.
"""

from itertools import product
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_ndtr, logsumexp, ndtri, softmax

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.calibration import Normals
from uncoupled.estimators.latent.population import Population
from uncoupled.estimators.ranking.learners.linear import Basis

MIN_KNOWN = 5  # Fewer can neither stop a fit nor vouch for the judges.
# The median of its variance over τ², and the sd of the log of that.
SHARED_ERROR, SHARED_ERROR_SD = 0.6, 1.3
CURVED_SHARE = 0.2  # Of the shared error, that a curve in the features may hold.
NO_FEATURES = Basis(np.empty(0), np.empty((0, 0)))
EDGES = np.sin(np.linspace(0, np.pi / 2, 41))
GRID = (EDGES[1:] + EDGES[:-1]) / 2
FEATURE_SHARES = np.array([0.02, 0.15, 0.35, 0.6, 0.85])
STATED_SD = 0.3  # Of a stated validity's Fisher transform, when it is the prior for known values.
# The prior chance that the validity is anything at all, and not near what was assumed.
SURPRISE = 0.1
REVERSED_ODDS = 10
WRONG_MARGINAL = 0.05  # The prior chance that the marginal is of some other population.
MAX_CHECKED = 200  # Known values. More add nothing to a check of the marginal.


class ReversedError(ValueError):
    """The known values run against the comparisons."""


class Validity(NamedTuple):
    """A mixture, whose parts each have a chance, an r, a variance of e, and `coefs` of t on
    `design`."""

    chances: Floats
    rs: Floats
    residuals: Floats
    coefs: Floats
    root: Floats = np.zeros((1, 0))
    """Of the covariance of `coefs` within a part."""
    basis: Basis = NO_FEATURES

    @classmethod
    def assumed(cls, stated: float | None, blur_variance: float) -> Self:
        ratios = SHARED_ERROR * np.exp(SHARED_ERROR_SD * ndtri((np.arange(100) + 0.5) / 100))
        r = np.array([stated]) if stated else 1 / np.sqrt(1 + ratios[::-1] * blur_variance)
        return cls(np.full(len(r), 1 / len(r)), r, 1 - r**2, r[:, None])

    def measured(
        self, X: Floats, means: Floats, variances: Floats, known: Indices, truth: Floats
    ) -> Self:
        """From all rows' features and c ~ N(`means`, `variances`), and bounds on the `known` rows'
        t."""
        basis = Basis.of(X) if X.shape[1] else NO_FEATURES
        slopes = (means - means.mean()) @ basis(X) / len(X)
        c, doubts, u = (
            means[known],
            variances[known],
            basis(X[known]) - np.outer(means[known], slopes),
        )
        distances = np.arctanh(GRID) - np.arctanh(np.minimum(self.rs[:, None], GRID[-1]))
        near = self.chances @ softmax(-((distances / STATED_SD) ** 2) / 2, axis=1)
        priors, parts = (1 - SURPRISE) * near + SURPRISE * np.diff(EDGES), []
        for (r, prior), share in product(
            zip(GRID, priors, strict=True), FEATURE_SHARES if u.size else [0]
        ):
            explained, left = share * (1 - r**2), (1 - share) * (1 - r**2)
            by_features = explained * (u**2).sum(axis=1)
            log_chances, errors, totals = _as_normal(
                truth - r * c, by_features + left + r**2 * doubts
            )
            weights = 1 / (totals - by_features)
            precision = np.eye(u.shape[1]) + explained * (u.T * weights) @ u
            covariance = explained * np.linalg.inv(precision)
            beta = covariance @ (weights * errors @ u)
            # The items' chances one by one, and a correction for their sharing β.
            apart = errors**2 @ (1 / totals) + np.log(totals * weights).sum()
            together = weights @ (errors * (errors - u @ beta)) + np.linalg.slogdet(precision)[1]
            log_posterior = np.log(prior) + log_chances.sum() + (apart - together) / 2
            parts.append(
                (log_posterior, r, left, np.append(r - slopes @ beta, beta), np.float32(covariance))
            )

        log_posteriors, rs, residuals, coefs, covariances = map(np.array, zip(*parts, strict=True))
        chances = softmax(log_posteriors)
        spreads, axes = np.linalg.eigh(np.einsum("i,ijk->jk", chances, covariances))
        root = axes * np.sqrt(np.maximum(spreads, 0))
        return type(self)(chances, rs, residuals, coefs, np.vstack([-slopes @ root, root]), basis)

    @property
    def mean(self) -> float:
        return float(np.average(self.rs, weights=self.chances))

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.interp([0.05, 0.95], np.cumsum(self.chances) - self.chances / 2, self.rs)
        return float(low), float(high)

    def trusts(self, curve_variance: float, own_variance: float) -> tuple[float, float]:
        """The factors on the two parts of z that a line in the features leaves: m's curve, and ε.

        A line fitted to people's judgements tends to be more valid than they are. So each other
        part is weighed against the shared error, as the whole is in r². The factor is its weight
        over the whole's.
        """
        parts, r = np.array([curve_variance, own_variance]) + 1e-12, self.mean
        curve, own = np.minimum(
            parts / (r**2 * parts + (1 - r**2) * np.array([CURVED_SHARE, 1])), 1
        )
        return curve, own

    def design(self, X: Floats, consensus: Floats) -> Floats:
        return np.column_stack([consensus, self.basis(X[:, : len(self.basis.mean)])])

    def truth(self, design: Floats, variances: Floats) -> Normals:
        """The mean and variance of t, from the `design` at the means of c, and the variances of
        c."""
        coef = self.chances @ self.coefs
        covariance = ((self.coefs - coef).T * self.chances) @ (
            self.coefs - coef
        ) + self.root @ self.root.T
        doubts = np.einsum("ij,ij->i", design @ covariance, design) + self.chances @ self.residuals
        return design @ coef, (coef[0] ** 2 + covariance[0, 0]) * variances + doubts

    def draw(self, design: Floats, errors: Floats, rng: np.random.Generator) -> Floats:
        """One draw of t, from that `design` and a draw of the errors in c."""
        at = rng.choice(len(self.chances), p=self.chances)
        coef = self.coefs[at] + self.root @ rng.standard_normal(self.root.shape[1])
        return (
            design @ coef
            + coef[0] * errors
            + rng.normal(0, np.sqrt(self.residuals[at]), len(design))
        )


def correct_marginal(population: Population, consensus: Normals, known: Floats) -> None:
    """Shift and stretch t where the known values show that the marginal is off. Refuse a wrong
    direction."""
    some = slice(None, None, len(known) // MAX_CHECKED + 1)
    bounds, means, variances = (
        population.bounds(known[some]),
        consensus[0][some],
        consensus[1][some],
    )
    shifts, logs = np.mgrid[-3:3:61j, -0.6:0.6:7j].reshape(2, -1)
    near = softmax(-(shifts**2 + 2 * logs**2) / (2 * population.error + 1e-9))
    prior = near + WRONG_MARGINAL * softmax(-(shifts**2 + (logs / 0.3) ** 2) / 2)
    bounds = (bounds[:, None] - shifts[:, None]) / np.exp(logs)[:, None]
    log_chances = [
        _as_normal(bounds - r * means, 1 - r**2 + r**2 * variances)[0].sum(axis=1)
        for r in np.append(GRID[2::5], -GRID[2::5])
    ]
    forward, backward = np.split(np.log(prior + 1e-300) + log_chances, 2)
    if logsumexp(backward) - logsumexp(forward) > np.log(REVERSED_ODDS) and len(known) >= MIN_KNOWN:
        raise ReversedError(
            "The known values run against the comparisons: the items that win have the smaller"
            " values. Put the larger item first in each pair, or change how the file is read:"
            " reverse rank_one (--rank-one), or swap winner and loser."
        )
    if not population.is_census:
        chances = softmax(logsumexp(forward, axis=0))
        population.shift, population.scale = float(chances @ shifts), float(np.exp(chances @ logs))
        population.error += float(chances @ (shifts - population.shift) ** 2) * 2 / np.pi


def _as_normal(bounds: Floats, variances: Floats) -> tuple[Floats, Floats, Floats]:
    """The log chance that N(0, variance) is within bounds, and a value and variance that tell as
    much.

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
