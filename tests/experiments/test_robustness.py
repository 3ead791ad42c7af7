"""The robustness study: its surveys are what they claim to be, and its verdicts can fail."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from uncoupled.experiments.studies.robustness.measure import draw_survey
from uncoupled.experiments.studies.robustness.scenarios import SCENARIOS
from uncoupled.experiments.studies.robustness.table import findings, table
from uncoupled.experiments.studies.robustness.verdicts import verdicts
from uncoupled.experiments.tables.table import Bold


def survey(scenario, setting="features", n_items=2000):
    drawn = draw_survey(SCENARIOS[scenario].worlds[setting], 100, n_items, 100, 30)
    return drawn.items, drawn.comparisons


def agreement(items, comparisons):
    return np.greater(*items.y[comparisons.pairs].T)


def test_clean_judges_err_as_often_as_their_noise_implies():
    items, comparisons = survey("clean")
    assert agreement(items, comparisons).mean() == pytest.approx(1 - np.arctan(0.25) / np.pi, abs=0.01)
    assert np.linalg.lstsq(items.X, items.y)[1][0] / len(items.y) == pytest.approx(0.2, abs=0.02)


def test_the_features_are_awkward_in_the_named_way():
    assert survey("wide features", n_items=30)[0].X.shape == (30, 40)
    assert len(np.unique(survey("repeated rows")[0].X, axis=0)) == 400
    assert stats.skew(survey("long-tailed features")[0].X).min() > 2
    assert np.sum(survey("one wild cell")[0].X != survey("clean")[0].X) == 1
    assert survey("clean", "no features")[0].X.shape == (2000, 0)


def test_the_pairs_are_awkward_in_the_named_way():
    _, within = survey("unlinked groups", n_items=200)
    assert connected_components(coo_array((within.weights, within.pairs.T), shape=(200, 200)))[0] == 10
    items, close = survey("close pairs")
    assert np.abs(np.diff(stats.rankdata(items.y)[close.pairs])).max() == 300
    assert survey("ties")[1].ties.mean() == pytest.approx(0.4, abs=0.001)
    items, comparisons = survey("zero-inflated target")
    assert np.mean(items.y == 0) == pytest.approx(0.83, abs=0.03)
    assert (comparisons.ties == (items.y[comparisons.pairs] == 0).all(axis=1)).all()
    _, ranked = survey("rankings")
    assert sorted(np.unique(ranked.pairs[ranked.rankings == 3, 0], return_counts=True)[1]) == [1, 2, 3, 4, 5]


def test_the_judges_are_awkward_in_the_named_way():
    items, comparisons = survey("bad judges")
    right = pd.Series(agreement(items, comparisons)).groupby(comparisons.judges).mean()
    assert list(right) == pytest.approx([0.92] * 6 + [0.5, 0.5, 0.08, 0.08, 0.5, 0.5], abs=0.04)
    assert comparisons.left_won[comparisons.judges >= 10].all()
    items, _ = survey("shared errors", "features, validity 0.6")
    assert np.corrcoef(items.y, items.consensus)[0, 1] == pytest.approx(0.6, abs=0.04)
    assert agreement(*survey("pure noise")).mean() == pytest.approx(0.5, abs=0.02)


GOOD = {"accuracy": 0.84, "fresh_accuracy": 0.8, "new_coverage": 0.9, "items_coverage": 0.9}
GOOD |= {"new_error_fit": 0.3, "items_error_fit": 0.2, "warned": False, "named": False}
RIVALS = {"items_error_alone": 0.5, "items_error_ridge": 0.195}


def runs(scenario, *changes, setting="features"):
    """CR's fits, one for each change to a good fit, beside good fits of CR-linear and on clean data."""
    row = GOOD | {"dataset": scenario, "setting": setting, "method": "CR"}
    rows = [row | change for change in changes] + [row | {"method": "CR-linear"}]
    return pd.DataFrame([*rows, row | {"dataset": "clean", "setting": "features"}])


@pytest.mark.parametrize(
    ("scenario", "changes", "expected"),
    [
        ("ties", [{}], {}),
        ("ties", [{"accuracy": 0.86}], {"accuracy overclaimed": "missed"}),
        ("ties", [{"items_coverage": 0.97}], {"coverage, items": "missed"}),
        ("zero-inflated target", [{"items_coverage": 0.97}], {}),
        ("ties", [{"new_coverage": 0.84, "warned": True}], {"coverage, new rows": "missed"}),
        ("pure noise", [{"new_coverage": 0.5, "named": True}, {}], {"coverage, new rows": "warned"}),
        (
            "pure noise",
            [{"new_coverage": 0.5, "named": True}, {"new_coverage": 0.5}],
            {"coverage, new rows": "missed"},
        ),
        ("ties", [{"new_error_fit": 0.36}], {"R² behind CR-linear": "missed"}),
        (
            "one wild cell",
            [{"new_error_fit": 0.5, "named": True}],
            {"R² behind CR-linear": "missed", "R² behind clean": "warned"},
        ),
        ("clean", [{"warned": True}], {"fits that warn": "missed"}),
        ("ties", [RIVALS], {"error ratio, items": "missed"}),
    ],
)
def test_each_target_can_be_missed(scenario, changes, expected):
    found = verdicts(runs(scenario, *changes), 0.9).query("verdict != 'met'")
    assert dict(zip(found["metric"], found["verdict"], strict=True)) == expected


def test_without_features_known_values_may_cost_five_percent():
    row = GOOD | RIVALS | {"dataset": "shared errors", "setting": "no features, validity 0.3", "method": "CR"}
    found = verdicts(pd.DataFrame([row]).drop(columns=["new_coverage", "new_error_fit"]), 0.9)
    assert found.set_index("metric").loc["error ratio, items", "verdict"] == "met"


def test_the_table_and_the_findings_show_a_miss():
    fits = runs("ties", {"new_coverage": 0.5})
    results = SimpleNamespace(runs=lambda name: fits, settings={"coverage": 0.9})
    assert [cell for row in table(results).rows for cell in row if isinstance(cell, Bold)] == ["50.0%"]
    overall, miss = findings(results)
    assert "1 without one" in overall
    assert '"ties": coverage, new rows 50.0% (CR, features)' in miss
