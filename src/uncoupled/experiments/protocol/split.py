"""The split step, which draws all that the uncoupled methods will be given, and stores it.

The labels go in a file of their own. The file of splits has these arrays:

- `features`, `feature_names`, and the `digest` of the settings, data and code.
- `survey/PART`, a survey's verdicts.
- `SEED/test_rows`, the test rows of the first setting. A survey does not have it.
- `SEED/SETTING/PART`, where the parts are `rows` (the training rows), `test_rows`, `targets`,
  `bandwidth`, `known` and `known_values`. Simulated judges add `pairs`, and `ties` if there are
  any. `pairs` and `known` are positions in `rows`.

A setting for which the dataset is too small has no arrays.
"""

import csv
import zipfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.atomic import replacing
from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.protocol.judges import judged_pairs
from uncoupled.experiments.protocol.trial import known_rows, stream, tie_details, train_test_rows
from uncoupled.experiments.settings.model import Bandwidths, Condition
from uncoupled.marginals.bandwidth import choose_bandwidth
from uncoupled.marginals.kde import RELATIVE_BANDWIDTHS

MIN_TRAINING_ROWS = 4
MAX_REDRAWS = 100

Arrays = dict[str, np.ndarray]


class Prepared(NamedTuple):
    """A dataset as the preprocess step has written it."""

    path: str
    feature_names: list[str]
    X: Floats
    y: Floats
    survey: Arrays
    """The verdicts of real people. It is empty where the judges are to be simulated."""


def split(
    table: str,
    survey: str,
    *,
    seeds: list[int],
    conditions: dict[str, Condition],
    is_from_paper: bool,
    digest: str,
    splits: str,
    labels: str,
) -> None:
    """Read the files `table` and `survey`, and write the files `splits` and `labels`."""
    data = _read(table, survey)
    shared = {
        "digest": np.array(digest),
        "features": data.X,
        "feature_names": np.array(data.feature_names, str),
    }
    shared |= {f"survey/{part}": array for part, array in data.survey.items()}
    _save(splits, chain(shared.items(), _draw_all(data, seeds, conditions, is_from_paper)))
    _save(labels, [("labels", data.y)])


def _read(table: str, survey: str) -> Prepared:
    with Path(table).open(encoding="utf-8", newline="") as file:
        *feature_names, _target = next(csv.reader(file))
        lines = file.readlines()
    values = np.loadtxt(lines, delimiter=",", ndmin=2) if lines else np.empty((0, 1))
    X = values[:, :-1]
    y = values[:, -1]
    return Prepared(table, feature_names, X, y, dict(np.load(survey)))


def _draw_all(
    data: Prepared, seeds: list[int], conditions: dict[str, Condition], is_from_paper: bool
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the arrays of each seed and setting, with their names in the file."""
    if len(data.y) == 0:
        return  # It is a survey that could not be downloaded.
    if not data.survey:
        first_condition = next(iter(conditions.values()))
        for seed in seeds:
            _, test_rows = train_test_rows(len(data.y), first_condition.test_share, seed)
            yield f"{seed}/test_rows", test_rows
    split_once = _split_survey if data.survey else _split_and_judge
    for seed, (setting, condition) in product(seeds, conditions.items()):
        arrays = split_once(data, condition, seed)
        if arrays is None or 2 * condition.n_known > len(arrays["rows"]):
            continue
        y_train = data.y[arrays["rows"]]
        arrays["targets"] = _shifted(arrays["targets"], y_train, condition)
        arrays["bandwidth"] = np.array(_bandwidth(arrays["targets"], condition, is_from_paper))
        arrays["known"] = known_rows(len(y_train), condition.n_known, seed)
        arrays["known_values"] = y_train[arrays["known"]]
        for part, array in arrays.items():
            yield f"{seed}/{setting}/{part}", array


def _split_and_judge(data: Prepared, condition: Condition, seed: int) -> Arrays | None:
    """Hold out the test rows, and have simulated judges compare pairs of the training rows."""
    groups = _groups(data, condition)
    rows, test_rows = train_test_rows(len(data.y), condition.test_share, seed)
    if len(rows) < MIN_TRAINING_ROWS:
        raise WorkflowProblem(
            f"Config key test_share: of {len(data.y)} rows, it leaves under {MIN_TRAINING_ROWS}"
            " for training."
        )
    if condition.n_targets:
        rows, other_half = np.array_split(rows, 2)
        if condition.n_targets > len(other_half):
            return None
        targets = _sample_targets(data.y[other_half], condition.n_targets, seed)
    else:
        targets = np.sort(data.y[rows])
    if condition.n_unlabeled:
        if condition.n_unlabeled > len(rows):
            return None
        rows = rows[: condition.n_unlabeled]
    groups_of_rows = None if groups is None else groups[rows]
    pairs, ties = judged_pairs(data.y[rows], condition, seed, groups_of_rows)
    arrays = {"rows": rows, "test_rows": test_rows, "targets": targets, "pairs": pairs}
    return arrays | tie_details(ties)


def _split_survey(data: Prepared, condition: Condition, seed: int) -> Arrays | None:
    """Score the compared items themselves, or hold out new items by whole groups."""
    items = stream(seed, "order").permutation(len(data.y))  # Some files are in the true order.
    if condition.scored == "compared":
        return {"rows": items, "test_rows": items, "targets": np.sort(data.y[items])}
    if data.X.shape[1] == 0:
        return None  # Without features, nothing could be said of a new item.
    groups = data.survey["groups"][items] if "groups" in data.survey else items
    _, new_groups = train_test_rows(groups.max() + 1, condition.test_share, seed)
    is_new = np.isin(groups, new_groups)
    rows = items[~is_new]
    return {"rows": rows, "test_rows": items[is_new], "targets": np.sort(data.y[rows])}


def _sample_targets(pool: Floats, size: int, seed: int) -> Floats:
    """A sorted sample. It is drawn again if it is constant, as a few wines can be."""
    rng = stream(seed, "targets")
    for _ in range(MAX_REDRAWS):
        sample = np.sort(rng.permutation(pool)[:size])
        if sample[0] < sample[-1]:
            return sample
    return pool[:size]


def _shifted(targets: Floats, y_train: Floats, condition: Condition) -> Floats:
    """Apply `marginal_shift`. A small sample of targets is no good measure of their sd."""
    sd = y_train.std() if condition.n_targets else targets.std()
    return targets + condition.marginal_shift * sd


def _groups(data: Prepared, condition: Condition) -> Indices | None:
    """Each row's group, where the key `groups` names a feature. It may be one-hot encoded."""
    feature = condition.groups
    if condition.pairing != "groups" or not isinstance(feature, str):
        return None
    names = data.feature_names
    if feature in names:
        is_its_column = [name == feature for name in names]
    else:
        is_its_column = [name.startswith(f"{feature}_") for name in names]
    if not any(is_its_column):
        raise WorkflowProblem(
            f"Config key groups: {data.path} has no feature {feature!r}: {', '.join(names)}."
        )
    _, groups = np.unique(data.X[:, is_its_column], axis=0, return_inverse=True)
    return groups.ravel()


def candidate_bandwidths(grid: Bandwidths) -> Floats:
    """The values that the config key `bandwidths` describes."""
    return np.linspace(grid.low, grid.high, grid.count)


def _bandwidth(targets: Floats, condition: Condition, is_from_paper: bool) -> float:
    """The KDE's bandwidth. The paper's candidates suit only the units of its own datasets."""
    if is_from_paper:
        candidates = candidate_bandwidths(condition.bandwidths)
    else:
        candidates = (targets.std() or 1) * RELATIVE_BANDWIDTHS
    return _choose_bandwidth_once(targets.tobytes(), candidates.tobytes())


@lru_cache(maxsize=8)
def _choose_bandwidth_once(targets: bytes, candidates: bytes) -> float:
    """Most settings share their targets, and the choice is slow. Bytes can be a cache's key."""
    return choose_bandwidth(np.frombuffer(targets), np.frombuffer(candidates))


def _save(path: str, arrays: Iterable[tuple[str, np.ndarray]]) -> None:
    """Like `np.savez`, but one array at a time, so that memory does not grow with the seeds."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, array in arrays:
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array.astype(np.int32) if array.dtype.kind == "i" else array)
