"""The script of the rule `split`."""

from uncoupled.experiments.common import check_fresh, read_json
from uncoupled.experiments.protocol.split import split
from uncoupled.experiments.step import step

with step(snakemake) as params:
    inputs = snakemake.input
    planned_digest = params.pop("data_digest")
    check_fresh(inputs.table, read_json(inputs.status).get("digest"), planned_digest)
    split(inputs.table, inputs.survey, **params, **snakemake.output)
