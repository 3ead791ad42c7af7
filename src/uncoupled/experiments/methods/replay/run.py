"""The measures `replay` and `ladder`, which fit the paper's four methods under the switches."""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.svm import LinearSVC

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.bregman import pseudo_targets
from uncoupled.estimators.rank_line import l1_line
from uncoupled.estimators.svm_rank import SVMRank
from uncoupled.estimators.target_transformation import TargetTransformation
from uncoupled.experiments.common import Record
from uncoupled.experiments.methods.replay.draws import Draws, authors_draws, our_draws
from uncoupled.experiments.methods.replay.marginal import GridKDE
from uncoupled.experiments.methods.replay.switches import AS_PRINTED, STEPS, Switches
from uncoupled.experiments.protocol.case import Case
from uncoupled.experiments.protocol.metrics import mse
from uncoupled.experiments.protocol.trial import train_test_rows
from uncoupled.experiments.settings.model import PROTOCOL, Protocol


def replay(case: Case) -> Iterator[Record]:
    """Yield a row of the runs for each method, computed as the authors did."""
    fits = Replay(case.X, case.y, case.seed, case.protocol)
    for method in case.methods:
        yield fits.score(method, AS_PRINTED[case.dataset]) | {"setting": PROTOCOL}


def ladder(case: Case) -> Iterator[Record]:
    """Yield a row for each step from the replay to our Table 1, and each method that it changes."""
    fits = Replay(case.X, case.y, case.seed, case.protocol)
    switches = AS_PRINTED[case.dataset]
    for name, step in STEPS.items():
        switches = switches._replace(**dict.fromkeys(step.switches, False))
        for method in case.methods:
            if method in step.methods:
                yield fits.score(method, switches) | {"setting": name}


class Fit(NamedTuple):
    """A method's predictions for the test rows, and whether its solver converged."""

    predictions: Floats
    converged: bool = True


class LinearSVM(NamedTuple):
    """A fitted classifier of the difference between a pair's features."""

    coef: Floats
    intercept: float
    converged: bool


class Replay:
    """One seed's split of a dataset, on which the methods are fitted under any switches.

    The draws, the KDE and the SVM are slow, so they are shared by the switches that agree on them.
    """

    def __init__(self, X: Floats, y: Floats, seed: int, protocol: Protocol) -> None:
        train, test = train_test_rows(len(y), protocol.test_share, seed)
        self.X = X[train]
        self.y = y[train]
        self.X_test = X[test]
        self.y_test = y[test]
        self.seed = seed
        self.protocol = protocol
        self._cached_draws = cache(self._draw)
        self._cached_kde = cache(self._make_kde)
        self._cached_svm = cache(self._fit_svm)

    def score(self, method: str, switches: Switches) -> Record:
        """Fit a method, and return its row of the runs."""
        fit = self.fit(method, switches)
        return {
            "method": method,
            "n_pairs": self.protocol.n_pairs,
            "mse": mse(self.y_test, fit.predictions),
            "converged": fit.converged,
        }

    def fit(self, method: str, switches: Switches) -> Fit:
        """Fit the method that has this label in the paper's Table 1."""
        fitters = {"LR": self._lr, "SVMRank": self._svm_rank, "RA": self._ra, "TT": self._tt}
        return fitters[method](switches)

    def _lr(self, switches: Switches) -> Fit:
        return Fit(LinearRegression().fit(self.X, self.y).predict(self.X_test))

    def _ra(self, switches: Switches) -> Fit:
        pairs = self._draws(switches).pairs
        marginal = self._marginal(switches)
        # The line y ≈ c₁ F(y) + c₂ (1 − F(y)), where F is the marginal's CDF.
        if switches.least_squares_line:
            slope, c2 = np.polyfit(marginal.cdf, marginal.grid, 1, w=np.sqrt(marginal.density))
            c1 = c2 + slope
        else:
            c1, c2 = l1_line(marginal.cdf, marginal.grid, marginal.density)
        lam = (c1 + c2) / 2
        if switches.small_lambda:
            lam *= len(self.X) / (len(self.X) + 2 * len(pairs))
        targets = pseudo_targets(Comparisons(pairs), len(self.X), w1=c1 / 2, w2=c2 / 2, lam=lam)
        return Fit(LinearRegression().fit(self.X, targets).predict(self.X_test))

    def _tt(self, switches: Switches) -> Fit:
        draws = self._draws(switches)
        if switches.early_stop:
            intercept, coef, converged = _default_bfgs(self.X, Comparisons(draws.pairs))
        else:
            model = TargetTransformation()
            converged = self._fit_library_model(model, draws)
            intercept = model.intercept_
            coef = model.coef_
        levels = expit(intercept + self.X_test @ coef)
        return Fit(self._marginal(switches).ppf(levels), converged)

    def _svm_rank(self, switches: Switches) -> Fit:
        svm = self._cached_svm(self._draws(switches), switches.raw_svm)
        ranks = _ranks(np.vstack([self.X_test, self.X]), svm, switches)
        test_ranks = ranks[: len(self.X_test)]
        levels = (test_ranks + 1) / (len(ranks) + 1)
        return Fit(self._marginal(switches).ppf(levels), svm.converged)

    def _draws(self, switches: Switches) -> Draws:
        return self._cached_draws(switches.authors_draws, switches.kde_subsample)

    def _marginal(self, switches: Switches) -> GridKDE:
        return self._cached_kde(self._draws(switches), switches.test_range)

    def _draw(self, as_authors: bool, kde_subsample: bool) -> Draws:
        if as_authors:
            return authors_draws(self.y, self.seed, self.protocol, kde_subsample=kde_subsample)
        return our_draws(self.y, self.seed, self.protocol)

    def _make_kde(self, draws: Draws, test_range: bool) -> GridKDE:
        labels = np.append(self.y, self.y_test) if test_range else self.y
        return GridKDE(draws.sample, draws.bandwidth, labels.min(), labels.max())

    def _fit_svm(self, draws: Draws, raw_svm: bool) -> LinearSVM:
        if not raw_svm:
            model = SVMRank()
            converged = self._fit_library_model(model, draws)
            return LinearSVM(model.coef_, 0.0, converged)
        winners, losers = draws.pairs.T
        differences = self.X[winners] - self.X[losers]
        both_orders = np.vstack([differences, -differences])
        first_won = np.repeat([1, 0], len(differences))
        svm = LinearSVC(loss="hinge", random_state=self.seed)
        converged = _fit_and_check(svm, both_orders, first_won)
        return LinearSVM(svm.coef_.ravel(), svm.intercept_.item(), converged)

    def _fit_library_model(self, model: Any, draws: Draws) -> bool:
        """Fit one of the library's estimators, and return whether it converged."""
        return _fit_and_check(model, self.X, comparisons=draws.pairs, marginal=draws.sample)


def _ranks(X: Floats, svm: LinearSVM, switches: Switches) -> Indices:
    """The rank of each row's score, from 0, or what the authors took for it."""
    # Column by column, since BLAS breaks the ties of duplicate rows differently on each CPU.
    scores = sum(weight * column for weight, column in zip(svm.coef, X.T, strict=True))
    if switches.class_scores:
        # The order within a class is an artefact of the sort. For int8, NumPy sorts as in 2019.
        classes = np.array(scores + svm.intercept > 0, dtype=np.int8)
        order = np.argsort(classes, kind="quicksort")
    else:
        order = np.argsort(scores, kind="stable")
    return order if switches.argsort else np.argsort(order)


def _default_bfgs(X: Floats, comparisons: Comparisons) -> tuple[float, Floats, bool]:
    """TT's intercept and coefficients, and whether SciPy takes them for a minimum."""
    design = np.column_stack([np.ones(len(X)), X])
    targets = pseudo_targets(comparisons, len(X), w1=1 / 2, w2=0, lam=1 / 2)

    def risk_and_gradient(theta: Floats) -> tuple[float, Floats]:
        u = expit(design @ theta)
        risk = np.mean(u**2 - 2 * targets * u)
        gradient = 2 * ((u - targets) * u * (1 - u)) @ design / len(design)
        return risk, gradient

    result = minimize(risk_and_gradient, np.zeros(design.shape[1]), jac=True, method="BFGS")
    theta = result.x
    return theta[0], theta[1:], bool(result.success)


def _fit_and_check(model: Any, *arguments: Any, **keywords: Any) -> bool:
    """Fit a model, and return whether it did so without a ConvergenceWarning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model.fit(*arguments, **keywords)
    return all(warning.category is not ConvergenceWarning for warning in caught)
