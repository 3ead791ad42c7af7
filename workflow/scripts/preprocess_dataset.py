from uncoupled.experiments.common import logged, read_json
from uncoupled.experiments.datasets.preprocess import preprocess

with logged(snakemake.log[0]):
    preprocess(downloaded=read_json(snakemake.input[0]), **snakemake.params, **snakemake.output)
