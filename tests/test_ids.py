"""Comparisons that hold ids: matching them to X's index, and cross-validation without labels."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from estimators.problems import problem
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from uncoupled import (
    CalibratedRanking,
    Comparisons,
    EmpiricalMarginal,
    KDEMarginal,
    RiskApproximation,
    comparison_scorer,
)
from uncoupled.ids import find_rows
from uncoupled.scoring import accuracy_of

pytestmark = pytest.mark.filterwarnings("error", "ignore:X lacks")


def named(data):
    X = pd.DataFrame(data.X, index=[f"item {row}" for row in range(len(data.X))])
    return X, Comparisons.from_ids(X.index.to_numpy()[data.pairs])


@pytest.mark.parametrize(
    ("ids", "index", "rows"),
    [
        (["b", "z", "a"], ["a", "b "], [1, -1, 0]),
        (["7", "007", "7.0", "0", "70", "7.5", "x"], [0, 7], [1, 1, 1, 0, -1, -1, -1]),
        ([7, 8.0], ["008", "007"], [1, 0]),
        (["7", "1.5"], [1.5, 7.0], [1, 0]),
        (["7", "07"], ["007", "07"], [-1, 1]),
        ([str(2**60 + 1), "x"], [2**60, 2**60 + 1], [1, -1]),
        (["2024-03-02"], pd.date_range("2024-03-01", periods=2), [1]),
        ([pd.Timestamp("2024-03-02")], pd.date_range("2024-03-01", periods=2), [1]),
        (["2024-03-01"], pd.date_range("2024-03-01", periods=2, freq="h"), [0]),
        (["2"], pd.CategoricalIndex([3, 2]), [1]),
        ([("a", 2)], pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]), [1]),
    ],
)
def test_ids_find_their_rows(ids, index, rows):
    assert_array_equal(
        find_rows(ids, index if isinstance(index, pd.Index) else pd.Index(index)), rows
    )


def test_a_fit_uses_the_comparisons_among_its_rows():
    data = problem()
    X, comparisons = named(data)
    rows = np.random.default_rng(0).permutation(len(X))[:150].tolist()
    pairs = [[rows.index(a), rows.index(b)] for a, b in data.pairs if a in rows and b in rows]
    model = RiskApproximation().fit(X.iloc[rows], comparisons=comparisons, marginal=data.y)
    assert model.n_comparisons_ == len(pairs)
    assert_allclose(
        model.coef_, data._replace(X=data.X[rows], pairs=pairs).fit(RiskApproximation()).coef_
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X: X.to_numpy(), "must be a pandas DataFrame.*set_output"),
        (lambda X: X.to_numpy().tolist(), "must be a pandas DataFrame"),
        (lambda X: X.iloc[[0, 1, 2, 1]], "'item 1' more than once"),
        (lambda X: X.reset_index(drop=True), r"No comparison.*'item .*\[0, 1, 2\].*set_index"),
        (
            lambda X: X.reset_index().rename(columns=str),
            "column 'index' has 'item 0'.*make it the index",
        ),
    ],
)
def test_an_index_that_cannot_be_matched_is_named(spoil, message):
    data = problem()
    X, comparisons = named(data)
    with pytest.raises(ValueError, match=message):
        RiskApproximation().fit(spoil(X), comparisons=comparisons, marginal=data.y)


def test_ids_from_one_beside_a_default_index_warn():
    data = problem()
    given = {
        "comparisons": Comparisons.from_ids(data.pairs + 1),
        "marginal": EmpiricalMarginal(data.y),
    }
    with pytest.warns(UserWarning, match="from 1 to 200.*set_index") as caught:
        RiskApproximation().fit(pd.DataFrame(data.X), **given)
    assert caught[0].filename == __file__


def test_what_unknown_ids_cost_is_counted():
    data = problem()
    X, comparisons = named(data)
    n_lost = (data.pairs >= 150).any(axis=1).sum()
    given = {"comparisons": comparisons, "marginal": EmpiricalMarginal(data.y)}
    with pytest.warns(UserWarning, match="X lacks") as caught:
        CalibratedRanking(regressor="linear").fit(
            X[:150], **given, known={"item 3": data.y[3], "itme 4": data.y[4]}
        )
    of_comparisons, of_known = caught
    assert f"{n_lost:,} of the {len(data.pairs):,} comparisons" in str(of_comparisons.message)
    assert "'itme 4', so 1 of the 2 known values" in str(of_known.message)
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize(("in_index", "compared"), [("Oak", "oak"), ("007", "7")])
def test_an_id_spelled_in_another_way_warns(in_index, compared):
    data = problem()
    X, _ = named(data)
    comparisons = Comparisons.from_ids(X.rename({"item 3": compared}).index.to_numpy()[data.pairs])
    with pytest.warns(UserWarning, match=f"'{compared}' were left out.*'{in_index}'"):
        RiskApproximation().fit(
            X.rename({"item 3": in_index}),
            comparisons=comparisons,
            marginal=EmpiricalMarginal(data.y),
        )


def test_folds_of_a_default_index_are_not_taken_for_ids_from_one():
    data = problem()
    comparisons = Comparisons.from_ids(data.pairs.astype(str))
    given = {"comparisons": comparisons, "marginal": EmpiricalMarginal(data.y)}
    scoring = comparison_scorer(comparisons)
    X = pd.DataFrame(data.X)
    assert cross_val_score(RiskApproximation(), X, scoring=scoring, params=given).min() > 0.75


@pytest.mark.parametrize("n_pairs", [200, 1500], ids=["as many pairs as rows", "more"])
@pytest.mark.parametrize(
    "marginal", [EmpiricalMarginal, KDEMarginal, lambda y: stats.norm(y.mean())]
)
@pytest.mark.parametrize("routing", [False, True])
def test_cross_validation_equals_a_loop_over_the_folds(n_pairs, marginal, routing):
    data = problem(n_pairs=n_pairs)
    folds = KFold(3, shuffle=True, random_state=0)
    X, comparisons = named(data)
    given = {"comparisons": comparisons, "marginal": marginal(data.y)}
    expected = []
    for train, test in folds.split(X):
        predictions = RiskApproximation().fit(X.iloc[train], **given).predict(X)
        held_out = [(a, b) for a, b in data.pairs if a in test and b in test]
        expected.append(np.mean([predictions[a] > predictions[b] for a, b in held_out]))
    scorer = pickle.loads(pickle.dumps(comparison_scorer(comparisons)))
    with sklearn.config_context(enable_metadata_routing=routing):
        assert_allclose(
            cross_val_score(RiskApproximation(), X, scoring=scorer, cv=folds, params=given),
            expected,
        )


def test_a_search_over_a_pipeline_needs_no_labels():
    data = problem()
    X, comparisons = named(data)
    pipeline = make_pipeline(StandardScaler(), RiskApproximation()).set_output(transform="pandas")
    grid = {"riskapproximation__alpha": [0, 0.1]}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, grid, scoring=comparison_scorer(comparisons))
        search.fit(X, comparisons=comparisons, marginal=EmpiricalMarginal(data.y))
    assert search.best_score_ > 0.8
    assert search.best_estimator_.score(X, data.y) > 0.7


@pytest.mark.parametrize("bare", [np.sort, list, pd.Series])
def test_a_marginal_that_may_have_been_cut_is_refused(bare):
    data = problem()
    X, comparisons = named(data)
    given = {"comparisons": comparisons, "marginal": bare(data.y)}
    RiskApproximation().fit(X, **given)
    with pytest.raises(ValueError, match="EmpiricalMarginal"):
        cross_val_score(RiskApproximation(), X, data.y, params=given, error_score="raise")


def test_labels_may_score_a_fit_by_ids_but_are_refused_beside_row_positions():
    data = problem()
    X, comparisons = named(data)
    given = {"comparisons": comparisons, "marginal": EmpiricalMarginal(data.y)}
    assert cross_val_score(RiskApproximation(), X, data.y, params=given).mean() > 0.7
    given["comparisons"] = data.pairs[(data.pairs < 100).all(axis=1)]
    with pytest.raises(ValueError, match="each fold renumbers the rows"):
        cross_val_score(RiskApproximation(), X, data.y, params=given, error_score="raise")
    with pytest.raises(ValueError, match="needs comparisons that hold ids"):
        comparison_scorer(Comparisons(data.pairs))


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_accuracy_weighs_the_decisive_comparisons(unit):
    pairs = [[1, 0], [0, 2], [1, 2], [0, 1], [2, 2]]
    comparisons = Comparisons(pairs, weights=[4, 1, 2, 9, 9], ties=[0, 0, 0, 1, 0])
    assert accuracy_of(unit * np.array([0.0, 1, 1]), comparisons) == pytest.approx(
        (4 + 0 + 2 / 2) / 7
    )
    assert np.isnan(accuracy_of(np.arange(3.0), comparisons.select([3, 4])))


def test_known_values_are_named_by_id_and_follow_the_folds():
    data = problem()
    X, comparisons = named(data)
    known = pd.Series(data.y, X.index)[::10]
    given = {"comparisons": comparisons, "marginal": EmpiricalMarginal(data.y)}
    model = CalibratedRanking(regressor="linear")
    assert_allclose(model.fit(X[100:], **given, known=known).estimate_items()[::10], known[10:])
    with pytest.raises(ValueError, match=r"no item 'item 200'.*ids in X's index"):
        model.fit(X, **given, known={"item 200": 3.0})
    with pytest.raises(ValueError, match=r"no item -1.*row positions, from 0 to 199"):
        model.fit(X, comparisons=data.pairs, marginal=data.y, known={-1: 3.0})


def test_without_features_the_items_are_the_ids_in_their_order():
    data = problem()
    _, comparisons = named(data)
    estimates = (
        CalibratedRanking().fit(None, comparisons=comparisons, marginal=data.y).estimate_items()
    )
    truth = [data.y[int(name.split()[1])] for name in comparisons.ids]
    assert stats.spearmanr(estimates, truth).statistic > 0.9
