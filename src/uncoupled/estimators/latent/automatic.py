"""The default model: nonlinear as far as there are comparisons to support it."""

from dataclasses import dataclass

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.accuracy import Accuracy
from uncoupled.estimators.latent.fitted import Fitted, Progress, Score
from uncoupled.estimators.latent.flexible import fit_flexible
from uncoupled.estimators.latent.graph import Graph
from uncoupled.estimators.latent.linear import fit_linear
from uncoupled.estimators.whitening import Whitening

MIN_ITEMS = 30  # With fewer, a nonlinear model's gain cannot be told from luck.
EDGES_PER_FEATURE = 15  # With this many, the two models count equally.
MAX_FEATURES = 25
NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class Mixture:
    scores: tuple[Score, Score]
    shares: Floats

    def __call__(self, X: Floats) -> Floats:
        return self.shares @ np.array([score(X) for score in self.scores])


def fit_automatic(
    X: Floats, whitening: Whitening, graph: Graph, rng: np.random.Generator, progress: Progress
) -> Fitted:
    """On few comparisons the choice among learners overfits, so there the linear model gets a share."""
    if len(graph.rows) < MIN_ITEMS:
        return fit_linear(X, whitening, graph, rng)
    flexible = fit_flexible(X, graph, None, rng, progress)
    support = len(graph) / (EDGES_PER_FEATURE * min(len(whitening.ridge), MAX_FEATURES))
    share = 1 / (1 + support**2)
    if share < NEGLIGIBLE:
        return flexible
    linear, shares = fit_linear(X, whitening, graph, rng), np.array([share, 1 - share])
    accuracy = Accuracy(*(shares @ np.array([linear.accuracy, flexible.accuracy])).tolist())
    return flexible._replace(
        score=Mixture((linear.score, flexible.score), shares),
        centres=share * linear.centres + (1 - share) * flexible.centres,
        doubt=share * linear.doubt + (1 - share) * flexible.doubt,
        accuracy=flexible.accuracy if np.isnan(accuracy.value) else accuracy,
    )
