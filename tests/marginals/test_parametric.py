import pickle

import numpy as np
import pytest
from marginals.uses import predicted_at, rank_line
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from uncoupled import EmpiricalMarginal, Marginal
from uncoupled.marginals.convert import as_marginal

RANKS = np.linspace(0, 1, 41)


@pytest.mark.parametrize(
    "distribution",
    [stats.norm(3, 2), stats.cauchy(), stats.expon(), stats.rv_histogram(([1, 3], [0, 1, 2]))],
)
def test_a_continuous_distribution_is_used_as_it_is(distribution):
    marginal = pickle.loads(pickle.dumps(as_marginal(distribution)))
    assert_array_equal(marginal.ppf(RANKS), distribution.ppf(RANKS))
    assert_allclose(marginal.cdf(marginal.ppf(RANKS)), RANKS, atol=1e-12)
    assert_allclose(predicted_at(marginal, [0, 1]), distribution.ppf([0.001, 0.999]))


@pytest.mark.skipif(not hasattr(stats, "Normal"), reason="needs SciPy 1.15")
def test_scipys_newer_classes_are_accepted():
    new = as_marginal(stats.Normal(mu=3, sigma=2))
    old = as_marginal(stats.norm(3, 2))
    assert_allclose(rank_line(new, n_grid=11), rank_line(old, n_grid=11))


@pytest.mark.parametrize(
    ("distribution", "sample"),
    [
        (stats.bernoulli(0.25), [0, 0, 0, 1]),
        (stats.binom(3, 0.5, loc=-1), [-1, 0, 0, 0, 1, 1, 1, 2]),
        (stats.rv_discrete(values=([0.5, 2, 7], [0.25, 0.5, 0.25])), [0.5, 2, 2, 7]),
    ],
)
def test_a_discrete_distribution_acts_as_its_exact_sample(distribution, sample):
    marginal = as_marginal(distribution)
    empirical = EmpiricalMarginal(sample)
    y = np.arange(-2, 8, 0.5)
    assert_allclose(marginal.cdf(y), empirical.cdf(y))
    assert_allclose(marginal.ppf([0, 0.3, 0.8, 1]), empirical.ppf([0, 0.3, 0.8, 1]))
    assert_allclose(predicted_at(marginal, RANKS), predicted_at(empirical, RANKS), atol=1e-12)
    assert_allclose(rank_line(marginal), np.polyfit(empirical.cdf(sample), sample, 1))


@pytest.mark.parametrize("shift", [0.1, -3.3, 1000.7, 1 / 3])
@pytest.mark.parametrize(
    ("family", "shapes"),
    [
        (stats.binom, (10, 0.3)),
        (stats.binom, (20, 0.5)),
        (stats.hypergeom, (30, 12, 6)),
        (stats.dlaplace, (0.8,)),
        (stats.rv_discrete(values=([0, 0.7, 2], [0.25, 0.5, 0.25])), ()),
    ],
)
def test_a_shift_moves_a_discrete_distribution_and_nothing_else(family, shapes, shift):
    plain = family(*shapes)
    atoms = plain.ppf([0.1, 0.4, 0.6, 0.9])
    for shifted in map(as_marginal, [family(*shapes, loc=shift), family(*shapes, shift)]):
        assert_allclose(shifted.cdf(atoms + shift), plain.cdf(atoms) - plain.pmf(atoms) / 2)
        assert_allclose(shifted.cdf(atoms + shift + 0.05), plain.cdf(atoms))
        assert_allclose(
            predicted_at(shifted, RANKS) - shift,
            predicted_at(as_marginal(plain), RANKS),
            atol=1e-9,
        )


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="needs SciPy 1.16")
@pytest.mark.parametrize(
    ("new", "old"),
    [
        (lambda: stats.Binomial(n=10, p=0.3), stats.binom(10, 0.3)),
        (lambda: stats.exp(stats.Normal()), stats.lognorm(1)),
        (lambda: abs(stats.Normal()), stats.halfnorm()),
        (lambda: stats.truncate(stats.Normal(), 0, 2), stats.truncnorm(0, 2)),
        (lambda: stats.order_statistic(stats.Uniform(a=0, b=1), r=2, n=5), stats.beta(2, 4)),
    ],
)
def test_a_newer_distribution_acts_as_its_older_twin(new, old):
    new = as_marginal(new())
    old = as_marginal(old)
    y = np.arange(-1, 5, 0.25)
    assert_allclose(new.cdf(y), old.cdf(y), atol=1e-9)
    assert_allclose(predicted_at(new, RANKS), predicted_at(old, RANKS), atol=1e-7)
    assert_allclose(rank_line(new, n_grid=11), rank_line(old, n_grid=11), atol=1e-7)


def test_a_subclass_needs_only_a_cdf_and_quantiles():
    class Triangular(Marginal):
        def cdf(self, y):
            return np.clip(y, 0, 1) ** 2

        def ppf(self, u):
            return np.sqrt(u)

    y = np.linspace(0.1, np.sqrt(0.99), 101)
    density = 2 * y
    expected = np.polyfit(y**2, y, 1, w=np.sqrt(density))
    assert_allclose(rank_line(Triangular(), tail=0.01, n_grid=101), expected)


@pytest.mark.parametrize(
    ("distribution", "message"),
    [
        (stats.gamma, "one frozen distribution"),
        (stats.norm([0, 1]), "one frozen distribution"),
        (stats.multivariate_normal([0, 0]), "one frozen distribution"),
        (stats.norm(0, 0), "constant"),
        (stats.norm(0, -1), "invalid"),
        (stats.randint(4, 5), r"constant \(always 4\)"),
        (stats.bernoulli(0), "constant"),
    ],
)
def test_a_bad_distribution_is_named(distribution, message):
    with pytest.raises(ValueError, match=message):
        as_marginal(distribution)
