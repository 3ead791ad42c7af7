"""A small regression problem that the estimators' tests share."""

from typing import NamedTuple

import numpy as np

from uncoupled.experiments.protocol.pairs import draw_pairs


class Problem(NamedTuple):
    """The fitted rows, their targets (used only as the marginal), their pairs, and new rows."""

    X: np.ndarray
    y: np.ndarray
    pairs: np.ndarray
    new: np.ndarray

    def fit(self, model):
        return model.fit(self.X, comparisons=self.pairs, marginal=self.y)

    def predict(self, model):
        return self.fit(model).predict(self.new)

    def with_features(self, change):
        return self._replace(X=change(self.X), new=change(self.new))


def problem(seed=0, n=200, d=3, n_pairs=1500):
    """Correlated features away from the origin, and a positive, skewed target."""
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(n + 40, d))
    X = latent @ (np.eye(d) + 0.3 * rng.normal(size=(d, d))) + rng.normal(size=d)
    y = np.exp(1 + 0.4 * latent[:n].sum(axis=1) / np.sqrt(d) + 0.15 * rng.normal(size=n))
    return Problem(X[:n], y, draw_pairs(y, n_pairs, rng), X[n:])


def with_intercept(X):
    return np.column_stack([np.ones(len(X)), X])
