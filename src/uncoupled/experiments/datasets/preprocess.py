"""The preprocess step: a dataset as a CSV of numbers with the target last, and its status."""

import logging

import pandas as pd

from uncoupled.atomic import write_text
from uncoupled.experiments.common import Config, WorkflowProblem, write_json
from uncoupled.experiments.datasets.prepare import fingerprint, from_file, from_package
from uncoupled.experiments.datasets.raw import is_intact, raw_path

log = logging.getLogger(__name__)


def preprocess(*, name: str, dataset: Config, downloaded: Config, table: str, status: str) -> None:
    """The CSV of a missing dataset is empty, so that the run can go on without it."""
    frame, facts = _load(name, dataset, downloaded)
    if frame is None:
        log.warning("%s is missing. %s", name, facts["missing"])
        write_text(table, "")
    else:
        facts |= {"rows": len(frame), "d": frame.shape[1] - 1, "fingerprint": fingerprint(frame)}
        facts["dropped"] = frame.attrs["dropped"]
        log.info(
            "%s: %d rows are kept, and %d dropped for missing values.", name, len(frame), facts["dropped"]
        )
        # One line of header, and no name that a spreadsheet would take for a formula.
        header = [" ".join(str(column).split()).lstrip("=+-@") for column in frame.columns]
        write_text(table, frame.to_csv(index=False, header=header))
    write_json(status, facts)


def _load(name: str, dataset: Config, downloaded: Config) -> tuple[pd.DataFrame | None, Config]:
    path = raw_path(dataset)
    if path and "sha256" in downloaded:
        if not is_intact(path, downloaded["sha256"]):
            raise WorkflowProblem(f"{path} changed during the run. Run the command again.")
        return from_file(name, dataset, path), {"file": path.name, "sha256": downloaded["sha256"]}
    failures = [downloaded["failure"]] if path else []
    if "package" in dataset:
        try:
            return from_package(dataset), {"package": dataset["package"]["import"]}
        except (ImportError, AttributeError, OSError, ValueError) as error:
            failures.append(f"{dataset['package']['import']}: {error}")
    return None, {"file": path.name if path else "its package", "missing": "; ".join(failures)}
