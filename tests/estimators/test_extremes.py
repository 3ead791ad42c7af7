"""The warnings about extreme rows in a fit, and about new rows far from the fitted ones."""

import warnings

import numpy as np
import pandas as pd
import pytest
from estimators.problems import problem
from numpy.testing import assert_array_equal

from uncoupled import RiskApproximation, SVMRank, TargetTransformation
from uncoupled.estimators.columns import Ranges
from uncoupled.experiments.protocol.pairs import draw_pairs

pytestmark = pytest.mark.filterwarnings("error")
each_method = pytest.mark.parametrize("method", [RiskApproximation, TargetTransformation, SVMRank])


@pytest.mark.parametrize("n", [2, 64, 65, 128, 1000])
@pytest.mark.parametrize("order", "CF")
def test_ranges_are_the_columns_least_and_greatest(n, order):
    X = np.random.default_rng(n).normal(size=(n, 5)).copy(order)
    X[-1, 0] = 99
    X[0, 1] = np.nan
    X[-1, 2] = np.nan
    assert_array_equal(Ranges.of(X), [X.min(axis=0), X.max(axis=0)])


@each_method
@pytest.mark.parametrize("n_wild", [1, 10])
def test_wild_cells_that_spoil_a_fit_are_named(method, n_wild):
    data = problem(n=500, n_pairs=5000)
    X = pd.DataFrame(data.X.copy(), columns=["age", "rooms", "area"])
    X.loc[np.argsort(data.y)[250 : 250 + n_wild], "rooms"] = 99999
    message = rf"extreme rows \({n_wild} of 500\).*99999 in column 'rooms'"
    with pytest.warns(UserWarning, match=message) as caught:
        data._replace(X=X).fit(method())
    assert caught[0].filename.endswith("problems.py")


@each_method
def test_harmless_extremes_draw_no_warning(method):
    """A wild cell in a column that does not matter, and a category with one member."""
    data = problem(n=500, n_pairs=5000)
    extra = np.column_stack([np.random.default_rng(0).normal(size=500), np.zeros(500)])
    extra[3, 0] = 99999
    extra[4, 1] = 1
    X = np.column_stack([data.X, extra])
    assert data._replace(X=X).fit(method()).score(X, data.y) > 0.7


@pytest.mark.parametrize("kind", ["normal", "uniform", "exponential", "poisson"])
@pytest.mark.parametrize(("n", "d"), [(30, 3), (300, 10)])
def test_on_clean_data_at_most_one_fit_in_twenty_warns(kind, n, d):
    warned = []
    for rng in map(np.random.default_rng, range(60)):
        X = getattr(rng, kind)(size=(n + n // 4, d))
        y = X[:n] @ rng.normal(size=d) + 0.3 * rng.normal(size=n)
        pairs = draw_pairs(y, 10 * n, rng)
        with warnings.catch_warnings(record=True, action="always") as caught:
            model = RiskApproximation().fit(X[:n], comparisons=pairs, marginal=y)
            model.predict(X[n:])
        warned.append(bool(caught))
    assert np.mean(warned) <= 0.05
