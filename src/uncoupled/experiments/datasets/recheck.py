"""Before a run: forget the status files that no longer hold, so that their download steps run again."""

import json
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from uncoupled.experiments.common import Config
from uncoupled.experiments.datasets.fetch import Unavailable
from uncoupled.experiments.datasets.raw import is_intact, obtain, raw_path


def forget_outdated(datasets: dict[Path, Config], timeout: float) -> None:
    """`datasets` maps each status file to its dataset."""
    with ThreadPoolExecutor(16) as pool:
        outdated = pool.map(lambda status: _is_outdated(status, datasets[status], timeout), datasets)
        for status, forget in zip(datasets, outdated, strict=True):
            if forget:
                status.unlink()


def _is_outdated(status: Path, dataset: Config, timeout: float) -> bool:
    if not status.exists():
        return False
    found, path = json.loads(status.read_bytes()), raw_path(dataset)
    if "missing" not in found:
        return bool(path and "sha256" in found and not is_intact(path, found["sha256"]))
    if path is None or "path" in dataset:
        return True
    try:
        obtain(dataset, path, timeout=timeout, attempts=1)
    except Unavailable:
        package = dataset.get("package", {}).get("import", "").split(".")[0]
        return f"No module named '{package}'" in found["missing"] and find_spec(package) is not None
    return True
