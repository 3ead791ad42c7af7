"""Gaussian process regression with a length scale for each feature, and leave-one-out
predictions."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dpotri, dtrtri
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from uncoupled.arrays import Floats

TUNING_ITEMS = 400
TUNING_STEPS = 12
EXACT_ITEMS = 1500
N_CENTRES = 400
AXIS_SCALE = 0.5
AXIS_NOISE = 0.2


class Kernel(NamedTuple):
    """Matérn 3/2 with variance 1, on features times `scales`. An item of weight w adds `noise` /
    w."""

    scales: Floats
    noise: float

    @classmethod
    def first_guess(cls, d: int) -> Self:
        return cls(np.full(d, 0.7 / np.sqrt(d)), 0.1)

    def distances(self, a: Floats, b: Floats) -> Floats:
        a, b = a * self.scales, b * self.scales
        squares = a @ (-2 * b.T)
        squares += (a**2).sum(axis=1)[:, None]
        squares += (b**2).sum(axis=1)
        return np.sqrt(np.abs(squares, out=squares), out=squares)

    def __call__(self, a: Floats, b: Floats) -> Floats:
        distances = self.distances(a, b)
        decay = np.exp(-distances)
        distances += 1
        distances *= decay
        return distances


class AxisKernel(Kernel):
    """exp(−L1 distance). At short distances, a sum over the features of effects of any shape."""

    @classmethod
    def beside(cls, tuned: Kernel, unexplained: float) -> Self:
        """From a tuned kernel and the share of variance that it leaves."""
        relevance = np.sqrt(tuned.scales)
        return cls(AXIS_SCALE * relevance / relevance.sum(), AXIS_NOISE * max(unexplained, 1e-3))

    def __call__(self, a: Floats, b: Floats) -> Floats:
        return np.exp(-cdist(a * self.scales, b * self.scales, "cityblock"))


@dataclass(frozen=True)
class KernelScore:
    kernel: Kernel
    centres: Floats
    coef: Floats

    def __call__(self, X: Floats) -> Floats:
        return self.kernel(X, self.centres) @ self.coef


def negative_log_evidence(
    logs: Floats, X: Floats, targets: Floats, weights: Floats, freedom: float
) -> tuple[float, Floats]:
    """With its gradient in `logs`, the log scales and then the log noise. The amplitude is profiled
    out.

    `freedom` is the prior sd of a log scale about the others.
    """
    kernel = Kernel(np.exp(logs[:-1]), np.exp(logs[-1]))
    distances = kernel.distances(X, X)
    decay = np.exp(-distances)
    root = cholesky(
        (1 + distances) * decay + np.diag(kernel.noise / weights), lower=True, check_finite=False
    )
    inverse = dpotri(root, lower=True)[0]
    inverse += np.tril(inverse, -1).T
    coef = inverse @ targets
    amplitude = targets @ coef / len(X) + 1e-12
    by_covariance = (inverse - np.outer(coef, coef / amplitude)) / 2
    by_noise = kernel.noise * (by_covariance.diagonal() / weights).sum()
    by_covariance *= decay
    by_scales = (
        2
        * kernel.scales**2
        * ((by_covariance @ X * X).sum(axis=0) - by_covariance.sum(axis=1) @ X**2)
    )
    spread = (logs[:-1] - logs[:-1].mean()) / freedom
    value = len(X) / 2 * np.log(amplitude) + np.log(root.diagonal()).sum() + spread @ spread / 2
    return value, np.append(by_scales + spread / freedom, by_noise)


def tune_kernel(
    start: Kernel, X: Floats, targets: Floats, weights: Floats, freedom: float
) -> Kernel:
    """Climb the evidence of the first few items."""
    logs = minimize(
        negative_log_evidence,
        np.log(np.append(*start)),
        args=(X[:TUNING_ITEMS], targets[:TUNING_ITEMS], weights[:TUNING_ITEMS], freedom),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-6, 3)] * X.shape[1] + [(-9, 4)],
        options={"maxfun": TUNING_STEPS, "ftol": 1e-4},
    ).x
    logs = np.round(logs * 16) / 16  # The search's rounding errors stop here.
    return Kernel(np.exp(logs[:-1]), float(np.exp(logs[-1])))


def fit_kernel(
    kernel: Kernel, X: Floats, targets: Floats, weights: Floats
) -> tuple[KernelScore, Floats]:
    """The posterior mean, and each item's when it is left out. On many items, by Nyström's
    approximation."""
    if len(X) <= EXACT_ITEMS:
        covariance = kernel(X, X)
        covariance[np.diag_indices(len(X))] += kernel.noise / weights
        root = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        inverse = dtrtri(root, lower=True, overwrite_c=True)[0]
        coef = inverse @ targets @ inverse
        return KernelScore(kernel, X, coef), targets - coef / np.einsum(
            "ij,ij->j", inverse, inverse
        )

    centres = X[:N_CENTRES]
    design = kernel(X, centres)
    design *= np.sqrt(weights)[:, None]
    gram = design.T @ design + kernel.noise * kernel(centres, centres)
    jitter = 1e-10 * gram.diagonal().max()  # Equal rows among the centres make the matrix singular.
    root = cholesky(gram + jitter * np.eye(len(gram)), lower=True)
    basis = solve_triangular(root, design.T, lower=True, overwrite_b=True, check_finite=False)
    projection = basis @ (np.sqrt(weights) * targets)
    residuals = targets - projection @ basis / np.sqrt(weights)
    leverages = np.einsum("ij,ij->j", basis, basis)
    coef = solve_triangular(root, projection, lower=True, trans="T")
    return KernelScore(kernel, centres, coef), targets - residuals / (1 - leverages)
