"""Splits, pairs and scoring: what a method sees, and what it must not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.model_selection import train_test_split
from steps import USUAL, load, run

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.plan import Plan
from uncoupled.experiments.protocol.judges import flip_pairs
from uncoupled.experiments.protocol.metrics import METRICS, interval_score
from uncoupled.experiments.protocol.pairs import draw_pairs, draw_rounds
from uncoupled.experiments.protocol.trial import train_test_rows
from uncoupled.experiments.runs import fit
from uncoupled.experiments.settings.checks import BUILT_IN_METRICS
from uncoupled.experiments.settings.consistency import RUN_COLUMNS
from uncoupled.experiments.settings.values import Declared

X, Y = (part[:150] for part in load_diabetes(return_X_y=True))
TRAIN, TEST = train_test_rows(len(Y), 0.2, 0)
SEEN = []


class Spy:
    """Records all that it is given, and estimates zero."""

    def fit(self, X, *, comparisons, marginal, known=None):
        SEEN.append({"X": X, "pairs": comparisons, "marginal": marginal, "known": known})
        return self

    def predict(self, X):
        return np.zeros(len(X))


class Chooser(Spy):
    def suggest_pairs(self, n):
        return [(row, row + 1) for row in range(n)]


class Greedy(Chooser):
    def suggest_pairs(self, n):
        return super().suggest_pairs(n + 1)


def own_measure(case):
    return [{"method": "mine", "mse": case.y.var() * case.params["factor"]}]


class Faulty(Spy):
    def __init__(self, fault):
        self.fault = fault

    def predict(self, X):
        return np.full(len(X), {"nan": np.nan, "huge": 1e200}[self.fault])


class Drawing:
    def __init__(self, random_state=None):
        self.draw = np.random.default_rng(random_state).random()


def ours(name, **keys):
    """The config's entry for a class of this file."""
    return {"import": f"{__name__}.{name}", **keys}


def fits(method, y=Y, vary=None, seeds=(0,), **given):
    """The runs of one method on the toy dataset."""
    SEEN.clear()
    table = pd.DataFrame(np.column_stack([X, y]), columns=["age", "sex, coded", *"abcdefgh", "y"])
    table.to_csv("toy.csv", index=False)
    given = {
        "n_pairs": 400,
        "seeds": list(seeds),
        "datasets": {"toy": {"path": "toy.csv", "target": "y"}},
    } | given
    experiments = {"x": {"methods": ["mine"], "vary": vary or {}, "max_seeds": 9}}
    return run("x", "toy", methods={"mine": method}, experiments=experiments, **given)


def seen(y=Y, spy="Spy", marginal="sample", **given):
    """What each call of a spy's `fit` was given."""
    fits(ours(spy, marginal=marginal), y, **given)
    return list(SEEN)


@pytest.mark.parametrize("n", [10, 392, 1503])
def test_the_split_is_scikit_learns(n):
    for seed in range(5):
        theirs = train_test_split(np.arange(n), test_size=0.2, random_state=seed)
        np.testing.assert_equal(train_test_rows(n, 0.2, seed), tuple(theirs))


def test_pairs_are_uniform_distinct_and_ordered():
    y = np.array([3.0, 1.0, 1.0, 2.0, 5.0])
    pairs = draw_pairs(y, 20_000, np.random.default_rng(0))
    assert (y[pairs[:, 0]] >= y[pairs[:, 1]]).all()
    unordered, counts = np.unique(np.sort(pairs), axis=0, return_counts=True)
    assert len(unordered) == 10
    assert stats.chisquare(counts).pvalue > 1e-3
    assert (pairs == [1, 2]).all(axis=1).sum() == pytest.approx(1000, abs=120)


def test_rounds_and_flips():
    rng = np.random.default_rng(0)
    pairs = draw_rounds(np.arange(2000.0), 3, rng)
    assert set(np.bincount(pairs.ravel())) == {3}
    assert np.mean(np.diff(flip_pairs(pairs, 0.2, rng)) > 0) == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(
    "given", [{}, {"n_known": 9}, {"marginal_shift": 1}, {"pairing": "chosen"}, {"blur": 1}]
)
def test_no_test_label_reaches_a_fit(given):
    changed = Y.copy()
    changed[TEST] *= -100
    first, second = (seen(y, "Chooser", **given) for y in (Y, changed))
    np.testing.assert_equal(first, second)
    assert (np.diff(first[0]["marginal"]) >= 0).all()


def test_other_seeds_and_settings_change_no_trial():
    np.testing.assert_equal(seen(seeds=[3])[0], seen(seeds=[1, 3], vary={"flip": [0.3, 0]})[-1])


def test_a_small_target_sample_comes_from_other_rows():
    (trial,) = seen(np.arange(150.0), vary={"n_targets": [20, 500]})
    assert len(trial["marginal"]) == 20
    assert set(trial["marginal"]) <= set(TRAIN[60:])
    np.testing.assert_array_equal(trial["X"], X[TRAIN[:60]])


def test_fewer_unlabeled_rows_leave_the_test_rows_and_the_marginal_alone():
    runs = fits(ours("Spy"), vary={"n_unlabeled": [20, 120, 121]})
    assert [(len(trial["X"]), len(trial["marginal"])) for trial in SEEN] == [(20, 120), (120, 120)]
    assert list(runs["mse"]) == pytest.approx([np.mean(Y[TEST] ** 2)] * 2)


def test_a_marginal_is_shifted_in_sds_and_is_then_no_census():
    exact, shifted = seen(marginal="census", vary={"marginal_shift": [0, -0.5]})
    assert shifted["marginal"].sample == pytest.approx(np.sort(Y[TRAIN]) - 0.5 * Y[TRAIN].std())
    assert (exact["marginal"].census, shifted["marginal"].census) == (True, False)
    assert not seen(marginal="census", n_targets=60)[0]["marginal"].census


def test_generated_data_follows_the_same_keys():
    SEEN.clear()
    experiment = {
        "data": "synthetic",
        "settings": {"n_unlabeled": 40, "n_known": 3, "marginal_shift": 2},
    }
    given = {
        "methods": {"mine": ours("Spy", marginal="kde")},
        "synthetic": {"seeds": 1, "n_unlabeled": 100},
    }
    plan = Plan(load(experiments={"x": experiment}, **given))
    fit([plan.job("x", "uniform", "mine")], scores="fits.csv", predictions="fits.npz")
    assert (len(SEEN[0]["X"]), len(SEEN[0]["known"])) == (40, 3)
    assert SEEN[0]["marginal"].mean() == pytest.approx(0.5 + 2 / np.sqrt(12))


def test_known_values_are_training_labels_for_the_methods_that_take_them():
    none, few, more = (trial["known"] for trial in seen(vary={"n_known": [0, 5, 20]}))
    assert (none, len(few), len(more)) == (None, 5, 20)
    assert few.items() <= more.items() <= dict(enumerate(Y[TRAIN])).items()
    without_known = fits({"import": "uncoupled.RiskApproximation"}, vary={"n_known": [0, 20]})
    assert without_known["mse"].nunique() == 1


def test_chosen_pairs_are_asked_in_batches_and_answered_by_the_judges():
    trials = seen(spy="Chooser", pairing="chosen", batches=4, n_pairs=102, shared_error=1)
    assert [len(trial["pairs"]) for trial in trials] == [25, 51, 76, 102]
    pairs = trials[-1]["pairs"]
    np.testing.assert_array_equal(pairs[:25], seen(n_pairs=25, shared_error=1)[0]["pairs"])
    np.testing.assert_array_equal(np.sort(pairs[25:51]), Chooser().suggest_pairs(26))
    np.testing.assert_array_equal(pairs[25:50], pairs[51:76])  # The shared errors stay.
    exact = seen(spy="Chooser", pairing="chosen")[-1]["pairs"]
    assert (np.diff(Y[TRAIN][exact]) <= 0).all() and (np.diff(Y[TRAIN][pairs]) > 0).any()


def test_a_method_cannot_ask_more_than_its_budget():
    with pytest.raises(WorkflowProblem, match="at most that many"):
        fits(ours("Greedy"), pairing="chosen")


def test_a_users_measure_gets_the_data_and_its_rows_the_protocol():
    experiment = {"measure": f"{__name__}.own_measure", "params": {"factor": 2}}
    (row,) = run("x", "diabetes", seeds=[4], experiments={"x": experiment}).itertuples()
    assert (row.seed, row.setting, row.test_share) == (4, "protocol", 0.2)
    assert row.mse == pytest.approx(2 * load_diabetes().target.var())


def test_a_method_that_cannot_choose_gets_a_reason():
    runs = fits(ours("Spy"), vary={"pairing": ["random", "chosen"]})
    assert list(runs["mse"].notna()) == [True, False]
    assert runs["reason"][1] == "cannot choose pairs"


def test_an_own_datasets_bandwidth_follows_its_units():
    first, second = (seen(Y * k, marginal="kde")[0]["marginal"] for k in (1, 1e-4))
    assert second.bandwidth == pytest.approx(first.bandwidth * 1e-4)


def test_the_seed_reaches_a_constructor_unless_params_sets_it():
    method = Declared(**ours("Drawing"))
    assert method(random_state=1).draw == Drawing(1).draw
    assert method.varied({"random_state": 5})(random_state=1).draw == Drawing(5).draw


def test_an_estimator_among_the_parameters_is_built_seeded_and_varied():
    usual = USUAL.methods["RA-trees"]
    method = usual.varied({"ranker.params.regressor.params.max_depth": 2, "absent": 1})
    trees = method(random_state=7).ranker.regressor
    assert (trees.max_depth, trees.random_state, trees.min_samples_leaf) == (2, 7, 0.002)
    assert usual().ranker.regressor.max_depth is None


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("fault", ["raises", "nan", "huge"])
def test_a_failed_fit_is_named_and_writes_nothing(fault):
    with pytest.raises(
        WorkflowProblem, match=r"dataset toy, method mine, seed 7(?s:.*)on_failure: record"
    ):
        fits(ours("Faulty", params={"fault": fault}), seeds=[7])
    assert not Path("fits.csv").exists()


def test_a_split_of_other_settings_is_refused():
    fits(ours("Spy"))
    job = Plan(USUAL).job("protocol", "mpg", "linear")
    with pytest.raises(WorkflowProblem, match="is from other settings"):
        fit([job], ["splits.npz"], ["labels.npz"], scores="fits.csv", predictions="fits.npz")


@pytest.mark.parametrize(("max_iter", "converged"), [(1, False), (200, True)])
def test_convergence_and_time_are_recorded(max_iter, converged):
    runs = fits({"import": "uncoupled.TargetTransformation", "params": {"max_iter": max_iter}})
    assert list(runs["converged"]) == [converged]
    assert runs["seconds"][0] > 0


def test_the_metrics_are_scikit_learns_and_scipys():
    truth, predicted = np.random.default_rng(0).integers(8, size=(2, 50)).astype(float)
    expected = {
        "mse": metrics.mean_squared_error(truth, predicted),
        "mae": metrics.mean_absolute_error(truth, predicted),
        "r2": metrics.r2_score(truth, predicted),
        "spearman": stats.spearmanr(truth, predicted).statistic,
    }
    assert {name: METRICS[name](truth, predicted) for name in expected} == pytest.approx(expected)


def test_each_built_in_metric_can_be_chosen_and_has_a_column():
    assert load(metrics=list(METRICS)).metric_names == list(METRICS)
    assert set(METRICS) <= set(BUILT_IN_METRICS) <= set(RUN_COLUMNS)


def test_the_interval_score_is_two_pinball_losses_and_least_at_the_true_quantiles():
    truth = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    lower = np.full(2000, -1.0)
    upper = np.full(2000, 2.0)
    pinball = metrics.mean_pinball_loss(truth, lower, alpha=0.05)
    pinball += metrics.mean_pinball_loss(truth, upper, alpha=0.95)
    assert interval_score(truth, lower, upper, 0.9) == pytest.approx(20 * pinball)
    half_widths = [0.5, 1.5, 1.645, 1.8, 1e6]
    assert min(half_widths, key=lambda half: interval_score(truth, -half, half, 0.9)) == 1.645


def test_the_scores_are_on_the_test_rows_and_a_users_metric_gets_the_truth_first():
    pinball = {
        "import": "sklearn.metrics.mean_pinball_loss",
        "params": {"alpha": 1},
        "name": "short",
    }
    runs = fits({"import": "sklearn.dummy.DummyRegressor", "supervised": True}, metrics=[pinball])
    assert runs["mse"][0] == pytest.approx(np.mean((Y[TEST] - Y[TRAIN].mean()) ** 2))
    assert runs["short"][0] == pytest.approx(np.maximum(Y[TEST] - Y[TRAIN].mean(), 0).mean())


def test_a_varied_parameter_refits_a_supervised_method_too():
    runs = fits(
        {"import": "sklearn.linear_model.Ridge", "supervised": True},
        vary={"params.alpha": [0.1, 1e9]},
    )
    mse_of_the_mean = np.mean((Y[TEST] - Y[TRAIN].mean()) ** 2)
    assert runs["mse"][0] < runs["mse"][1] == pytest.approx(mse_of_the_mean)


def test_a_varied_test_share_has_its_own_test_rows():
    runs = fits(ours("Spy"), vary={"test_share": [0.2, 0.5]})
    tests = [train_test_split(Y, test_size=share, random_state=0)[1] for share in (0.2, 0.5)]
    assert list(runs["mse"]) == pytest.approx([np.mean(test**2) for test in tests])


def test_splits_name_their_features_and_one_can_make_the_groups():
    (trial,) = seen(pairing="groups", groups="sex, coded")
    assert list(np.load("splits.npz")["feature_names"][:3]) == ["age", "sex, coded", "a"]
    assert not np.diff(trial["X"][trial["pairs"], 1]).any()


@pytest.mark.parametrize("label", ["RA", "Logistic", "Rank-trees"])
def test_ties_reach_the_methods(label):
    method = USUAL.methods[label].model_dump(exclude={"experiments"})
    runs = fits(method, vary={"tie_gap": [0, 0.3]})
    assert runs["mse"][0] != runs["mse"][1] == pytest.approx(runs["mse"][0], rel=0.3)


def test_the_own_leak_is_what_comparisons_add_to_the_features():
    method = {"import": "uncoupled.CalibratedRanking", "params": {"regressor": "linear"}}
    many = fits(method, n_pairs=5000).iloc[0]
    assert many["own_leak"] == pytest.approx(many["leak"] - many["r2"])
    assert many["own_leak"] > 0.3
