"""What the estimators all promise: invariances, scikit-learn's conventions, and clear errors."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from estimators.problems import problem
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from uncoupled import (
    CalibratedRanking,
    Comparisons,
    EmpiricalMarginal,
    KDEMarginal,
    RiskApproximation,
    SVMRank,
    TargetTransformation,
)
from uncoupled.experiments.protocol.pairs import draw_pairs

pytestmark = pytest.mark.filterwarnings("error")
may_warn_of_weak_data = pytest.mark.usefixtures("no_weak_data_warnings")
# Each seed repeats many fits, so the default run takes only the first.
seeds = pytest.mark.parametrize(
    "seed", [0, pytest.param(1, marks=pytest.mark.slow), pytest.param(2, marks=pytest.mark.slow)]
)

MODELS = {
    "RA": RiskApproximation(),
    "RA-optimal": RiskApproximation(lam="optimal", line="least_squares"),
    "RA-kl": RiskApproximation(loss="kl"),
    "TT": TargetTransformation(),
    "TT-entropy": TargetTransformation(loss="entropy"),
    "SVMRank": SVMRank(),
    "CR-linear": CalibratedRanking(regressor="linear"),
}
# CR has no alpha, since it learns its penalty, and it has its own model of ties.
paper_methods = pytest.mark.parametrize(
    "model", [name for name in MODELS if "CR" not in name], indirect=True
)
FEATURE_CHANGES = {
    "units": lambda X: X * [1e-9, -1, 1e12],
    "shift": lambda X: np.add(X, [1e7, -3, 1e3]),
    "constant columns": lambda X: np.column_stack([X, np.tile([0, 0.1, 1e9 / 3], (len(X), 1))]),
    "column order in memory": np.asfortranarray,
}
MIXTURES = {
    "mixed": lambda X: X @ [[1, 2, 0], [0, 1, -3], [1, 0, 1]],
    "duplicate column": lambda X: X[:, [0, 1, 2, 1]],
    "collinear column": lambda X: np.column_stack([X, 7 - X[:, 0] + 1e3 * X[:, 2]]),
}
ODD_MARGINALS = {
    "two targets": [1.0, 2.0],
    "nearly all zero": np.append(np.zeros(20_000), 5),
    "heavy-tailed sample": np.random.default_rng(0).pareto(0.5, 500),
    "KDE of ties": KDEMarginal(np.repeat([1, 2, 50], 20)),
    "half-Cauchy": stats.halfcauchy(),
    "unbounded density": stats.beta(0.1, 0.1),
    "Poisson": stats.poisson(3),
    "rare event": stats.bernoulli(1e-5),
}


@pytest.fixture(params=MODELS)
def model(request):
    return CalibratedRanking() if request.param == "CR" else clone(MODELS[request.param])


@pytest.fixture
def no_weak_data_warnings():
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", ".*(no better than chance|never compared)")
        yield


def assert_same(actual, expected, tolerance=1e-4):
    assert_allclose(actual, expected, rtol=0, atol=tolerance * np.ptp(expected))


# The default CR takes too long for every test, and keeps the chief promises here.
also_the_default_cr = pytest.mark.parametrize("model", [*MODELS, "CR"], indirect=True)


@also_the_default_cr
def test_it_learns(model):
    data = problem()
    assert data.fit(model).score(data.X, data.y) > 0.7


@seeds
@pytest.mark.parametrize("change", FEATURE_CHANGES)
def test_equivalent_features_give_the_same_predictions(model, change, seed):
    data = problem(seed)
    assert_same(data.with_features(FEATURE_CHANGES[change]).predict(model), data.predict(model))


@seeds
@pytest.mark.parametrize("change", MIXTURES)
def test_mixing_the_columns_changes_only_a_penalised_fit_and_that_little(model, change, seed):
    data = problem(seed)
    tolerance = 0.02 if isinstance(model, CalibratedRanking) else 1e-4
    assert_same(data.with_features(MIXTURES[change]).predict(model), data.predict(model), tolerance)


@paper_methods
def test_one_hot_columns_may_be_collinear_with_the_intercept(model):
    data = problem().with_features(
        lambda X: np.column_stack([X, np.eye(3)[np.digitize(X[:, 0], [0, 1])]])
    )
    assert_same(data.predict(model), data.with_features(lambda X: X[:, :-1]).predict(model))


@pytest.mark.parametrize(
    "marginal", [np.asarray, KDEMarginal, lambda y: stats.norm(y.mean(), y.std() / 2)]
)
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (3, -1e6)])
def test_predictions_follow_the_targets_units(model, marginal, scale, shift):
    if getattr(model, "loss", None) == "kl":
        shift = 0  # A log link has a true zero.
    data = problem()
    moved = data._replace(y=marginal(scale * data.y + shift)).predict(model)
    tolerance = 1e-3 if shift else 1e-4  # CR keeps the tail of a positive sample above 0.
    unmoved = data._replace(y=marginal(data.y)).predict(model)
    assert_same((moved - shift) / scale, unmoved, tolerance)


@pytest.mark.parametrize(
    "marginal", [np.asarray, list, pd.Series, pd.DataFrame, EmpiricalMarginal, KDEMarginal]
)
def test_the_order_of_the_target_sample_tells_a_fit_nothing(model, marginal):
    data = problem()
    shuffled = np.random.default_rng(1).permutation(data.y)
    assert_array_equal(*(data._replace(y=marginal(y)).predict(model) for y in (data.y, shuffled)))


@also_the_default_cr
def test_labels_are_ignored_beside_ids_and_refused_beside_row_positions(model):
    data = problem()
    with pytest.raises(ValueError, match=r"no y.*cross-validation"):
        model.fit(data.X, data.y, comparisons=data.pairs, marginal=data.y)
    named = Comparisons(data.pairs, ids=np.arange(len(data.X)))
    model.fit(pd.DataFrame(data.X), data.y, comparisons=named, marginal=data.y)
    assert_allclose(model.predict(data.new), data.predict(model))


@seeds
def test_the_order_of_rows_and_pairs_does_not_matter(model, seed):
    data = problem(seed)
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(data.X))
    shuffled = data._replace(X=data.X[order], pairs=rng.permutation(np.argsort(order)[data.pairs]))
    assert_same(shuffled.predict(model), data.predict(model))


@seeds
def test_weights_equal_repeats(model, seed):
    data = problem(seed)
    counts = np.random.default_rng(seed).integers(4, size=len(data.pairs))
    weighted = data._replace(pairs=Comparisons(data.pairs, weights=counts))
    repeated = data._replace(pairs=data.pairs.repeat(counts, axis=0))
    assert_same(weighted.predict(model), repeated.predict(model))


@paper_methods
def test_a_tie_is_half_a_win_each_way(model):
    data = problem()
    ties = np.arange(len(data.pairs)) < 400
    halves = Comparisons(
        np.vstack([data.pairs, data.pairs[ties, ::-1]]),
        weights=np.repeat([0.5, 1, 0.5], [400, 1100, 400]),
    )
    tied = data._replace(pairs=Comparisons(data.pairs, ties=ties))
    assert_same(tied.predict(model), data._replace(pairs=halves).predict(model))


@may_warn_of_weak_data
def test_without_information_the_prediction_is_one_central_value(model):
    data = problem()
    all_tied = data._replace(pairs=Comparisons(data.pairs, ties=np.ones(len(data.pairs))))
    for uninformative in all_tied, data.with_features(np.ones_like):
        predictions = uninformative.predict(model)
        # CR is a little less sure of unusual rows, which moves the mean of a skewed target.
        assert np.ptp(predictions) < (0.02 if isinstance(model, CalibratedRanking) else 1e-9)
        assert 0.4 < np.mean(data.y < predictions[0]) < 0.6


@also_the_default_cr
def test_a_prediction_does_not_depend_on_the_other_rows(model):
    data = problem()
    together = data.predict(model)
    assert_allclose([model.predict([row])[0] for row in data.new], together)


@also_the_default_cr
def test_inputs_are_neither_changed_nor_kept(model):
    data = problem().with_features(lambda X: X + 1e4)
    for array in data:
        array.flags.writeable = False
    expected = data.predict(model)
    for array in data[:3]:
        array.flags.writeable = True
        array[:] = 0
    assert_array_equal(model.predict(data.new), expected)


def test_clone_pickle_and_refit(model):
    data = problem()
    parameters = model.get_params()
    problem(1, d=5).predict(model)
    expected = data.predict(model)
    assert model.get_params() == parameters
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(data.new), expected)
    assert_array_equal(data.predict(clone(model)), expected)
    with pytest.raises(NotFittedError):
        clone(model).predict(data.new)


def test_data_frames_go_by_position_and_keep_their_column_names(model):
    data = problem()
    frames = data.with_features(
        lambda X: pd.DataFrame(X, columns=list("abc"), index=np.arange(len(X))[::-1])
    )
    frames = frames._replace(pairs=pd.DataFrame(data.pairs))
    assert_same(frames.predict(model), data.predict(clone(model)))
    assert list(model.feature_names_in_) == list("abc")
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frames.new[list("cba")])


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
def test_narrow_types_are_widened(model, dtype):
    data = problem().with_features(lambda X: np.round(15 * X))
    assert_same(data.with_features(dtype).predict(model), data.predict(model))


@pytest.mark.parametrize("routing", [False, True])
def test_in_a_pipeline(model, routing):
    data = problem()
    pipeline = make_pipeline(StandardScaler(), clone(model))
    prefix = "" if routing else f"{pipeline.steps[-1][0]}__"
    with sklearn.config_context(enable_metadata_routing=routing):
        pipeline.fit(data.X, **{f"{prefix}comparisons": data.pairs, f"{prefix}marginal": data.y})
        assert_same(pipeline.predict(data.new), data.predict(model))


@paper_methods
def test_the_penalty_shrinks_and_has_no_units(model):
    data = problem()
    norms = [
        np.linalg.norm(data.fit(model.set_params(alpha=a)).coef_ * data.X.std(axis=0))
        for a in (0, 0.1, 10)
    ]
    assert norms[0] > norms[1] > 2 * norms[2]
    model.set_params(alpha=0.1)
    assert_same(data.with_features(FEATURE_CHANGES["units"]).predict(model), data.predict(model))


@may_warn_of_weak_data
@pytest.mark.parametrize("name", ODD_MARGINALS)
def test_odd_marginals_give_finite_predictions_in_the_right_order(model, name):
    data = problem()
    usual = data.predict(model)
    odd = data._replace(y=ODD_MARGINALS[name]).predict(model)
    assert np.isfinite(odd).all()
    assert odd[usual.argmax()] >= odd[usual.argmin()]


@may_warn_of_weak_data
@seeds
@pytest.mark.parametrize(
    ("n", "d", "n_pairs"), [(2, 1, 1), (200, 3, 1), (200, 3, 2), (200, 3, 10), (10, 40, 30)]
)
def test_little_data_gives_finite_predictions(model, n, d, n_pairs, seed):
    assert np.isfinite(problem(seed, n, d, n_pairs).predict(model)).all()


@paper_methods
def test_with_a_penalty_more_columns_than_rows_converge(model):
    data = problem(n=20, d=50, n_pairs=300)
    predictions = data.fit(model.set_params(alpha=0.1)).predict(data.X)
    assert stats.spearmanr(predictions, data.y).statistic > 0.8


@pytest.mark.parametrize("name", ["TT", "SVMRank"])
def test_heavy_tailed_features_are_not_mistaken_for_divergence(name):
    rng = np.random.default_rng(0)
    X = rng.standard_cauchy((20_000, 3))
    y = X.sum(axis=1)
    model = clone(MODELS[name]).fit(X, comparisons=draw_pairs(y, 100_000, rng), marginal=y)
    assert stats.spearmanr(model.predict(X), y).statistic > 0.99


@pytest.mark.parametrize("name", ["RA-kl", "TT", "TT-entropy", "SVMRank"])
def test_stopping_early_warns_at_the_callers_line(name):
    model = clone(MODELS[name]).set_params(max_iter=1)
    with pytest.warns(ConvergenceWarning, match="did not converge.*max_iter") as caught:
        problem().fit(model)
    assert model.n_iter_ == 1
    assert caught[0].filename.endswith("problems.py")


@also_the_default_cr
def test_ids_give_the_same_fit_as_row_positions(model):
    data = problem()
    ids = np.random.default_rng(0).permutation(1000)[: len(data.X)]
    by_id = data._replace(
        X=pd.DataFrame(data.X, index=ids), pairs=Comparisons.from_ids(ids.astype(str)[data.pairs])
    )
    assert_same(by_id.predict(model), data.predict(model))


@also_the_default_cr
def test_a_row_far_outside_the_fitted_ones_is_named_at_the_callers_line(model):
    data = problem().with_features(lambda X: pd.DataFrame(X, columns=list("abc")))
    data.new.loc[5, "b"] = -100
    message = "1 of 40 rows lie far outside.*position 5 has -100 in column 'b'"
    with pytest.warns(UserWarning, match=message) as caught:
        data.predict(model)
    assert caught[0].filename.endswith("problems.py")


@pytest.mark.parametrize("field", ["X", "new"])
@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda c: c.where(c.index != 7), "position 7 has nan in column 'b'.*SimpleImputer"),
        (lambda c: c.astype("Float64").where(c.index != 7), "position 7 has nan in column 'b'"),
        (
            lambda c: c.astype(object).where(c.index != 7, "n/a"),
            "column 'b' has 'n/a'.*get_dummies",
        ),
        (lambda c: pd.Categorical(["red"] * len(c)), "column 'b' has 'red'"),
        (lambda c: pd.Timestamp("2024-01-01"), "column 'b' has Timestamp"),
    ],
)
def test_a_bad_column_is_named_with_its_cure(model, field, column, message):
    data = problem().with_features(lambda X: pd.DataFrame(X, columns=list("abc")))
    frame = getattr(data, field)
    frame["b"] = column(frame["b"])
    with pytest.raises(ValueError, match=message):
        data.predict(model)


def test_sparse_input_is_refused_with_its_cure(model):
    with pytest.raises(TypeError, match="toarray"):
        problem().with_features(sparse.csr_array).predict(model)


def spoiled(array, value):
    array = array.astype(float)
    array[7] = value
    return array


@pytest.mark.parametrize(
    ("field", "spoil", "message"),
    [
        ("X", lambda X: spoiled(X, np.nan), "X contains NaN.*position 7"),
        ("X", lambda X: spoiled(X, -np.inf), "X contains NaN or infinity"),
        ("X", lambda X: X * 1e200, "too large"),
        ("X", lambda X: X[:, 0], "2D array"),
        ("X", lambda X: X[:100], "out of range: X has 100 rows"),
        ("new", lambda X: spoiled(X, np.nan), "X contains NaN"),
        ("new", lambda X: X[:, :2], "expecting 3 features"),
        ("pairs", lambda pairs: spoiled(pairs, np.nan), "comparisons contains NaN"),
        ("pairs", lambda pairs: pairs - 1, "out of range"),
        ("pairs", lambda pairs: pairs[:0], "no comparisons"),
        ("pairs", lambda pairs: None, "no comparisons"),
        ("y", lambda y: spoiled(y, np.nan), "sample contains NaN"),
        ("y", np.ones_like, "marginal is constant"),
        ("y", lambda y: None, "marginal is missing"),
    ],
)
def test_bad_input_is_named(model, field, spoil, message):
    if message == "marginal is missing" and isinstance(model, CalibratedRanking):
        pytest.skip("CR needs no marginal")
    data = problem()
    with pytest.raises(ValueError, match=message):
        data._replace(**{field: spoil(getattr(data, field))}).predict(model)


@pytest.mark.parametrize("value", [-np.inf, np.nan, "nonsense", None])
def test_every_parameter_is_checked_by_name(model, value):
    data = problem()
    for name, default in model.get_params().items():
        if value is default is None or name in ("random_state", "verbose"):
            continue
        with pytest.raises(ValueError, match=f"^{name} must be"):
            data.fit(clone(model).set_params(**{name: value}))
