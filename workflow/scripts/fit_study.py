from uncoupled.experiments.common import logged
from uncoupled.experiments.protocol.fit import fit_study

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    fit_study(*snakemake.input, out=snakemake.output[0], **snakemake.params.job)
