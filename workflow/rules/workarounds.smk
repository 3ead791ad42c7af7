# All that the workflow needs of Snakemake beyond its documented features. Each use has a fallback,
# so that a change in Snakemake costs a convenience, and never a run.

import os
import shlex
import sys
from contextlib import suppress
from operator import attrgetter

# Snakemake puts the interpreter's path into shell commands without quotes, for scripts and for
# cluster jobs. Where that would fail, as with a space, it gets the bare name, and the PATH leads to
# the same interpreter.
if shlex.quote(sys.executable) != sys.executable:
    interpreter_folder, sys.executable = os.path.split(sys.executable)
    os.environ.update(PATH=os.pathsep.join([interpreter_folder, *os.get_exec_path()]))


def undocumented(attribute, fallback):
    """An attribute of Snakemake's `workflow`, if this version has it."""
    try:
        return attrgetter(attribute)(workflow)
    except AttributeError:
        return fallback


def users_files():
    """The config files and the Snakefile. Without them, only the working folder is searched."""
    return [*undocumented("configfiles", []), undocumented("main_snakefile", "Snakefile")]


def conda_environment(wildcards):
    """The environment that environment.yml creates, if the run asks for conda.

    Given a name, Snakemake would call conda even without `--sdm conda`.
    """
    methods = undocumented("deployment_settings.deployment_method", [])
    return "uncoupled" if any("conda" in str(method).lower() for method in methods) else None


def lift_default_job_rate():
    """Lift Snakemake's default limit on the rate of jobs, which we never reach.

    Under a limit, each job starts a timer that renews itself, and in a long run these take a whole
    core. No option lifts it.
    """
    max_jobs = undocumented("scheduler.job_rate_limiter.max_jobs", None)
    timespan = undocumented("scheduler.job_rate_limiter.timespan", None)
    if (max_jobs, timespan) == (100, 1):
        with suppress(AttributeError):
            workflow.scheduler.job_rate_limiter = None
