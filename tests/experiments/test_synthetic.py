"""The paper's generated problems have the distributions that they state."""

import numpy as np
import pytest
from scipy import stats

from uncoupled.experiments.protocol import synthetic


@pytest.mark.parametrize("kind", synthetic.KINDS)
def test_targets_follow_the_stated_marginal(kind):
    X, y, marginal = synthetic.draw(kind, 20_000, 4, 0.5, np.random.default_rng(0))
    assert X.shape == (20_000, 4)
    assert stats.kstest(y, marginal.cdf).pvalue > 0.001


@pytest.mark.parametrize(("kind", "link"), [("normal", np.asarray), ("lognormal", np.log)])
def test_the_signal_is_a_unit_direction_plus_noise(kind, link):
    X, y, _ = synthetic.draw(kind, 20_000, 4, 0.1, np.random.default_rng(0))
    direction = np.linalg.lstsq(X, link(y))[0]
    assert np.linalg.norm(direction) == pytest.approx(1, abs=0.005)
    assert (link(y) - X @ direction).std() == pytest.approx(0.1, rel=0.03)


def test_only_the_first_feature_carries_the_uniform_target():
    X, y, _ = synthetic.draw("uniform", 20_000, 4, 0.1, np.random.default_rng(0))
    assert (X[:, 0] - y).std() == pytest.approx(0.1, rel=0.03)
    assert np.abs(np.corrcoef(y, X[:, 1:].T)[0, 1:]).max() < 0.03


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="'cauchy'"):
        synthetic.draw("cauchy", 10, 2, 0.1, np.random.default_rng(0))
