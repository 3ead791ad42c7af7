from uncoupled.experiments.common import logged, write_json

with logged(snakemake.log[0]):
    write_json(snakemake.output[0], snakemake.params.settings)
