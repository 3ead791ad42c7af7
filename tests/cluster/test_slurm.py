"""Both profiles on a real Slurm, whose jobs are cancelled and run out of memory."""

import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from faults.tiny import STAGES, TABLE, Tiny, unavailable, undisturbed
from project import ROOT, rules_run

from uncoupled.experiments.jobs import memory_mb

pytestmark = pytest.mark.slow

WITH_SLURM = Path(__file__).with_name("with-slurm")
FIRST_MB = memory_mb(0, attempt=1)
# For each profile: the edit that the guide gives for choosing a partition, and how to poll more
# often.
PROFILES = {
    "slurm": (
        ("# slurm_partition: my-partition", "slurm_partition: other"),
        ["--slurm-init-seconds-before-status-checks", "3"],
    ),
    "generic": (("sbatch ", "sbatch --partition other "), ["--seconds-between-status-checks", "1"]),
}


@contextmanager
def cluster():
    """Yield the words that put a command beside the cluster. It stops when its input is closed."""
    command = [WITH_SLURM, "sh", "-c", "echo ready; exec cat"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as script:
        if script.stdout.readline() != "ready\n":
            reason = script.stderr.read()
            (unavailable if script.wait() == 77 else pytest.fail)(reason)
        try:
            yield ["nsenter", "--target", str(script.pid), "--net", "--mount"]
        finally:
            script.communicate(timeout=300)


@pytest.fixture(scope="module")
def inside():
    with cluster() as words:
        yield words


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def jobs_in(folder, inside):
    """Slurm's own record of the jobs that were submitted from a folder, by rule and in order."""
    jobs = defaultdict(list)
    squeue = ["squeue", "--noheader", "--states=all", "--sort=i", "--format=%i|%T|%m|%P|%j %k|%Z"]
    for line in output_of(*inside, *squeue).splitlines():
        number, state, memory, partition, names, workdir = line.split("|")
        if Path(workdir) == folder:
            job = SimpleNamespace(
                id=number, state=state, mb=int(memory.rstrip("M")), partition=partition
            )
            rule = next((rule for rule in ("split", "fit") if rule in names), names)
            jobs[rule].append(job)
    return jobs


@pytest.fixture(scope="module", params=PROFILES)
def run(request, inside, tmp_path_factory):
    profile = f"profiles/{request.param}"
    (edit, polling) = PROFILES[request.param]
    project = Tiny(tmp_path_factory.mktemp(request.param) / "my café")
    (project / ".venv").symlink_to(sys.prefix)
    config = project / profile / "config.yaml"
    config.write_text(config.read_text().replace(*edit))
    project.env["BALLAST_MB"] = str(FIRST_MB + 20)
    project.arm(STAGES["split"], 0)

    python = project / ".venv/bin/python"
    command = [python, "-m", "snakemake", TABLE, "--configfile", "test.yaml", "--profile", profile]
    with project.running([*inside, "env", "-C", project.folder, *command, *polling]) as snakemake:
        cancelled = project.held(snakemake)["slurm_job"]
        output_of(*inside, "scancel", cancelled)
        assert snakemake.wait(1200) == 0, project.printed.read_text()
    return SimpleNamespace(
        project=project, cancelled=cancelled, jobs=jobs_in(project.folder, inside)
    )


def test_the_tables_are_those_of_a_local_run(run, tmp_path_factory):
    assert run.project.tables() == undisturbed(tmp_path_factory).tables()


def test_slurm_runs_the_splits_and_fits_and_nothing_else(run):
    completed = {
        rule: sum(job.state == "COMPLETED" for job in jobs) for rule, jobs in run.jobs.items()
    }
    assert completed == {"split": 1, "fit": 2}
    assert {job.partition for jobs in run.jobs.values() for job in jobs} == {"other"}
    assert rules_run(run.project.printed.read_text())["download"] == 1


def test_a_cancelled_job_is_retried(run):
    first, second = run.jobs["split"]
    assert (first.id, first.state, second.state) == (run.cancelled, "CANCELLED", "COMPLETED")


def test_a_job_killed_for_memory_is_retried_with_more(run):
    outcomes = sorted((job.mb, job.state == "COMPLETED") for job in run.jobs["fit"])
    assert outcomes == [(FIRST_MB, False)] * 2 + [(2 * FIRST_MB, True)] * 2
    for killed in (job for job in run.jobs["fit"] if job.mb == FIRST_MB):
        [log] = (run.project / ".snakemake").rglob(f"{killed.id}.log")
        assert "exceeded memory limit" in log.read_text().lower()


def test_a_job_that_slurm_has_forgotten_is_not_waited_for(inside):
    assert output_of(*inside, "sh", ROOT / "profiles/generic/status.sh", "99999") == "success\n"
