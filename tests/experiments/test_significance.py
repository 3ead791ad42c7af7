"""The corrected t-test: its formula, and its level on two methods that are equally good."""

import numpy as np
import pytest
from scipy import stats

from uncoupled.experiments.present.significance import corrected_p_value
from uncoupled.experiments.protocol.trial import train_test_rows


def test_without_overlap_it_is_scipys_and_with_it_the_statistic_shrinks():
    first, second = np.random.default_rng(0).normal(size=(2, 30))
    plain = stats.ttest_rel(first, second)
    assert corrected_p_value(first, second, 0) == pytest.approx(plain.pvalue)
    inflation = 1 + 30 * 0.2 / 0.8
    expected = 2 * stats.t.sf(abs(plain.statistic) / np.sqrt(inflation), 29)
    assert corrected_p_value(first, second, 0.2) == pytest.approx(expected)


def test_equal_scores_and_a_single_seed_are_no_evidence():
    first, second = np.random.default_rng(0).normal(size=(2, 30))
    assert corrected_p_value(first, first, 0.2) == 1
    assert corrected_p_value(first[:1], second[:1], 0.2) == 1


# The two learners fit many datasets at once. Each array has a row for each dataset.
def slope(x, y, x_test):
    return x_test * (x * y).sum(axis=1, keepdims=True) / (x * x).sum(axis=1, keepdims=True)


def steps(x, y, x_test):
    """Predict the mean of each tenth of x's distribution, which is as unsteady as a small tree."""
    bins = tenths(x).ravel()
    sums = np.bincount(bins, y.ravel(), minlength=10 * len(x))
    counts = np.bincount(bins, minlength=10 * len(x))
    return (sums / np.maximum(counts, 1))[tenths(x_test)]


def tenths(x):
    """Number each value's tenth, with ten numbers of its own for each dataset."""
    return np.floor(10 * stats.norm.cdf(x)).astype(int) + 10 * np.arange(len(x))[:, None]


def errors_by_seed(learner, x, y):
    """The test MSE for each dataset, and for each of 30 splits."""
    errors = []
    for seed in range(30):
        train, test = train_test_rows(x.shape[1], 0.2, seed)
        predictions = learner(x[:, train], y[:, train], x[:, test])
        errors.append(((predictions - y[:, test]) ** 2).mean(axis=1))
    return np.transpose(errors)


@pytest.mark.parametrize("learner", [slope, pytest.param(steps, marks=pytest.mark.slow)])
def test_it_holds_its_level_where_the_plain_test_does_not(learner):
    """Each method sees one of two equally useful features, so every alarm is false."""
    n_datasets = 2000
    first, second, noise = np.random.default_rng(0).normal(size=(3, n_datasets, 200))
    y = first + second + noise
    first_errors = errors_by_seed(learner, first, y)
    second_errors = errors_by_seed(learner, second, y)

    def share_of_alarms(test_share):
        pairs = zip(first_errors, second_errors, strict=True)
        return np.mean([corrected_p_value(*pair, test_share) < 0.05 for pair in pairs])

    standard_error = np.sqrt(0.05 * 0.95 / n_datasets)
    assert share_of_alarms(test_share=0.2) == pytest.approx(0.05, abs=3 * standard_error)
    assert share_of_alarms(test_share=0) > 0.4
