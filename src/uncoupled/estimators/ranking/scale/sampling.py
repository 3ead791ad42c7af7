"""Whether the known items are a random sample, or were chosen by their value or their standing.

Values from a register of the poor, or the marks of borderline scripts, have a mean or a spread that
a random sample would not have. A marginal that is off explains that too, but only up to its prior,
and only if the judges find the same items typical.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import stats
from scipy.special import expit, logit, logsumexp

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.scale.known import MarginalPrior


class Summary(NamedTuple):
    """The mean and the log sd of n normal scores."""

    mean: float
    log_sd: float
    n: int

    @classmethod
    def of(cls, scores: Floats) -> Self:
        """A sample's sd is kept above 0, which equal values would give."""
        return cls(float(scores.mean()), float(np.log(scores.var() + 0.01) / 2), len(scores))

    def log_density_of_sd(self, expected: Floats | float, extra_variance: float = 0) -> Floats:
        """Of the log sd, if the scores come from a population with the `expected` variance."""
        if self.n < 3:
            return np.zeros_like(expected, dtype=float)
        centre = np.log(expected + 0.01) / 2 - 1 / (self.n - 1)
        sd = np.sqrt(1 / (2 * (self.n - 2)) + extra_variance)
        return np.asarray(stats.norm.logpdf(self.log_sd, centre, sd))

    def log_density_if_chosen(self) -> float:
        """Of the mean and the log sd, if nothing ties them to the population's."""
        of_sd = self.log_density_of_sd(1.0, priors.CHOSEN_LOG_SD**2)
        return float(stats.norm.logpdf(self.mean) + of_sd)


def chance_random(
    values: Summary,
    consensus: Summary,
    correlation: float,
    error_covariance: Floats,
    prior: MarginalPrior,
) -> float:
    """The posterior chance that the known items are a random sample.

    `values` and `consensus` sum up their standardised scores, which have this `correlation` among
    all the items. `error_covariance` is that of the values given the consensus.
    """
    n = values.n
    # Items of one group share their errors, which then move the mean and not the spread.
    mean_variance = float(error_covariance.mean())
    spread = (error_covariance.diagonal().mean() - mean_variance) * n / max(n - 1, 1)
    spread += correlation**2 * np.exp(2 * consensus.log_sd)
    mean_sds = np.sqrt(mean_variance + prior.shift_variances)
    of_mean = stats.norm.logpdf(values.mean, correlation * consensus.mean, mean_sds)
    of_sd = values.log_density_of_sd(prior.stretches**2 * spread)
    if_random = (
        stats.norm.logpdf(consensus.mean, scale=1 / np.sqrt(n))
        + consensus.log_density_of_sd(1.0)
        + logsumexp(of_mean, b=prior.shift_chances)
        + logsumexp(of_sd, b=prior.stretch_chances)
    )

    # Choosing by the values moves the consensus along with them, by about the correlation.
    unexplained = 1 - correlation**2
    mean_sd = np.sqrt(unexplained / n + (values.mean / 4) ** 2)
    spread = correlation**2 * np.exp(2 * values.log_sd) + unexplained
    if_chosen = (
        values.log_density_if_chosen()
        + stats.norm.logpdf(consensus.mean, correlation * values.mean, mean_sd)
        + consensus.log_density_of_sd(spread, (values.log_sd / 4) ** 2)
    )
    return float(expit(logit(priors.RANDOM_KNOWN) + if_random - if_chosen))


def chance_typical(consensus: Summary) -> float:
    """The same from the judges' view alone, where no marginal says what the values should be."""
    if_random = stats.norm.logpdf(consensus.mean, scale=1 / np.sqrt(consensus.n))
    if_random += consensus.log_density_of_sd(1.0)
    return float(expit(logit(priors.RANDOM_KNOWN) + if_random - consensus.log_density_if_chosen()))
