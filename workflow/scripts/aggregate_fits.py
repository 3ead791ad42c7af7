from uncoupled.experiments.common import logged, read_json
from uncoupled.experiments.protocol.runs import aggregate

with logged(snakemake.log[0]):
    manifest = read_json(snakemake.input.manifest)
    aggregate(snakemake.wildcards.experiment, snakemake.params.fits, manifest, snakemake.output[0])
