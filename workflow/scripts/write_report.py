from uncoupled.experiments.common import logged
from uncoupled.experiments.report.write import write_report

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    write_report(snakemake.input.manifest, snakemake.params.scope, **snakemake.output)
