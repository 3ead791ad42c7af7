"""SVMRank is the ranking baseline of the paper's experiments."""

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.paper_method import PaperMethod
from uncoupled.estimators.solvers import Objective, Solution, bfgs
from uncoupled.estimators.whitening import Whitening
from uncoupled.marginals.base import Marginal

# Standardised scores are rounded to this many decimals, so that rounding error cannot break a tie.
SCORE_DECIMALS = 7


class SVMRank(PaperMethod):
    """Rank the items with a linear SVM, and map each rank through the marginal.

    The SVM minimises ½‖θ‖² + C Σ max(0, 1 − θᵀ(x⁺ − x⁻))², where x⁺ and x⁻ are the whitened
    features of each comparison's winner and loser. The prediction is the marginal's quantile at
    the score's mid-rank among the fitted rows.

    The predictions are as spread out as the targets, even if the score ranks poorly.
    `ShrunkRanker` corrects that.

    Parameters
    ----------
    C : float, default=1.0
        The price of a violated margin. The margin is measured in whitened features, so ``C`` has
        no units.
    alpha : float, default=0.0
        A further ridge penalty. ``alpha`` times the squared norm of the standardised features'
        coefficients is added to the mean loss.
    tol : float, default=1e-7
        The solver, BFGS, stops when the gradient's norm in whitened coordinates is under this.
    max_iter : int, default=500
        If the solver has not stopped after this many iterations, ``fit`` warns.

    Attributes
    ----------
    coef_ : ndarray, shape (n_features,)
        The coefficients of the linear score, in the features' own units.
    intercept_ : float
        The intercept of the linear score.
    marginal_ : Marginal
        The target's distribution.
    n_comparisons_ : int
        The number of comparisons that the fit used.
    n_iter_ : int
        The number of iterations that the solver took.

    Examples
    --------
    >>> from uncoupled import SVMRank
    >>> X = [[1.0], [2.0], [3.0]]
    >>> model = SVMRank().fit(X, comparisons=[[1, 0], [2, 1]], marginal=[50, 10, 20])
    >>> model.predict(X).round()
    array([10., 20., 50.])
    """

    def __init__(
        self, *, C: float = 1.0, alpha: float = 0.0, tol: float = 1e-7, max_iter: int = 500
    ) -> None:
        self.C = C
        self.alpha = alpha
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, X: Floats, comparisons: Comparisons, marginal: Marginal) -> str | None:
        whitening = Whitening(X)
        solution = self._solve(X, comparisons, whitening)
        # Differences of scores cannot fix an intercept, so the mean score is set to 0.
        self.intercept_, self.coef_ = whitening.on_features(np.append(0, solution.theta))
        self.n_iter_ = solution.n_iter

        # In whitened coordinates, the norm of θ is the scores' standard deviation.
        self._score_sd = np.linalg.norm(solution.theta) or 1.0
        self._scores, counts = np.unique(self._score(X), return_counts=True)
        self._ranks = (np.cumsum(counts) - counts / 2) / len(X)
        return solution.failure

    def _solve(self, X: Floats, comparisons: Comparisons, whitening: Whitening) -> Solution:
        """Minimise the SVM's objective, divided by C times the number of comparisons."""
        start = np.zeros(len(whitening.ridge))
        if start.size == 0:  # Every column is constant.
            return Solution(start, n_iter=0)
        winners, losers, weights = comparisons.outcomes()
        compared, positions = np.unique([winners, losers], return_inverse=True)
        items = whitening.transform(X[compared])
        winners, losers = positions.reshape(2, -1)
        penalty = 1 / (2 * self.C * weights.sum()) + self.alpha * whitening.ridge
        objective = _squared_hinge(items, winners, losers, weights / weights.sum(), penalty)
        return bfgs(objective, start, np.diag(1 + 2 * penalty), self.tol, self.max_iter)

    def _predict(self, X: Floats) -> Floats:
        ranks = np.interp(self._score(X), self._scores, self._ranks)
        return self.marginal_._value_at_rank(ranks)

    def _score(self, X: Floats) -> Floats:
        """The linear score, in standard deviations of the fitted rows' scores."""
        scores: Floats = (X @ self.coef_ + self.intercept_) / self._score_sd
        return scores.round(SCORE_DECIMALS)

    def _check_parameters(self) -> None:
        self._check_number("C", 1e-12)
        self._check_number("alpha", 0)
        self._check_number("tol", 0)
        self._check_number("max_iter", 1)


def _squared_hinge(
    items: Floats, winners: Indices, losers: Indices, shares: Floats, penalty: Floats
) -> Objective:
    """The objective Σ shares · max(0, 1 − θᵀ(x⁺ − x⁻))² + Σ penalty · θ².

    It scores each item once, so that it never holds a row of features for each pair.
    """

    def objective(theta: Floats) -> tuple[float, Floats]:
        scores = items @ theta
        slack = np.maximum(1 - scores[winners] + scores[losers], 0)
        weighted_slack = shares * slack
        slack_as_loser = np.bincount(losers, weighted_slack, len(items))
        slack_as_winner = np.bincount(winners, weighted_slack, len(items))
        value = float(weighted_slack @ slack + penalty @ theta**2)
        gradient = 2 * ((slack_as_loser - slack_as_winner) @ items + penalty * theta)
        return value, gradient

    return objective
