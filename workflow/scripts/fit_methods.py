from uncoupled.experiments.common import logged
from uncoupled.experiments.protocol.fit import fit
from uncoupled.experiments.protocol.split import stored_trials

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    job = snakemake.params.job
    trials = stored_trials(
        snakemake.input.splits, snakemake.input.labels, job.pop("seeds"), job["conditions"]
    )
    fit(trials, out=snakemake.output[0], **job)
