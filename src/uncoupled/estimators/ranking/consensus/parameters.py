"""The parameters of the consensus, and the steps by which they climb their posterior.

With the cavities held fixed, the derivatives of the verdicts' log chances add up to those of the
marginal likelihood. That holds however the pairs were chosen, as long as the choice rested only on
earlier verdicts. Each step is one of Fisher scoring.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri, softmax

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.consensus.likelihood import Likelihood, Noise
from uncoupled.estimators.ranking.consensus.sites import Normals, Sites
from uncoupled.estimators.ranking.study import Study
from uncoupled.estimators.ranking.study.verdicts import Verdicts

MIN_VARIANCE = 1e-5
MAX_TIE_VARIANCE = 2.0
MAX_STEP = 0.5  # The sites lag behind the parameters, so a step stays short.
BLUR_RANGE = 0.02, 30.0  # Of τ, in sds of ε. The grid of τ adds a point for exact judges.
_SHARE_EDGES = np.linspace(0, 1, 25) ** 2
GROUP_SHARES = (_SHARE_EDGES[1:] + _SHARE_EDGES[:-1]) / 2


@dataclass(frozen=True)
class Parameters:
    """The prior of z, and the judges' noise.

    Attributes
    ----------
    scores : (n_items,) numbers
        Each item's m is `origin` + `slope` times its score.
    origin, slope : float
    variance : float
        v, the variance of ε.
    n_groups, group_shares : (n_groupings,) numbers
        For each grouping, its size and g: its levels' variance over that of them and m + ε.
    noise : Noise
    """

    scores: Floats
    origin: float
    slope: float
    variance: float
    n_groups: Indices
    group_shares: Floats
    noise: Noise

    @classmethod
    def first_guess(cls, study: Study) -> Self:
        """The priors' centres, with m = 0."""
        verdicts = study.verdicts
        n_groups = np.array([grouping.n_groups for grouping in study.groupings], dtype=np.intp)
        blur = BLUR_RANGE[0] if verdicts.are_lone_rankings else priors.BLUR_MEDIAN
        return cls(
            scores=np.zeros(verdicts.n_items),
            origin=0.0,
            slope=1.0,
            variance=1.0,
            n_groups=n_groups,
            group_shares=np.full(len(n_groups), priors.GROUP_SHARE.mean()),
            noise=with_first_tie_margin(Noise(blur**2), verdicts),
        )

    @cached_property
    def trend(self) -> Floats:
        """Each item's m."""
        return self.origin + self.slope * self.scores

    @cached_property
    def within_variance(self) -> float:
        """The variance of m + ε."""
        return float(self.trend.var() + self.variance)

    @property
    def group_variances(self) -> Floats:
        """The variance of the levels in each grouping."""
        return self.within_variance * self.group_shares / (1 - self.group_shares)

    @property
    def sd(self) -> float:
        """The sd of z."""
        return float(np.sqrt(self.within_variance + self.group_variances.sum()))

    @property
    def log_blur(self) -> float:
        """The log of τ in sds of ε, which is what its prior is on."""
        return float(np.log(self.noise.blur_variance / self.variance) / 2)

    def with_log_blur(self, log_blur: float) -> Self:
        """With another split of the same noise between the judges and the items."""
        total = self.noise.blur_variance + 2 * self.variance
        ratio = np.exp(2 * log_blur)
        variance = float(total / (ratio + 2))
        noise = replace(self.noise, blur_variance=float(ratio * variance))
        return replace(self, variance=variance, noise=noise)

    def standardised(self) -> Self:
        """In the units in which z has mean 0 and variance 1."""
        unit = self.sd
        return replace(
            self,
            origin=(self.origin - self.trend.mean()) / unit,
            slope=self.slope / unit,
            variance=self.variance / unit**2,
            noise=replace(self.noise, blur_variance=self.noise.blur_variance / unit**2),
        )

    def upside_down(self) -> Self:
        """For −z, whose judges favour the same sides as before."""
        noise = replace(self.noise, side_bias=-self.noise.side_bias)
        return replace(self, scores=-self.scores, origin=-self.origin, noise=noise)


def with_first_tie_margin(noise: Noise, verdicts: Verdicts) -> Noise:
    """With the margin that gives random pairs the verdicts' share of ties, if they have any."""
    if not verdicts.tied.any():
        return noise
    tie_rate = np.average(verdicts.tied, weights=verdicts.counts).clip(0.001, 0.999)
    return replace(
        noise,
        tie_margin=float(ndtri((1 + tie_rate) / 2)),
        tie_proneness=np.zeros(verdicts.n_items),
        tie_rate=float(tie_rate),
    )


def learn(
    parameters: Parameters,
    sites: Sites,
    likelihood: Likelihood,
    weights: Floats,
    step_size: float,
) -> Parameters:
    """One step for all the parameters, from the posterior and the likelihood at the cavities."""
    learnt, residuals = _learn_trend(parameters, sites, step_size)
    prior_gradient = (np.log(priors.BLUR_MEDIAN) - parameters.log_blur) / (
        2 * priors.BLUR_LOG_SD**2
    )
    variance = _learn_variance(parameters, sites, residuals, -prior_gradient, step_size)
    blur_variance = variance * BLUR_RANGE[0] ** 2
    if not likelihood.perceived.verdicts.are_lone_rankings:
        blur_variance = _learn_blur(
            parameters, variance, likelihood, weights, prior_gradient, step_size
        )
    noise = replace(parameters.noise, blur_variance=blur_variance)
    if likelihood.perceived.verdicts.side is not None:
        noise = _learn_side_bias(noise, likelihood, weights, step_size / 2)
    if noise.tie_margin:
        noise = _learn_ties(noise, likelihood, weights, step_size / 2)
    group_shares = parameters.group_shares.copy()
    for k, share in enumerate(group_shares):
        group_shares[k] += step_size / 2 * (_mean_group_share(parameters, sites, k) - share)
    return replace(learnt, variance=variance, group_shares=group_shares, noise=noise)


def learn_trend(
    parameters: Parameters, sites: Sites, likelihood: Likelihood, weights: Floats, step_size: float
) -> Parameters:
    """One step for the level and the slope of m alone, as at a point of the grid of τ."""
    learnt, _ = _learn_trend(parameters, sites, step_size)
    return learnt


Learning = Callable[[Parameters, Sites, Likelihood, Floats, float], Parameters]


def _step(gradient: Floats | float, information: Floats | float) -> Floats:
    return np.clip(gradient / information, -MAX_STEP, MAX_STEP)


def _learn_trend(
    parameters: Parameters, sites: Sites, step_size: float
) -> tuple[Parameters, Floats]:
    """Regress what the verdicts say of each item on its score. Also gives what that leaves."""
    items = slice(len(parameters.scores))
    v = parameters.variance
    residuals = (sites.posterior.means[items] - parameters.trend) / v
    weights = (1 - sites.posterior.variances[items] / v) / v
    total = weights.sum() + 1e-9
    centre = weights @ parameters.scores / total
    centred = parameters.scores - centre

    # The prior on the features' share acts on the slope as a ridge penalty.
    penalty = 2 * priors.RESIDUAL_POWER * parameters.scores.var() / parameters.within_variance
    gradient = residuals @ centred - penalty * parameters.slope
    information = weights @ centred**2 + penalty + 1e-9
    slope_step = step_size * max(gradient / information, -parameters.slope)
    level_step = step_size * residuals.sum() / total
    residuals -= weights * (level_step + slope_step * centred)
    origin = parameters.origin + level_step - slope_step * centre
    return replace(parameters, origin=origin, slope=parameters.slope + slope_step), residuals


def _learn_variance(
    parameters: Parameters, sites: Sites, residuals: Floats, prior_gradient: float, step_size: float
) -> float:
    """A step in log v. `prior_gradient` is the derivative of τ's log prior in it."""
    shrinkage = 1 - sites.posterior.variances[: len(residuals)] / parameters.variance
    gradient = (parameters.variance * residuals @ residuals - shrinkage.sum()) / 2
    gradient += prior_gradient + priors.RESIDUAL_POWER * (
        1 - parameters.variance / parameters.within_variance
    )
    information = shrinkage @ shrinkage / 2 + 1
    variance = parameters.variance * np.exp(step_size * _step(gradient, information))
    return max(float(variance), MIN_VARIANCE)


def _learn_blur(
    parameters: Parameters,
    new_variance: float,
    likelihood: Likelihood,
    weights: Floats,
    prior_gradient: float,
    step_size: float,
) -> float:
    """A step in log τ². `prior_gradient` is the derivative of its log prior.

    Until other verdicts show something of a pair's items, τ and ε explain the same. So far as they
    do, τ keeps its ratio to the sd of ε.
    """
    blur_variance = parameters.noise.blur_variance
    derivatives = blur_variance * likelihood.by_variance
    gradient = weights @ derivatives + prior_gradient
    information = weights @ derivatives**2 + 1 / (2 * priors.BLUR_LOG_SD) ** 2
    own_step = step_size * np.clip(gradient / information / 2, -1, 1)
    variance_step = np.log(new_variance / parameters.variance)

    unseen_shares = np.minimum(likelihood.perceived.gap_variances / (2 * parameters.variance), 1)
    unseen = np.average(unseen_shares**2, weights=weights)
    learnt = blur_variance * np.exp(unseen * variance_step + (1 - unseen) * own_step)
    return float(np.clip(learnt, *(new_variance * np.square(BLUR_RANGE))))


def _learn_side_bias(
    noise: Noise, likelihood: Likelihood, weights: Floats, step_size: float
) -> Noise:
    derivatives = likelihood.by_side_bias
    prior_precision = 2 / (priors.SIDE_BIAS_SCALE**2 + noise.side_bias**2)
    gradient = weights @ derivatives - prior_precision * noise.side_bias
    information = weights @ derivatives**2 + prior_precision
    step = step_size * float(_step(gradient, information))
    return replace(noise, side_bias=noise.side_bias + step)


def _learn_ties(noise: Noise, likelihood: Likelihood, weights: Floats, step_size: float) -> Noise:
    """Some items draw more ties wherever they stand, which must not move them to the middle."""
    assert noise.tie_proneness is not None
    verdicts = likelihood.perceived.verdicts
    derivatives = likelihood.by_log_margin
    margin_step = _step(weights @ derivatives, weights @ derivatives**2 + 1)

    prior_precision = 1 / noise.tie_proneness_variance
    gradients = verdicts.item_totals(weights * derivatives) - prior_precision * noise.tie_proneness
    informations = verdicts.item_totals(weights * derivatives**2) + prior_precision
    proneness = noise.tie_proneness + step_size * _step(gradients, informations)
    # MacKay's update, in which the prior counts as one item.
    n_measured = np.sum(1 - prior_precision / informations)
    variance = (proneness @ proneness + priors.TIE_PRONENESS_SD**2) / (n_measured + 1)
    return replace(
        noise,
        tie_proneness_variance=min(float(variance), MAX_TIE_VARIANCE),
        tie_margin=noise.tie_margin * float(np.exp(step_size * margin_step)),
        tie_proneness=proneness - proneness.mean(),
    )


def _mean_group_share(parameters: Parameters, sites: Sites, grouping: int) -> float:
    """The posterior mean of a grouping's g, given what the links say of each group's level."""
    start = len(parameters.scores) + parameters.n_groups[:grouping].sum()
    groups = slice(start, start + parameters.n_groups[grouping])
    posterior = Normals(sites.posterior.means[groups], sites.posterior.variances[groups])
    prior_variances = sites.prior.variances[groups]
    precisions = np.maximum(1 / posterior.variances - 1 / prior_variances, 0)
    shifts = posterior.means / posterior.variances

    candidates = parameters.within_variance * GROUP_SHARES / (1 - GROUP_SHARES)
    variances = prior_variances + (candidates - parameters.group_variances[grouping])[:, None]
    spreads = 1 + variances * precisions
    log_likelihoods = (shifts**2 * variances / spreads - np.log(spreads)).sum(axis=1) / 2
    chances = softmax(log_likelihoods + _LOG_GROUP_SHARE_PRIOR)
    return float(chances @ GROUP_SHARES)


_LOG_GROUP_SHARE_PRIOR = np.log(np.diff(priors.GROUP_SHARE.cdf(_SHARE_EDGES)))
