"""The script of the rule `aggregate`."""

from uncoupled.experiments.runs import aggregate
from uncoupled.experiments.step import step

with step(snakemake) as params:
    aggregate(**params, out=snakemake.output[0])
