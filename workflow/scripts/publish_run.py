"""The script of the rule `publish`."""

from uncoupled.experiments.report.publish import publish
from uncoupled.experiments.step import step

with step(snakemake):
    publish(snakemake.input.manifest, snakemake.input.origin)
