from uncoupled.experiments.common import logged, write_json
from uncoupled.experiments.config.checks import check

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    check(snakemake.params.settings)
    write_json(snakemake.output[0], {"digest": snakemake.params.digest})
