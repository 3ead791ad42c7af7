# ./run snakemake --profile profiles/pbs
# PBS Pro or OpenPBS. Add your account and queue to the `qsub` line.
executor: cluster-generic

# Keep the `rm`, or an old output would pass for that of a job that never started.
cluster-generic-submit-cmd: >-
  rm -rf -- {output:q} && mkdir -p .snakemake/cluster_logs &&
  qsub -V -N {rule} -j oe -o .snakemake/cluster_logs/
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(({resources.runtime} * 60))
# Without this, Snakemake would wait for ever for a job that was cancelled or killed.
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: qdel

jobs: 100
local-cores: 2  # For the small steps, on a login node that others share.
retries: 2  # Each with twice the memory and four times the time.
keep-going: true
latency-wait: 60  # A shared file system may be slow to show a node's files.
