"""Every profile against stand-ins for its scheduler's commands, which fail as the real ones do."""

import os
import shutil
import subprocess
import sys

import pytest
from project import ROOT

SNAKEFILE = """
rule fit:
    output: "my fit.txt"
    resources: mem_mb=600, runtime=5
    shell: "echo new > {output:q}"
"""
SLURM = ("sbatch", "squeue", "scontrol", "scancel", "sinfo", "sacct", "sacctmgr", "sshare", "srun")
OTHERS = ("qsub", "qstat", "qdel", "bsub", "bjobs", "bkill")
PBS_GONE = "qstat: 7.server Job has finished, use -x or -H to obtain historical job information"
SGE_GONE = "Following jobs do not exist:\n7"
SGE_EQW = "job_number: 7\nerror reason    1:  error: can not chdir to /missing"
# For each profile: the commands that submit and that report, and what they say of a job that has
# left.
SCHEDULERS = {
    "generic": ("sbatch", "7", "squeue", "slurm_load_jobs error: Invalid job id specified"),
    "pbs": ("qsub", "7.server", "qstat", PBS_GONE),
    "sge": ("qsub", "7", "qstat", SGE_GONE),
    "lsf": (
        "bsub",
        "Job <7> is submitted to default queue <normal>.",
        "bjobs",
        "Job <7> is not found",
    ),
}
WORK = "echo new > 'my fit.txt'"


def says(text):
    return f"echo '{text}'"


def fails(text):
    return f"echo '{text}' >&2; exit 1"


class Site:
    """A folder with a workflow of one job, where every scheduler's commands are stand-ins."""

    def __init__(self, folder):
        self.folder = folder
        self.output = folder / "my fit.txt"
        shutil.copytree(ROOT / "profiles", folder / "profiles")
        (folder / "Snakefile").write_text(SNAKEFILE)
        (folder / "bin").mkdir()
        self.env = os.environ | {"PATH": os.pathsep.join([str(folder / "bin"), os.defpath])}
        for name in SLURM + OTHERS:
            self.stand_in(name, "exit 1")
        self.stand_in("scontrol", says("MinJobAge = 300 sec"))
        self.stand_in("sinfo", says("main*"))

    def stand_in(self, name, *replies):
        """The command runs one reply for each call, and then repeats the last."""
        cases = "".join(f"{call}) {reply} ;;\n" for call, reply in enumerate(replies[:-1], start=1))
        command = self.folder / "bin" / name
        command.write_text(
            f'#!/bin/sh\necho "$*" >> {name}.calls\n'
            f"case $(grep -c '' {name}.calls) in\n{cases}*) {replies[-1]} ;;\nesac\n"
        )
        command.chmod(0o755)

    def calls(self, name):
        record = self.folder / f"{name}.calls"
        return record.read_text().splitlines() if record.exists() else []

    def run(self, *command):
        return subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=180
        )

    def snakemake(self, profile, *arguments):
        haste = ["--seconds-between-status-checks=1", "--slurm-init-seconds-before-status-checks=1"]
        options = ["--profile", f"profiles/{profile}", "--latency-wait=1", *haste, *arguments]
        return self.run(sys.executable, "-m", "snakemake", *options)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "my café")


@pytest.mark.parametrize(
    ("profile", "reply", "status"),
    [
        ("generic", says("PENDING"), "running"),
        ("generic", says("COMPLETED"), "success"),
        ("generic", says("PREEMPTED"), "failed"),
        ("generic", fails("slurm_load_jobs error: Unable to contact slurm controller"), "running"),
        ("pbs", says("7.server fit me 00:00:01 R workq"), "running"),
        ("pbs", says("7.server fit me 0 H workq"), "failed"),
        ("pbs", fails(PBS_GONE), "success"),
        ("pbs", fails("qstat: Unknown Job Id 7.server"), "success"),
        (
            "pbs",
            fails("Connection refused\nqstat: cannot connect to server (errno=15010)"),
            "running",
        ),
        ("sge", says("job_number: 7"), "running"),
        ("sge", fails(SGE_GONE), "success"),
        ("sge", says(SGE_EQW), "failed"),
        ("sge", fails("error: commlib error: got select error (Connection refused)"), "running"),
        ("lsf", says("PEND"), "running"),
        ("lsf", says("DONE"), "success"),
        ("lsf", says("EXIT"), "failed"),
        ("lsf", fails("Job <7> is not found"), "success"),
        ("lsf", fails("LSF is down. Please wait ..."), "running"),
    ],
)
def test_the_status_of_a_job(site, profile, reply, status):
    site.stand_in(SCHEDULERS[profile][2], reply)
    done = site.run(f"profiles/{profile}/status.sh", "7")
    assert (done.returncode, done.stdout) == (0, f"{status}\n")


def test_a_job_that_sge_could_not_start_is_explained_and_deleted(site):
    site.stand_in("qstat", says(SGE_EQW))
    assert "/missing" in site.run("profiles/sge/status.sh", "7").stderr
    assert site.calls("qdel") == ["7"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("profile", "completed"), [("slurm", "7|COMPLETED"), ("generic", "COMPLETED")]
)
def test_a_run_outlasts_an_outage_of_squeue(site, profile, completed):
    site.stand_in("sbatch", f"{WORK}; echo 7")
    site.stand_in(
        "squeue", *[fails("slurm_load_jobs error: Socket timed out")] * 8, says(completed)
    )
    done = site.snakemake(profile)
    assert done.returncode == 0, done.stderr
    assert (len(site.calls("sbatch")), len(site.calls("squeue"))) == (1, 9)


@pytest.mark.slow
def test_a_preempted_job_is_requeued_by_slurm(site):
    """As on a cluster with JobRequeue=0, which requeues only the jobs that ask for it."""
    site.stand_in("sbatch", "echo 7")
    requeued = (
        f"grep -q ' --requeue ' sbatch.calls && {WORK} && echo '7|COMPLETED' || echo '7|PREEMPTED'"
    )
    site.stand_in("squeue", says("7|PREEMPTED"), requeued)
    done = site.snakemake("slurm")
    assert done.returncode == 0, done.stderr
    assert len(site.calls("sbatch")) == 1


@pytest.mark.slow
def test_a_preempted_job_that_slurm_cancels_is_resubmitted_by_the_generic_profile(site):
    site.stand_in("sbatch", "echo 7", f"{WORK}; echo 8")
    site.stand_in("squeue", says("PREEMPTED"), says("COMPLETED"))
    done = site.snakemake("generic")
    assert done.returncode == 0, done.stderr
    assert [call.split()[-1] for call in site.calls("squeue")] == ["7", "8"]


@pytest.mark.slow
@pytest.mark.parametrize("profile", SCHEDULERS)
def test_an_old_output_does_not_pass_for_that_of_a_job_that_never_started(site, profile):
    submit, receipt, report, gone = SCHEDULERS[profile]
    site.output.write_text("old\n")
    site.stand_in(submit, says(receipt), f"{WORK}; {says(receipt)}")
    site.stand_in(report, fails(gone))
    done = site.snakemake(profile, "--forceall")
    assert done.returncode == 0, done.stderr
    assert site.output.read_text() == "new\n"
    assert [call.split()[-1].removesuffix(".server") for call in site.calls(report)] == ["7", "7"]


@pytest.mark.slow
def test_a_submission_that_lsf_refuses_fails_with_its_reason(site):
    site.stand_in("bsub", fails("Bad queue name. Job not submitted."))
    done = site.snakemake("lsf")
    assert done.returncode == 1
    assert "Bad queue name" in done.stderr
    assert site.calls("bjobs") == []
    assert "-M 600MB -R rusage[mem=600MB]" in site.calls("bsub")[0]
