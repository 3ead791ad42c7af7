# ./run snakemake --profile profiles/slurm
executor: slurm

# Your account and partition. Left as they are, Slurm's defaults apply.
default-resources:
  # slurm_account: my-account
  # slurm_partition: my-partition

jobs: 100
local-cores: 2  # For the small steps, on a login node that others share.
retries: 2  # Each with twice the memory and four times the time.
keep-going: true
latency-wait: 60  # A shared file system may be slow to show a node's files.

# The default, sacct, waits for ever on a cluster without an accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

# Once its attempts have all failed, the plugin forgets the jobs and waits for ever. These last an hour.
slurm-status-attempts: 3600
max-status-checks-per-second: 1

# The plugin never resubmits a preempted job, so Slurm has to.
slurm-requeue: true
