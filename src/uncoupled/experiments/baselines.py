"""An import path that config files use."""

from uncoupled.experiments.methods.rivals import LogisticRanking

__all__ = ["LogisticRanking"]
