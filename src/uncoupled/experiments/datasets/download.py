"""The download step: put a dataset's file in data/raw if it can be had, and record the outcome either way."""

import logging
from pathlib import Path

from uncoupled.experiments.common import Config, WorkflowProblem, read_json
from uncoupled.experiments.datasets.fetch import Unavailable
from uncoupled.experiments.datasets.raw import can_obtain, is_intact, obtain, raw_path, sha256

log = logging.getLogger(__name__)


def download(name: str, dataset: Config, limits: Config) -> Config:
    """The file's `sha256`, or the `failure` to get it. Neither, for a dataset that only a package has."""
    if (path := raw_path(dataset)) is None:
        return {}
    try:
        if "path" not in dataset:
            obtain(dataset, path, **limits)
        elif not is_intact(path, dataset.get("sha256")):
            raise WorkflowProblem(f"Config key datasets.{name}.sha256: {path} has another checksum.")
    except Unavailable as reason:
        if "url" in dataset:
            raise WorkflowProblem(
                f"Config key datasets.{name}.url: {reason}. Mend it, or save the file and give its path."
            ) from None
        log.warning("%s could not be fetched. %s", path.name, reason)
        return {"failure": str(reason)}
    return {"sha256": sha256(path.read_bytes())}


def is_outdated(dataset: Config, record: Config, status: Path) -> bool:
    """Whether the recorded file is damaged or gone, or a missing dataset might be had now. It only reads."""
    if (path := raw_path(dataset)) and "sha256" in record:
        return not is_intact(path, record["sha256"])
    is_missing = status.exists() and "missing" in read_json(status)
    return is_missing and (can_obtain(dataset) or "package" in dataset)
