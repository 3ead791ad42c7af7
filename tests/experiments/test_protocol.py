"""Splits, pairs and scoring: what a method sees, and what it must not."""

import numpy as np
import pandas as pd
import pytest
from project import ROOT
from scipy import stats
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.model_selection import train_test_split

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.config.design import protocol_of
from uncoupled.experiments.config.settings import load_settings
from uncoupled.experiments.protocol.fit import fit
from uncoupled.experiments.protocol.judges import flip_pairs
from uncoupled.experiments.protocol.metrics import METRICS
from uncoupled.experiments.protocol.pairs import draw_pairs, draw_rounds
from uncoupled.experiments.protocol.scoring import build, marginal_for, varied
from uncoupled.experiments.protocol.split import split, stored_trials
from uncoupled.experiments.protocol.trial import train_test_rows

SETTINGS = load_settings(ROOT, {}, ["."])
UNCOUPLED = [name for name, method in SETTINGS["methods"].items() if not method["supervised"]]
BASE = protocol_of(SETTINGS, "protocol") | {"n_pairs": 400}
X, Y = (part[:150] for part in load_diabetes(return_X_y=True))


def stored(folder, y=Y, seeds=(0,), conditions=None, built_in=True):
    folder.mkdir(exist_ok=True)
    table = pd.DataFrame(np.column_stack([X, y]), columns=["age", "sex, coded", *"abcdefgh", "y"])
    table.to_csv(folder / "table.csv", index=False)
    files = {"splits": folder / "splits.npz", "labels": folder / "labels.npz"}
    design = {"seeds": list(seeds), "conditions": conditions or {"protocol": BASE}}
    split(built_in=built_in, table=folder / "table.csv", **design, **files)
    return files | design


def trials(design):
    return list(stored_trials(design["splits"], design["labels"], design["seeds"], design["conditions"]))


@pytest.mark.parametrize("n", [10, 392, 1503])
def test_the_split_is_scikit_learns(n):
    for seed in range(5):
        theirs = train_test_split(np.arange(n), test_size=0.2, random_state=seed)
        assert [list(rows) for rows in train_test_rows(n, 0.2, seed)] == [list(rows) for rows in theirs]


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


@pytest.mark.parametrize("label", UNCOUPLED)
def test_neither_test_labels_nor_the_samples_order_reach_a_prediction(label, tmp_path):
    changed = Y.copy()
    changed[train_test_rows(len(Y), 0.2, 0)[1]] *= -100
    ((_, first, _),), ((_, second, labels),) = (
        trials(stored(tmp_path / "a")),
        trials(stored(tmp_path / "b", changed)),
    )
    assert (labels.test < 0).all()
    second = second._replace(targets=np.random.default_rng(0).permutation(second.targets))
    method = SETTINGS["methods"][label]
    predictions = [
        build(method, 0).fit(t.X, comparisons=t.pairs, marginal=marginal_for(method, t)).predict(t.X_test)
        for t in (first, second)
    ]
    np.testing.assert_array_equal(*predictions)


def test_other_seeds_and_settings_change_no_trial(tmp_path):
    more = {"flip=0.3": BASE | {"flip": 0.3}, "protocol": BASE}
    ((_, alone, _),) = trials(stored(tmp_path / "a", seeds=[3]))
    _, among, _ = trials(stored(tmp_path / "b", seeds=[1, 3], conditions=more))[-1]
    np.testing.assert_equal(tuple(alone), tuple(among))
    assert (np.diff(alone.targets) >= 0).all()


def test_a_small_target_sample_comes_from_other_rows(tmp_path):
    sizes = {f"n_targets={n}": BASE | {"n_targets": n} for n in (20, 500)}
    ((_, trial, labels),) = trials(stored(tmp_path, np.arange(150.0), conditions=sizes))
    assert len(trial.targets) == 20
    assert not set(trial.targets) & {*labels.train, *labels.test}


def test_an_own_datasets_bandwidth_follows_its_units(tmp_path):
    first, second = (trials(stored(tmp_path / str(k), Y * k, built_in=False))[0][1] for k in (1, 1e-4))
    assert second.bandwidth == pytest.approx(first.bandwidth * 1e-4)


def test_the_seed_reaches_a_constructor_unless_params_sets_it():
    method = {"import": f"{__name__}.Drawing", "params": {}}
    assert build(method, 1).draw == build(method, 1).draw != build(method, 2).draw
    assert build(method | {"params": {"random_state": 5}}, 1).draw == Drawing(5).draw


class Drawing:
    def __init__(self, random_state=None):
        self.draw = np.random.default_rng(random_state).random()


class Faulty:
    def __init__(self, fault):
        self.fault = fault

    def fit(self, X, *, comparisons, marginal):
        if self.fault == "raises":
            raise RuntimeError("no luck")

    def predict(self, X):
        return np.full(len(X), np.nan if self.fault == "nan" else 1e200)


def fit_with(method, folder, conditions=None, metrics=()):
    methods = {"mine": {"params": {}, "supervised": False, "marginal": "sample"} | method}
    design, out = stored(folder, seeds=[7], conditions=conditions), folder / "out.csv"
    fit(
        trials(design),
        dataset="toy",
        methods=methods,
        conditions=design["conditions"],
        metrics=metrics,
        out=out,
    )
    return pd.read_csv(out)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("fault", ["raises", "nan", "huge"])
def test_a_failed_fit_is_named_and_writes_nothing(fault, tmp_path):
    with pytest.raises(WorkflowProblem, match="dataset toy, method mine, seed 7"):
        fit_with({"import": f"{__name__}.Faulty", "params": {"fault": fault}}, tmp_path)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(("max_iter", "converged"), [(1, False), (200, True)])
def test_convergence_is_recorded(max_iter, converged, tmp_path):
    runs = fit_with({"import": "uncoupled.TargetTransformation", "params": {"max_iter": max_iter}}, tmp_path)
    assert list(runs["converged"]) == [converged]


def test_the_score_is_the_test_mse(tmp_path):
    runs = fit_with({"import": "sklearn.dummy.DummyRegressor", "supervised": True}, tmp_path)
    train, test = train_test_split(Y, test_size=0.2, random_state=7)
    assert runs["mse"][0] == pytest.approx(np.mean((test - train.mean()) ** 2))


def test_the_metrics_are_scikit_learns_and_scipys():
    truth, predicted = np.random.default_rng(0).integers(8, size=(2, 50)).astype(float)
    assert [metric(truth, predicted) for metric in METRICS.values()] == pytest.approx(
        [
            metrics.mean_squared_error(truth, predicted),
            metrics.mean_absolute_error(truth, predicted),
            metrics.r2_score(truth, predicted),
            stats.spearmanr(truth, predicted).statistic,
        ]
    )


def test_a_users_metric_gets_the_truth_first(tmp_path):
    pinball = {"import": "sklearn.metrics.mean_pinball_loss", "params": {"alpha": 1}, "name": "short"}
    runs = fit_with(
        {"import": "sklearn.dummy.DummyRegressor", "supervised": True}, tmp_path, metrics=[pinball]
    )
    train, test = train_test_split(Y, test_size=0.2, random_state=7)
    assert runs["short"][0] == pytest.approx(np.maximum(test - train.mean(), 0).mean())


def test_a_varied_parameter_refits_a_supervised_method_too(tmp_path):
    conditions = {f"params.alpha={alpha}": BASE | {"params": {"alpha": alpha}} for alpha in (0.1, 1e9)}
    runs = fit_with({"import": "sklearn.linear_model.Ridge", "supervised": True}, tmp_path, conditions)
    train, test = train_test_split(Y, test_size=0.2, random_state=7)
    assert runs["mse"][0] < runs["mse"][1] == pytest.approx(np.mean((test - train.mean()) ** 2))


def test_an_estimator_among_the_parameters_is_built_seeded_and_varied():
    method = varied(SETTINGS["methods"]["RA-trees"], {"regressor.params.max_depth": 2, "absent": 1})
    trees = build(method, 1).regressor
    assert (trees.max_depth, trees.random_state) == (2, build(method, 1).regressor.random_state)
    assert trees.random_state != build(method, 2).regressor.random_state
    assert "max_depth" not in SETTINGS["methods"]["RA-trees"]["params"]["regressor"]["params"]


def test_a_varied_test_share_has_its_own_test_rows(tmp_path):
    shares = {f"test_share={share}": BASE | {"test_share": share} for share in (0.2, 0.5)}
    for (_, _, labels), n_test in zip(
        trials(stored(tmp_path, np.arange(150.0), conditions=shares)), (30, 75), strict=True
    ):
        assert len(labels.test) == n_test
        assert sorted([*labels.train, *labels.test]) == list(range(150))


def test_splits_name_their_features_and_one_can_make_the_groups(tmp_path):
    design = stored(tmp_path, conditions={"x": BASE | {"pairing": "groups", "groups": "sex, coded"}})
    assert list(np.load(design["splits"])["feature_names"][:3]) == ["age", "sex, coded", "a"]
    ((_, trial, _),) = trials(design)
    assert not np.diff(trial.X[trial.pairs, 1]).any()


@pytest.mark.parametrize("label", ["RA", "Logistic", "Rank-trees"])
def test_ties_reach_the_methods(label, tmp_path):
    conditions = {f"tie_gap={gap}": BASE | {"tie_gap": gap} for gap in (0, 0.3)}
    runs = fit_with(SETTINGS["methods"][label], tmp_path, conditions)
    assert runs["mse"][0] != runs["mse"][1] == pytest.approx(runs["mse"][0], rel=0.3)


def test_the_own_leak_is_what_comparisons_add_to_the_features(tmp_path):
    many = fit_with(SETTINGS["methods"]["CR-linear"], tmp_path, {"x": BASE | {"n_pairs": 5000}}).iloc[0]
    assert many["own_leak"] == pytest.approx(many["leak"] - many["r2"])
    assert many["own_leak"] > 0.3
