from uncoupled.experiments.common import check_fresh, logged, read_json
from uncoupled.experiments.protocol.split import split

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    params, (table, survey, status) = dict(snakemake.params.items()), snakemake.input
    check_fresh(table, read_json(status).get("digest"), params.pop("data_digest"))
    split(table, survey, **params, **snakemake.output)
