# Two faults of Snakemake that none of its settings mends.

import os
import shlex
import sys

import snakemake

# Snakemake puts the interpreter's path into shell commands without quotes, for scripts and for cluster jobs.
# Where that would fail, as with a space, it gets the bare name, and the PATH leads to the same interpreter.
if shlex.quote(sys.executable) != sys.executable:
    interpreter_folder, sys.executable = os.path.split(sys.executable)
    os.environ.update(PATH=os.pathsep.join([interpreter_folder, *os.get_exec_path()]))

# Each scheduling round sets a timer for another. In a long run they multiply, and take a whole core.
# This replaces a private method, so it is limited to the releases that are known to need it.
if snakemake.__version__.startswith("9.27."):
    from snakemake.scheduling.job_scheduler import JobScheduler

    def wake_only_if_needed(scheduler, delay, wake=JobScheduler._schedule_reevalutation):
        limiter = scheduler.job_rate_limiter
        if limiter is None or not limiter.get_free_jobs() or scheduler.workflow.dag.queue_input_jobs:
            wake(scheduler, delay)

    JobScheduler._schedule_reevalutation = wake_only_if_needed
