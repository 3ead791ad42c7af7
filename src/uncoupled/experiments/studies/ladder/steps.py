"""The steps from the replay to our Table 1. Each turns switches off, and they stay off."""

from typing import NamedTuple

METHODS = ("SVMRank", "RA", "TT")  # LR is the same at both ends.


class Step(NamedTuple):
    switches: tuple[str, ...]
    methods: tuple[str, ...]


STEPS = {
    "draws": Step(("authors_draws", "kde_subsample"), METHODS),
    "range": Step(("test_range",), METHODS),
    "line": Step(("least_squares_line",), ("RA",)),
    "lambda": Step(("small_lambda",), ("RA",)),
    "early stop": Step(("early_stop",), ("TT",)),
    "class scores": Step(("class_scores",), ("SVMRank",)),
    "argsort": Step(("argsort",), ("SVMRank",)),
    "solver": Step(("raw_svm",), ("SVMRank",)),
}
