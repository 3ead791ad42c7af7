"""The script of each experiment's own rule, which makes its table and figures."""

from uncoupled.experiments.present.write import write
from uncoupled.experiments.step import step

with step(snakemake) as params:
    # Each PDF is written beside its PNG.
    files = {kind: paths for kind, paths in snakemake.output.items() if kind != "pdf"}
    write(snakemake.input.manifest, params["name"], **files)
