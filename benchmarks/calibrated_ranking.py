"""`CalibratedRanking` beside supervised peers: CPU time on one thread, and peak memory.

    python benchmarks/calibrated_ranking.py [nine] [linear] [judges] [default] [rankings] [draws]
    [small] [known] [--rows N]

`nine` reads the workflow's prepared tables from data/processed. The others use synthetic data.
"""

import argparse
import resource
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import choix
import numpy as np
import pandas as pd
from measure import cpu_seconds, peak_bytes, report
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from uncoupled import CalibratedRanking, Comparisons, read_comparisons
from uncoupled.arrays import Floats, Indices

TABLES = Path(__file__).parents[1] / "data" / "processed"
SEED = 100
N_FEATURES = 20
MIB = 2**20


def draw_pairs(y: Floats, n: int) -> Indices:
    """Random pairs of distinct rows, the larger target first."""
    rng = np.random.default_rng(SEED)
    first = rng.integers(len(y), size=n)
    second = (first + rng.integers(1, len(y), size=n)) % len(y)
    return np.where(y[first] >= y[second], [first, second], [second, first]).T.copy()


def synthetic(n: int) -> tuple[Floats, Floats, Indices]:
    """Features, a nonlinear target, and as many pairs as rows."""
    rng = np.random.default_rng(SEED + 1)
    X = rng.normal(size=(n, N_FEATURES))
    y = X @ rng.normal(size=N_FEATURES) / 3 + X[:, 0] * X[:, 1] / 2 + rng.normal(size=n) / 2
    return X, y, draw_pairs(y, n)


def nine() -> None:
    """The default CR on the paper's datasets, beside a random forest that gets the labels."""
    paths = sorted(TABLES.glob("*.csv"))
    if not paths:
        print(f"skip  no tables in {TABLES}: run the workflow first")
        return
    totals = np.zeros(2)
    for path in paths:
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        X, _, y, _ = train_test_split(table[:, :-1], table[:, -1], test_size=0.2, random_state=SEED)
        ours, peer = cpu_seconds(
            partial(
                CalibratedRanking().fit, X, comparisons=draw_pairs(y, 5000), marginal=np.sort(y)
            ),
            partial(RandomForestRegressor(random_state=0).fit, X, y),
            repeats=1,
        )
        print(f"      {path.stem:<42}{ours:.2f} s / {peer:.2f} s", flush=True)
        totals += ours, peer
    report_ratio(f"CR / random forest, {len(paths)} datasets", totals.tolist(), most=1.5)


def linear(n: int) -> None:
    """CR-linear, beside a logistic regression on the pairs' differences."""
    X, y, pairs = synthetic(n)
    labels = np.arange(n) % 2  # Every other pair is turned round, so that there are two classes.
    first, second = np.where(labels, pairs.T, pairs.T[::-1])
    differences, model = X[first] - X[second], CalibratedRanking(regressor="linear")
    ours = partial(model.fit, X, comparisons=pairs, marginal=np.sort(y))
    peer = partial(LogisticRegression(fit_intercept=False).fit, differences, labels)
    report_ratio(f"CR-linear / logistic, {n:,} pairs", cpu_seconds(ours, peer), most=2.5)
    peak, peer_peak = peak_bytes(ours) / MIB, (peak_bytes(peer) + differences.nbytes) / MIB
    print(f"      {'peak memory, with the differences':<42}{peak:.0f} MiB / {peer_peak:.0f} MiB")
    (items,) = cpu_seconds(lambda: (model.estimate_items(), model.item_intervals()), repeats=1)
    print(f"      {'then item estimates and intervals':<42}{items:.2f} s", flush=True)


def judges(n: int) -> None:
    """A hundredth as many items and judges as comparisons. A fifth of the judges guess."""
    X, y, _ = synthetic(n // 100)
    rng, pairs = np.random.default_rng(SEED + 2), draw_pairs(y, n)
    who, left_won = rng.integers(n // 100, size=n), rng.random(n) < 0.5
    pairs = np.where(((who % 5 == 0) & (rng.random(n) < 0.5))[:, None], pairs[:, ::-1], pairs)

    def estimate(features: Floats | None, names: Indices | None) -> object:
        comparisons = Comparisons(pairs, judges=names, left_won=left_won)
        model = CalibratedRanking(regressor="linear").fit(
            features, comparisons=comparisons, marginal=y
        )
        return model.estimate_items(), model.judges_

    for name, features in ("no features", None), ("CR-linear", X):
        named, unnamed = partial(estimate, features, who), partial(estimate, features, None)
        report_ratio(
            f"{name}: with judges / without", cpu_seconds(named, unnamed, repeats=1), most=3
        )
    peak = peak_bytes(named) / MIB
    report("peak memory with judges", f"{peak:.0f} MiB", "under 2048 MiB", peak < 2048)


def default(n: int) -> None:
    """The default CR on many rows, beside boosting that gets the labels."""
    # A process of its own, whose peak also counts what the trees allocate outside NumPy.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        ours, peer, peak = pool.submit(measure_default, n).result()
    measured = f"{ours:.0f} s; {ours / peer:.1f}× supervised boosting"
    report(f"CR, {n:,} rows and pairs", measured, "under 10 minutes", ours < 600)
    report(
        "CR, the whole process's peak", f"{peak / MIB:.0f} MiB", "under 4096 MiB", peak < 4096 * MIB
    )


def measure_default(n: int) -> tuple[float, float, int]:
    """Its seconds, its peer's seconds, and the process's peak bytes."""
    X, y, pairs = synthetic(n)
    (ours,) = cpu_seconds(
        partial(CalibratedRanking().fit, X, comparisons=pairs, marginal=np.sort(y)), repeats=1
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    (peer,) = cpu_seconds(
        partial(HistGradientBoostingRegressor(random_state=0).fit, X, y), repeats=1
    )
    return ours, peer, peak


def rankings() -> None:
    """Five judges each rank all the items. The time and the memory include reading their table."""

    def estimate(n: int) -> object:
        rng = np.random.default_rng(SEED)
        y = rng.normal(size=n)
        ranks = (y + rng.normal(size=(5, n)) / 2).argsort().argsort() + 1
        table = pd.DataFrame(
            {
                "judge": np.repeat(list("abcde"), n),
                "item": np.tile(np.arange(n), 5),
                "rank": ranks.ravel(),
            }
        )
        given = read_comparisons(table, rank_one="lowest")
        return CalibratedRanking().fit(None, comparisons=given, marginal=y).item_intervals()

    times = cpu_seconds(partial(estimate, 2000), partial(estimate, 200), repeats=1)
    report_ratio("five rankings of 2,000 / of 200", times, most=20)
    peak = peak_bytes(partial(estimate, 2000)) / MIB
    report("peak memory at 2,000", f"{peak:.0f} MiB", "under 1024 MiB", peak < 1024)


def draws(n: int) -> None:
    """The time and the memory of joint draws."""
    X, y, pairs = synthetic(n)
    with warnings.catch_warnings(action="ignore"):
        model = CalibratedRanking(regressor="linear").fit(X, comparisons=pairs, marginal=np.sort(y))
    model.estimate_items()
    (seconds,) = cpu_seconds(partial(model.sample_items, 20), repeats=1)
    peak = peak_bytes(partial(model.sample_items, 200)) / MIB
    measured = f"{peak:.0f} MiB; {seconds / 20:.3f} s a draw"
    report(f"200 draws of {n:,} items", measured, "under 2048 MiB", peak < 2048)


def small() -> None:
    """A study that gets the exact covariance, beside choix, which fits one level of noise."""
    rng = np.random.default_rng(SEED)
    y = rng.normal(size=300)
    pairs = draw_pairs(y, 3000)
    is_upset = -np.diff(y[pairs])[:, 0] < 0.5 * rng.normal(size=len(pairs))
    pairs = np.where(is_upset[:, None], pairs[:, ::-1], pairs)

    def ours() -> object:
        return CalibratedRanking().fit(None, comparisons=pairs, marginal=y).item_intervals()

    peer = partial(choix.ep_pairwise, len(y), pairs.tolist(), alpha=0.25, model="probit")
    report_ratio("300 items, 3,000 verdicts: CR / choix", cpu_seconds(ours, peer), most=0.5)


def known() -> None:
    """What 30 known values add to a fit with 2,000 items and 1,000 features."""
    rng = np.random.default_rng(SEED)
    X = rng.normal(size=(2000, 1000))
    y = X[:, :20].sum(axis=1) + 2 * rng.normal(size=len(X))
    pairs = draw_pairs(y, 10_000)

    def estimate(n_known: int) -> object:
        model = CalibratedRanking(regressor="linear")
        model.fit(X, comparisons=pairs, marginal=np.sort(y), known=dict(enumerate(y[:n_known])))
        return model.item_intervals()

    with_known = partial(estimate, 30)
    without = partial(estimate, 0)
    report_ratio("30 known values / none", cpu_seconds(with_known, without, repeats=1), most=2)
    ratio = peak_bytes(with_known) / peak_bytes(without)
    report("their peak memory", f"{ratio:.2f}×", "at most 2×", ratio <= 2)


def report_ratio(name: str, times: list[float], most: float) -> None:
    """Print our time over the peer's."""
    ours, peer = times
    report(
        name,
        f"{ours:.2f} s / {peer:.2f} s = {ours / peer:.2f}×",
        f"at most {most}×",
        ours <= most * peer,
    )


def main() -> None:
    """Run the parts that the command line names."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help="which to run; by default all")
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    parts: dict[str, Callable[[], None]] = {
        "nine": nine,
        "default": partial(default, arguments.rows),
        "linear": partial(linear, arguments.rows),
        "judges": partial(judges, arguments.rows),
        "rankings": rankings,
        "small": small,
        "known": known,
        "draws": partial(draws, arguments.rows),
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
