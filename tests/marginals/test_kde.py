import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

from uncoupled import KDEMarginal

pytestmark = pytest.mark.filterwarnings("error")

rng = np.random.default_rng(0)
SAMPLES = {
    "normal": rng.normal(size=300),
    "tied": rng.poisson(3, 300).astype(float),
    "heavy-tailed": rng.standard_cauchy(300),
    "far outlier": np.append(rng.normal(size=100), 1e9),
    "two values": np.array([0.0, 1.0]),
}
each_sample = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
each_bandwidth = pytest.mark.parametrize("bandwidth", [0.003, 0.3, 20])


def exact_cdf(y, sample, bandwidth):
    return ndtr((y[:, None] - sample) / bandwidth).mean(axis=1)


@each_sample
@each_bandwidth
def test_the_cdf_is_a_mean_of_normal_cdfs(sample, bandwidth):
    offsets = bandwidth * np.array([-50, -6.1, -1.3, 0, 0.4, 2, 6.1, 50])
    y = np.sort(np.add.outer(sample, offsets).ravel())
    cdf = KDEMarginal(sample, bandwidth=bandwidth).cdf(y)
    assert_allclose(cdf, exact_cdf(y, sample, bandwidth), atol=3e-5)
    assert cdf[0] == 0 and cdf[-1] <= 1 and (np.diff(cdf) >= 0).all()


@each_sample
@each_bandwidth
def test_quantiles_invert_the_cdf_within_the_samples_range(sample, bandwidth):
    u = np.linspace(0, 1, 201)
    quantiles = KDEMarginal(sample, bandwidth=bandwidth).ppf(u)
    assert (quantiles[0], quantiles[-1]) == (sample.min(), sample.max())
    reachable = exact_cdf(quantiles[[0, -1]], sample, bandwidth)
    assert_allclose(exact_cdf(quantiles, sample, bandwidth), np.clip(u, *reachable), atol=3e-5)


@each_sample
@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_the_default_bandwidth_follows_the_targets_units(sample, scale):
    rescaled = KDEMarginal(scale * (sample + 50))
    assert rescaled.bandwidth / scale == pytest.approx(KDEMarginal(sample).bandwidth)


def test_the_default_bandwidth_is_near_the_normal_reference_rule():
    sample = np.random.default_rng(0).normal(size=2000)
    assert 0.5 < KDEMarginal(sample).bandwidth / (1.06 * 2000**-0.2) < 2


@pytest.mark.parametrize("bandwidth", [0, -1, [], [1, 0], np.nan, "scott"])
def test_a_bad_bandwidth_is_named(bandwidth):
    with pytest.raises(ValueError, match=r"^bandwidth"):
        KDEMarginal([1, 2, 3], bandwidth=bandwidth)
