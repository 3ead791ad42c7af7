import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity

from uncoupled.marginals.bandwidth import (
    ERROR,
    RESOLUTIONS,
    choose_bandwidth,
    held_out_score,
    shuffled_subsample,
)

pytestmark = pytest.mark.filterwarnings("error")

PAPERS_GRID = np.linspace(0.1, 20, 10)
DRAWS = {
    "normal": lambda rng, n: rng.normal(450, 17, n),
    "skewed": lambda rng, n: rng.lognormal(3, 0.6, n),
    "tied": lambda rng, n: rng.binomial(10, 0.6, n).astype(float),
    "heavy-tailed": lambda rng, n: 5 * rng.standard_t(2, n),
}
each_draw = pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)


def slow_score(values, folds, bandwidth):
    others = folds[:, None] != folds
    kernels = norm.logpdf(values[:, None], values, bandwidth)
    log_sums = logsumexp(np.where(others, kernels, -np.inf), axis=1)
    return np.mean(log_sums - np.log(others.sum(axis=1)))


@each_draw
@pytest.mark.parametrize("n", [7, 203])
def test_the_choice_is_grid_search_cvs_on_the_same_folds(draw, n):
    sample = draw(np.random.default_rng(n), n)
    # One leaf: the tree's bounds lose all accuracy for a point many bandwidths from the rest.
    search = GridSearchCV(KernelDensity(leaf_size=n), {"bandwidth": PAPERS_GRID}, cv=5)
    search.fit(shuffled_subsample(sample)[:, None])
    assert choose_bandwidth(sample, PAPERS_GRID) == search.best_params_["bandwidth"]


@each_draw
@pytest.mark.parametrize("n", [10, 300])
@pytest.mark.parametrize("bandwidth", [0.01, 0.4, 3, 100])
def test_the_lattices_error_is_too_small_to_change_a_choice(draw, n, bandwidth):
    rng = np.random.default_rng(0)
    values = np.sort(draw(rng, n))
    folds = rng.permutation(n) % 5
    expected = slow_score(values, folds, bandwidth)
    exact = held_out_score(values, folds, bandwidth, exact=True)
    assert exact == pytest.approx(expected, rel=1e-10)
    # For a narrow kernel, the finest lattice would take too long.
    resolutions = RESOLUTIONS if bandwidth > 0.1 else RESOLUTIONS[:-1]
    for resolution in resolutions:
        approximate = held_out_score(values, folds, bandwidth, resolution)
        assert abs(approximate - expected) < ERROR / resolution**2


@each_draw
def test_a_close_call_is_settled_exactly(draw):
    sample = draw(np.random.default_rng(0), 100)
    candidates = choose_bandwidth(sample, np.geomspace(0.1, 30, 40)) * np.linspace(0.92, 1.08, 20)
    scores = [
        slow_score(shuffled_subsample(sample), np.arange(100) // 20, each) for each in candidates
    ]
    assert choose_bandwidth(sample, candidates) == candidates[np.argmax(scores)]


def test_a_sorted_sample_is_shuffled_before_it_is_cut_and_folded():
    sample = np.random.default_rng(0).normal(size=10_000)
    kept = shuffled_subsample(np.sort(sample))
    np.testing.assert_array_equal(kept, shuffled_subsample(sample))
    assert len(kept) == 2000
    assert np.abs(kept.reshape(5, -1).mean(axis=1)).max() < 0.2


def test_fewer_targets_than_folds():
    # Each of two points is scored under the other's kernel, which is best at their distance.
    assert choose_bandwidth(np.array([0.0, 3.0]), np.arange(1.0, 6)) == 3
