"""Compare CR's choice of pairs with random pairs and ASAP's, among few items and noisy judges.

    python benchmarks/suggest_gain.py [--seeds N]

Forty items get two batches of 39 random pairs, and then eight batches of 39 chosen ones. The error
is 1 − r² between the truth and CR's estimates from each method's pairs.

ASAP (Mikhailiuk et al. 2020) is written out here in its approximate form, which lets a verdict
update only its own two items. It is told the judges' true noise.
"""

import argparse
import warnings
from collections.abc import Callable

import numpy as np
from measure import report
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import log_ndtr, ndtr

from uncoupled import CalibratedRanking
from uncoupled.arrays import Floats, Indices

N_ITEMS = 40
BATCH_SIZE = N_ITEMS - 1  # That of a spanning tree, which is what ASAP asks.
N_RANDOM_BATCHES = 2
N_CHOSEN_BATCHES = 8
NOISE_SD = 0.7  # Of a judge's error on a difference, in sds of the items' scores.
N_SWEEPS = 100  # Of expectation propagation.
FIRST_SEED = 200

Chooser = Callable[[Indices, np.random.Generator], Indices]
"""Maps the (winner, loser) pairs so far to the next batch."""


def fit_cr(answered: Indices) -> CalibratedRanking:
    """Fit CR to the verdicts, without features."""
    no_features = np.empty((N_ITEMS, 0))
    model = CalibratedRanking(validity=1)
    return model.fit(no_features, comparisons=answered, marginal=stats.norm())


def choose_at_random(answered: Indices, rng: np.random.Generator) -> Indices:
    """Pairs of distinct items, drawn uniformly."""
    first = rng.integers(N_ITEMS, size=BATCH_SIZE)
    second = (first + rng.integers(1, N_ITEMS, size=BATCH_SIZE)) % N_ITEMS
    return np.column_stack([first, second])


def choose_by_cr(answered: Indices, rng: np.random.Generator) -> Indices:
    """The pairs that `suggest_pairs` gives."""
    return fit_cr(answered).suggest_pairs(BATCH_SIZE, random_state=rng)


def choose_by_asap(answered: Indices, rng: np.random.Generator) -> Indices:
    """A spanning tree of the pairs whose verdicts are expected to move the posterior most."""
    means, variances = asap_posterior(answered)
    # In these matrices, the row's item beats the column's.
    difference_variances = variances[:, None] + variances + NOISE_SD**2
    gaps = (means[:, None] - means) / np.sqrt(difference_variances)
    divergences = update_divergence(gaps, variances[:, None] / difference_variances)
    divergences += update_divergence(gaps, variances / difference_variances)
    gains = ndtr(gaps) * divergences
    costs = 1 / (gains + gains.T + 1e-12)
    return np.column_stack(minimum_spanning_tree(np.triu(costs, 1)).nonzero())


def win_factors(gaps: Floats) -> tuple[Floats, Floats]:
    """How far a win at a standardised gap raises that gap's mean, and lowers its variance."""
    shift = np.exp(stats.norm.logpdf(gaps) - log_ndtr(gaps))
    return shift, shift * (shift + gaps)


def update_divergence(gaps: Floats, shares: Floats) -> Floats:
    """The KL divergence by which a win moves an item that has this share of the gap's variance."""
    shift, shrinkage = win_factors(gaps)
    variance_ratio = 1 - shares * shrinkage
    return np.asarray(variance_ratio + shares * shift**2 - 1 - np.log(variance_ratio)) / 2


def asap_posterior(answered: Indices) -> tuple[Floats, Floats]:
    """Each item's mean and variance, by expectation propagation from a standard normal prior."""
    # Each verdict sends each of its two items a precision, and a precision times a mean.
    precisions = np.zeros(answered.shape)
    shifts = np.zeros(answered.shape)
    for _ in range(N_SWEEPS):
        item_precisions = 1 + np.bincount(answered.ravel(), precisions.ravel(), N_ITEMS)
        item_shifts = np.bincount(answered.ravel(), shifts.ravel(), N_ITEMS)
        cavity_variances = 1 / (item_precisions[answered] - precisions)
        cavity_means = (item_shifts[answered] - shifts) * cavity_variances
        means, variances = after_win(cavity_means, cavity_variances)
        # Half steps, since all verdicts are updated at once.
        precisions = (precisions + 1 / variances - 1 / cavity_variances) / 2
        shifts = (shifts + means / variances - cavity_means / cavity_variances) / 2
    return item_shifts / item_precisions, 1 / item_precisions


def after_win(means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Update (n, 2) means and variances, given that the first item of each row won."""
    sds = np.sqrt(variances.sum(axis=1, keepdims=True) + NOISE_SD**2)
    shift, shrinkage = win_factors(-np.diff(means) / sds)
    new_means = means + np.array([1, -1]) * shift * variances / sds
    return new_means, variances * (1 - shrinkage * variances / sds**2)


def study_error(choose: Chooser, seed: int) -> float:
    """Simulate a study with this chooser, and return 1 − r² of its final estimates."""
    rng = np.random.default_rng(seed)
    y = rng.normal(size=N_ITEMS)
    answered = np.empty((0, 2), dtype=np.intp)
    for next_batch in [choose_at_random] * N_RANDOM_BATCHES + [choose] * N_CHOSEN_BATCHES:
        pairs = next_batch(answered, rng)
        first_wins = y[pairs[:, 0]] - y[pairs[:, 1]] > NOISE_SD * rng.normal(size=len(pairs))
        winner_first = np.where(first_wins[:, None], pairs, pairs[:, ::-1])
        answered = np.vstack([answered, winner_first])
    correlation = np.corrcoef(fit_cr(answered).estimate_items(), y)[0, 1]
    return float(1 - correlation**2)


def main() -> None:
    """Print each method's mean error, and whether CR's is level with ASAP's."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seeds", type=int, default=100, help="studies to simulate")
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().seeds)
    choosers: dict[str, Chooser] = {
        "random": choose_at_random,
        "ASAP": choose_by_asap,
        "CR": choose_by_cr,
    }
    errors = {}
    for name, choose in choosers.items():
        with warnings.catch_warnings(action="ignore"):  # The first batches leave items unlinked.
            errors[name] = np.array([study_error(choose, seed) for seed in seeds])
        print(f"      {name:<42}{errors[name].mean():.4f} ± {stats.sem(errors[name]):.4f}")

    excess = errors["CR"] - errors["ASAP"]
    measured = f"{excess.mean():+.4f} ± {stats.sem(excess):.4f}"
    is_level = excess.mean() < 2 * stats.sem(excess)
    report("CR's error less ASAP's", measured, "under two standard errors", is_level)


if __name__ == "__main__":
    main()
