from uncoupled.experiments.common import logged
from uncoupled.experiments.tables.write import write_table

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    write_table(snakemake.wildcards.name, snakemake.input.manifest, **snakemake.output)
