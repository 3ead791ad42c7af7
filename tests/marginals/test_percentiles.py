import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from uncoupled import PercentileMarginal

LEVELS = np.linspace(0.001, 0.999, 101)


@pytest.mark.parametrize("distribution", [stats.norm(-1, 3), stats.lognorm(0.8, scale=40_000)])
def test_three_percentiles_recover_a_normal_or_a_lognormal(distribution):
    marginal = PercentileMarginal([75, 10, 50], distribution.ppf([0.75, 0.1, 0.5]))
    assert_allclose(marginal.ppf(LEVELS), distribution.ppf(LEVELS), rtol=1e-4, atol=1e-4)
    assert marginal.mean() == pytest.approx(distribution.mean(), rel=1e-4)


def test_positive_values_stay_positive_with_a_normal_top():
    marginal = PercentileMarginal([25, 50, 75], [1, 5, 9])
    assert marginal.ppf(0) > 0
    normal = stats.norm(5, 4 / stats.norm.ppf(0.75))
    assert marginal.ppf(0.99) == pytest.approx(normal.ppf(0.99), rel=1e-4)


def test_a_minimum_and_a_maximum_truncate_the_tails():
    quartiles = stats.norm.ppf([0.25, 0.5, 0.75])
    marginal = PercentileMarginal([0, 25, 50, 75, 100], [-1, *quartiles, 2])
    within = np.linspace(0, 1, 11)
    lower = stats.truncnorm(-1, quartiles[0]).ppf(within)
    upper = stats.truncnorm(quartiles[2], 2).ppf(within)
    assert_allclose(marginal.ppf(within / 4), lower, atol=1e-4)
    assert_allclose(marginal.ppf(0.75 + within / 4), upper, atol=1e-4)


@pytest.mark.parametrize("maximum", [200, 1e9])
def test_a_far_maximum_does_not_move_the_mean(maximum):
    truth = stats.lognorm(0.7, scale=4)
    percentiles = np.arange(1, 101)
    values = np.append(truth.ppf(percentiles[:-1] / 100), maximum)
    marginal = PercentileMarginal(percentiles, values)
    assert marginal.mean() == pytest.approx(truth.mean(), rel=1e-3)
    assert marginal.ppf(1) == maximum


def test_a_bound_that_equals_the_last_percentile_makes_an_atom():
    marginal = PercentileMarginal([0, 10, 50, 90, 100], [1, 1, 4, 9, 9])
    assert_allclose(marginal.ppf([0, 0.05, 0.95, 1]), [1, 1, 9, 9])


def test_with_no_line_to_continue_the_pieces_are_uniform():
    assert_allclose(PercentileMarginal([0, 50, 100], [0, 2, 10]).ppf([0.25, 0.75]), [1, 6])


def test_a_repeated_value_is_an_atom():
    marginal = PercentileMarginal([10, 40, 90], [0, 0, 8])
    assert marginal.ppf(0.01) == marginal.ppf(0.3) == 0
    assert marginal.cdf(0) == pytest.approx(0.2)


@pytest.mark.parametrize("seed", range(20))
def test_it_passes_through_the_percentiles_and_cdf_inverts_ppf(seed):
    rng = np.random.default_rng(seed)
    percentiles = np.sort(rng.choice(np.arange(0, 101, 5), rng.integers(4, 9), replace=False))
    values = np.sort(rng.normal(rng.choice([0, 10]), 2, len(percentiles)))
    marginal = PercentileMarginal(percentiles, values)
    assert_allclose(marginal.ppf(percentiles / 100), values)
    assert_allclose(marginal.cdf(marginal.ppf(LEVELS)), LEVELS, atol=1e-9)


@pytest.mark.parametrize(
    ("percentiles", "values", "message"),
    [
        ([50], [1], "at least two"),
        ([0, 50], [1, 2], "two percentiles between"),
        ([0.1, 0.9], [1, 2], "fractions"),
        ([10, 110], [1, 2], "0 to 100"),
        ([10, 10], [1, 2], "twice"),
        ([10, 90], [2, 1], "must not decrease"),
        ([10, 90], [2, 2], "constant"),
        ([10, 90], [1, np.nan], "NaN"),
    ],
)
def test_refusals(percentiles, values, message):
    with pytest.raises(ValueError, match=message):
        PercentileMarginal(percentiles, values)
