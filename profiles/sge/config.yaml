# ./run snakemake --profile profiles/sge
# Grid Engine. Add your project and queue to the `qsub` line.
executor: cluster-generic

# Keep the `rm`, or an old output would pass for that of a job that never started.
cluster-generic-submit-cmd: >-
  rm -rf -- {output:q} && mkdir -p .snakemake/cluster_logs &&
  qsub -terse -V -cwd -S /bin/sh -N {rule} -j y -o .snakemake/cluster_logs/
  -l mem_free={resources.mem_mb}M,h_rt=$(({resources.runtime} * 60))
# Without this, Snakemake would wait for ever for a job that was cancelled or killed.
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: qdel

jobs: 100
local-cores: 2  # For the small steps, on a login node that others share.
retries: 2  # Each with twice the memory and four times the time.
keep-going: true
latency-wait: 60  # A shared file system may be slow to show a node's files.
