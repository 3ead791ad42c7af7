"""The download step: get a dataset if it can be had, and write a status file either way."""

import json
import logging
from pathlib import Path

import pandas as pd

from uncoupled.atomic import write_text
from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.datasets.fetch import Unavailable
from uncoupled.experiments.datasets.prepare import fingerprint, from_file, from_package
from uncoupled.experiments.datasets.raw import is_intact, obtain, raw_path, sha256

log = logging.getLogger(__name__)


def run(*, name: str, dataset: Config, download: Config, out: Path) -> None:
    write_text(out, json.dumps(acquire(name, dataset, download), indent=1))


def acquire(name: str, dataset: Config, download: Config) -> Config:
    path, failures = raw_path(dataset), []
    if path:
        try:
            if "path" not in dataset:
                obtain(dataset, path, **download)
            elif not is_intact(path, dataset.get("sha256")):
                raise WorkflowProblem(f"Config key datasets.{name}.sha256: {path} has another checksum.")
            return {"file": path.name, "sha256": sha256(path.read_bytes())} | _facts(
                from_file(name, dataset, path)
            )
        except Unavailable as reason:
            if "url" in dataset:
                raise WorkflowProblem(
                    f"Config key datasets.{name}.url: {reason}. Mend it, or save the file and give its path."
                ) from None
            failures.append(str(reason))
    if "package" in dataset:
        try:
            return {"package": dataset["package"]["import"]} | _facts(from_package(dataset))
        except (ImportError, AttributeError, OSError, ValueError) as error:
            failures.append(f"{dataset['package']['import']}: {error}")
    log.warning("%s is missing. %s", name, "; ".join(failures))
    return {"file": path.name if path else "its package", "missing": "; ".join(failures)}


def _facts(table: pd.DataFrame) -> Config:
    return {"rows": len(table), "d": table.shape[1] - 1, "fingerprint": fingerprint(table)}
