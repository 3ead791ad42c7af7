"""Measure the speed and memory of RA, TT and the bandwidth search, beside scikit-learn's.

    python benchmarks/library.py [fits] [bandwidth] [scaling]

Times are CPU seconds on one thread. The exit status is 1 if a target is missed. The part `scaling`
needs 3 GiB of memory.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from measure import chosen_parts, cpu_seconds, peak_bytes, report
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity

from uncoupled import RiskApproximation, TargetTransformation
from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.protocol import synthetic
from uncoupled.experiments.protocol.pairs import draw_pairs
from uncoupled.marginals.bandwidth import N_FOLDS, choose_bandwidth, shuffled_subsample

N_ROWS = 10**6
N_FEATURES = 20
NOISE_SD = 0.1
ESTIMATORS = {"RA": RiskApproximation, "TT": TargetTransformation}
PAPER_BANDWIDTHS = np.linspace(0.1, 20, 10)


def problem(n: int) -> tuple[Floats, Floats, Indices]:
    """Draw the features, targets and comparisons of the paper's normal case, `n` of each."""
    rng = np.random.default_rng(0)
    X, y, _ = synthetic.draw("normal", n, N_FEATURES, NOISE_SD, rng)
    return X, y, draw_pairs(y, n, rng)


def fit_job(name: str, X: Floats, y: Floats, pairs: Indices) -> Callable[[], object]:
    """A fit to time. Its marginal is the unsorted targets, so sorting them is part of the time."""
    return partial(ESTIMATORS[name]().fit, X, comparisons=pairs, marginal=y)


def report_speed_up(name: str, ours: float, peer: float, target: float) -> bool:
    """Report whether our time beats the peer's by the factor `target`."""
    measured = f"{peer / ours:.1f}× ({ours:.3f} s against {peer:.3f} s)"
    return report(name, measured, f"at least {target:g}×", peer / ours >= target)


def fits() -> Iterator[bool]:
    """Measure the time and the memory of a fit to a million rows and pairs."""
    X, y, pairs = problem(N_ROWS)
    yield from _speed_of_fits(X, y, pairs)
    yield from _memory_of_fits(X, y, pairs)


def _speed_of_fits(X: Floats, y: Floats, pairs: Indices) -> Iterator[bool]:
    linear = partial(LinearRegression().fit, X, y)
    ours, peer, floor = cpu_seconds(fit_job("RA", X, y, pairs), linear, lambda: X.T @ X, repeats=5)
    yield report_speed_up("RA against LinearRegression", ours, peer, 5)
    print(f"      X.T @ X alone takes {floor:.3f} s, which is {peer / floor:.1f}×")

    # Every other pair is reversed, to give two classes. The peer's time leaves out this step.
    signs = np.resize([1, -1], len(pairs))
    differences = (X[pairs[:, 0]] - X[pairs[:, 1]]) * signs[:, None]
    logistic = partial(LogisticRegression(fit_intercept=False).fit, differences, signs)
    ours, peer = cpu_seconds(fit_job("TT", X, y, pairs), logistic, repeats=5)
    yield report_speed_up("TT against LogisticRegression", ours, peer, 2)


def _memory_of_fits(X: Floats, y: Floats, pairs: Indices) -> Iterator[bool]:
    n_few = len(X) // 100
    pairs_among_few = draw_pairs(y[:n_few], len(pairs), np.random.default_rng(1))
    bytes_of_differences = len(pairs) * N_FEATURES * X.itemsize
    for name in ESTIMATORS:
        copies = peak_bytes(fit_job(name, X, y, pairs)) / X.nbytes
        measured = f"{copies:.2f} copies of X"
        yield report(f"{name}: peak extra memory", measured, "under 1", copies < 1)

        job = fit_job(name, X[:n_few], y[:n_few], pairs_among_few)
        arrays = peak_bytes(job) / bytes_of_differences
        measured = f"{arrays:.2f} of an n_R × d array"
        yield report(f"{name}: the same with 10⁴ rows, 10⁶ pairs", measured, "under 1", arrays < 1)


def bandwidth() -> Iterator[bool]:
    """Time the search for a bandwidth, and check that it chooses as GridSearchCV does."""
    rng = np.random.default_rng(0)
    samples = {
        "normal": rng.normal(450, 17, 2000),
        "skewed": rng.lognormal(3, 0.6, 2000),
        "tied": rng.binomial(10, 0.6, 2000).astype(float),
    }
    search = GridSearchCV(KernelDensity(), {"bandwidth": PAPER_BANDWIDTHS}, cv=N_FOLDS, refit=False)
    for name, sample in samples.items():
        our_search = partial(choose_bandwidth, sample, PAPER_BANDWIDTHS)
        peer_search = partial(search.fit, shuffled_subsample(sample)[:, None])
        ours, peer = cpu_seconds(our_search, peer_search, repeats=2)
        yield report_speed_up(f"Bandwidth against GridSearchCV, {name}", ours, peer, 30)

        our_choice = our_search()
        peer_choice = search.best_params_["bandwidth"]
        measured = f"{our_choice:.3f} against {peer_choice:.3f}"
        yield report("  its choice", measured, "the same", our_choice == peer_choice)


def scaling() -> Iterator[bool]:
    """Check that the time of a fit grows linearly with the number of rows and pairs."""
    sizes = [10**5, 10**6, 10**7]
    times = []
    for n in sizes:
        data = problem(n)
        times.append(cpu_seconds(*(fit_job(name, *data) for name in ESTIMATORS)))
    for name, seconds in zip(ESTIMATORS, np.transpose(times), strict=True):
        slope, _ = np.polyfit(np.log(sizes), np.log(seconds), 1)
        listed = ", ".join(f"{each:.3f}" for each in seconds)
        yield report(
            f"{name}: 10⁵, 10⁶, 10⁷ rows and pairs",
            f"slope {slope:.2f} ({listed} s)",
            "log-log slope under 1.1",
            slope < 1.1,
        )


def main() -> int:
    """Run the chosen parts, and return 1 if any of them missed a target."""
    parts = {"fits": fits, "bandwidth": bandwidth, "scaling": scaling}
    targets_met: list[bool] = []
    for name in chosen_parts(parts, __doc__):
        targets_met.extend(parts[name]())
    return 0 if all(targets_met) else 1


if __name__ == "__main__":
    sys.exit(main())
