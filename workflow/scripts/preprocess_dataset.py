"""The script of the rule `preprocess`."""

from uncoupled.experiments.common import check_fresh, read_json
from uncoupled.experiments.datasets.prepare import preprocess
from uncoupled.experiments.step import step

with step(snakemake) as params:
    downloaded = read_json(snakemake.input[0])
    check_fresh(snakemake.input[0], downloaded.get("digest"), params["digest"])
    required = snakemake.config["require_all_data"]
    preprocess(params["name"], params["dataset"], downloaded, required, **snakemake.output)
