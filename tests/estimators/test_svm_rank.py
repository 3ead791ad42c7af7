import numpy as np
import pytest
from estimators.problems import problem
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.svm import LinearSVC

from uncoupled import SVMRank
from uncoupled.experiments.protocol.pairs import draw_pairs

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("C", [1e-4, 0.01, 1, 100])
def test_the_scores_are_linear_svcs_on_whitened_differences(C):
    data = problem()
    items = PCA().fit_transform(data.X)
    items /= items.std(axis=0)
    signs = np.resize([1, -1], len(data.pairs))
    differences = (items[data.pairs[:, 0]] - items[data.pairs[:, 1]]) * signs[:, None]
    reference = LinearSVC(C=C, fit_intercept=False, dual=False, tol=1e-12).fit(differences, signs)
    model = data.fit(SVMRank(C=C))
    scores = data.X @ model.coef_ + model.intercept_
    assert_allclose(scores, reference.decision_function(items), atol=1e-5)


def test_a_perfect_ranking_gives_each_row_its_own_target():
    """The rank, not the inverse permutation that the authors' released code takes for it."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 1))
    y = np.exp(-X[:, 0])
    model = SVMRank().fit(X, comparisons=draw_pairs(y, 50, rng), marginal=np.sort(y))
    assert_allclose(model.predict(X), y)


def test_equal_rows_share_their_mid_rank():
    X = np.array([[0.0], [1], [1], [2]])
    model = SVMRank().fit(X, comparisons=[[3, 0]], marginal=stats.uniform())
    assert_allclose(model.predict(X), [1 / 8, 1 / 2, 1 / 2, 7 / 8])


@pytest.mark.parametrize("parameters", [{"C": 1e4}, {"C": 1e-12}, {"alpha": 1e8}])
def test_very_large_or_small_coefficients_still_rank(parameters):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 3))
    y = X.sum(axis=1)
    model = SVMRank(**parameters).fit(X, comparisons=draw_pairs(y, 20_000, rng), marginal=y)
    assert model.score(X, y) > 0.99
