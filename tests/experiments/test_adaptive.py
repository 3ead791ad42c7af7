from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from uncoupled import CalibratedRanking
from uncoupled.experiments.studies.adaptive import figure, measure, ratios, table
from uncoupled.experiments.studies.case import Case

METHOD = {"import": "uncoupled.CalibratedRanking", "params": {"regressor": "linear"}, "marginal": "sample"}
PROTOCOL = {"test_share": 0.2, "coverage": 0.9}
PARAMS = {"budgets": [150, 450], "rounds": 3, "side_seeds": 1, "more_random": [2000], "flip": 0.1}


def case(name, seed, **params):
    rng = np.random.default_rng(len(name))
    X = rng.normal(size=(100, 2))
    return Case(name, X, X[:, 0] + rng.normal(0, 0.7, 100), seed, {"CR": METHOD}, PROTOCOL, PARAMS | params)


def results_of(runs, beyond=None):
    read = {"adaptive": runs, "beyond": runs if beyond is None else beyond}.get
    settings = PROTOCOL | {"significance": 0.05}
    return SimpleNamespace(runs=read, settings=settings, is_supervised=lambda method: method != "CR")


@pytest.fixture(scope="module")
def runs():
    cases = [case(name, seed) for name in ("a", "bb") for seed in range(2)]
    return pd.DataFrame(
        {"dataset": c.dataset, "seed": c.seed, **row} for c in cases for row in measure.measure(c)
    )


def claim(runs, text, **others):
    data = table.table(results_of(runs, **others)).data
    return data[data.claim == text].set_index("dataset")


def test_chosen_pairs_win_and_the_table_gives_the_ratio_of_mean_errors(runs):
    assert not runs.duplicated(["dataset", "seed", "method", "setting"]).any()
    last = runs.query("condition == 'exact' and budget == 450 and n_pairs == 450")
    means = last.pivot_table("item_mse", "dataset", "design")
    found = claim(runs, "items' own MSE, chosen over random (450 pairs)")
    assert list(found.value[:2]) == pytest.approx(list(means.chosen / means.random))
    assert found.value["all"] == pytest.approx(np.sqrt(found.value[:2].prod()))
    assert found.value["all"] < 0.6
    assert set(found.verdict) == {"holds"}


def test_a_loss_is_marked_and_reaches_the_findings(runs):
    spoilt = runs.assign(mse=np.where(runs.design == "random", 1, np.where(runs.dataset == "a", 1.2, 0.1)))
    found = claim(spoilt, text := "test MSE, chosen over random (450 pairs)")
    assert list(found.significantly_worse) == [True, False, False]
    assert set(found.verdict) == {"fails"}
    assert text in list(table.findings(results_of(spoilt)))[1]


def test_the_best_supervised_reference_is_taken_on_the_studys_seeds(runs):
    rows = [("a", "RF", 0, 1), ("a", "RF", 1, 3), ("a", "RF", 2, 99), ("a", "CR", 0, 0.1)]
    rows += [("a", "LR", seed, 2.5) for seed in range(3)]
    beyond = pd.DataFrame(rows, columns=["dataset", "method", "seed", "mse"])
    found = claim(
        runs.assign(mse=3.0), "test MSE, chosen over the best supervised (450 pairs)", beyond=beyond
    )
    assert found.value["a"] == 1.5
    assert len(figure.figure(results_of(runs, beyond=beyond)).axes[0].lines) == 4


def test_the_table_copes_without_the_side_conditions(runs):
    claims = table.table(results_of(runs[runs.seed == 1])).data.claim
    assert len(claims)
    assert not claims.str.contains("flip").any()


def test_the_matching_number_of_random_pairs():
    sizes = np.array([100, 400, 1600])
    errors = pd.Series(100 / sizes, sizes)
    assert [ratios.matching_size(errors, e) for e in (2, 1, 0.1, 0.01)] == pytest.approx(
        [0, 100, 1000, np.inf]
    )


def test_a_fit_sees_only_the_answers_to_what_was_asked(monkeypatch):
    fits, fit = [], CalibratedRanking.fit

    def spy(model, X, **given):
        fits.append(given)
        return fit(model, X, **given)

    monkeypatch.setattr(CalibratedRanking, "fit", spy)
    list(measure.measure(case("a", 1, budgets=[90])))
    assert [len(given["comparisons"]) for given in fits] == [30, 60, 90, 90]
    assert all(set(given) == {"comparisons", "marginal"} for given in fits)
    assert all(len(given["marginal"]) == 80 and (np.diff(given["marginal"]) >= 0).all() for given in fits)
