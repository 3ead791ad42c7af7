"""The preprocess step: a dataset as a CSV of numbers, with the target last."""

import json
from pathlib import Path

from uncoupled.atomic import write_text
from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.datasets.prepare import fingerprint, from_file, from_package
from uncoupled.experiments.datasets.raw import raw_path


def run(*, name: str, dataset: Config, status: Path, out: Path) -> None:
    found, path = json.loads(status.read_bytes()), raw_path(dataset)
    if "missing" in found:
        raise WorkflowProblem(f"{name} is missing: {found['missing']}")
    table = from_file(name, dataset, path) if path and "sha256" in found else from_package(dataset)
    if fingerprint(table) != found["fingerprint"]:
        raise WorkflowProblem(f"{path} changed during the run. Run the command again.")
    # One line of header, and no name that a spreadsheet would take for a formula.
    header = [" ".join(str(column).split()).lstrip("=+-@") for column in table.columns]
    write_text(out, table.to_csv(index=False, header=header))
