"""The script of the rule `download`."""

from uncoupled.experiments.common import write_json
from uncoupled.experiments.datasets.download import download
from uncoupled.experiments.step import step

with step(snakemake) as params:
    run_id = snakemake.config["run_id"]
    outcome = download(params["name"], params["dataset"], params["limits"], run_id)
    write_json(snakemake.output[0], {"digest": params["digest"]} | outcome)
