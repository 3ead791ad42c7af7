"""TT, the paper's target transformation, is a regression on the target's rank.

TT regresses the target's rank F(Y) in place of the target. The rank is uniform, so RA's line is
exact for it, with c₁ = 1 and c₂ = 0. TT therefore minimises equation (1) of `bregman` with w₁ = ½,
w₂ = 0 and λ = ½, and maps the predicted rank back to a target through F⁻¹.
"""

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.bregman import BINARY_ENTROPY, SQUARED_SIGMOID, pseudo_targets, sigmoid
from uncoupled.estimators.paper_method import PaperMethod
from uncoupled.estimators.solvers import minimise_risk
from uncoupled.estimators.whitening import Whitening
from uncoupled.marginals.base import Marginal

LOSSES = {"squared": SQUARED_SIGMOID, "entropy": BINARY_ENTROPY}


class TargetTransformation(PaperMethod):
    """Target transformation (TT): predict the target's rank, and map it through the marginal.

    The predicted rank is u = σ(z), where σ is the logistic function and z is a linear score. The
    prediction is the marginal's quantile F⁻¹(u), after u is clipped to [0.001, 0.999]. The method
    is that of Xu et al. (2019).

    With few comparisons, the risk can have its infimum at infinity. ``fit`` then warns, and any
    ``alpha`` above 0 cures it.

    Parameters
    ----------
    alpha : float, default=0.0
        The ridge penalty. ``alpha`` times the squared norm of the standardised features'
        coefficients is added to the mean loss.
    loss : {"squared", "entropy"}, default="squared"
        "squared" is φ(u) = u², as in the paper's experiments. Its risk is not convex, and the
        descent starts with all coefficients at 0. "entropy" is
        φ(u) = u log u + (1 − u) log(1 − u), whose risk is convex.
    tol : float, default=1e-6
        The solver, BFGS, stops when the gradient's norm in whitened coordinates is under this.
    max_iter : int, default=200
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
    >>> import numpy as np
    >>> from uncoupled import TargetTransformation
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 1))
    >>> y = 20 + 5 * X[:, 0]
    >>> pairs = rng.integers(500, size=(20_000, 2))
    >>> first_wins = y[pairs[:, 0]] > y[pairs[:, 1]]
    >>> pairs = np.where(first_wins[:, None], pairs, pairs[:, ::-1])
    >>> model = TargetTransformation().fit(X, comparisons=pairs, marginal=np.sort(y))
    >>> model.predict([[-1.0], [1.0]]).round()
    array([15., 25.])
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
        targets = pseudo_targets(comparisons, len(X), w1=1 / 2, w2=0, lam=1 / 2)
        solution = minimise_risk(
            X, targets, whitening, LOSSES[self.loss], self.alpha, self.tol, self.max_iter
        )
        self.intercept_, self.coef_ = whitening.on_features(solution.theta)
        self.n_iter_ = solution.n_iter
        return solution.failure

    def _predict(self, X: Floats) -> Floats:
        ranks = sigmoid(X @ self.coef_ + self.intercept_)
        return self.marginal_._value_at_rank(ranks)

    def _check_parameters(self) -> None:
        self._check_choice("loss", LOSSES)
        self._check_number("alpha", 0)
        self._check_number("tol", 0)
        self._check_number("max_iter", 1)
