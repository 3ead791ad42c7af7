from uncoupled.experiments.common import logged, read_json, write_json
from uncoupled.experiments.datasets.manifest import manifest

with logged(snakemake.log[0]):
    write_json(
        snakemake.output[0], manifest(list(map(read_json, snakemake.input.statuses)), **snakemake.params)
    )
