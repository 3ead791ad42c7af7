"""The split step: for each seed and setting, the unlabeled rows, their pairs and the sorted targets."""

import csv
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.atomic import replacing
from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.protocol.judges import judged_pairs
from uncoupled.experiments.protocol.trial import Labels, Trial, target_sample, train_test_rows
from uncoupled.marginals.bandwidth import choose_bandwidth
from uncoupled.marginals.kde import RELATIVE_BANDWIDTHS

Arrays = Iterator[tuple[str, np.ndarray]]


def split(
    *, seeds: list[int], conditions: dict[str, Config], built_in: bool, table: str, splits: str, labels: str
) -> None:
    """The splits of a dataset that is missing hold no seed."""
    names, X, y = read_processed(table)

    def arrays() -> Arrays:
        yield from [("features", X), ("feature_names", np.array(names, dtype=str))]
        groups = {setting: _groups(X, names, c, table) for setting, c in conditions.items() if len(y)}
        for seed in seeds if len(y) else ():
            yield from _seed_arrays(y, seed, conditions, groups, built_in)

    _save(splits, arrays())
    _save(labels, [("labels", y)])


def read_processed(table: str | Path) -> tuple[list[str], Floats, Floats]:
    """The features' names, the features and the labels. All are empty for a dataset that is missing."""
    with Path(table).open(encoding="utf-8", newline="") as file:
        header = next(csv.reader(file), None)
        values = np.loadtxt(file, delimiter=",") if header else np.empty((0, 1))
    return (header or [])[:-1], values[:, :-1], values[:, -1]


def stored_trials(
    splits: str, labels: str, seeds: list[int], settings: Iterable[str]
) -> Iterator[tuple[int, Trial, Labels]]:
    with np.load(splits) as stored, np.load(labels) as coupled:
        X, y, names = stored["features"], coupled["labels"], set(stored.files)
        for seed in seeds:
            for setting in settings:
                if (key := f"{seed}/{setting}/") + "pairs" not in names:
                    continue
                rows, pairs, targets, bandwidth = (
                    stored[key + part] for part in ("rows", "pairs", "targets", "bandwidth")
                )
                test = stored[f"{key}test_rows" if f"{key}test_rows" in names else f"{seed}/test_rows"]
                ties = stored[f"{key}ties"] if f"{key}ties" in names else None
                trial = Trial(setting, X[rows], pairs, targets, X[test], float(bandwidth), ties=ties)
                yield seed, trial, Labels(y[rows], y[test])


def _seed_arrays(
    y: Floats, seed: int, conditions: dict[str, Config], groups: dict[str, Indices | None], built_in: bool
) -> Arrays:
    bandwidths: dict[tuple[bytes, bytes], float] = {}  # Most settings share one, and it is slow to choose.
    usual_share = next(iter(conditions.values()))["test_share"]
    yield f"{seed}/test_rows", train_test_rows(len(y), usual_share, seed)[1].astype(np.int32)
    for setting, condition in conditions.items():
        rows, test = train_test_rows(len(y), condition["test_share"], seed)
        if len(rows) < 4:
            raise WorkflowProblem(f"Config key test_share: of {len(y)} rows, it leaves under 4 for training.")
        targets = np.sort(y[rows])
        if n_targets := condition.get("n_targets"):
            rows, apart = np.array_split(rows, 2)
            if n_targets > len(apart):
                continue  # The dataset is too small for this setting.
            targets = target_sample(y[apart], n_targets, seed)
        candidates = _candidates(targets, condition["bandwidths"] if built_in else None)
        if (choice := (targets.tobytes(), candidates.tobytes())) not in bandwidths:
            bandwidths[choice] = choose_bandwidth(targets, candidates)
        group = groups[setting]
        pairs, ties = judged_pairs(y[rows], condition, seed, None if group is None else group[rows])

        key = f"{seed}/{setting}/"
        yield from [(f"{key}rows", rows.astype(np.int32)), (f"{key}pairs", pairs.astype(np.int32))]
        yield from [(f"{key}targets", targets), (f"{key}bandwidth", np.array(bandwidths[choice]))]
        if ties is not None:
            yield f"{key}ties", ties
        if condition["test_share"] != usual_share:
            yield f"{key}test_rows", test.astype(np.int32)


def _groups(X: Floats, names: list[str], condition: Config, table: str) -> Indices | None:
    """Each row's group, where `groups` names a feature, which may have been one-hot encoded."""
    feature = condition.get("groups")
    if condition.get("pairing") != "groups" or not isinstance(feature, str):
        return None
    columns = [name == feature if feature in names else name.startswith(f"{feature}_") for name in names]
    if not any(columns):
        raise WorkflowProblem(f"Config key groups: {table} has no feature {feature!r}: {', '.join(names)}.")
    return np.unique(X[:, columns], axis=0, return_inverse=True)[1].ravel()


def _candidates(targets: Floats, bandwidths: Config | None) -> Floats:
    """The paper's grid is in its own datasets' units. Any other dataset gets one that follows its sd."""
    if bandwidths is None:
        return (targets.std() or 1) * RELATIVE_BANDWIDTHS
    return np.linspace(bandwidths["low"], bandwidths["high"], bandwidths["count"])


def _save(path: str, arrays: Iterable[tuple[str, np.ndarray]]) -> None:
    """Like `np.savez`, but one array at a time, so that memory does not grow with the seeds."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, array in arrays:
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array)
