"""Write the paper's risk as a Bregman loss against one pseudo-target for each item.

For a convex function φ and a model h, RA and TT both minimise the empirical risk

    −mean_U[φ(h) − (h − λ) φ′(h)] − (w₁ − λ/2) mean φ′(h(x⁺)) − (w₂ − λ/2) mean φ′(h(x⁻)).   (1)

The first mean is over the n_U items. The other two are over the n_R comparisons, in which x⁺ is the
winner and x⁻ the loser. Gathering the terms of each item i turns (1) into

    mean_U[−φ(h) − (t − h) φ′(h)],                                                            (2)
    tᵢ = λ + (n_U / n_R) [(w₁ − λ/2) winsᵢ + (w₂ − λ/2) lossesᵢ].                             (3)

Up to a constant, (2) is the mean Bregman divergence of h from the pseudo-target t. So after one
pass that counts the wins and losses, the cost of a fit does not depend on n_R. The equations'
numbers are this module's, and not the paper's.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons

MAX_EXPONENT = 100  # A line search may try a huge score, and exp of it must stay finite.


def pseudo_targets(
    comparisons: Comparisons, n_items: int, w1: float, w2: float, lam: float
) -> Floats:
    """Each item's pseudo-target t, by equation (3)."""
    winners, losers, weights = comparisons.outcomes()
    items_per_comparison = n_items / weights.sum()
    targets = np.full(n_items, lam, dtype=float)
    np.add.at(targets, winners, items_per_comparison * (w1 - lam / 2) * weights)
    np.add.at(targets, losers, items_per_comparison * (w2 - lam / 2) * weights)
    return targets


@dataclass(frozen=True)
class Loss:
    """A choice of φ and of a link h(z), written as functions of the linear score z.

    Attributes
    ----------
    risk : callable
        From the scores z and the pseudo-targets t, it gives the sum of the terms of equation (2),
        and each term's derivative in z.
    curvature : callable
        From the scores z, it gives each term's second derivative in z, at the point where t = h.
    """

    risk: Callable[[Floats, Floats], tuple[float, Floats]]
    curvature: Callable[[Floats], Floats]


def sigmoid(z: Floats) -> Floats:
    """The logistic function σ, in a form that is twice as fast as SciPy's `expit`."""
    return 1 / (1 + np.exp(np.minimum(-z, 500)))


def _capped_exp(z: Floats) -> Floats:
    return np.exp(np.minimum(z, MAX_EXPONENT))


def _generalised_kl(z: Floats, t: Floats) -> tuple[float, Floats]:
    """The risk for φ(h) = h log h − h, with h = exp(z)."""
    h = _capped_exp(z)
    risk = h.sum() - t @ z
    return risk, h - t


def _squared_sigmoid(z: Floats, t: Floats) -> tuple[float, Floats]:
    """The risk for φ(u) = u², with u = σ(z)."""
    u = sigmoid(z)
    risk = float(u @ u - 2 * (u @ t))
    return risk, 2 * (u - t) * u * (1 - u)


def _binary_entropy(z: Floats, t: Floats) -> tuple[float, Floats]:
    """The risk for φ(u) = u log u + (1 − u) log(1 − u), with u = σ(z)."""
    risk = np.logaddexp(0, z).sum() - t @ z
    return risk, sigmoid(z) - t


GENERALISED_KL = Loss(_generalised_kl, curvature=_capped_exp)
SQUARED_SIGMOID = Loss(_squared_sigmoid, curvature=lambda z: 2 * (sigmoid(z) * sigmoid(-z)) ** 2)
BINARY_ENTROPY = Loss(_binary_entropy, curvature=lambda z: sigmoid(z) * sigmoid(-z))
