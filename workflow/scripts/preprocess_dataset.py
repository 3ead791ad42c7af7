from uncoupled.experiments.common import check_fresh, logged, read_json
from uncoupled.experiments.datasets.prepare import preprocess

with logged(snakemake.log[0]):
    (name, dataset, digest), record = snakemake.params, read_json(snakemake.input[0])
    check_fresh(snakemake.input[0], record.get("digest"), digest)
    preprocess(name, dataset, record, snakemake.config["require_all_data"], **snakemake.output)
