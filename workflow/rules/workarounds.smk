# Corrections to Snakemake 9's internals. Run tests/faults and tests/cluster after any upgrade.
#
# With the first three, a job that did not succeed runs again, and its earlier `update` outputs stay until it
# has. Without them, the run after a failure can end with "Nothing to be done" and old tables. They rest on
# steps that write atomically.

import os
import shlex

from snakemake.dag import DAG
from snakemake.jobs import Job
from snakemake.persistence import PersistenceBase
from snakemake.scheduling.job_scheduler import JobScheduler
from snakemake_interface_executor_plugins.executors.real import RealExecutor


async def postprocess_success_only(job, *, error=False, original=Job.postprocess, **options):
    """Snakemake would record a failed job as finished, and give its restored outputs a new date."""
    if not error:
        await original(job, **options)


async def update_needrun_with_unfinished(dag, *arguments, original=DAG.update_needrun, **options):
    """Snakemake would overlook an unfinished job that has no output, or that lies behind the checkpoint."""
    records = dag.workflow.persistence
    outputs = {records._get_key(file): file for job in dag.jobs for file in job.output}
    dag.forcefiles.update(outputs[key] for key in records._filter_incomplete_keys(outputs))
    # It would also trust an output of which it has no record, whatever settings that was made with.
    unrecorded = (file for job in dag.jobs if not records.has_metadata(job) for file in job.output)
    if dag.workflow.is_main_process:
        dag.forcefiles.update(filter(os.path.exists, unrecorded))
    await original(dag, *arguments, **options)


def skip_backup(records, path):
    """Nothing restores it, and on a full disk it would fail before the step could name its file."""


def wake_only_if_throttled(scheduler, delay, original=JobScheduler._schedule_reevalutation):
    """Each scheduling round would set a timer for another. In a long run they multiply, and take a core."""
    if scheduler.job_rate_limiter is None or not scheduler.job_rate_limiter.get_free_jobs():
        original(scheduler, delay)


def format_with_quoted_python(executor, job, original=RealExecutor.format_job_exec):
    """A cluster job would name the interpreter without quotes, and fail where its path has a space."""
    python = executor.get_python_executable()
    return original(executor, job).replace(f"{python} -m ", f"{shlex.quote(python)} -m ")


RealExecutor.format_job_exec = format_with_quoted_python
JobScheduler._schedule_reevalutation = wake_only_if_throttled
Job.postprocess = postprocess_success_only
DAG.update_needrun = update_needrun_with_unfinished
PersistenceBase.backup_output = skip_backup
