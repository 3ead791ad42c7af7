"""`CalibratedRanking` as a user meets it, on data whose truth is known."""

import pickle

import choix
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

from uncoupled import CalibratedRanking, Comparisons
from uncoupled.estimators.ranking.learners import ensemble

both_models = pytest.mark.parametrize("regressor", ["auto", "linear"])
may_warn = pytest.mark.filterwarnings("ignore:.*(no better than chance|unlinked groups)")


def world(n, seed=100):
    """A standard normal target, whose mean given x is 0.8 x₀."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    return X, 0.8 * X[:, 0] + 0.6 * rng.normal(size=n)


def curved_world(n, seed=100):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    return X, X[:, 0] ** 2 + np.sin(2 * X[:, 1]) + 0.3 * rng.normal(size=n)


def judge(z, n=None, *, flip=0.0, blur=0.0, seed=102):
    """n random pairs; by default, each item once."""
    rng = np.random.default_rng(seed)
    first, second = np.arange(len(z) // 2 * 2).reshape(2, -1)
    if n:
        first = rng.integers(len(z), size=n)
        second = (first + rng.integers(1, len(z), size=n)) % len(z)
    wins = (z[first] - z[second] >= blur * rng.normal(size=len(first))) ^ (
        rng.random(len(first)) < flip
    )
    return np.where(wins, [first, second], [second, first]).T


def fit(X, comparisons, marginal=None, regressor="linear", **parameters):
    marginal = stats.norm() if marginal is None else marginal
    return CalibratedRanking(regressor=regressor, **{"validity": 1} | parameters).fit(
        X, comparisons=comparisons, marginal=marginal
    )


def mse(a, b):
    return np.mean((a - b) ** 2)


def covered(intervals, y):
    return np.mean((intervals[:, 0] <= y) & (y <= intervals[:, 1]))


@pytest.mark.usefixtures("marginal_is_right")
@pytest.mark.parametrize(("n_items", "n_pairs"), [(2000, 5000), (20_000, None)])
@pytest.mark.parametrize("flip", [0, 0.15])
def test_linear_model_finds_the_conditional_mean(n_items, n_pairs, flip):
    (X, y), (new, truth) = world(n_items), world(4000, 101)
    model = fit(X, judge(y, n_pairs, flip=flip))
    assert mse(model.predict(new), 0.8 * new[:, 0]) < 0.01
    assert covered(model.predict_interval(new), truth) == pytest.approx(0.9, abs=0.04)
    assert covered(model.predict_interval(new, 0.5), truth) == pytest.approx(0.5, abs=0.05)


@pytest.mark.usefixtures("marginal_is_right")
@pytest.mark.parametrize(
    "regressor",
    [
        "auto",
        RandomForestRegressor(15, min_samples_leaf=2),
        make_pipeline(PolynomialFeatures(3), Ridge()),
    ],
    ids=["auto", "forest", "pipeline"],
)
def test_nonlinear_models_beat_supervised_linear_regression(regressor):
    (X, y), (new, truth) = curved_world(650), curved_world(2000, 101)
    model = fit(X, judge(y, 4000), y, regressor)
    predictions = model.predict(new)
    assert mse(predictions, truth) < 0.25 * mse(LinearRegression().fit(X, y).predict(new), truth)
    assert covered(model.predict_interval(new), truth) == pytest.approx(0.9, abs=0.06)
    fresh = judge(truth, 20_000)
    assert model.accuracy_ == pytest.approx(np.mean(np.diff(predictions[fresh]) < 0), abs=0.025)
    assert not hasattr(regressor, "n_features_in_")


def test_items_beyond_the_learners_limit_are_predicted(monkeypatch):
    monkeypatch.setattr(ensemble, "MAX_ITEMS", 250)
    monkeypatch.setattr(ensemble, "MIN_BOOSTED_ITEMS", 250)
    X, y = curved_world(1000)
    assert mse(fit(X, judge(y, 2000), y, "auto").estimate_items(), y) < 0.15 * y.var()


@both_models
def test_accuracy_gives_no_credit_for_memorising_items(regressor):
    rng = np.random.default_rng(100)
    with pytest.warns(UserWarning, match="no better than chance"):
        model = fit(
            rng.normal(size=(80, 60)), judge(rng.normal(size=80), 2000), regressor=regressor
        )
    assert model.accuracy_ < 0.62


@both_models
@pytest.mark.parametrize("n_pairs", [3000, None])
def test_coin_flips_warn_and_predict_about_the_mean(regressor, n_pairs):
    X, y = world(500)
    with pytest.warns(UserWarning, match="no better than chance"):
        model = fit(X, judge(y, n_pairs, flip=0.5), regressor=regressor)
    assert model.predict(X).std() < 0.2


@may_warn
@pytest.mark.parametrize("n_pairs", [30, 100])
def test_a_few_lucky_coin_flips_rarely_move_the_predictions(n_pairs):
    X, y = world(500)
    spreads = [
        fit(X, judge(y, n_pairs, flip=0.5, seed=seed)).predict(X).std() for seed in range(100, 160)
    ]
    assert np.mean(np.array(spreads) > 0.2) <= 0.1


@pytest.mark.parametrize(
    ("n_items", "n_pairs"),
    [(20, 1000), (100, 300), pytest.param(1200, 6000, marks=pytest.mark.slow)],
)
def test_coin_flips_without_features_warn_and_give_about_the_mean(n_items, n_pairs):
    _, y = world(n_items)
    with pytest.warns(UserWarning, match="no better than chance") as caught:
        models = [fit(None, judge(y, n_pairs, flip=0.5, seed=seed)) for seed in range(100, 120)]
    assert len(caught) >= 19
    spreads = [model.estimate_items().std() for model in models]
    assert np.median(spreads) < 0.1
    assert np.quantile(spreads, 0.9) < 0.3


def test_tournaments_are_not_taken_for_coin_flips():
    (_, y), lots = world(128), np.random.default_rng(100)

    def play(players):
        first, second = players.reshape(-1, 2).T
        return np.where(y[first] > y[second], [first, second], [second, first]).T

    cup, swiss = [play(np.arange(128))], [play(np.arange(128))]
    while len(cup[-1]) > 1:
        cup.append(play(cup[-1][:, 0]))
        swiss.append(
            play(np.argsort(np.bincount(np.vstack(swiss)[:, 0], minlength=128) + lots.random(128)))
        )
    assert mse(fit(None, np.vstack(swiss)).estimate_items(), y) < 0.15
    model = fit(None, np.vstack(cup))
    assert np.isnan([model.flip_rate_, model.accuracy_]).all()
    assert mse(model.estimate_items(), y) < 0.6 * y.var()


def test_a_linear_models_own_errors_are_not_blamed_on_the_judges():
    X, _ = world(800)
    y = np.where(X[:, 1] > 1.8, -X[:, 0], X[:, 0]) + 0.2 * np.random.default_rng(1).normal(size=800)
    model = fit(X, judge(y, 5000), y)
    assert model.flip_rate_ < 0.003
    assert covered(model.item_intervals(), y) > 0.88


@pytest.mark.usefixtures("marginal_is_right")
def test_intervals_allow_for_few_comparisons_of_a_nearly_noiseless_target():
    def coverage(seed):
        (X, _), noise = world(3000, seed), np.random.default_rng(seed + 50).normal(size=3000)
        y = X[:, 0] + 0.5 * np.sin(2 * X[:, 1]) + 0.2 * noise
        model = fit(X[:2000], judge(y[:2000], 300, seed=seed), y[:2000], "auto")
        return covered(model.predict_interval(X[2000:]), y[2000:])

    assert np.mean([coverage(seed) for seed in range(100, 106)]) == pytest.approx(0.9, abs=0.06)


@pytest.mark.usefixtures("marginal_is_right")
@pytest.mark.parametrize("regressor", ["auto", "linear", None])
@pytest.mark.parametrize(("flip", "blur"), [(0, 0), (0.2, 0), (0, 0.5)])
def test_judges_noise_is_recovered(regressor, flip, blur):
    X, y = world(200)
    model = fit(
        X if regressor else None,
        judge(y, 5000, flip=flip, blur=blur),
        regressor=regressor or "auto",
    )
    assert model.flip_rate_ == pytest.approx(flip, abs=0.03)
    assert model.blur_ == pytest.approx(blur, abs=0.15)
    # One sample's quantiles all err together.
    assert 0.8 < covered(model.item_intervals(), y) <= 0.99


def test_what_cannot_be_told_is_nan():
    X, y = world(1000)
    model = fit(X, judge(y))
    assert np.isnan([model.flip_rate_, model.blur_]).all()
    assert np.isnan(fit(X, judge(y, 5)).accuracy_)


def test_validity_allows_for_judges_who_share_their_errors():
    (X, consensus), (new, new_consensus) = world(3000), world(3000, 101)
    y, truth = 0.6 * np.array([consensus, new_consensus]) + 0.8 * np.random.default_rng(1).normal(
        size=(2, 3000)
    )
    model = fit(X, judge(consensus, 8000), validity=0.6)
    assert mse(model.predict(new), 0.6 * 0.8 * new[:, 0]) < 0.003
    assert covered(model.predict_interval(new), truth) == pytest.approx(0.9, abs=0.025)
    assert covered(model.item_intervals(), y) == pytest.approx(0.9, abs=0.025)


def test_compared_items_are_known_better_and_the_others_get_their_prediction():
    X, y = world(600)
    model = fit(X, judge(y[:300], 3000))
    estimates, predictions = model.estimate_items(), model.predict(X)
    assert mse(estimates[:300], y[:300]) < 0.2 * mse(predictions[:300], y[:300])
    assert_allclose(estimates[300:], predictions[300:])
    assert_allclose(model.item_intervals()[300:], model.predict_interval(X[300:]))


@pytest.mark.usefixtures("marginal_is_right")
def test_without_features_new_and_uncompared_items_get_the_marginal():
    _, y = world(50)
    pairs = judge(y, 600)
    assert stats.spearmanr(fit(None, pairs).estimate_items(), y)[0] > 0.97
    model = fit(np.empty((60, 0)), pairs, stats.expon())
    assert_allclose(model.estimate_items()[50:], 1, rtol=0.01)
    assert_allclose(
        model.predict_interval(np.empty((1, 0)))[0], stats.expon.ppf([0.05, 0.95]), rtol=0.02
    )
    with pytest.raises(ValueError, match="without features"):
        model.predict(np.ones((2, 3)))


def test_order_of_language_models_agrees_with_bradley_terry(real_file):
    votes = pd.read_csv(real_file("comparisons/llmfao.csv"))
    names, pairs = np.unique(votes[["left", "right"]].to_numpy(str), return_inverse=True)
    pairs, ties = pairs.reshape(-1, 2), (votes["winner"] == "tie").to_numpy()
    pairs = np.where((votes[["winner"]] == "right").to_numpy(), pairs[:, ::-1], pairs)
    halves = np.vstack([pairs, pairs[~ties], pairs[ties, ::-1]])
    estimates = fit(None, Comparisons(pairs, ties=ties), stats.uniform()).estimate_items()
    assert stats.spearmanr(estimates, choix.ilsr_pairwise(len(names), halves.tolist()))[0] >= 0.99


@pytest.mark.parametrize("marginal", [stats.pareto(2.5), stats.poisson(2), stats.bernoulli(0.3)])
def test_predictions_average_to_the_marginals_mean(marginal):
    X, y = world(2000)
    with pytest.warns(UserWarning, match="far outside"):
        predictions = fit(X, judge(y, 3000), marginal).predict(np.vstack([X, 1e9 * X[:2]]))
    assert predictions[:-2].mean() == pytest.approx(marginal.mean(), rel=0.02)
    assert marginal.support()[0] <= predictions.min() <= predictions.max() <= marginal.support()[1]
    assert np.isfinite(predictions).all()


ORDERED = np.array([(i, j) for i in range(32) for j in range(i)])
AWKWARD = {
    "one pair": Comparisons([[31, 0]]),
    "contradictions": Comparisons(np.vstack([ORDERED, ORDERED[:, ::-1]])),
    "only ties": Comparisons(ORDERED, ties=np.ones(len(ORDERED))),
    "tiny weights": Comparisons(ORDERED, weights=np.full(len(ORDERED), 1e-9)),
    "chain": Comparisons([(i + 1, i) for i in range(31)]),
    "star": Comparisons([(31, i) for i in range(31)]),
    "ordered": Comparisons(ORDERED),
    "ordered, huge weights": Comparisons(ORDERED, weights=np.full(len(ORDERED), 1e6)),
    "ordered, two groups": Comparisons(ORDERED[ORDERED.sum(axis=1) % 2 == 0]),
}


@may_warn
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("regressor", ["auto", "linear", None])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_comparisons_give_sensible_results(name, regressor):
    X = np.column_stack([np.arange(32), np.ones(32), np.arange(32) % 3]) if regressor else None
    model = fit(X, AWKWARD[name], stats.uniform(), regressor or "auto")
    estimates, (lower, upper) = model.estimate_items(), model.item_intervals().T
    assert ((lower >= 0) & (lower <= estimates) & (estimates <= upper) & (upper <= 1)).all()
    if name in ("contradictions", "only ties"):
        assert_allclose(estimates, 0.5, atol=0.02)
    elif name.startswith("ordered"):
        assert_allclose(
            estimates, (np.arange(32) + 0.5) / 32, atol=0.15 if "groups" in name else 0.1
        )
    elif name != "tiny weights":
        assert estimates[31] > estimates[0]


@both_models
def test_weights_equal_repeats_in_any_order(regressor):
    X, y = world(60)
    pairs, counts = judge(y, 300, flip=0.1), np.arange(300) % 3
    weighted = fit(X, Comparisons(pairs, weights=counts), regressor=regressor)
    repeated = fit(X, np.repeat(pairs, counts, axis=0)[::-1], regressor=regressor)
    assert_array_equal(weighted.estimate_items(), repeated.estimate_items())


@both_models
def test_units_do_not_matter(regressor):
    X, y = world(120)
    pairs, rescaled = judge(y, 600), X * [1e6, 1, 1e-6] + [0, 1e4, 0]
    expected = 1e3 * fit(X, pairs, y, regressor).predict(X) + 5
    assert_allclose(
        fit(rescaled, pairs, 1e3 * y + 5, regressor).predict(rescaled), expected, atol=1e-2
    )


def test_clones_repeat_exactly_on_any_number_of_threads_and_pickle():
    X, y = curved_world(300)
    pairs = judge(y, 1000)
    with threadpool_limits(1):
        model = fit(X, pairs, y, "auto")
    with threadpool_limits(2):
        again = pickle.loads(pickle.dumps(clone(model).fit(X, comparisons=pairs, marginal=y)))
        assert_array_equal(again.predict(X), model.predict(X))
        assert_array_equal(again.item_intervals(), model.item_intervals())


def test_data_frames_in_a_pipeline():
    X, y = world(200)
    frame, pairs = pd.DataFrame(X, columns=list("abc")), judge(y, 600)
    pipeline = make_pipeline(StandardScaler(), CalibratedRanking(regressor="linear", validity=1))
    pipeline.fit(frame, calibratedranking__comparisons=pairs, calibratedranking__marginal=y)
    model = fit(frame, pairs, y)
    assert_allclose(pipeline.predict(frame), model.predict(frame), atol=1e-6)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["b", "a", "c"]])


def test_progress_goes_to_a_callable_or_to_stderr(capsys):
    X, y = world(60)
    pairs, fractions = judge(y, 400), []
    fit(X, pairs, regressor="auto", verbose=lambda fraction, stage: fractions.append(fraction))
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert capsys.readouterr() == ("", "")
    fit(X, pairs, verbose=True)
    assert "100% done" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"validity": 0}, "validity"),
        ({"validity": 1.1}, "validity"),
        ({"validity": "high"}, "validity"),
        ({"regressor": "forest"}, "regressor"),
        ({"regressor": KNeighborsRegressor()}, "sample_weight"),
        ({"regressor": Ridge}, "regressor"),
        ({"X": [[0.0], [np.nan], [1.0]]}, "NaN"),
        ({"X": np.empty((1, 0))}, "out of range"),
        ({"comparisons": Comparisons([[0, 0], [1, 0]], weights=[1, 0])}, "different items"),
        ({"marginal": [2, 2]}, "constant"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"X": np.eye(3), "comparisons": [[1, 0]]} | change)


def test_bad_requests_are_named():
    with pytest.raises(NotFittedError):
        CalibratedRanking().estimate_items()
    with pytest.raises(ValueError, match="coverage"):
        fit(None, [[1, 0]]).item_intervals(90)
    with pytest.raises(ValueError, match="n_samples"):
        fit(None, [[1, 0]]).sample_items(0)
