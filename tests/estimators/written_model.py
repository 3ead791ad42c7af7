"""The model of docs/calibrated-ranking.md, written again from that page and from nothing else.

It covers unnamed judges, and items without features. `draw_*` simulate it, and `sample_posterior`
is a slow and plain sampler of its posterior.
"""

import numpy as np
from scipy import stats
from scipy.special import ndtr, softmax


def draw_blurs(rng, size):
    """τ, in sds of ε."""
    kind = rng.choice(3, size, p=[0.2, 0.12, 0.68])
    return np.choose(kind, [1e-6, 1e6, 0.5 * np.exp(1.2 * rng.normal(size=size))])


def draw_slip_rates(rng, size):
    return np.where(rng.random(size) < 0.6, 1e-4, rng.exponential(0.04, size).clip(0, 0.5))


def draw_study(rng, groups, pairs):
    """The items' targets under a standard normal marginal, and the pairs, winners first."""
    has_groups = groups.max() > 0
    g = rng.beta(1, 1.25) * has_groups
    z = np.sqrt(g) * rng.normal(size=groups.max() + 1)[groups]
    z += np.sqrt(1 - g) * rng.normal(size=len(groups))
    (blur,) = draw_blurs(rng, 1)
    (slip_rate,) = draw_slip_rates(rng, 1)
    seen = z[pairs[:, 0]] - z[pairs[:, 1]] + blur * np.sqrt(1 - g) * rng.normal(size=len(pairs))
    first_wins = (seen > 0) ^ (rng.random(len(pairs)) < slip_rate)

    c = stats.norm.ppf((stats.rankdata(z) - rng.random(len(z))) / len(z))
    r = 1 / np.sqrt(1 + 0.6 * np.exp(1.3 * rng.normal()) * blur**2)
    e = np.sqrt(0.2 * has_groups) * rng.normal(size=groups.max() + 1)[groups]
    e += np.sqrt(1 - 0.2 * has_groups) * rng.normal(size=len(z))
    t = r * c + np.sqrt(1 - r**2) * e
    # The items are a sample of a population that may differ from the marginal.
    sample = np.sort(rng.normal(size=len(z)))[stats.rankdata(t).astype(int) - 1]
    y = 0.12 * rng.standard_t(2) + np.exp(0.04 * rng.standard_t(2)) * sample
    return y, np.where(first_wins[:, None], pairs, pairs[:, ::-1])


def sample_posterior(rng, n_items, pairs, n_draws):
    """Draws of z, by elliptical slice sampling, and Gibbs sampling of the judges' noise."""
    blurs = draw_blurs(rng, 300)[:, None]
    slip_rates = draw_slip_rates(rng, 300)[:, None]

    def log_likelihoods(z, which=slice(None)):
        right = ndtr((z[pairs[:, 0]] - z[pairs[:, 1]]) / blurs[which])
        return np.log(slip_rates[which] + (1 - 2 * slip_rates[which]) * right).sum(axis=-1)

    z = np.zeros(n_items)
    draws = []
    for _ in range(n_draws):
        noise = rng.choice(len(blurs), p=softmax(log_likelihoods(z)))
        for _ in range(10):
            z = _slice_step(rng, z, lambda z, noise=noise: log_likelihoods(z, noise))
        draws.append(z)
    return np.array(draws[n_draws // 10 :])


def _slice_step(rng, z, log_likelihood):
    """Murray, Adams and MacKay (2010)."""
    other = rng.normal(size=len(z))
    level = log_likelihood(z) + np.log(rng.random())
    angle = rng.uniform(0, 2 * np.pi)
    low, high = angle - 2 * np.pi, angle
    while True:
        proposal = z * np.cos(angle) + other * np.sin(angle)
        if log_likelihood(proposal) > level:
            return proposal
        low, high = (angle, high) if angle < 0 else (low, angle)
        angle = rng.uniform(low, high)
