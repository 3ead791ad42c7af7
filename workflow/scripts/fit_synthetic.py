from uncoupled.experiments.common import logged
from uncoupled.experiments.protocol.fit import fit
from uncoupled.experiments.protocol.synthetic import synthetic_trials

with logged(snakemake.log[0], snakemake.config["search_dirs"]):
    job = snakemake.params.job
    trials = synthetic_trials(job["dataset"], job.pop("seeds"), job["conditions"], **job.pop("sizes"))
    fit(trials, out=snakemake.output[0], **job)
