"""What each way of fitting the latent model returns."""

from collections.abc import Callable
from typing import NamedTuple

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.accuracy import Accuracy
from uncoupled.estimators.latent.propagation import Judges

Score = Callable[[Floats], Floats]
Progress = Callable[[float, str], object]


class Fitted(NamedTuple):
    score: Score
    """Rows of X ↦ m(x)."""
    centres: Floats
    """m for each fitted row. A flexible model's is out of fold, so that no comparison counts twice."""
    doubt: float
    """The variance of m's own error, where the noise does not already include it."""
    judges: Judges
    accuracy: Accuracy
    n_iter: int
