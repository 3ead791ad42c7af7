from uncoupled.experiments.common import logged
from uncoupled.experiments.figures.write import write_figure

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    write_figure(snakemake.wildcards.name, snakemake.input.manifest, **snakemake.output)
