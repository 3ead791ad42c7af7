"""The strongest rival: a kernel ranker, boosted trees and extra trees, blended."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.preprocessing import QuantileTransformer, StandardScaler

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.methods.rivals import ScoreRanker

# These were chosen on synthetic data, and on seeds 100 to 104 of the paper's nine datasets.
# The prior sds of the parts of a score, in log odds:
LINEAR_SD = 3.0
KERNEL_SD = 40.0
ITEM_SD = 7.0

KERNEL_GAMMA = 0.3
N_LANDMARKS = 150
HALF_WEIGHT_COUNT = 3  # An item with this many comparisons counts half as much as one with many.
MAX_DEVIATION = 4  # In sds. A feature is clipped there, so that no outlier rules the fit.
FEATURE_SHARE = 0.5  # Of the features, for each split of a tree.
N_TREES = 20


class RankBlend(ScoreRanker):
    """A nonlinear ranker, made of standard parts.

    1. A linear pairwise-logistic ranker, with a Bradley–Terry effect for each item, scores the
       compared items. A small forest on those scores says how much each feature matters.
    2. The ranker is fitted again, with an RBF kernel that weighs the features by that.
    3. Boosted trees are fitted to its scores of the items, and averaged with it.
    4. Extra trees are fitted to what that average leaves of the items' scores.

    It is meant to be wrapped in `ShrunkRanker`, whose folds average its small forests.

    Parameters
    ----------
    random_state : int
        It draws the kernel's landmarks and the trees.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _fit_score(self, X: Floats, winners: Indices, losers: Indices, weights: Floats) -> None:
        self.scaler_ = StandardScaler().fit(X)
        self.quantiles_ = QuantileTransformer(n_quantiles=min(100, len(X)), subsample=None).fit(X)
        compared, positions = np.unique([winners, losers], return_inverse=True)
        pairs = positions.reshape(2, -1)
        counts = np.bincount(pairs.ravel(), np.tile(weights, 2))
        item_weights = counts / (counts + HALF_WEIGHT_COUNT)
        columns = self._columns(X[compared])

        # The steps are numbered as in the class's docstring.
        self.linear_coef_, linear_scores = pairwise_logistic(LINEAR_SD * columns, pairs, weights)
        self._fit_kernel(columns, linear_scores, item_weights)  # Step 1.
        basis = self._basis(columns)
        self.kernel_coef_, item_scores = pairwise_logistic(basis, pairs, weights)  # Step 2.
        tree_inputs = self._tree_inputs(columns)
        self.boosting_ = self._boosted_trees().fit(tree_inputs, item_scores)  # Step 3.
        residuals = item_scores - self._average(basis, tree_inputs)
        self.forest_ = self._extra_trees(n_estimators=N_TREES, min_samples_leaf=1)
        self.forest_.fit(tree_inputs, residuals, item_weights)  # Step 4.

    def _fit_kernel(self, columns: Floats, item_scores: Floats, item_weights: Floats) -> None:
        """Scale each feature by its importance in a small forest, and draw the landmarks."""
        features = _halfway(columns)
        forest = self._extra_trees(n_estimators=10, min_samples_leaf=5)
        forest.fit(features, item_scores, item_weights)
        self.feature_scales_ = np.sqrt(forest.feature_importances_)
        self.kernel_ = Nystroem(
            gamma=KERNEL_GAMMA,
            n_components=min(N_LANDMARKS, len(features)),
            random_state=self.random_state,
        )
        self.kernel_.fit(features * self.feature_scales_)

    def _score(self, X: Floats) -> Floats:
        columns = self._columns(X)
        tree_inputs = self._tree_inputs(columns)
        return self._average(self._basis(columns), tree_inputs) + self.forest_.predict(tree_inputs)

    def _columns(self, X: Floats) -> Floats:
        """The standardised values of the features, and then their standardised ranks."""
        values = np.clip(self.scaler_.transform(X), -MAX_DEVIATION, MAX_DEVIATION)
        ranks = (self.quantiles_.transform(X) - 0.5) * np.sqrt(12)
        return np.hstack([values, ranks])

    def _basis(self, columns: Floats) -> Floats:
        """The linear and kernel terms, scaled so that their coefficients are standard normal."""
        kernel_features = self.kernel_.transform(_halfway(columns) * self.feature_scales_)
        return np.hstack([LINEAR_SD * columns, KERNEL_SD * kernel_features])

    def _tree_inputs(self, columns: Floats) -> Floats:
        """The features and the linear score, as trees need many splits to follow a slanted line."""
        return np.column_stack([_halfway(columns), columns @ self.linear_coef_])

    def _average(self, basis: Floats, tree_inputs: Floats) -> Floats:
        """The mean of the kernel ranker's score and the boosted trees'."""
        return (basis @ self.kernel_coef_ + self.boosting_.predict(tree_inputs)) / 2

    def _boosted_trees(self) -> HistGradientBoostingRegressor:
        return HistGradientBoostingRegressor(
            max_iter=60,
            learning_rate=0.15,
            max_leaf_nodes=12,
            min_samples_leaf=10,
            max_features=FEATURE_SHARE,
            max_bins=63,
            early_stopping=False,
            random_state=self.random_state,
        )

    def _extra_trees(self, n_estimators: int, min_samples_leaf: int) -> ExtraTreesRegressor:
        return ExtraTreesRegressor(
            n_estimators,
            min_samples_leaf=min_samples_leaf,
            max_features=FEATURE_SHARE,
            random_state=self.random_state,
        )


def _halfway(columns: Floats) -> Floats:
    """Halfway between each feature's values and its ranks, which spreads out a skewed one."""
    values, ranks = np.hsplit(columns, 2)
    return (values + ranks) / 2


def pairwise_logistic(basis: Floats, pairs: Indices, weights: Floats) -> tuple[Floats, Floats]:
    """Fit Bradley–Terry scores that are a linear function of the basis, plus each item's effect.

    The fit is the posterior's mode. The coefficients are standard normal under the prior, and the
    effects have the sd `ITEM_SD`.

    Parameters
    ----------
    basis : (n_items, d) array
    pairs : (2, n_pairs) array
        The winners' positions, and the losers'.
    weights : (n_pairs,) array

    Returns
    -------
    coefficients : (d,) array
    scores : (n_items,) array
        With the items' effects.
    """
    n_items, d = basis.shape
    winners, losers = pairs

    def scores_at(parameters: Floats) -> Floats:
        return basis @ parameters[:d] + ITEM_SD * parameters[d:]

    def objective(parameters: Floats) -> tuple[float, Floats]:
        scores = scores_at(parameters)
        deficits = scores[losers] - scores[winners]
        loss = weights @ np.logaddexp(0, deficits) + parameters @ parameters / 2
        # The derivatives of the loss, by each pair's deficit and then by each item's score.
        by_pair = weights * expit(deficits)
        slopes = np.bincount(losers, by_pair, n_items) - np.bincount(winners, by_pair, n_items)
        return loss, np.append(slopes @ basis, ITEM_SD * slopes) + parameters

    options = {"maxiter": 100, "ftol": 1e-6}
    start = np.zeros(d + n_items)
    mode = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    return mode[:d], scores_at(mode)
