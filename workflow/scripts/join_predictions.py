"""The script of the rule `predictions`."""

from uncoupled.experiments.predictions import join
from uncoupled.experiments.step import step

with step(snakemake) as params:
    join(**params, out=snakemake.output[0])
