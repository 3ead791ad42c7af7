"""RA, the paper's risk approximation."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.base import UncoupledRegressor
from uncoupled.estimators.bregman import GENERALISED_KL, pseudo_targets
from uncoupled.estimators.rank_line import l1_line, least_squares_line
from uncoupled.estimators.solvers import least_squares, minimise_risk
from uncoupled.estimators.whitening import Whitening

LINE_FITS = {"l1": l1_line, "least_squares": least_squares_line}


class RiskApproximation(UncoupledRegressor):
    """Linear regression on a risk that comparisons can estimate (Xu et al., 2019).

    Approximating y by c₁F(y) + c₂(1 − F(y)) lets Lemma 1 replace the labels with comparisons. The defaults
    are the appendix's recipe. The authors' released code is
    `RiskApproximation(line="least_squares", tail=0, n_grid=1000, lam="released")`.

    Parameters
    ----------
    alpha : float
        Ridge penalty on the coefficients of the standardised features, added to the mean risk.
    loss : "squared" or "kl"
        φ(t) = t² with a linear h; or generalised KL with h = exp(θᵀa), for positive targets.
    lam : "sum", "released", "optimal" or float
        λ: w₁ + w₂; that times n_U / (n_U + 2 n_R); the one of least variance, by a pilot fit; or as given.
    line : "l1" or "least_squares"
        How c₁ and c₂ are fitted.
    tail, n_grid : float, int
        They are fitted on `n_grid` points from the `tail` to the `1 − tail` quantile. An empirical marginal
        uses its sample instead.
    tol, max_iter : float, int
        When the solver for `loss="kl"` stops.

    Attributes
    ----------
    coef_, intercept_ : the linear score, in the features' units
    w1_, w2_, lam_ : the paper's w₁ = c₁/2, w₂ = c₂/2 and λ
    marginal_, n_iter_
    """

    def __init__(
        self,
        *,
        alpha: float = 0.0,
        loss: str = "squared",
        lam: str | float = "sum",
        line: str = "l1",
        tail: float = 0.01,
        n_grid: int = 1001,
        tol: float = 1e-6,
        max_iter: int = 200,
    ) -> None:
        self.alpha = alpha
        self.loss = loss
        self.lam = lam
        self.line = line
        self.tail = tail
        self.n_grid = n_grid
        self.tol = tol
        self.max_iter = max_iter

    def fit(
        self, X: ArrayLike, y: None = None, *, comparisons: Comparisons | ArrayLike, marginal: Any
    ) -> Self:
        """Fit to (n, d) features, pairs of row positions (larger first) and the target's distribution."""
        self._check_parameters()
        rows, comparisons, marginal = self._check_fit_input(X, comparisons, marginal)
        if self.loss == "kl" and marginal.ppf(0.001) < 0:
            raise ValueError("loss='kl' needs positive targets, but the marginal has negative ones.")

        nodes, density = marginal._nodes(self.tail, int(self.n_grid))
        c1, c2 = LINE_FITS[self.line](marginal.cdf(nodes), nodes, density)
        self.w1_, self.w2_ = c1 / 2, c2 / 2
        self.lam_ = self.w1_ + self.w2_ if isinstance(self.lam, str) else float(self.lam)
        if self.lam == "released":
            self.lam_ *= len(rows) / (len(rows) + 2 * comparisons.weights.sum())
        elif self.lam == "optimal":
            self._solve(rows, comparisons)
            # For both losses, φ′(h) is affine in the pilot's score.
            self.lam_ = least_variance_lambda(rows @ self.coef_, comparisons, self.w1_, self.w2_)

        failure = self._solve(rows, comparisons)
        self.marginal_ = marginal
        if failure:
            self._warn_not_converged(failure)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        scores = self._check_predict_input(X) @ self.coef_ + self.intercept_
        return np.exp(np.minimum(scores, 700)) if self.loss == "kl" else scores

    def _solve(self, X: Floats, comparisons: Comparisons) -> str | None:
        """Set the coefficients for the current λ. If the solver did not converge, return why."""
        targets = pseudo_targets(comparisons, len(X), self.w1_, self.w2_, self.lam_)
        whitening = Whitening(X, targets)
        if self.loss == "squared":
            theta, self.n_iter_, failure = least_squares(targets, whitening, self.alpha)
        else:
            mean = self.w1_ + self.w2_  # In units of the mean, θ = 0 is a good start and `tol` is unit-free.
            if mean <= 0:
                raise ValueError("loss='kl' needs w₁ + w₂ > 0, but the target is too skewed: use 'squared'.")
            theta, self.n_iter_, failure = minimise_risk(
                X, targets / mean, whitening, GENERALISED_KL, self.alpha, self.tol, self.max_iter
            )
            theta[0] += np.log(mean)
        self.intercept_, self.coef_ = whitening.on_features(theta)
        return failure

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


def least_variance_lambda(slopes: Floats, comparisons: Comparisons, w1: float, w2: float) -> float:
    """Theorem 1's λ for items with φ′(h) = `slopes`, with the covariance C that the theorem leaves out."""
    winners, losers, weights = comparisons.outcomes()
    (var_plus, c), (_, var_minus) = np.cov(slopes[winners], slopes[losers], aweights=weights, ddof=0)
    c = max(
        c, 0
    )  # C = (E φ′(h(X⁺)) − E φ′(h(X)))², so a negative estimate is noise, and could send λ anywhere.
    total = var_plus + var_minus + 2 * c
    if total <= 1e-20 * np.abs(slopes).max() ** 2:
        return w1 + w2  # λ does not change the variance.
    return float(2 * (w1 * (var_plus + c) + w2 * (var_minus + c)) / total)
