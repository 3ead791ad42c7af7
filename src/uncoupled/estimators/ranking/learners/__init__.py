"""The learners of m(x), which is the part of an item's latent score that its features predict.

In each round of a fit, every item has a target and a weight, which sum up its verdicts. A weight of
1 is worth one exact label. A learner regresses the targets on the features. It also gives each item
a held-out prediction, made without that item's target, so that no verdict counts twice.

This module defines that interface. `ensemble` has the default learner, and the other modules have
its parts.
"""

from collections.abc import Callable
from typing import Literal

from uncoupled.arrays import Floats

Score = Callable[[Floats], Floats]
"""A fitted m. It maps rows of X to m(x), up to a shift and a scale."""

Stage = Literal["line", "first", "tune", "repeat", "last"]
"""The kind of round, which tells the default learner how much work to do.

- "line": the caller fits a ridge regression instead.
- "first": tune the kernel, and fit the ridge and one Gaussian process.
- "repeat": fit those two again, without tuning.
- "tune": tune the kernel again, and add the second Gaussian process.
- "last": fit every model, trees included. This round gives the final m.
"""

Learner = Callable[[Floats, Floats, Stage], tuple[Score, Floats]]
"""Maps (targets, weights, stage) to the fitted m and each item's held-out prediction.

The targets must have a weighted mean of 0.
"""

MeanFunction = Callable[[Floats, int], Learner]
"""Maps (X, seed) to the learner for those items. The most compared items must come first in X."""
