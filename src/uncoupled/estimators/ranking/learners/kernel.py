"""Gaussian process regression, with a scale for each feature and leave-one-out predictions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dpotri, dtrtri
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from uncoupled.arrays import Floats

# An exact fit takes a time that is cubic in the number of items. These limits bound it.
MAX_EXACT_ITEMS = 1500
N_CENTRES = 400  # Of Nyström's approximation, which serves for more items.
TUNING_ITEMS = 400
TUNING_EVALUATIONS = 12

LOG_SCALE_BOUNDS = (-6, 3)
LOG_NOISE_BOUNDS = (-9, 4)
LOG_STEP = 1 / 16  # Tuned values are rounded to this, so that machines agree on them.


@dataclass(frozen=True)
class Kernel:
    """A covariance function with variance 1, of the features times `scales`.

    The target of an item with weight w has a further variance of `noise` / w.
    """

    scales: Floats
    noise: float

    def __call__(self, a: Floats, b: Floats) -> Floats:
        """The covariance of each row of `a` with each row of `b`."""
        raise NotImplementedError


class MaternKernel(Kernel):
    """The Matérn 3/2 kernel, (1 + r) exp(−r) at a Euclidean distance r."""

    @classmethod
    def initial(cls, n_features: int) -> Self:
        """Where tuning starts: two random rows of standardised features are about 1 apart."""
        return cls(scales=np.full(n_features, 0.7 / np.sqrt(n_features)), noise=0.1)

    @classmethod
    def from_logs(cls, logs: Floats) -> Self:
        """The inverse of `logs`."""
        return cls(scales=np.exp(logs[:-1]), noise=float(np.exp(logs[-1])))

    def logs(self) -> Floats:
        """The parameters as they are tuned: the log scales, and then the log noise."""
        return np.log(np.append(self.scales, self.noise))

    def distances(self, a: Floats, b: Floats) -> Floats:
        """The distance r from each row of `a` to each row of `b`."""
        a = a * self.scales
        b = b * self.scales
        squares = a @ (-2 * b.T)
        squares += (a**2).sum(axis=1)[:, None]
        squares += (b**2).sum(axis=1)
        np.abs(squares, out=squares)  # Rounding can make a square negative.
        return np.sqrt(squares, out=squares)

    def __call__(self, a: Floats, b: Floats) -> Floats:
        """The covariance of each row of `a` with each row of `b`."""
        distances = self.distances(a, b)
        covariance = np.exp(-distances)
        distances += 1  # In place, since the array is large.
        covariance *= distances
        return covariance


class LaplacianKernel(Kernel):
    """The kernel exp(−L1 distance).

    At short distances it is a sum over the features, so it suits additive effects of any shape.
    """

    @classmethod
    def from_tuned(cls, tuned: MaternKernel, unexplained: float) -> Self:
        """Derive the parameters from a tuned kernel and the share of variance that it leaves.

        The scales sum to only 0.5, which keeps the distances short. This rough kernel takes most of
        the unexplained variance for signal, and a fifth of it for noise.
        """
        relevance = np.sqrt(tuned.scales)
        return cls(scales=0.5 * relevance / relevance.sum(), noise=0.2 * max(unexplained, 1e-3))

    def __call__(self, a: Floats, b: Floats) -> Floats:
        """The covariance of each row of `a` with each row of `b`."""
        return np.exp(-cdist(a * self.scales, b * self.scales, "cityblock"))


@dataclass(frozen=True)
class KernelScore:
    """A posterior mean, which is a weighted sum of kernels around `centres`."""

    kernel: Kernel
    centres: Floats
    coef: Floats

    def __call__(self, X: Floats) -> Floats:
        """Score each row of X."""
        return self.kernel(X, self.centres) @ self.coef


def tune_kernel(
    start: MaternKernel, X: Floats, targets: Floats, weights: Floats, prior_sd: float
) -> MaternKernel:
    """Take a few steps from `start` toward the parameters that best explain the first items."""
    first = slice(TUNING_ITEMS)
    result = minimize(
        negative_log_posterior,
        start.logs(),
        args=(X[first], targets[first], weights[first], prior_sd),
        jac=True,
        method="L-BFGS-B",
        bounds=[LOG_SCALE_BOUNDS] * X.shape[1] + [LOG_NOISE_BOUNDS],
        options={"maxfun": TUNING_EVALUATIONS, "ftol": 1e-4},
    )
    return MaternKernel.from_logs(np.round(result.x / LOG_STEP) * LOG_STEP)


def negative_log_posterior(
    logs: Floats, X: Floats, targets: Floats, weights: Floats, prior_sd: float
) -> tuple[float, Floats]:
    """The loss that tuning minimises, and its gradient, at the given `MaternKernel.logs`.

    The prior on each log scale is normal about the mean of them all, with an sd of `prior_sd`.
    """
    loss, gradient = _negative_log_evidence(MaternKernel.from_logs(logs), X, targets, weights)
    log_scales = logs[:-1]
    deviations = (log_scales - log_scales.mean()) / prior_sd
    gradient[:-1] += deviations / prior_sd
    return loss + deviations @ deviations / 2, gradient


def _negative_log_evidence(
    kernel: MaternKernel, X: Floats, targets: Floats, weights: Floats
) -> tuple[float, Floats]:
    """Minus the log marginal likelihood, and its gradient in the kernel's `logs`.

    The covariance K is multiplied by the amplitude that fits best, which is a = yᵀK⁻¹y / n. Up to a
    constant, that leaves (n log a + log det K) / 2.
    """
    distances = kernel.distances(X, X)
    decay = np.exp(-distances)
    covariance = (1 + distances) * decay + np.diag(kernel.noise / weights)
    root = cholesky(covariance, lower=True, check_finite=False)
    precision, _ = dpotri(root, lower=True)
    precision += np.tril(precision, -1).T  # LAPACK fills only the lower triangle.
    coef = precision @ targets
    amplitude = targets @ coef / len(X) + 1e-12
    loss = len(X) / 2 * np.log(amplitude) + np.log(root.diagonal()).sum()

    d_covariance = (precision - np.outer(coef, coef / amplitude)) / 2
    d_log_noise = kernel.noise * (d_covariance.diagonal() / weights).sum()
    # The derivative of k(a, b) in a log scale is −exp(−r) scale² (a − b)². The square is expanded,
    # so that no array needs an entry for each pair and feature.
    d_covariance *= decay
    cross_terms = (d_covariance @ X * X).sum(axis=0)
    square_terms = d_covariance.sum(axis=1) @ X**2
    d_log_scales = 2 * kernel.scales**2 * (cross_terms - square_terms)
    return loss, np.append(d_log_scales, d_log_noise)


def fit_kernel(
    kernel: Kernel, X: Floats, targets: Floats, weights: Floats
) -> tuple[KernelScore, Floats]:
    """Return the posterior mean, and each item's leave-one-out prediction."""
    fit = _fit_exact if len(X) <= MAX_EXACT_ITEMS else _fit_nystrom
    return fit(kernel, X, targets, weights)


def _fit_exact(
    kernel: Kernel, X: Floats, targets: Floats, weights: Floats
) -> tuple[KernelScore, Floats]:
    """Use every item as a centre. Item i's leave-one-out error is (K⁻¹y)ᵢ / (K⁻¹)ᵢᵢ."""
    covariance = kernel(X, X)
    covariance[np.diag_indices(len(X))] += kernel.noise / weights
    # The transpose is the same matrix in Fortran's order, which LAPACK can overwrite.
    root = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    inverse_root, _ = dtrtri(root, lower=True, overwrite_c=True)
    coef = inverse_root @ targets @ inverse_root
    precision_diagonal = np.einsum("ij,ij->j", inverse_root, inverse_root)
    return KernelScore(kernel, X, coef), targets - coef / precision_diagonal


def _fit_nystrom(
    kernel: Kernel, X: Floats, targets: Floats, weights: Floats
) -> tuple[KernelScore, Floats]:
    """Regress all targets on kernels around the first items, which are the most compared."""
    centres = X[:N_CENTRES]
    root_weights = np.sqrt(weights)
    design = kernel(X, centres)
    design *= root_weights[:, None]
    gram = design.T @ design + kernel.noise * kernel(centres, centres)
    jitter = 1e-10 * gram.diagonal().max()  # Equal rows among the centres make the matrix singular.
    root = cholesky(gram + jitter * np.eye(len(gram)), lower=True)

    whitened = solve_triangular(root, design.T, lower=True, overwrite_b=True, check_finite=False)
    projection = whitened @ (root_weights * targets)
    coef = solve_triangular(root, projection, lower=True, trans="T")
    residuals = targets - projection @ whitened / root_weights
    leverages = np.einsum("ij,ij->j", whitened, whitened)
    return KernelScore(kernel, centres, coef), targets - residuals / (1 - leverages)
