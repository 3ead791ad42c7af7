"""The script of the rule `fit`."""

from uncoupled.experiments.runs import fit
from uncoupled.experiments.step import step

with step(snakemake) as params:
    on_failure = snakemake.config["on_failure"]
    fit(params["bundle"].jobs, **snakemake.input, on_failure=on_failure, **snakemake.output)
