"""Known faults, rebuilt on purpose to see which printed figures they explain. Not for use."""

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats
from uncoupled.estimators.svm_rank import SVMRank
from uncoupled.marginals.empirical import EmpiricalMarginal


class ArgsortSVMRank(SVMRank):
    """SVMRank with argsort(score), the inverse permutation, for the rank. It shuffles the predictions."""

    def predict(self, X: ArrayLike) -> Floats:
        scores = self._score(self._check_predict_input(X))
        return self.marginal_.ppf((np.argsort(scores, kind="stable") + 0.5) / len(scores))


class UpperRankMarginal(EmpiricalMarginal):
    """The appendix's F̂(y) = P(Y ≤ y), for which Lemma 1 fails on tied targets."""

    def cdf(self, y: ArrayLike) -> Floats:
        return np.searchsorted(self.sample, np.asarray(y), "right") / len(self.sample)
