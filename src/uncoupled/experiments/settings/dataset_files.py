"""Choosing the run's datasets, and finding the files of those that are the user's own.

A mistake raises a ValueError that starts with the config key.
"""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from uncoupled.experiments.settings.model import Dataset, Settings
from uncoupled.experiments.settings.values import NAME_PATTERN, check_known

PROCESSED_DIR = Path("data/processed")


def chosen_datasets(settings: Settings, search_dirs: Sequence[str]) -> dict[str, Dataset]:
    """The datasets that `only_datasets` allows, each with the paths at which its files were found.

    A `path` that is a pattern gives a dataset `NAME-FILE` for each file that matches it.
    """
    wanted = settings.only_datasets
    taken = set(settings.datasets)
    chosen = {}
    for name, declared in settings.datasets.items():
        if wanted and not any(only.startswith(name) for only in wanted):
            continue  # Its files need not exist.
        for label, dataset in _expand(name, declared, search_dirs):
            if label != name and (label in taken or not re.fullmatch(NAME_PATTERN, label)):
                raise ValueError(
                    f"datasets.{name}.path: the name {label!r} is taken or too long."
                    f" Rename {dataset.path}."
                )
            taken.add(label)
            if not wanted or label in wanted or name in wanted:
                chosen[label] = dataset
    check_known(wanted, taken, "only_datasets")
    return chosen


def _expand(name: str, dataset: Dataset, search_dirs: Sequence[str]) -> list[tuple[str, Dataset]]:
    """The datasets that one entry of the config stands for, each with its name."""
    if dataset.comparisons:
        dataset = _with_comparison_files(name, dataset, search_dirs)
    files = _find(f"datasets.{name}.path", dataset.path, search_dirs) if dataset.path else []
    if not (dataset.target or dataset.reader):
        raise ValueError(f"datasets.{name}: the key 'target' is missing.")
    if not dataset.path:
        return [(name, dataset)]

    is_single_file = len(files) == 1 and files[0].endswith(Path(dataset.path).name)
    if is_single_file:
        return [(name, dataset.model_copy(update={"path": files[0]}))]
    dataset = dataset.model_copy(update={"text_as_categories": True})
    return [
        (f"{name}-{Path(file).stem}", dataset.model_copy(update={"path": file})) for file in files
    ]


def _with_comparison_files(name: str, survey: Dataset, search_dirs: Sequence[str]) -> Dataset:
    """A copy of the survey in which `comparisons.path` is the list of the files that were found."""
    keywords = dict(survey.comparisons or {})
    given = keywords.get("path", "")
    paths = given if isinstance(given, list) else [given]
    key = f"datasets.{name}.comparisons.path"
    keywords["path"] = [file for path in paths for file in _find(key, path, search_dirs)]
    return survey.model_copy(update={"comparisons": keywords})


def _find(key: str, path: str, search_dirs: Sequence[str]) -> list[str]:
    """The files at a path or pattern, in the first folder that has any."""
    for folder in search_dirs:
        # Path.expanduser would raise for a file whose name starts with a tilde.
        files = _files_matching(Path(folder, os.path.expanduser(path)))  # noqa: PTH111
        if any(Path(file).resolve().parent == PROCESSED_DIR.resolve() for file in files):
            raise ValueError(
                f"{key}: the workflow writes {PROCESSED_DIR}, and would overwrite your file."
            )
        if files:
            return files
    raise ValueError(
        f"{key}: there is no file {path!r}. Give a path from the working folder or the config's."
    )


def _files_matching(path: Path) -> list[str]:
    """Only `*` is a wildcard, so brackets and question marks can be part of a name."""
    if path.is_file():
        return [str(path)]
    pattern = glob.escape(str(path)).replace("[*]", "*")
    return sorted(filter(os.path.isfile, glob.glob(pattern)))  # noqa: PTH207
