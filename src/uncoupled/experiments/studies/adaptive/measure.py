"""Spending a budget of comparisons in rounds, with a simulated judge who answers only what is asked.

`params`:

- `budgets`: the numbers of comparisons at which chosen and random pairs are compared.
- `rounds`: the batches in which a budget is spent. The first is the protocol's random draw.
- `side_seeds`: the seeds below this also run the other conditions, and `more_random`.
- `more_random`: further numbers of random pairs, to find how many would match the chosen ones.
- `flip`: the share of verdicts that the careless judge reverses.
"""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.protocol.judges import comparisons_for, flip_pairs
from uncoupled.experiments.protocol.scoring import build
from uncoupled.experiments.protocol.trial import stream, train_test_rows
from uncoupled.experiments.studies.case import Case

EXACT, FLIPPED, NO_FEATURES, COIN_FLIPS = "exact", "flipped", "no features", "coin flips"
Row = dict[str, Any]


class _Fit(NamedTuple):
    pairs: Indices
    model: Any
    warned: bool
    """That it may be no better than chance."""


def measure(case: Case) -> Iterator[Row]:
    budgets, params = case.params["budgets"], case.params
    with_sides = case.seed < params["side_seeds"]
    for label in case.methods:
        exact = _Survey(case, label, EXACT)
        for budget in budgets:
            yield from (exact.row(fit, "chosen", budget) for fit in exact.rounds(budget))
        firsts = (budget // params["rounds"] for budget in budgets)
        for n_pairs in sorted({*budgets, *firsts, *params["more_random"] * with_sides}):
            yield exact.row(exact.random(n_pairs), "random", n_pairs)
        if not with_sides:
            continue
        for condition, flip in (FLIPPED, params["flip"]), (NO_FEATURES, 0), (COIN_FLIPS, 0.5):
            survey = _Survey(case, label, condition, flip)
            budget = min(budgets) if condition == COIN_FLIPS else max(budgets)
            *_, last = survey.rounds(budget)
            yield survey.row(last, "chosen", budget)
            if condition != COIN_FLIPS:
                yield survey.row(survey.random(budget), "random", budget)


class _Survey:
    """One split under one condition. A fit sees the features, the verdicts and the sorted targets."""

    def __init__(self, case: Case, label: str, condition: str, flip: float = 0.0) -> None:
        self._case, self._label, self._condition, self._flip = case, label, condition, flip
        train, test = train_test_rows(len(case.y), case.protocol["test_share"], case.seed)
        X = case.X[:, :0] if condition == NO_FEATURES else case.X
        self._X, self._X_test, self._y, self._y_test = X[train], X[test], case.y[train], case.y[test]
        self._random: dict[int, _Fit] = {}

    def random(self, n_pairs: int) -> _Fit:
        """On the protocol's own draws. A first round also serves as a random budget, and is fitted once."""
        if n_pairs not in self._random:
            pairs = comparisons_for(self._y, {"n_pairs": n_pairs, "flip": self._flip}, self._case.seed)
            self._random[n_pairs] = self._fit(pairs)
        return self._random[n_pairs]

    def rounds(self, budget: int) -> Iterator[_Fit]:
        """The fit after each round."""
        rounds, rng = self._case.params["rounds"], stream(self._case.seed, "rounds")
        first, *later = (budget * np.arange(1, rounds + 1) // rounds).tolist()
        yield (fit := self.random(first))
        for total in later:
            with warnings.catch_warnings(action="ignore"):  # A tiny dataset can run out of new pairs.
                asked = fit.model.suggest_pairs(total - len(fit.pairs), random_state=rng)
            pairs = np.vstack([fit.pairs, self._answers(asked, rng)])
            yield (fit := self._fit(pairs))

    def _answers(self, pairs: Indices, rng: np.random.Generator) -> Indices:
        """Of equal targets the left one wins, and the sides are random."""
        verdicts = np.where(self._y[pairs[:, :1]] >= self._y[pairs[:, 1:]], pairs, pairs[:, ::-1])
        return flip_pairs(verdicts, self._flip, rng)

    def _fit(self, pairs: Indices) -> _Fit:
        model = build(self._case.methods[self._label], self._case.seed)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model.fit(self._X, comparisons=pairs, marginal=np.sort(self._y))
        return _Fit(pairs, model, any("no better than chance" in str(warning.message) for warning in caught))

    def row(self, fit: _Fit, design: str, budget: int) -> Row:
        model, y, y_test, coverage = fit.model, self._y, self._y_test, self._case.protocol["coverage"]
        with warnings.catch_warnings(action="ignore"):  # A test row may lie far from the fitted ones.
            predictions = model.predict(self._X_test)
            intervals = model.predict_interval(self._X_test, coverage)
        estimates = model.estimate_items()
        return {
            "method": self._label,
            "setting": f"{self._condition}, {design}, {len(fit.pairs)} of {budget}",
            "condition": self._condition,
            "design": design,
            "budget": budget,
            "n_pairs": len(fit.pairs),
            "mse": np.mean((predictions - y_test) ** 2),
            "item_mse": np.mean((estimates - y) ** 2),
            "coverage": _share_inside(y_test, intervals),
            "item_coverage": _share_inside(y, model.item_intervals(coverage)),
            "accuracy": model.accuracy_,
            "test_accuracy": _accuracy(predictions, y_test, self._flip),
            "flip": self._flip,
            "flip_rate": model.flip_rate_,
            "warned": fit.warned,
            "spread": np.sqrt(np.mean((estimates - y.mean()) ** 2)) / y.std(),
            "tie_chance": np.sum((np.unique(y, return_counts=True)[1] / len(y)) ** 2),
        }


def _share_inside(y: Floats, intervals: Floats) -> float:
    return float(np.mean((intervals[:, 0] <= y) & (y <= intervals[:, 1])))


def _accuracy(predictions: Floats, y: Floats, flip: float) -> float:
    """The share of this judge's verdicts on all pairs of test rows that the predictions get right."""
    agreement = sum(np.sign(predictions - p) @ np.sign(y - t) for p, t in zip(predictions, y, strict=True))
    return float(0.5 + (0.5 - flip) * agreement / (len(y) * (len(y) - 1)))
