"""The script of the rules `report` and `extend_report`."""

from uncoupled.experiments.report.write import write_report
from uncoupled.experiments.step import step

with step(snakemake) as params:
    write_report(snakemake.input.manifest, params["scope"], **params["files"])
