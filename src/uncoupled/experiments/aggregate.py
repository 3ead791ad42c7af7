"""The aggregate step: an experiment's blocks of fits, joined into one file with a row for each fit."""

from pathlib import Path

from uncoupled.atomic import replacing
from uncoupled.experiments.common import RUN_COLUMNS


def run(*, fits: list[Path], out: Path) -> None:
    with replacing(out) as scratch, scratch.open("wb") as joined:
        joined.write(",".join(RUN_COLUMNS).encode() + b"\n")
        for block in fits:
            joined.write(block.read_bytes().partition(b"\n")[2])
