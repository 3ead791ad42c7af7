"""RA, the paper's risk approximation, is a regression on a risk that needs no labels.

The risk of a model needs labels only for the term E[Y φ′(h(X))]. Lemma 1 of the paper says that
comparisons give two similar terms: for any function g,

    E[g(X⁺)] = 2 E[F(Y) g(X)]    and    E[g(X⁻)] = 2 E[(1 − F(Y)) g(X)],

where F is the target's CDF, X⁺ is the winner of a random pair, and X⁻ is the loser. So a fit takes
three steps, which follow Appendix A.1:

1. It approximates y by c₁F(y) + c₂(1 − F(y)), in `rank_line`.
2. It sets w₁ = c₁/2 and w₂ = c₂/2, and chooses λ.
3. It minimises the risk, which is equation (1) of `bregman`.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_regressor

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.bregman import GENERALISED_KL, pseudo_targets
from uncoupled.estimators.paper_method import PaperMethod
from uncoupled.estimators.rank_line import l1_line, least_squares_line
from uncoupled.estimators.solvers import Solution, least_squares, minimise_risk
from uncoupled.estimators.whitening import Whitening
from uncoupled.marginals.base import Marginal

LINE_FITS = {"l1": l1_line, "least_squares": least_squares_line}


class RiskApproximation(PaperMethod):
    """Risk approximation (RA): regression on a risk that comparisons can estimate.

    RA approximates the target y by the line c₁F(y) + c₂(1 − F(y)), where F is the marginal's CDF.
    Comparisons can then take the place of the labels in the risk. The line is exact only for a
    uniform target. For any other, RA keeps a bias, however many comparisons it has.

    The defaults follow the appendix of Xu et al. (2019). The authors' released code is
    ``RiskApproximation(line="least_squares", tail=0, n_grid=1000, lam="released")``.

    Parameters
    ----------
    regressor : scikit-learn regressor, optional
        The model h, in place of a linear one. A copy of it is fitted to one pseudo-target for each
        item, whose squared error is the paper's risk plus a constant. Pseudo-targets are noisy, so
        it needs more regularisation than labels would. ``alpha`` and ``loss`` must then keep their
        defaults.
    alpha : float, default=0.0
        The ridge penalty. ``alpha`` times the squared norm of the standardised features'
        coefficients is added to the mean loss.
    loss : {"squared", "kl"}, default="squared"
        "squared" is φ(h) = h² with a linear h, which takes one linear solve. "kl" is the
        generalised Kullback-Leibler loss φ(h) = h log h − h, for positive targets, where h is the
        exponential of a linear score. That risk is divided by w₁ + w₂, so that ``alpha`` has no
        units.
    lam : {"sum", "released", "optimal"} or float, default="sum"
        The paper's λ, which changes the variance of the estimated risk and not its mean. "sum" is
        w₁ + w₂. "released" is that times n_U / (n_U + 2 n_R), for n_U items and n_R comparisons.
        "optimal" fits twice, the second time with the λ at which the first fit's risk varies least.
    line : {"l1", "least_squares"}, default="l1"
        Whether c₁ and c₂ minimise the line's absolute error or its squared error. Either is
        weighted by the marginal's density.
    tail : float, default=0.01
        The line is fitted between the ``tail`` and the ``1 - tail`` quantile of the marginal.
    n_grid : int, default=1001
        The line is fitted on this many evenly spaced targets. A sample or a discrete distribution
        ignores ``tail`` and ``n_grid``, and uses its own values at up to 4,096 quantiles.
    tol : float, default=1e-6
        For ``loss="kl"``, BFGS stops when the gradient's norm in whitened coordinates is under
        this.
    max_iter : int, default=200
        If BFGS has not stopped after this many iterations, ``fit`` warns.

    Attributes
    ----------
    coef_ : ndarray, shape (n_features,)
        The coefficients of the linear score, in the features' own units. With a ``regressor``,
        there is neither this nor ``intercept_``.
    intercept_ : float
        The intercept of the linear score.
    regressor_ : scikit-learn regressor or None
        The fitted copy of ``regressor``.
    w1_ : float
        The paper's w₁, which is c₁/2.
    w2_ : float
        The paper's w₂, which is c₂/2.
    lam_ : float
        The λ that the fit used.
    marginal_ : Marginal
        The target's distribution.
    n_comparisons_ : int
        The number of comparisons that the fit used.
    n_iter_ : int
        The number of iterations that the solver took.

    Examples
    --------
    >>> import numpy as np
    >>> from uncoupled import RiskApproximation
    >>> rng = np.random.default_rng(0)
    >>> X = rng.uniform(size=(500, 1))
    >>> y = 10 + 20 * X[:, 0]
    >>> pairs = rng.integers(500, size=(20_000, 2))
    >>> first_wins = y[pairs[:, 0]] > y[pairs[:, 1]]
    >>> pairs = np.where(first_wins[:, None], pairs, pairs[:, ::-1])
    >>> model = RiskApproximation().fit(X, comparisons=pairs, marginal=np.sort(y))
    >>> model.predict([[0.25], [0.75]]).round()
    array([15., 25.])
    """

    def __init__(
        self,
        *,
        regressor: Any = None,
        alpha: float = 0.0,
        loss: str = "squared",
        lam: str | float = "sum",
        line: str = "l1",
        tail: float = 0.01,
        n_grid: int = 1001,
        tol: float = 1e-6,
        max_iter: int = 200,
    ) -> None:
        self.regressor = regressor
        self.alpha = alpha
        self.loss = loss
        self.lam = lam
        self.line = line
        self.tail = tail
        self.n_grid = n_grid
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, X: Floats, comparisons: Comparisons, marginal: Marginal) -> str | None:
        if self.loss == "kl" and marginal.ppf(0.001) < 0:
            raise ValueError(
                "loss='kl' needs positive targets, but the marginal has negative ones."
            )

        # Step 1: approximate the target by a line in its rank.
        y, probabilities = marginal._nodes(self.tail, int(self.n_grid))
        c1, c2 = LINE_FITS[self.line](marginal.cdf(y), y, probabilities)

        # Step 2: set the constants of the risk.
        self.w1_ = c1 / 2
        self.w2_ = c2 / 2
        self.lam_ = self._choose_lambda(X, comparisons)

        # Step 3: minimise the risk.
        return self._minimise_risk(X, comparisons, self.lam_)

    def _choose_lambda(self, X: Floats, comparisons: Comparisons) -> float:
        if not isinstance(self.lam, str):
            return float(self.lam)
        weight_sum = self.w1_ + self.w2_
        if self.lam == "released":
            n_items = len(X)
            n_comparisons = comparisons.weights.sum()
            return weight_sum * (n_items / (n_items + 2 * n_comparisons))
        if self.lam == "optimal":
            self._minimise_risk(X, comparisons, weight_sum)
            # For both losses, φ′(h) is affine in the score, so the score gives the same λ.
            return least_variance_lambda(self._score(X), comparisons, self.w1_, self.w2_)
        return weight_sum

    def _minimise_risk(self, X: Floats, comparisons: Comparisons, lam: float) -> str | None:
        """Fit h to the pseudo-targets. If the solver did not converge, return why."""
        targets = pseudo_targets(comparisons, len(X), self.w1_, self.w2_, lam)
        if self.regressor is not None:
            self._fit_regressor(X, targets)
            return None

        whitening = Whitening(X, targets)
        if self.loss == "squared":
            solution = least_squares(targets, whitening, self.alpha)
        else:
            solution = self._solve_kl(X, targets, whitening)
        self.regressor_ = None
        self.intercept_, self.coef_ = whitening.on_features(solution.theta)
        self.n_iter_ = solution.n_iter
        return solution.failure

    def _fit_regressor(self, X: Floats, targets: Floats) -> None:
        self.regressor_ = clone(self.regressor).fit(self._with_column_names(X), targets)
        self.n_iter_ = 1
        # An earlier, linear fit may have left these.
        self.__dict__.pop("coef_", None)
        self.__dict__.pop("intercept_", None)

    def _solve_kl(self, X: Floats, targets: Floats, whitening: Whitening) -> Solution:
        """Solve in units of the mean target, where θ = 0 is a good start and `tol` has no units."""
        mean = self.w1_ + self.w2_
        if mean <= 0:
            raise ValueError(
                "loss='kl' needs w₁ + w₂ > 0, but the target is too skewed: use 'squared'."
            )
        solution = minimise_risk(
            X, targets / mean, whitening, GENERALISED_KL, self.alpha, self.tol, self.max_iter
        )
        solution.theta[0] += np.log(mean)  # The intercept restores the target's units.
        return solution

    def _predict(self, X: Floats) -> Floats:
        scores = self._score(X)
        if self.loss == "kl":
            return np.exp(np.minimum(scores, 700))  # A larger score would overflow.
        return scores

    def _score(self, X: Floats) -> Floats:
        """The model's output before the link: h for the squared loss, and log h for KL."""
        if self.regressor_ is None:
            return X @ self.coef_ + self.intercept_
        return np.asarray(self.regressor_.predict(self._with_column_names(X)), dtype=float)

    def _with_column_names(self, X: Floats) -> Floats | pd.DataFrame:
        """Restore the names of X's columns, since a regressor may pick columns by name."""
        if hasattr(self, "feature_names_in_"):
            return pd.DataFrame(X, columns=self.feature_names_in_)
        return X

    def _check_parameters(self) -> None:
        self._check_choice("loss", ("squared", "kl"))
        self._check_choice("line", LINE_FITS)
        if isinstance(self.lam, str):
            self._check_choice("lam", ("sum", "released", "optimal"))
        else:
            self._check_number("lam", -np.finfo(float).max)
        self._check_number("alpha", 0)
        self._check_number("tail", 0, 0.5)
        self._check_number("n_grid", 3)
        self._check_number("tol", 0)
        self._check_number("max_iter", 1)
        if self.regressor is None:
            return
        if not (isinstance(self.regressor, BaseEstimator) and is_regressor(self.regressor)):
            raise ValueError(
                f"regressor must be a scikit-learn regressor or None, not {self.regressor!r}."
            )
        if self.alpha or self.loss != "squared":
            raise ValueError(
                "alpha and loss apply to the linear model only. Set the regressor's own instead."
            )


def least_variance_lambda(slopes: Floats, comparisons: Comparisons, w1: float, w2: float) -> float:
    """The λ at which the estimated risk varies least, for items whose φ′(h) are the `slopes`.

    With σ±² = Var φ′(h(X^±)), and with C the covariance between the two sides of a pair,

        λ = 2 [w₁(σ₊² + C) + w₂(σ₋² + C)] / (σ₊² + σ₋² + 2C).

    This is Theorem 1 of the paper, except that the theorem leaves C out.
    """
    winners, losers, weights = comparisons.outcomes()
    matrix = np.cov(slopes[winners], slopes[losers], aweights=weights, ddof=0)
    var_plus, var_minus = matrix.diagonal()
    # C = (E φ′(h(X⁺)) − E φ′(h(X)))², so a negative estimate is noise. It could send λ anywhere.
    covariance = max(matrix[0, 1], 0)
    total = var_plus + var_minus + 2 * covariance
    if total <= 1e-20 * np.abs(slopes).max() ** 2:
        return w1 + w2  # λ does not change the variance.
    return float(2 * (w1 * (var_plus + covariance) + w2 * (var_minus + covariance)) / total)
