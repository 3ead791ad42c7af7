"""Import paths that config files use."""

from uncoupled.experiments.methods.variants import ArgsortSVMRank, UpperRankMarginal

__all__ = ["ArgsortSVMRank", "UpperRankMarginal"]
