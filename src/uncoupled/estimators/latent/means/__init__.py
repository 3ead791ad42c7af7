"""The models for m(x). Each gives a learner for each round, from the features, a number of rounds and a seed."""

from collections.abc import Callable

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.means.ensemble import supervised_ensemble
from uncoupled.estimators.latent.means.stacking import Learner

MeanFunction = Callable[[Floats, int, int], list[Learner]]

__all__ = ["MeanFunction", "supervised_ensemble"]
