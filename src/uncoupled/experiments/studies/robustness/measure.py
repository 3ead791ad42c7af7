"""Fitting each method to one scenario's surveys, and holding what it claims against the truth."""

import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import RidgeCV

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.experiments.common import Config
from uncoupled.experiments.protocol.scoring import build
from uncoupled.experiments.protocol.trial import stream
from uncoupled.experiments.studies.case import Case
from uncoupled.experiments.studies.robustness.scenarios import SCENARIOS
from uncoupled.experiments.studies.robustness.surveys import WILD_VALUE, Items, Population, World, judge
from uncoupled.scoring import accuracy_of

SIZES = {"n_items": 300, "n_fresh": 1000, "n_known": 30}


class Survey(NamedTuple):
    items: Items
    comparisons: Comparisons
    known: Indices
    """The rows whose true values the fit is given."""
    fresh: Items
    fresh_comparisons: Comparisons
    """By the same judges. Without features there are no fresh items, only fresh verdicts on the old ones."""


def measure(case: Case) -> Iterator[Config]:
    scenario, coverage = SCENARIOS[case.dataset], case.protocol["coverage"]
    for setting, world in scenario.worlds.items():
        survey = draw_survey(world, case.seed, **SIZES | case.params)
        # The methods differ only in their use of the features.
        for label in list(case.methods)[: None if world.shows_features else 1]:
            with warnings.catch_warnings(record=True, action="always") as caught:
                row = assess(build(case.methods[label], case.seed), survey, coverage)
            named = scenario.cause and any(re.search(scenario.cause, str(w.message)) for w in caught)
            yield {"method": label, "setting": setting, **row, "warned": bool(caught), "named": bool(named)}


def draw_survey(world: World, seed: int, n_items: int, n_fresh: int, n_known: int) -> Survey:
    """Worlds that differ in one respect share their other draws."""
    population = Population(world, n_items, stream(seed, "population"))
    items = population.items(n_items, stream(seed, "items"))
    if world.wild_cell:
        items.X[0, np.abs(population.weights).argmax()] = WILD_VALUE
    fresh = population.items(n_fresh, stream(seed, "fresh items")) if world.shows_features else items
    return Survey(
        items,
        judge(world, items, stream(seed, "verdicts")),
        np.arange(n_known if world.validity < 1 else 0),
        fresh,
        judge(world, fresh, stream(seed, "fresh verdicts")),
    )


def assess(model: Any, survey: Survey, coverage: float) -> Config:
    items, fresh, known = survey.items, survey.fresh, survey.known
    given = {"comparisons": survey.comparisons, "marginal": np.sort(items.y)}
    has_features = items.X.shape[1] > 0

    # Accuracy is agreement with the judges, so it is taken before any known values correct them.
    model.fit(items.X, **given)
    predicted = model.predict(fresh.X) if has_features else model.estimate_items()
    row = {"accuracy": model.accuracy_, "fresh_accuracy": accuracy_of(predicted, survey.fresh_comparisons)}

    others = np.setdiff1d(np.arange(len(items.y)), known)
    if len(known):
        row |= _errors("alone", model.estimate_items()[others], predicted, survey, others)
        ridge = RidgeCV(alphas=np.logspace(-2, 4, 13)) if has_features else DummyRegressor()
        ridge.fit(items.X[known], items.y[known])
        row |= _errors("ridge", ridge.predict(items.X[others]), ridge.predict(fresh.X), survey, others)
        model.fit(items.X, **given, known=dict(zip(known.tolist(), items.y[known], strict=True)))
        predicted = model.predict(fresh.X) if has_features else model.estimate_items()
        row["validity"] = model.validity_

    row |= _errors("fit", model.estimate_items()[others], predicted, survey, others)
    row["items_coverage"] = covered(model.item_intervals(coverage)[others], items.y[others])
    if has_features:
        row["new_coverage"] = covered(model.predict_interval(fresh.X, coverage), fresh.y)
    return row


def covered(intervals: Floats, truth: Floats) -> float:
    return float(np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])))


def _errors(name: str, estimates: Floats, predicted: Floats, survey: Survey, others: Indices) -> Config:
    """MSEs as shares of the target's variance, on the items that were not measured and on fresh ones."""
    errors = {
        f"items_error_{name}": np.mean((estimates - survey.items.y[others]) ** 2) / survey.items.y.var()
    }
    if survey.items.X.shape[1]:
        errors[f"new_error_{name}"] = np.mean((predicted - survey.fresh.y) ** 2) / survey.fresh.y.var()
    return errors
