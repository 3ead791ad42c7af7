"""`./run` on a fresh checkout whose path has spaces and non-ASCII letters.

pip really builds the environment, but from two tiny local wheels, one of which lends it this one's packages.
"""

import os
import shutil
import signal
import sysconfig
import zipfile

import pytest
from faults.tiny import TABLE, Tiny, wait_for
from project import ROOT

SNAKEMAKE = ["./run", "snakemake", TABLE, "--cores", "2", "--configfile", "test.yaml"]
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
# Through a link inside the new environment, or the workflow would take the packages for a user's own code.
LEND = (
    "import os, sys; link = sys.prefix + '/lent'; "
    f"os.path.exists(link) or os.symlink({sysconfig.get_path('purelib')!a}, link); sys.path.append(link)"
)
# The last step of the set-up. It waits while there is a file called `gate`.
BACKEND = """
import os, shutil, time

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    with open("builds", "a") as builds:
        builds.write("build\\n")
    while os.path.exists("gate"):
        time.sleep(0.02)
    return os.path.basename(shutil.copy("last-1-py3-none-any.whl", wheel_directory))
"""


def write_wheel(folder, name, files):
    info = f"{name}-1.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


@pytest.fixture
def project(tmp_path):
    project = Tiny(tmp_path, name="Zoë's données 比較")
    shutil.copy(ROOT / "run", project.folder)
    (project / "pyproject.toml").write_text(PYPROJECT)
    (project / "backend.py").write_text(BACKEND)
    (project / "requirements.txt").write_text("./first-1-py3-none-any.whl\n")
    (project / "gate").touch()
    write_wheel(project.folder, "first", {"lent.pth": LEND})
    script = "[console_scripts]\nsnakemake = snakemake.cli:main\n"
    write_wheel(project.folder, "last", {"last-1.dist-info/entry_points.txt": script})
    project.env |= {
        "PATH": os.pathsep.join([sysconfig.get_config_var("BINDIR"), os.defpath]),
        "PIP_NO_INDEX": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    return project


def reach_the_gate(project, process):
    wait_for(lambda: (project / "builds").exists() or process.poll() is not None)
    assert process.poll() is None, project.printed.read_text()


@pytest.mark.slow
def test_two_commands_at_once_share_one_set_up(project, reference, tmp_path):
    other = tmp_path / "other"
    with project.running(SNAKEMAKE) as first:
        reach_the_gate(project, first)
        with project.running(["./run", "which", "snakemake"], other) as second:
            wait_for(lambda: "waiting" in other.read_text() or second.poll() is not None)
            (project / "gate").unlink()
            assert second.wait(600) == 0, other.read_text()
        assert first.wait(600) == 0, project.printed.read_text()
    assert other.read_text().endswith(f"{project / '.venv/bin/snakemake'}\n")
    assert (project / "builds").read_text() == "build\n"
    assert project.tables() == reference.tables()


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(signal.SIGKILL, marks=pytest.mark.slow, id="kill"),
        pytest.param(signal.SIGINT, marks=pytest.mark.sweep, id="ctrl-c"),
    ],
)
def test_an_interrupted_set_up_starts_again(project, reference, fault):
    with project.running(SNAKEMAKE) as interrupted:
        reach_the_gate(project, interrupted)
        os.killpg(interrupted.pid, fault)
        assert interrupted.wait(600) == {signal.SIGKILL: -9, signal.SIGINT: 130}[fault]
    (project / "gate").unlink()
    with project.running(SNAKEMAKE) as resumed:
        assert resumed.wait(600) == 0, project.printed.read_text()
    assert (project / "builds").read_text() == "build\n" * 2
    assert project.tables() == reference.tables()
