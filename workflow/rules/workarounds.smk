# Two faults of Snakemake that no option of its command line mends.

import os
import shlex
import sys

# Snakemake puts the interpreter's path into shell commands without quotes, for scripts and for cluster jobs.
# Where that would fail, as with a space, it gets the bare name, and the PATH leads to the same interpreter.
if shlex.quote(sys.executable) != sys.executable:
    interpreter_folder, sys.executable = os.path.split(sys.executable)
    os.environ.update(PATH=os.pathsep.join([interpreter_folder, *os.get_exec_path()]))


def lift_default_job_rate():
    """Under a limit on the rate of jobs, each job starts a timer that renews itself, and in a long run they take a
    whole core. The default limit, 100 jobs a second, is one that this workflow never reaches."""
    limit = workflow.scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
