"""A full disk and a read-only folder: real ones, mounted in a private namespace."""

import errno
import re
import subprocess
from pathlib import Path

import pytest
from faults.tiny import STAGES, TABLE, Tiny, unavailable

PRIVATELY = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
READ_ONLY = 'mount --bind -o ro results results; exec "$@"'
# The shell stays in the real checkout, under the mount, and copies back whatever the run left.
ON_A_SMALL_DISK = """
mount -t tmpfs -o size=16m tmpfs "$PWD"
cp -a . "$PWD"
env -C "$PWD" "$@" && status=0 || status=$?
rm -f "$PWD/filler"
rm -r data results .snakemake
cp -a "$PWD/data" "$PWD/results" "$PWD/.snakemake" .
exit $status
"""


@pytest.fixture(autouse=True)
def can_mount(tmp_path):
    probe = ["env", *PRIVATELY, 'mount -t tmpfs tmpfs "$0"', tmp_path]
    done = subprocess.run(probe, capture_output=True, text=True)
    if done.returncode:
        unavailable(f"cannot mount in a private namespace: {done.stderr}")


def run_out_of_space(project, job):
    """Run, fill the disk as a job starts, and return what was printed."""
    project.arm(job, 0)
    command = [*PRIVATELY, ON_A_SMALL_DISK, "sh", *project.command(TABLE, "--cores", 1)]
    with project.running(command) as shell:
        project.held(shell)
        on_its_disk = Path(f"/proc/{shell.pid}/root{project.folder}/filler")
        with on_its_disk.open("wb", buffering=0) as filler:
            with pytest.raises(OSError) as full:
                while True:
                    filler.write(bytes(1 << 20))
            assert full.value.errno == errno.ENOSPC
        project.release()
        assert shell.wait(600) != 0
    return project.printed.read_text()


def survive(project, reference, earlier, job):
    failed = run_out_of_space(project, job)
    assert "No space left on device" in failed
    project.assert_tables_survived(job, earlier.tables(), reference.tables())
    resumed = project.run(TABLE)
    assert project.tables() == reference.tables(), failed + resumed
    project.assert_nothing_redone()
    return failed


@pytest.mark.slow
def test_a_full_disk_is_named_and_leaves_the_earlier_tables(tmp_path, reference, earlier):
    failed = survive(Tiny(tmp_path, after=earlier), reference, earlier, STAGES["fit"])
    assert re.search(r"Error: results/fits/\S+: No space left on device", failed)


@pytest.mark.sweep
@pytest.mark.parametrize("stage", ["manifest", "split", "aggregate", "table"])
def test_the_disk_fills_in_any_stage(tmp_path, reference, earlier, stage):
    survive(Tiny(tmp_path, after=earlier), reference, earlier, STAGES[stage])


@pytest.mark.slow
def test_a_read_only_results_folder_is_refused_before_any_job(tmp_path, reference, earlier):
    project = Tiny(tmp_path, after=earlier)
    with project.running([*PRIVATELY, READ_ONLY, "sh", *project.command(TABLE)]) as snakemake:
        assert snakemake.wait(600) != 0
    refused = project.printed.read_text()
    assert "Cannot write to results: it is read-only" in refused
    assert "Traceback" not in refused
    assert project.tables() == earlier.tables()

    project.run(TABLE)
    assert project.tables() == reference.tables()
