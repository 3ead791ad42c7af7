"""Find coordinates in which the features have mean 0 and identity covariance.

Fitting in these coordinates makes an estimator independent of the features' units and origin, and
of redundant columns. X may be large, so it is read in blocks of rows and never copied whole.
"""

from collections.abc import Iterator

import numpy as np

from uncoupled.arrays import Floats, finite_numbers

BLOCK_BYTES = 1 << 19  # A block of this size stays in the cache between its uses.
MIN_BLOCK_ROWS = 1024
# An eigenvalue of the correlation matrix under this share of the largest is rounding error.
COLLINEAR = 1e-11
# So is a standard deviation under this share of its column's mean.
CONSTANT = 1e-15


class Whitening:
    """The map from x to (x − mean) @ basis, which drops constant and collinear directions.

    A linear score in these coordinates is θᵀa, where a = (1, whitened x).

    Parameters
    ----------
    X : ndarray, shape (n_rows, n_features)
        The rows whose mean and covariance define the map.
    targets : ndarray, shape (n_rows,), optional
        With them, the same pass over X also gives `covariances`, which is all that least squares
        needs.

    Attributes
    ----------
    mean : ndarray, shape (n_features,)
        The mean of each column.
    basis : ndarray, shape (n_features, rank)
        Each column gives one whitened coordinate.
    ridge : ndarray, shape (rank,)
        For whitened coefficients θ, `ridge @ θ**2` is the squared norm of the coefficients of the
        standardised features.
    covariances : ndarray, shape (rank,)
        The covariance of each whitened coordinate with the `targets`, or zeros without them.
    """

    def __init__(self, X: Floats, targets: Floats | None = None) -> None:
        n_rows = len(X)
        with np.errstate(invalid="ignore", over="ignore"):
            self._shift = _shift_towards_zero(X)
            sums, products, target_products = self._sum_over_blocks(X, targets)
        if not np.isfinite(products).all():
            finite_numbers(X, "X")  # If the cause is a NaN, this raises the better message.
            raise ValueError("X has values too large to square: rescale its columns.")

        self._shifted_mean = sums / n_rows
        self.mean = self._shift + self._shifted_mean
        covariance = products / n_rows - np.outer(self._shifted_mean, self._shifted_mean)
        self.basis, self.ridge = _whitening_basis(covariance, self.mean)
        self.covariances = target_products @ self.basis / n_rows

    def _sum_over_blocks(self, X: Floats, targets: Floats | None) -> tuple[Floats, Floats, Floats]:
        """Σ x, Σ x xᵀ and Σ (t − mean t) x, over the shifted rows x and their targets t."""
        n_features = X.shape[1]
        sums = np.zeros(n_features)
        products = np.zeros((n_features, n_features))
        target_products = np.zeros(n_features)
        target_mean = 0.0 if targets is None else targets.mean()
        for rows, block in self.blocks(X):
            products += block.T @ block
            sums += np.ones(len(block)) @ block  # This is faster than block.sum(axis=0).
            if targets is not None:
                target_products += (targets[rows] - target_mean) @ block
        return sums, products, target_products

    def transform(self, X: Floats) -> Floats:
        """The whitened coordinates of each row."""
        return (X - self.mean) @ self.basis

    def blocks(self, X: Floats) -> Iterator[tuple[slice, Floats]]:
        """Yield each run of rows, as its slice of X and its values.

        A column that lies so far from zero that sums of it would lose digits is shifted towards
        zero. `on_blocks` and `from_blocks` allow for that shift.
        """
        size = max(BLOCK_BYTES // (8 * X.shape[1]), MIN_BLOCK_ROWS)
        is_shifted = self._shift.any()
        for start in range(0, len(X), size):
            rows = slice(start, start + size)
            block = X[rows] - self._shift if is_shifted else X[rows]
            yield rows, block

    def on_blocks(self, theta: Floats) -> tuple[float, Floats]:
        """The intercept and coefficients that give θᵀa from a row of a block."""
        coef = self.basis @ theta[1:]
        return theta[0] - self._shifted_mean @ coef, coef

    def from_blocks(self, total: float, products: Floats) -> Floats:
        """Σ rᵢaᵢ for any numbers rᵢ, from `total` = Σ rᵢ and the blocks' `products` = Σ rᵢxᵢ."""
        centred_products = products - total * self._shifted_mean
        return np.append(total, centred_products @ self.basis)

    def on_features(self, theta: Floats) -> tuple[float, Floats]:
        """The intercept and coefficients that give θᵀa from a row in the features' own units."""
        coef = self.basis @ theta[1:]
        return float(theta[0] - self.mean @ coef), coef


def _whitening_basis(covariance: Floats, mean: Floats) -> tuple[Floats, Floats]:
    """`Whitening.basis` and `Whitening.ridge`, from the principal axes of the correlations."""
    sd = np.sqrt(np.maximum(covariance.diagonal(), 0))
    varies = sd > CONSTANT * np.abs(mean)
    inverse_sd = np.divide(1, sd, out=np.zeros(len(sd)), where=varies)
    correlation = covariance * inverse_sd * inverse_sd[:, None]
    variances, axes = np.linalg.eigh(correlation)
    kept = variances > COLLINEAR * variances.max()
    ridge = 1 / variances[kept]
    basis = inverse_sd[:, None] * axes[:, kept] * np.sqrt(ridge)
    return basis, ridge


def _shift_towards_zero(X: Floats) -> Floats:
    """A typical value of each column that lies far from zero, and 0 for any other column.

    It is one of the column's own values, so that subtracting it makes a constant column exactly 0.
    """
    stride = max(len(X) // 64, 1)
    sample = np.sort(X[::stride], axis=0)
    median = sample[len(sample) // 2]
    spread = sample[-1] - sample[0]
    return np.where(np.abs(median) > 4 * spread, median, 0.0)
