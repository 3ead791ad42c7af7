"""The uncoupled rivals, against choix and against problems with a known answer."""

import choix
import numpy as np
import pytest
from scipy import optimize, stats

from uncoupled import Comparisons, ShrunkRanker
from uncoupled.experiments.methods.rank_blend import ITEM_SD, RankBlend, pairwise_logistic
from uncoupled.experiments.methods.ranknet import RankNet, activations, loss_gradients
from uncoupled.experiments.methods.rivals import BradleyTerry, LogisticRanking, RidgeOnKnown
from uncoupled.experiments.protocol.metrics import r2
from uncoupled.experiments.protocol.pairs import draw_pairs


def test_ranknets_gradient_is_the_numerical_one():
    rng = np.random.default_rng(0)
    first = rng.normal(size=(4, 5))
    last = rng.normal(size=(6, 1))
    rows = rng.normal(size=(8, 3))
    weights = rng.random(4)

    def loss(flat):
        winners, losers = activations([flat.reshape(4, 5), last], rows)[-1].reshape(2, -1)
        return weights @ np.logaddexp(0, losers - winners)

    numerical = optimize.approx_fprime(first.ravel(), loss)
    first_gradient, _ = loss_gradients([first, last], rows, weights)
    assert first_gradient.ravel() == pytest.approx(numerical, abs=1e-5)


@pytest.mark.parametrize("ranker", [RankNet(), RankBlend()])
def test_a_nonlinear_rival_learns_what_a_line_cannot(ranker):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (600, 2))
    y = X.prod(axis=1)
    given = {"comparisons": draw_pairs(y[:400], 2000, rng), "marginal": np.sort(y[:400])}
    assert r2(y[400:], ranker.fit(X[:400], **given).predict(X[400:])) > 0.9
    assert r2(y[400:], LogisticRanking().fit(X[:400], **given).predict(X[400:])) < 0.1


def test_with_no_basis_the_blends_scores_are_choixs():
    rng = np.random.default_rng(0)
    pairs = np.array([rng.choice(20, 2, replace=False) for _ in range(150)])
    counts = rng.integers(1, 4, len(pairs))
    _, scores = pairwise_logistic(np.empty((20, 0)), pairs.T, counts)
    expected = choix.opt_pairwise(20, pairs.repeat(counts, axis=0), alpha=0.5 / ITEM_SD**2)
    assert scores == pytest.approx(expected, abs=0.01)


def test_the_blend_copes_with_awkward_columns_and_tied_targets():
    rng = np.random.default_rng(0)
    category = rng.integers(5, size=600)
    heavy_tailed = rng.standard_cauchy((600, 2))
    X = np.column_stack([np.eye(5)[category], heavy_tailed, np.ones(600)])
    y = category % 3 + np.sign(heavy_tailed[:, 0])
    model = ShrunkRanker(RankBlend(), n_folds=3)
    model.fit(X, comparisons=draw_pairs(y, 4000, rng), marginal=np.sort(y))
    assert model.score(X, y) > 0.9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("X", [np.ones((30, 2)), np.eye(30, 120)])
@pytest.mark.parametrize("is_tie", [False, True])
def test_the_blend_can_be_fitted_to_one_pair(X, is_tie):
    model = RankBlend().fit(X, comparisons=Comparisons([[0, 1]], ties=[is_tie]), marginal=[1, 2])
    assert np.isfinite(model.predict(X)).all()


def test_bradley_terry_orders_the_items_as_choix_does():
    rng = np.random.default_rng(0)
    pairs = np.array([rng.choice(20, 2, replace=False) for _ in range(150)])
    ours = BradleyTerry(C=0.5).fit(np.empty((20, 0)), comparisons=pairs, marginal=np.arange(20.0))
    choixs_ranks = stats.rankdata(choix.opt_pairwise(20, pairs, alpha=0.5))
    assert list(ours.estimate_items() + 1) == list(choixs_ranks)


def test_the_ridge_uses_the_known_values_alone():
    X = np.random.default_rng(0).normal(size=(50, 2))
    known = {row: 3 * X[row, 0] for row in range(9)}
    model = RidgeOnKnown().fit(X, comparisons=None, marginal=None, known=known)
    assert model.predict(X) == pytest.approx(3 * X[:, 0], abs=0.05)
