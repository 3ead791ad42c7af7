"""The replay's computation, and the ladder from it to our Table 1."""

import numpy as np
import pytest
from project import ROOT
from scipy.stats import gaussian_kde
from sklearn.datasets import load_diabetes
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KernelDensity
from sklearn.svm import LinearSVC
from steps import USUAL, prepare

from uncoupled import KDEMarginal, RiskApproximation, SVMRank, TargetTransformation
from uncoupled.experiments import paper
from uncoupled.experiments.methods.replay.draws import authors_draws, our_draws
from uncoupled.experiments.methods.replay.marginal import GridKDE
from uncoupled.experiments.methods.replay.run import Replay, ladder
from uncoupled.experiments.methods.replay.switches import AS_PRINTED, FIRST_BATCH, STEPS, Switches
from uncoupled.experiments.present.paper import DIFFERS, judge
from uncoupled.experiments.protocol.case import Case

PROTOCOL = USUAL.protocol_of("replay")
SMALL = PROTOCOL.replace(n_pairs=300)
X, Y = load_diabetes(return_X_y=True)


def test_the_draws_are_those_of_the_legacy_choice():
    y = np.random.default_rng(0).integers(9, size=2001).astype(float)
    rng = np.random.RandomState(3)
    drawn = [rng.choice(len(y), 2, replace=False) for _ in range(SMALL.n_pairs)]
    draws = authors_draws(y, 3, SMALL, kde_subsample=True)
    assert draws.pairs.tolist() == [[i, j] if y[i] >= y[j] else [j, i] for i, j in drawn]
    np.testing.assert_array_equal(draws.sample, rng.choice(y, 2000))
    np.testing.assert_array_equal(authors_draws(y, 3, SMALL, kde_subsample=False).sample, y)


@pytest.mark.parametrize("y", [Y[:200], np.sort(Y[:200])], ids=["unsorted", "sorted"])
def test_the_bandwidth_is_that_of_a_grid_search_in_the_rows_order(y):
    search = GridSearchCV(KernelDensity(), {"bandwidth": np.linspace(0.1, 20, 10)}).fit(y[:, None])
    draws = authors_draws(y, 0, SMALL, kde_subsample=False)
    assert draws.bandwidth == search.best_params_["bandwidth"]


def test_the_kde_is_scipys():
    ours = GridKDE(Y, 9, 20, 350)
    scipys = gaussian_kde(Y, 9 / Y.std(ddof=1))
    np.testing.assert_allclose(ours.density, scipys(ours.grid))
    assert ours.ppf(scipys.integrate_box_1d(-np.inf, 200)) == pytest.approx(200, abs=1e-3)


@pytest.mark.parametrize(
    ("method", "model"),
    [("RA", RiskApproximation(tail=0, n_grid=1000)), ("TT", TargetTransformation())],
)
def test_with_every_switch_off_a_method_is_the_librarys(method, model):
    replay = Replay(X, Y, 0, PROTOCOL)
    draws = our_draws(replay.y, 0, PROTOCOL)
    model.fit(
        replay.X,
        comparisons=draws.pairs,
        marginal=KDEMarginal(draws.sample, bandwidth=draws.bandwidth),
    )
    predictions = replay.fit(method, Switches()).predictions
    np.testing.assert_allclose(predictions, model.predict(replay.X_test), atol=0.002 * Y.std())


@pytest.mark.parametrize("method", ["SVMRank", "RA", "TT"])
def test_test_labels_reach_a_prediction_only_through_the_range_switch(method):
    changed = Y.copy()
    changed[train_test_split(np.arange(len(Y)), test_size=0.2, random_state=0)[1]] *= 3

    def leaks(switches):
        first, second = (
            Replay(X, y, 0, SMALL).fit(method, switches).predictions for y in (Y, changed)
        )
        return not np.array_equal(first, second)

    assert leaks(FIRST_BATCH)
    assert not leaks(FIRST_BATCH._replace(test_range=False))
    assert not leaks(Switches())


def test_only_the_replay_and_its_ladder_use_the_replays_code():
    assert not [path for path in (ROOT / "src").rglob("*.py") if b"replay.run" in path.read_bytes()]
    measures = {name: experiment.measure or "" for name, experiment in USUAL.experiments.items()}
    users = [name for name, measure in measures.items() if "replay" in measure]
    assert users == ["replay", "ladder"]


def verdicts(dataset, X, y):
    """Gives the verdict on a method over the paper's seeds, with the named switches flipped."""
    replays = [Replay(X, y, seed, PROTOCOL) for seed in USUAL.seeds]

    def verdict(method, *flipped):
        printed = AS_PRINTED[dataset]
        switches = printed._replace(**{name: not getattr(printed, name) for name in flipped})
        mses = [replay.score(method, switches)["mse"] for replay in replays]
        return judge(dataset, method, np.mean(mses), np.std(mses), len(mses))[0]

    return verdict


@pytest.fixture(scope="module")
def on_diabetes():
    return verdicts("diabetes", X, Y)


def test_the_printed_row_of_diabetes_is_reproduced(on_diabetes):
    expected = ["to the digit", "within sampling error", "one unit off", "to the digit"]
    assert [on_diabetes(method) for method in paper.METHODS] == expected


@pytest.mark.parametrize(
    ("method", "switch"),
    [
        ("RA", "authors_draws"),
        ("RA", "test_range"),
        ("RA", "least_squares_line"),
        ("RA", "small_lambda"),
        ("TT", "authors_draws"),
        ("TT", "early_stop"),
        ("SVMRank", "class_scores"),
        ("SVMRank", "argsort"),
    ],
)
def test_a_verdict_turns_when_a_switch_is_flipped(on_diabetes, method, switch):
    assert on_diabetes(method, switch) == DIFFERS


@pytest.mark.slow
def test_the_second_batch_needs_its_own_switches():
    prepare("whitewine")
    table = np.loadtxt("table.csv", delimiter=",", skiprows=1)
    verdict = verdicts("whitewine", table[:, :-1], table[:, -1])
    assert DIFFERS not in (verdict("RA"), verdict("TT"))
    assert verdict("RA", "kde_subsample") == verdict("RA", "small_lambda") == DIFFERS
    assert verdict("TT", "kde_subsample") == verdict("TT", "early_stop") == DIFFERS


def test_with_every_switch_off_svm_rank_orders_the_rows_as_the_librarys():
    replay = Replay(X, Y, 0, SMALL)
    model = SVMRank().fit(
        replay.X, comparisons=our_draws(replay.y, 0, SMALL).pairs, marginal=replay.y
    )
    predictions = replay.fit("SVMRank", Switches()).predictions
    assert (np.diff(model.predict(replay.X_test)[np.argsort(predictions)]) >= 0).all()


def test_the_ladder_turns_each_switch_off_once():
    turned_off = [name for step in STEPS.values() for name in step.switches]
    assert sorted(turned_off) == sorted(Switches._fields)


@pytest.mark.parametrize("dataset", ["diabetes", "mpg"], ids=["first batch", "second batch"])
def test_the_ladder_ends_with_every_switch_off_after_one_fit_of_the_slow_svm(dataset, monkeypatch):
    fits = []
    fit = LinearSVC.fit
    monkeypatch.setattr(LinearSVC, "fit", lambda *arguments: fits.append(fit(*arguments)))
    case = Case(dataset, 0, dict.fromkeys(paper.METHODS), {"protocol": SMALL}, X=X, y=Y)
    last = {row["method"]: row["mse"] for row in ladder(case)}
    assert len(fits) == 1
    mended = Replay(X, Y, 0, SMALL)
    assert last == {
        method: mended.score(method, Switches())["mse"] for method in ("SVMRank", "RA", "TT")
    }
