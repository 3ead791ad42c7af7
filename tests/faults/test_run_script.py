"""`./run` on a fresh checkout whose path has spaces and non-ASCII letters.

pip really builds the environment, but from two tiny local wheels, one of which lends it this one's
packages.
"""

import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from faults.tiny import TABLE, Tiny, wait_for
from project import ROOT

SNAKEMAKE = ["./run", "snakemake", TABLE, "--cores", "2", "--configfile", "test.yaml"]
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
LEND = (
    "import os, sys; link = sys.prefix + '/lent-packages'; os.path.exists(link) or"
    f" os.symlink({sysconfig.get_path('purelib')!a}, link); sys.path.append(link)"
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


@pytest.fixture
def choose_among(tmp_path, monkeypatch):
    """Choose among stand-ins that report a version, or fail. `python3` is running `./run`."""

    def choose(versions):
        for name, version in versions.items():
            reply = f"printf {version}" if version else "exit 1"
            (tmp_path / name).write_text(f"#!/bin/sh\n{reply}\n")
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(sys, "executable", "python3")
        return runpy.run_path(ROOT / "run")["suitable_python"]()

    return choose


@pytest.mark.parametrize(
    ("versions", "chosen"),
    [
        ({"python3": "3.13", "python3.11": "3.11"}, "python3"),
        ({"python3": "3.14", "python3.14": "3.14", "python3.13": "3.13"}, "python3.13"),
        ({"python3": "3.9", "python3.11": None, "python3.12": "3.12"}, "python3.12"),
    ],
)
def test_it_picks_a_python_that_has_every_wheel(choose_among, versions, chosen):
    assert choose_among(versions) == chosen


@pytest.mark.parametrize("version", ["3.10", "3.14", None])
def test_without_such_a_python_it_says_what_is_missing(choose_among, version):
    with pytest.raises(
        SystemExit, match=r"(?s)no Python 3\.11 to 3\.13.*immutables.*conda env create"
    ):
        choose_among({"python3": version})


def test_the_readmes_commands_install_no_linter():
    def names(file):
        return set(re.findall(r"^[\w-]+", (ROOT / file).read_text(), re.MULTILINE))

    linters = set(runpy.run_path(ROOT / "run")["LINTERS"])
    assert linters <= names("requirements-lint.txt") - names("requirements.txt")


def test_conda_takes_one_of_the_same_pythons():
    [version] = re.findall(r"python=(\S+)", (ROOT / "environment.yml").read_text())
    assert version in runpy.run_path(ROOT / "run")["PYTHONS"]


@pytest.mark.slow
def test_a_pin_without_a_wheel_is_named_and_not_compiled(project):
    (project / "requirements.txt").write_text("--find-links .\nneeds-compiler==1\n")
    (project / "source").mkdir()
    (project / "source/setup.py").write_text("raise SystemExit('no compiler')")
    shutil.make_archive(project / "needs_compiler-1", "gztar", project.folder, "source")
    done = subprocess.run(
        ["./run", "true"], cwd=project.folder, env=project.env, capture_output=True
    )
    assert done.returncode == 1
    assert b"No matching distribution found for needs-compiler==1" in done.stderr
    assert b"no wheel for this system" in done.stderr
