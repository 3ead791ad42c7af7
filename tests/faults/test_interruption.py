"""Ctrl-C and kill -9, followed by the commands that docs/cluster.md gives for resuming."""

import os
import random
import signal
from pathlib import Path

import pytest
from faults.tiny import STAGES, TABLE, Tiny, undisturbed, wait_for

SEED = os.environ.get("UNCOUPLED_FAULT_SEED", "0")
FAULTS = {
    "ctrl-c": lambda snakemake, job: os.killpg(snakemake, signal.SIGINT),
    "kill-job": lambda snakemake, job: os.kill(job, signal.SIGKILL),
    "kill-snakemake": lambda snakemake, job: os.kill(snakemake, signal.SIGKILL),
    "kill-all": lambda snakemake, job: os.killpg(snakemake, signal.SIGKILL),
}


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def interrupt(project, target, fault):
    """Run until a trap holds a process, inflict the fault, and return the job that was held."""
    # On one core, no second trap springs while the first is dealt with.
    with project.running(project.command(target, "--cores", 1)) as snakemake:
        victim = project.held(snakemake)
        FAULTS[fault](snakemake.pid, victim["pid"])
        project.release()
        snakemake.wait(600)
        # A job outlives a Snakemake that was killed alone.
        wait_for(lambda: has_ended(victim["pid"]))
    if fault in ("kill-snakemake", "kill-all"):
        project.run("--unlock")
    return victim["job"]


def survive(project, reference, target, fault, stages):
    """Interrupt one piece of work once in each stage, then let it finish."""
    rng = random.Random(f"{SEED} {fault}")
    for stage in stages:
        project.arm(STAGES[stage], rng.randrange(reference.moments()[STAGES[stage]]))
    for _ in stages:
        before = project.tables()
        job = interrupt(project, target, fault)
        project.assert_tables_survived(job, before, reference.tables())
    project.run(target)
    assert project.tables() == reference.tables()
    project.assert_nothing_redone()


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["ctrl-c", "kill-job", "kill-snakemake"])
def test_a_rerun_resumes_and_replaces_the_earlier_tables(tmp_path, reference, earlier, fault):
    survive(Tiny(tmp_path, after=earlier), reference, TABLE, fault, ["fit", "table"])


@pytest.mark.slow
def test_old_fits_do_not_stand_in_for_a_split_that_was_interrupted(tmp_path, reference, earlier):
    survive(Tiny(tmp_path, after=earlier), reference, TABLE, "ctrl-c", ["split"])


@pytest.mark.sweep
@pytest.mark.parametrize("fault", FAULTS)
def test_a_first_run_resumes_from_every_stage(tmp_path, tmp_path_factory, fault):
    survive(Tiny(tmp_path), undisturbed(tmp_path_factory, "all"), "all", fault, STAGES)


@pytest.mark.sweep
@pytest.mark.parametrize("fault", ["ctrl-c", "kill-all"])
def test_a_run_resumes_from_snakemakes_own_bookkeeping(tmp_path, reference, fault):
    project = Tiny(tmp_path)
    rng = random.Random(f"{SEED} {fault}")
    for _ in range(4):  # Each gets under a quarter of the way, so none finishes.
        project.arm("snakemake", rng.randrange(reference.moments()["snakemake"] // 4))
        interrupt(project, TABLE, fault)
    project.run(TABLE)
    assert project.tables() == reference.tables()
    project.assert_nothing_redone()
