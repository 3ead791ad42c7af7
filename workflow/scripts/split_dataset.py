from uncoupled.experiments.common import logged, read_json
from uncoupled.experiments.protocol.split import split

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    design = read_json(snakemake.input.settings)["values"]
    split(table=snakemake.input.table, **design, **snakemake.params, **snakemake.output)
