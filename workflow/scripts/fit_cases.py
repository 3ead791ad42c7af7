from uncoupled.experiments.common import logged
from uncoupled.experiments.runs import fit

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    fit(snakemake.params.job, *snakemake.input, out=snakemake.output[0])
