"""The models for m(x), and what the fitting loop asks of them."""

from collections.abc import Callable
from typing import Literal

from uncoupled.arrays import Floats

Score = Callable[[Floats], Floats]
"""Rows of X ↦ m(x), up to a shift and a scale."""

Stage = Literal["line", "first", "tune", "repeat", "last"]
"""Whether a round fits only a line, makes a rough or a full tuning, only refits, or gives the final
m."""

Learner = Callable[[Floats, Floats, Stage], tuple[Score, Floats]]
"""Targets with a weighted mean of 0, weights and a stage ↦ a fit, and each item's held-out
prediction."""

MeanFunction = Callable[[Floats, int], Learner]
"""The items' features, the most compared first, and a seed ↦ their learner."""
