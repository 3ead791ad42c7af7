"""Test whether methods differ, from their scores on the same splits."""

import numpy as np

from uncoupled.arrays import Floats

BETTER = "better"
TIE = "no significant difference"
WORSE = "worse"
N_PERMUTATIONS = 9999


def corrected_p_value(first: Floats, second: Floats, test_share: float) -> float:
    """The two-sided paired t-test, as Nadeau and Bengio (2003) correct it for splits that overlap.

    With a `test_share` of 0 it is the plain test, for seeds that share no data. One seed is no
    evidence, and gives 1.
    """
    differences = first - second
    n_seeds = len(differences)
    if n_seeds < 2 or not differences.any():
        return 1.0
    standard_error = _corrected_standard_error(differences, test_share)
    return _two_sided_p_value(differences.mean(), standard_error, n_seeds - 1)


def corrected_margin(first: Floats, second: Floats, test_share: float, level: float) -> float:
    """Half the width of the corrected t-test's interval for the mean difference."""
    from scipy.special import stdtrit

    if len(first) < 2:
        return np.nan
    quantile = stdtrit(len(first) - 1, 1 - level / 2)
    return float(quantile * _corrected_standard_error(first - second, test_share))


def _corrected_standard_error(differences: Floats, test_share: float) -> float:
    """√((1/n + n_test/n_train) s²), where the plain t-test has √(s²/n)."""
    factor = 1 / len(differences) + test_share / (1 - test_share)
    return float(np.sqrt(factor * differences.var(ddof=1)))


def welch_p_value(first: Floats, second: Floats) -> float:
    """Welch's two-sided test, which treats the seeds as independent and does not pair them."""
    n_seeds = len(first)
    if n_seeds < 2 or not (first - second).any():
        return 1.0
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / n_seeds
    if not variances.any():
        return 0.0
    degrees = (n_seeds - 1) * variances.sum() ** 2 / np.square(variances).sum()
    return _two_sided_p_value(first.mean() - second.mean(), np.sqrt(variances.sum()), degrees)


def _two_sided_p_value(difference: float, standard_error: float, degrees: float) -> float:
    from scipy.special import stdtr

    if not standard_error:
        return 0.0
    return float(2 * stdtr(degrees, -abs(difference) / standard_error))


def outcome(own: Floats, rival: Floats, test_share: float, level: float) -> str:
    """Whether one method's losses are `BETTER` or `WORSE` than another's, or a `TIE`."""
    if corrected_p_value(own, rival, test_share) >= level:
        return TIE
    return BETTER if own.mean() < rival.mean() else WORSE


def best_and_equals(losses: dict[str, Floats], test_share: float, level: float) -> list[str]:
    """The best method and those that follow it, up to the first that is significantly worse.

    Stopping there keeps an erratic method from being chosen where a better one is not.
    """
    ranked = sorted(losses, key=lambda method: losses[method].mean())
    chosen = []
    for method in ranked:
        if outcome(losses[method], losses[ranked[0]], test_share, level) == WORSE:
            break
        chosen.append(method)
    return chosen


def friedman_p_value(ranks: Floats) -> float:
    """Friedman's test of `ranks[dataset, method]`.

    It permutes the ranks, because the usual χ² approximation needs over ten datasets.
    """
    copies = np.broadcast_to(ranks, (N_PERMUTATIONS, *ranks.shape))
    shuffled = np.random.default_rng(0).permuted(copies, axis=2)
    n_as_extreme = (_friedman_statistic(shuffled) >= _friedman_statistic(ranks)).sum()
    return float((1 + n_as_extreme) / (1 + N_PERMUTATIONS))


def _friedman_statistic(ranks: Floats) -> Floats:
    """The sum of the methods' squared rank sums, which rises with Friedman's χ²."""
    return np.square(ranks.sum(axis=-2)).sum(axis=-1)
