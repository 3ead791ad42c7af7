# ./run snakemake --profile profiles/generic
# Slurm, without its plugin. Add your account and partition to the `sbatch` line.
executor: cluster-generic

# Keep the `rm`, or an old output would pass for that of a job that never started.
cluster-generic-submit-cmd: >-
  rm -rf -- {output:q} && mkdir -p .snakemake/cluster_logs &&
  sbatch --parsable --job-name {rule} --output .snakemake/cluster_logs/%j.log
  --cpus-per-task {threads} --mem {resources.mem_mb} --time {resources.runtime}
# Without this, Snakemake would wait for ever for a job that was cancelled or killed.
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel

jobs: 100
local-cores: 2  # For the small steps, on a login node that others share.
retries: 2  # Each with twice the memory and four times the time.
keep-going: true
latency-wait: 60  # A shared file system may be slow to show a node's files.
