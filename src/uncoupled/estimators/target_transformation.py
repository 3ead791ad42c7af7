"""TT, the paper's target transformation."""

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.bregman import BINARY_ENTROPY, SQUARED_SIGMOID, pseudo_targets, sigmoid
from uncoupled.estimators.paper_method import PaperMethod
from uncoupled.estimators.solvers import minimise_risk
from uncoupled.estimators.whitening import Whitening
from uncoupled.marginals.base import Marginal

LOSSES = {"squared": SQUARED_SIGMOID, "entropy": BINARY_ENTROPY}


class TargetTransformation(PaperMethod):
    """Regress the target's rank F(Y) on x, and predict h(x) = F⁻¹(σ(θᵀa)) (Xu et al., 2019).

    Parameters
    ----------
    alpha : float
        Ridge penalty on the coefficients of the standardised features, added to the mean risk.
    loss : "squared" or "entropy"
        φ(u) = u², as in the paper's experiments; or binary entropy, which makes the risk convex.
    tol : float
        The solver stops when the gradient's norm, in whitened coordinates, is under this.
    max_iter : int

    Attributes
    ----------
    coef_, intercept_ : the linear score, in the features' units
    marginal_, n_comparisons_, n_iter_
    """

    def __init__(
        self, *, alpha: float = 0.0, loss: str = "squared", tol: float = 1e-6, max_iter: int = 200
    ) -> None:
        self.alpha = alpha
        self.loss = loss
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, X: Floats, comparisons: Comparisons, marginal: Marginal) -> str | None:
        whitening = Whitening(X)

        # F(Y) is uniform, for which RA's approximation is exact with c₁ = 1 and c₂ = 0.
        targets = pseudo_targets(comparisons, len(X), w1=1 / 2, w2=0, lam=1 / 2)
        theta, self.n_iter_, failure = minimise_risk(
            X, targets, whitening, LOSSES[self.loss], self.alpha, self.tol, self.max_iter
        )
        self.intercept_, self.coef_ = whitening.on_features(theta)
        return failure

    def _predict(self, X: Floats) -> Floats:
        ranks = sigmoid(X @ self.coef_ + self.intercept_)
        return self.marginal_._value_at_rank(ranks)

    def _check_parameters(self) -> None:
        self._check_choice("loss", LOSSES)
        self._check_number("alpha", 0)
        self._check_number("tol", 0)
        self._check_number("max_iter", 1)
