"""Small versions of the theorems' experiments.

For each finding, some test also breaks the simulation, to show that the finding can turn.
"""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from uncoupled.estimators import risk_approximation
from uncoupled.experiments.protocol.pairs import draw_pairs
from uncoupled.experiments.theorems import (
    lemma1,
    lemma2,
    theorem1,
    theorem2,
    theorem3,
    theorem4,
    theorem5,
)
from uncoupled.experiments.theorems.sampling import fresh_pairs
from uncoupled.marginals.empirical import EmpiricalMarginal

SIZES = {
    lemma1: {"n_pairs": 10_000, "noise": 0.1},
    theorem1: {
        "n_unlabeled": 20_000,
        "d": 2,
        "noise": 0.1,
        "n_pilot_pairs": 200_000,
        "n_pairs": 4,
        "n_repeats": 50_000,
    },
    lemma2: {"n_hypotheses": 8, "n_pairs": 500, "n_repeats": 50, "noise": 0.1},
    theorem2: {
        "d": 5,
        "noise": 0.1,
        "n_population": 50_000,
        "n_large": 20_000,
        "n_pairs": [20, 320, 20_000],
        "n_unlabeled": [20, 640],
        "n_repeats": 5,
    },
    theorem3: {"n_pairs": 100_000},
    theorem4: {"n_population": 10_000, "n_grid": 401, "sigmas": [0.01, 0.05, 0.1, 0.2]},
    theorem5: {"n_targets": [16, 128, 1024, 4096], "n_repeats": 80, "n_quadrature": 10_000},
}
EXPECTED = {
    lemma1: [True, True, False],  # The appendix's CDF fails under ties.
    theorem1: [True, False, True],  # The printed λ fails for a skewed target.
    lemma2: [True, True, True],
    theorem2: [True, True, True],
    theorem3: [True, True],
    theorem4: [True, True],
    theorem5: [True],
}
each_experiment = pytest.mark.parametrize(
    "module", SIZES, ids=lambda module: module.__name__.split(".")[-1]
)


def run(module):
    return module.run(seed=0, **SIZES[module])


measured = cache(run)


def holds(module):
    return [finding.holds for finding in module.evaluate(run(module))]


@each_experiment
def test_findings_from_the_stored_csv(module):
    stored = pd.read_csv(io.StringIO(measured(module).to_csv(index=False)))
    pd.testing.assert_frame_equal(stored, measured(module))
    findings = module.evaluate(stored)
    assert [finding.holds for finding in findings] == EXPECTED[module]
    assert all(type(finding.holds) is bool and np.isfinite(finding.value) for finding in findings)


@each_experiment
def test_the_seed_fixes_the_result(module):
    pd.testing.assert_frame_equal(run(module), measured(module))


@each_experiment
def test_every_panel_is_drawn_and_labelled(module):
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    module.draw(measured(module), figure)
    assert figure.axes[0].get_ylabel()
    assert all(axes.lines and axes.get_xlabel() for axes in figure.axes)


def test_lemma1_fails_when_winners_and_losers_are_swapped(monkeypatch):
    monkeypatch.setattr(lemma1, "fresh_pairs", lambda y: fresh_pairs(-y))
    assert holds(lemma1) == [False, False, False]


def test_theorem1_fails_for_a_halved_lambda(monkeypatch):
    monkeypatch.setattr(
        theorem1, "least_variance_lambda", lambda slopes, pairs, w1, w2: (w1 + w2) / 2
    )
    assert not holds(theorem1)[2]


@pytest.mark.parametrize(("h", "expected"), [(np.exp, [False, False]), (np.positive, [True, True])])
def test_theorem1_as_printed_stands_or_falls_with_the_symmetry_of_h(monkeypatch, h, expected):
    def hypothesis(X, y, distribution):
        coefficients, *_ = np.linalg.lstsq(X - X.mean(axis=0), distribution.cdf(y))
        scores = X @ coefficients
        return h(scores / scores.std())

    monkeypatch.setattr(theorem1, "good_hypothesis", hypothesis)
    assert holds(theorem1) == [*expected, True]


def test_lemma2_fails_when_winners_and_losers_are_swapped(monkeypatch):
    monkeypatch.setattr(lemma2, "fresh_pairs", lambda y: fresh_pairs(-y))
    assert holds(lemma2) == [False, True, False]


def test_err_is_not_zero_for_halved_weights(monkeypatch):
    monkeypatch.setitem(risk_approximation.LINE_FITS, "l1", lambda ranks, y, weights: (0.5, 0.0))
    assert not holds(lemma2)[1]


def test_theorem2_fails_when_further_comparisons_are_ignored(monkeypatch):
    monkeypatch.setattr(theorem2, "draw_pairs", lambda y, n_pairs, rng: draw_pairs(y, 5, rng))
    assert holds(theorem2) == [False, False, False]


def test_theorem3_fails_for_worlds_that_comparisons_tell_apart(monkeypatch):
    monkeypatch.setitem(theorem3.WORLDS, "second", np.array([[5, 4, 3], [3, 4, 5]]) / 12)
    assert holds(theorem3) == [False, True]


def test_theorem3_fails_for_identical_worlds(monkeypatch):
    monkeypatch.setitem(theorem3.WORLDS, "second", theorem3.WORLDS["first"])
    assert holds(theorem3) == [True, False]


def test_theorem3_measures_the_exact_regression_functions():
    means = measured(theorem3).query("measure == 'regression'")
    exact = np.repeat([11 / 6, 11 / 6, 7 / 4, 23 / 12], 3)
    assert (np.abs(means["value"] - exact) < 4 * means["se"]).all()


def test_theorem4_matches_the_closed_form_for_a_straight_regression():
    straight = measured(theorem4).query("shape == 'straight'")
    largest = straight.groupby("sigma")["bias"].max()
    np.testing.assert_allclose(largest, largest.index / 3, atol=1e-3)
    np.testing.assert_allclose(straight["bound"], 2 * straight["sigma"])


def test_theorem4_fails_for_a_wrong_quantile_function(monkeypatch):
    ppf = EmpiricalMarginal.ppf
    monkeypatch.setattr(EmpiricalMarginal, "ppf", lambda self, u: ppf(self, u**2))
    assert holds(theorem4) == [False, False]


def test_theorem4_refuses_noise_that_breaks_its_conditions():
    with pytest.raises(ValueError, match="p = 0"):
        theorem4.run(seed=0, n_population=100, n_grid=11, sigmas=[0.1, 0.6])


def test_theorem5_fails_when_further_targets_are_ignored(monkeypatch):
    monkeypatch.setattr(
        theorem5, "EmpiricalMarginal", lambda sample: EmpiricalMarginal(sample[:128])
    )
    assert holds(theorem5) == [False]
