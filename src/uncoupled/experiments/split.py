"""The split step: for each seed and setting, the unlabeled rows, their pairs and the sorted targets."""

import zipfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.atomic import replacing
from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.protocol import Labels, Trial, comparisons_for, target_sample, train_test_rows
from uncoupled.marginals.bandwidth import choose_bandwidth
from uncoupled.marginals.kde import RELATIVE_BANDWIDTHS


def run(
    *,
    dataset: str,
    seeds: list[int],
    conditions: dict[str, Config],
    test_share: float,
    bandwidths: Config | None,
    table: Path,
    splits: Path,
    labels: Path,
) -> None:
    values = np.loadtxt(table, delimiter=",", skiprows=1, encoding="utf-8")
    X, y = values[:, :-1], values[:, -1]
    if (1 - test_share) * len(y) < 4:
        raise WorkflowProblem(f"Config key test_share: {test_share} leaves {dataset} under 4 training rows.")

    def arrays() -> Iterator[tuple[str, np.ndarray]]:
        yield "features", X
        for seed in seeds:
            yield from _seed_arrays(y, seed, conditions, test_share, bandwidths)

    _save(splits, arrays())
    _save(labels, [("labels", y)])


def stored_trials(
    splits: Path, labels: Path, seeds: list[int], settings: Iterable[str]
) -> Iterator[tuple[int, Trial, Labels]]:
    with np.load(splits) as stored, np.load(labels) as coupled:
        X, y, names = stored["features"], coupled["labels"], set(stored.files)
        for seed in seeds:
            test = stored[f"{seed}/test_rows"]
            for setting in settings:
                if f"{seed}/{setting}/pairs" not in names:
                    continue
                rows, pairs, targets, bandwidth = (
                    stored[f"{seed}/{setting}/{part}"] for part in ("rows", "pairs", "targets", "bandwidth")
                )
                trial = Trial(setting, X[rows], pairs, targets, X[test], bandwidth=float(bandwidth))
                yield seed, trial, Labels(y[rows], y[test])


def _seed_arrays(
    y: Floats, seed: int, conditions: dict[str, Config], test_share: float, bandwidths: Config | None
) -> Iterator[tuple[str, np.ndarray]]:
    train, test = train_test_rows(len(y), test_share, seed)
    yield f"{seed}/test_rows", test.astype(np.int32)

    @cache
    def marginal(n_targets: int | None) -> tuple[Floats, float]:
        targets = np.sort(y[train]) if n_targets is None else target_sample(y[apart], n_targets, seed)
        return targets, choose_bandwidth(targets, _candidates(targets, bandwidths))

    half, apart = np.array_split(train, 2)
    for setting, condition in conditions.items():
        n_targets = condition.get("n_targets")
        if n_targets is not None and n_targets > len(apart):
            continue  # The dataset is too small for this setting.
        rows = train if n_targets is None else half
        targets, bandwidth = marginal(n_targets)
        yield f"{seed}/{setting}/rows", rows.astype(np.int32)
        yield f"{seed}/{setting}/pairs", comparisons_for(y[rows], condition, seed).astype(np.int32)
        yield f"{seed}/{setting}/targets", targets
        yield f"{seed}/{setting}/bandwidth", np.array(bandwidth)


def _candidates(targets: Floats, bandwidths: Config | None) -> Floats:
    """The paper's grid is in its own datasets' units. Any other dataset gets one that follows its sd."""
    if bandwidths is None:
        return (targets.std() or 1) * RELATIVE_BANDWIDTHS
    return np.linspace(bandwidths["low"], bandwidths["high"], bandwidths["count"])


def _save(path: Path, arrays: Iterable[tuple[str, np.ndarray]]) -> None:
    """Like `np.savez`, but one array at a time, so that memory does not grow with the seeds."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, array in arrays:
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array)
