import numpy as np
import pandas as pd
import pytest
from marginals.uses import predicted_at, rank_line
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from uncoupled import EmpiricalMarginal


@pytest.fixture(params=range(3))
def sample(request):
    return np.round(np.random.default_rng(request.param).normal(size=200), request.param)


def test_the_cdf_counts_equal_targets_as_half(sample):
    y = np.append(sample, [-np.inf, -9, 0.123, 9, np.inf])
    expected = [np.mean(sample < each) + np.mean(sample == each) / 2 for each in y]
    assert_allclose(EmpiricalMarginal(sample).cdf(y), expected)


def test_quantiles_are_numpys_inverted_cdf(sample):
    u = np.append([0, 1], np.random.default_rng(0).random(100))
    expected = np.quantile(sample, u, method="inverted_cdf")
    assert_array_equal(EmpiricalMarginal(sample).ppf(u), expected)


def test_a_targets_rank_leads_back_to_it(sample):
    marginal = EmpiricalMarginal(sample)
    ranks = (stats.rankdata(sample) - 0.5) / len(sample)
    assert_array_equal(marginal.ppf(ranks), sample)
    assert_allclose(predicted_at(marginal, ranks), sample, atol=1e-12)


def test_for_two_values_a_mean_rank_gives_the_mean_target():
    marginal = EmpiricalMarginal([0, 0, 0, 1])
    share = np.linspace(0, 1, 5)
    mean_rank = (1 - share) * marginal.cdf(0) + share * marginal.cdf(1)
    assert_allclose(predicted_at(marginal, mean_rank), share, atol=1e-12)


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ([], "empty"),
        ([3], r"constant \(always 3\)"),
        ([2.5, 2.5], "constant"),
        ([1, np.nan], "NaN.*position 1"),
        ([1, None], "NaN"),
        (pd.Series([1, None], dtype="Float64"), "NaN"),
        (["low", "high"], "only numbers"),
        ([[1, 2], [3, 4]], "one-dimensional"),
        (5, "one-dimensional"),
    ],
)
def test_a_bad_sample_is_named(sample, message):
    with pytest.raises(ValueError, match=message):
        EmpiricalMarginal(sample)


@pytest.mark.parametrize("unit", [1, 0.1, 1e200])
def test_a_weight_counts_as_so_many_copies(sample, unit):
    copies = np.random.default_rng(1).integers(0, 4, len(sample))
    weighted = EmpiricalMarginal(sample, unit * copies)
    repeated = EmpiricalMarginal(sample.repeat(copies))
    u = np.append([0, 0.5, 1], np.random.default_rng(0).random(100))
    y = np.append(sample, [-9, 9])
    assert_allclose(weighted.cdf(y), repeated.cdf(y))
    assert_array_equal(weighted.ppf(u), repeated.ppf(u))
    assert_allclose(predicted_at(weighted, u), predicted_at(repeated, u), atol=1e-12)
    assert_allclose(rank_line(weighted), rank_line(repeated))


def test_the_effective_size_is_kishs():
    assert EmpiricalMarginal([3, 1, 2]).effective_size == 3
    assert EmpiricalMarginal([3, 1, 2, 7], [1, 1, 4, 0]).effective_size == pytest.approx(36 / 18)


def test_a_sample_is_no_census_unless_it_is_said_to_be():
    assert not EmpiricalMarginal([1, 2]).census
    assert EmpiricalMarginal([1, 2], census=True).census


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1], "each of the 3"),
        ([1, -1, 1], "negative"),
        ([0, 0, 0], "above zero"),
        ([1, np.nan, 1], "NaN"),
        ([0, 2, 0], "constant"),
    ],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(ValueError, match=message):
        EmpiricalMarginal([1, 2, 3], weights)
