"""Regression without labels, from pairwise comparisons and the target's distribution.

Each estimator is fitted with ``fit(X, comparisons=..., marginal=...)``. ``X`` holds the items'
features, the comparisons say which item of a pair has the larger target, and the marginal is the
distribution of the target. No estimator needs to know which target belongs to which item.

`RiskApproximation`, `TargetTransformation` and `SVMRank` are the methods of Xu, Honda, Niu and
Sugiyama (2019), "Uncoupled Regression from Pairwise Comparison Data". `CalibratedRanking` also
allows for judges who err, and gives intervals.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uncoupled.comparisons import Comparisons
    from uncoupled.estimators.calibrated_ranking import CalibratedRanking
    from uncoupled.estimators.ranking.saved.model import SavedModel, load_model
    from uncoupled.estimators.risk_approximation import RiskApproximation
    from uncoupled.estimators.shrunk_ranker import ShrunkRanker
    from uncoupled.estimators.svm_rank import SVMRank
    from uncoupled.estimators.target_transformation import TargetTransformation
    from uncoupled.files.comparisons import read_comparisons
    from uncoupled.marginals.base import Marginal
    from uncoupled.marginals.brackets import BracketMarginal
    from uncoupled.marginals.empirical import EmpiricalMarginal
    from uncoupled.marginals.kde import KDEMarginal
    from uncoupled.marginals.percentiles import PercentileMarginal
    from uncoupled.scoring import comparison_scorer

__version__ = "0.1.0"

__all__ = [
    "BracketMarginal",
    "CalibratedRanking",
    "Comparisons",
    "EmpiricalMarginal",
    "KDEMarginal",
    "Marginal",
    "PercentileMarginal",
    "RiskApproximation",
    "SVMRank",
    "SavedModel",
    "ShrunkRanker",
    "TargetTransformation",
    "comparison_scorer",
    "load_model",
    "read_comparisons",
]

# The module that defines each name. It is imported on first use, because scikit-learn takes seconds
# to import, and most steps of the workflow do not need it.
_HOMES = {
    "BracketMarginal": "marginals.brackets",
    "CalibratedRanking": "estimators.calibrated_ranking",
    "Comparisons": "comparisons",
    "EmpiricalMarginal": "marginals.empirical",
    "KDEMarginal": "marginals.kde",
    "Marginal": "marginals.base",
    "PercentileMarginal": "marginals.percentiles",
    "RiskApproximation": "estimators.risk_approximation",
    "SVMRank": "estimators.svm_rank",
    "SavedModel": "estimators.ranking.saved.model",
    "ShrunkRanker": "estimators.shrunk_ranker",
    "TargetTransformation": "estimators.target_transformation",
    "comparison_scorer": "scoring",
    "load_model": "estimators.ranking.saved.model",
    "read_comparisons": "files.comparisons",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'uncoupled' has no attribute {name!r}")
    return getattr(import_module(f"uncoupled.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
