from uncoupled.experiments.common import logged
from uncoupled.experiments.report.publish import publish

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    publish(snakemake.input.manifest, snakemake.input.origin)
