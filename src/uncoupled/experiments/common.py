"""The helpers that every step of the workflow shares: its error, its hashes and its small files."""

import csv
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from uncoupled.atomic import write_text

Record = dict[str, Any]

# The values of a fit's `status` in the runs.
OK = "ok"
FAILED = "failed"
TIMEOUT = "timeout"


class WorkflowProblem(Exception):
    """A failure that the user can mend.

    It is shown without a traceback, so its message says where the fault is and what to do.
    """


def failure_message(row: Record) -> str:
    """The message for a failed fit that stops the run, from that fit's row of the runs."""
    return (
        f"The fit failed for dataset {row['dataset']}, method {row['method']}, seed {row['seed']}, "
        f"{row['setting']}: {row['reason']}\n"
        "To record such fits in the runs and go on, set the config key on_failure: record."
    )


def sha256(content: bytes) -> str:
    """The SHA-256 checksum, in hexadecimal digits."""
    return hashlib.sha256(content).hexdigest()


def digest(*parts: Any) -> str:
    """A hash of 12 digits, of values that JSON can hold and of sections of the settings."""
    text = json.dumps(parts, default=lambda section: section.model_dump())
    return sha256(text.encode())[:12]


def check_fresh(path: str, stored_digest: Any, planned_digest: str | None) -> None:
    """Refuse an input file that was not made as this run's plan says."""
    if str(stored_digest) != planned_digest:
        raise WorkflowProblem(
            f"{path} is from other settings, data or code. Run the command again."
        )


def read_csv(path: str | Path) -> list[Record]:
    """The rows of a CSV file, with every value as text."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_json(path: str | Path) -> Record:
    """The content of a JSON file, or an empty dict if the file is not there yet."""
    if not Path(path).exists():
        return {}
    return json.loads(Path(path).read_bytes())


def write_json(path: str | Path, content: Record) -> None:
    """Write a JSON file, so that it is either whole or as it was."""
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def listed(names: Sequence[str]) -> str:
    """The names as they stand in a sentence: "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
