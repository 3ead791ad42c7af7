from uncoupled.experiments.common import logged
from uncoupled.experiments.present.write import write

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    files = {kind: paths for kind, paths in snakemake.output.items() if kind != "pdf"}
    write(snakemake.input.manifest, snakemake.params.name, **files)
