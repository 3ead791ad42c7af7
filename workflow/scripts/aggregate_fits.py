from uncoupled.experiments.common import logged
from uncoupled.experiments.runs import aggregate

with logged(snakemake.log[0]):
    aggregate(**snakemake.params, out=snakemake.output[0])
