"""Choose the bandwidth of a kernel density estimate, by held-out log likelihood.

Exact scores take time that is quadratic in the sample. So ever finer lattices first drop the
candidates that are clearly worse, and only those that remain are scored exactly.
"""

import numpy as np
from numpy.typing import ArrayLike

from uncoupled.arrays import Floats, Indices
from uncoupled.marginals.lattice import Lattice

N_FOLDS = 5
MAX_SAMPLE = 2000
RESOLUTIONS = (8, 32, 128)  # The lattices' numbers of knots to a bandwidth.
# A lattice's score is wrong by at most ERROR / resolution². Interpolation moves the log kernel, z
# bandwidths out, by up to (z² − 1) / (6 resolution²), and this is that bound at z = 3. Equal values
# have equal errors, so the errors need not average out.
ERROR = 4 / 3
# A point whose kernels sum to less than one neighbour's at z = 3 is always scored exactly.
MIN_KERNEL_SUM = np.exp(-4.5)


def choose_bandwidth(sample: Floats, candidates: Floats) -> float:
    """The candidate that scores best on a shuffled part of the sample, whatever its given order."""
    return best_bandwidth(shuffled_subsample(sample), candidates)


def best_bandwidth(sample: Floats, candidates: Floats) -> float:
    """The candidate that scores best on consecutive folds of the whole sample, in its order."""
    n_folds = min(N_FOLDS, len(sample))
    fold_sizes = [len(part) for part in np.array_split(sample, n_folds)]
    order = np.argsort(sample)
    values = sample[order]
    folds = np.repeat(np.arange(n_folds), fold_sizes)[order]
    for resolution in RESOLUTIONS:
        scores = np.array([held_out_score(values, folds, each, resolution) for each in candidates])
        could_be_best = scores >= scores.max() - 2 * ERROR / resolution**2
        candidates = candidates[could_be_best]
        if len(candidates) == 1:
            return float(candidates[0])
    return float(max(candidates, key=lambda each: held_out_score(values, folds, each, exact=True)))


def shuffled_subsample(sample: ArrayLike) -> Floats:
    """At most `MAX_SAMPLE` of the values, in an order that does not depend on the given one."""
    ordered = np.sort(np.asarray(sample, dtype=float))
    # Folds of a sorted sample do not overlap, and would choose far too wide a kernel.
    shuffled = np.random.default_rng(0).permutation(ordered)
    return shuffled[:MAX_SAMPLE]


def held_out_score(
    values: Floats,
    folds: Indices,
    bandwidth: float,
    resolution: int = RESOLUTIONS[0],
    *,
    exact: bool = False,
) -> float:
    """The mean log density of the sorted values, each under the estimate from the other folds."""
    lattice = Lattice(values, bandwidth, resolution)
    kernel_peak = 1 / (np.sqrt(2 * np.pi) * resolution)
    total = 0.0
    for fold in range(folds.max() + 1):
        held_out = folds == fold
        training = ~held_out
        on_knots = lattice.smooth(training.astype(float), blur=1 / 3)
        kernel_sums = lattice.at_values(on_knots)[held_out] / kernel_peak

        needs_exact = exact | (kernel_sums < MIN_KERNEL_SUM)
        lattice_part = np.log(kernel_sums[~needs_exact]).sum()
        exact_part = _log_kernel_sums(values[held_out][needs_exact], values[training], bandwidth)
        total += lattice_part + exact_part

        normaliser = training.sum() * bandwidth * np.sqrt(2 * np.pi)
        total -= held_out.sum() * np.log(normaliser)
    return total / len(values)


def _log_kernel_sums(points: Floats, centres: Floats, bandwidth: float) -> float:
    """Σ log Σ exp(−z²/2), over the points and the centres, where z is their scaled distance."""
    exponents = -0.5 * ((points[:, None] - centres) / bandwidth) ** 2
    largest = exponents.max(axis=1)
    # The floor keeps exp off its slow path for underflow.
    terms = np.exp(np.maximum(exponents - largest[:, None], -700))
    return float((largest + np.log(terms.sum(axis=1))).sum())
