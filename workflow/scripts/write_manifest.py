"""The script of the rule `manifest`."""

from uncoupled.experiments.common import write_json
from uncoupled.experiments.manifest import manifest
from uncoupled.experiments.step import step

with step(snakemake) as params:
    user_code = params.pop("user_code")
    user_code.compile_by_content()
    write_json(snakemake.output[0], manifest(**params))
