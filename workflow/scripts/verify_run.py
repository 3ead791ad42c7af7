"""The script of the rules `verify` and `verify_full`."""

from pathlib import Path

from uncoupled.experiments.report.verify import verify
from uncoupled.experiments.step import step

with step(snakemake) as params:
    tables = [Path(table) for table in snakemake.input]
    verify(tables, Path(params["published"]), params["tolerance"])
