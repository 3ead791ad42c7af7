"""The models for m(x). Each is a function from the items' features and a seed to a learner for each round."""

from collections.abc import Callable

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.means.ensemble import supervised_ensemble
from uncoupled.estimators.latent.means.stacking import Learner

MeanFunction = Callable[[Floats, int], list[Learner]]

__all__ = ["MeanFunction", "supervised_ensemble"]
