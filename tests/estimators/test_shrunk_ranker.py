"""The wrapper that shrinks a ranker by its held-out accuracy."""

import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from estimators.problems import problem
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from uncoupled import Comparisons, EmpiricalMarginal, KDEMarginal, ShrunkRanker, SVMRank
from uncoupled.estimators.copula import conditional_mean, copula_correlation
from uncoupled.experiments.protocol.pairs import draw_pairs
from uncoupled.marginals.convert import as_marginal

pytestmark = pytest.mark.filterwarnings("error")


class FirstColumn:
    """It learns nothing, and ranks the rows by their first column."""

    def fit(self, X, *, comparisons, marginal):
        return self

    def predict(self, X):
        return X[:, 0]


class Spy(FirstColumn):
    calls: ClassVar[list] = []

    def fit(self, *arguments, **keywords):
        self.calls.append((arguments, keywords))


class NetWins:
    """It scores the fitted items, and uses no features."""

    def fit(self, X, *, comparisons, marginal):
        winners, losers = getattr(comparisons, "pairs", comparisons).T
        self.scores = np.bincount(winners, minlength=len(X)) - np.bincount(losers, minlength=len(X))

    def estimate_items(self):
        return self.scores


class Memoriser(NetWins):
    """It gives a row the net wins of the nearest fitted one."""

    def fit(self, X, **given):
        super().fit(X, **given)
        self.seen = X[:, 0]

    def predict(self, X):
        return self.scores[np.abs(X[:, :1] - self.seen).argmin(axis=1)]


def copula_sample(correlation, n):
    """A column of scores, and latent targets. Both are standard normal."""
    scores, noise = np.random.default_rng(0).normal(size=(2, n))
    return scores[:, None], correlation * scores + np.sqrt(1 - correlation**2) * noise


def fit(ranker, X, y, n_pairs):
    pairs = draw_pairs(y, n_pairs, np.random.default_rng(1))
    return ShrunkRanker(ranker).fit(X, comparisons=pairs, marginal=np.sort(y))


def test_it_takes_no_label():
    data = problem()
    model = ShrunkRanker(SVMRank())
    with pytest.raises(ValueError, match="no y"):
        model.fit(data.X, data.y, comparisons=data.pairs, marginal=data.y)
    shuffled = np.random.default_rng(0).permutation(data.y)
    expected = data._replace(y=shuffled).predict(model)
    named = Comparisons(data.pairs, ids=np.arange(len(data.X)))
    model.fit(pd.DataFrame(data.X), data.y, comparisons=named, marginal=data.y)
    assert_array_equal(model.predict(data.new), expected)


def test_each_fit_gets_no_target_and_nothing_about_its_held_out_items():
    data = problem()
    numbers = np.arange(len(data.X))
    details = np.arange(len(data.pairs))
    comparisons = Comparisons(data.pairs, judges=details, weights=1 + details, ties=details % 2)
    Spy.calls.clear()
    ShrunkRanker(Spy()).fit(numbers[:, None], comparisons=comparisons, marginal=data.y)

    held_out = []
    for (X,), given in Spy.calls:
        assert set(given) == {"comparisons", "marginal"}
        assert not np.isin(given["marginal"], data.y).any()
        seen = X[:, 0]
        among_seen = np.isin(data.pairs, seen).all(axis=1)
        assert_array_equal(seen[given["comparisons"].pairs], data.pairs[among_seen])
        for name in "judges", "weights", "ties":
            expected = getattr(comparisons, name)[among_seen]
            assert_array_equal(getattr(given["comparisons"], name), expected)
        held_out.extend(np.setdiff1d(numbers, seen))
    assert sorted(held_out) == list(numbers)


@pytest.mark.parametrize("ranker", [FirstColumn(), Memoriser(), SVMRank()])
def test_a_ranker_of_pure_noise_is_shrunk_to_the_mean(ranker):
    X, latent = copula_sample(0, 1500)
    y = np.exp(latent)  # Its mean is well above its median.
    errors = fit(ranker, X, y, 10_000).predict(X) - y.mean()
    assert np.sqrt(np.mean(errors**2)) < 0.05 * y.std()


@pytest.mark.parametrize("target", [np.exp, np.round, np.sign])
def test_a_perfect_ranker_is_left_about_as_it_is(target):
    X, latent = copula_sample(1, 1000)
    model = fit(FirstColumn(), X, target(latent), 20_000)
    assert model.correlation_ > 0.98
    assert model.score(X, target(latent)) > 0.93


def test_for_a_normal_target_it_finds_the_regression_line():
    X, latent = copula_sample(0.6, 5000)
    model = fit(FirstColumn(), X, 10 + 2 * latent, 30_000)
    assert model.correlation_ == pytest.approx(0.6, abs=0.02)
    assert_allclose(model.predict([[-1.5], [0], [1]]), [8.2, 10, 11.2], atol=0.08)


@pytest.mark.parametrize("accuracy", [0.55, 0.75, 0.95])
def test_without_ties_the_correlation_is_greiners(accuracy):
    found = copula_correlation(accuracy, as_marginal(stats.expon()), tie_share=0)
    assert found == pytest.approx(np.sin(np.pi * (accuracy - 0.5)), abs=0.005)


@pytest.mark.parametrize(
    ("target", "tie_gap"), [(np.sign, 0), (np.round, 0), (np.round, 0.5), (np.asarray, 0.5)]
)
def test_the_correlation_allows_for_tied_targets_and_for_pairs_called_a_tie(target, tie_gap):
    X, latent = copula_sample(0.7, 10_000)
    y = target(latent)
    pairs = draw_pairs(y, 50_000, np.random.default_rng(1))
    ties = y[pairs[:, 0]] - y[pairs[:, 1]] < tie_gap
    comparisons = Comparisons(pairs, ties=ties)
    model = ShrunkRanker(FirstColumn()).fit(X, comparisons=comparisons, marginal=y)
    assert model.correlation_ == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize("r", [0, 0.5, 0.9, 1])
def test_the_conditional_mean_is_the_closed_form(r):
    scores = np.linspace(-2, 2, 8)
    lognormal = conditional_mean(scores, r, as_marginal(stats.lognorm(1)))
    assert_allclose(lognormal, np.exp(r * scores + (1 - r**2) / 2), rtol=1e-3)
    coin = conditional_mean(scores, r, EmpiricalMarginal([0, 1]))
    assert_allclose(coin, stats.norm.cdf(r * scores / np.sqrt(1 - r**2 + 1e-12)), atol=3e-3)


def test_a_weight_counts_in_the_accuracy():
    comparisons = Comparisons([[1, 0], [2, 3], [2, 1], [3, 3]], weights=[6, 2, 2, 9])
    X = np.arange(4.0)[:, None]
    model = ShrunkRanker(FirstColumn()).fit(X, comparisons=comparisons, marginal=[1, 2])
    assert model.accuracy_ == pytest.approx(0.8)


def test_a_ranker_with_no_features_is_shrunk_by_its_held_out_comparisons():
    _, y = copula_sample(0, 200)
    pairs = draw_pairs(y, 6000, np.random.default_rng(1))
    model = ShrunkRanker(NetWins())
    assert not hasattr(model, "predict")
    assert not hasattr(ShrunkRanker(SVMRank()), "estimate_items")

    # The items that were never compared must not push the others to the ends of the marginal.
    estimates = model.fit(np.empty((1000, 0)), comparisons=pairs, marginal=y).estimate_items()
    assert np.mean((estimates[:200] - y) ** 2) < 0.2
    coin_flips = np.random.default_rng(2).permuted(pairs, axis=1)
    assert model.fit(None, comparisons=coin_flips, marginal=y).estimate_items().std() < 0.1


@pytest.mark.parametrize(("n", "n_pairs"), [(2, 1), (200, 1), (200, 20), (10, 30)])
@pytest.mark.parametrize(
    "marginal",
    [[1, 2], stats.halfcauchy(), stats.poisson(3), stats.bernoulli(1e-5), KDEMarginal([1, 2, 9])],
)
def test_little_data_and_odd_marginals_give_finite_estimates(n, n_pairs, marginal):
    data = problem(n=n, n_pairs=n_pairs)._replace(y=marginal)
    assert np.isfinite(data.fit(ShrunkRanker(SVMRank())).predict(data.X)).all()
    assert np.isfinite(data.fit(ShrunkRanker(NetWins())).estimate_items()).all()


def test_nothing_but_ties_gives_the_mean():
    data = problem()
    tied = data._replace(pairs=Comparisons(data.pairs, ties=np.ones(len(data.pairs))))
    assert_allclose(tied.predict(ShrunkRanker(SVMRank())), data.y.mean(), rtol=1e-3)


def test_clone_pickle_and_rows_one_at_a_time():
    data = problem()
    model = ShrunkRanker(SVMRank())
    expected = data.predict(model)
    assert not hasattr(model.ranker, "coef_")
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(data.new), expected)
    assert_array_equal(data.predict(clone(model)), expected)
    assert_allclose(model.predict(data.new[:1]), expected[:1])
    with pytest.raises(NotFittedError):
        clone(model).predict(data.new)


def test_a_far_row_is_named_once():
    model = problem().fit(ShrunkRanker(SVMRank()))
    with pytest.warns(UserWarning, match="far outside") as caught:
        model.predict([[0, 0, 1000]])
    assert len(caught) == 1


class Diverged(FirstColumn):
    def predict(self, X):
        return np.full(len(X), np.nan)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ShrunkRanker("SVMRank"), "^ranker must be"),
        (ShrunkRanker(SVMRank(), n_folds=1), "^n_folds must be"),
        (ShrunkRanker(SVMRank(), n_folds=2.5), "^n_folds must be"),
        (ShrunkRanker(Diverged()), "ranker's output contains NaN"),
    ],
)
def test_a_bad_parameter_or_ranker_is_named(model, message):
    with pytest.raises(ValueError, match=message):
        problem().fit(model)
