from uncoupled.experiments.common import logged, write_json
from uncoupled.experiments.manifest import manifest

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    write_json(snakemake.output[0], manifest(**snakemake.params))
