"""The wheel, installed in an empty environment outside the checkout."""

import os
import shlex
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from project import ROOT

LIBRARY = """
import numpy as np, uncoupled
X = np.arange(50.0)[:, None]
pairs = [[i + 25, i] for i in range(25)]
model = uncoupled.RiskApproximation().fit(X, comparisons=pairs, marginal=X[:, 0])
assert model.coef_[0] > 0 and "site-packages" in uncoupled.__file__
"""


def link_requirements(name, extras, site, seen):
    """Link just what the metadata asks for, since a test may not download it."""
    folders = [site, sysconfig.get_path("purelib")]
    distribution = next(iter(metadata.distributions(name=name, path=folders)))
    for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
        if not (Path(site) / top).exists():
            (Path(site) / top).symlink_to(distribution.locate_file(top))
    for needed in map(Requirement, distribution.requires or []):
        wanted = not needed.marker or any(
            needed.marker.evaluate({"extra": extra}) for extra in ("", *extras)
        )
        key = (needed.name, *sorted(needed.extras))
        if wanted and key not in seen:
            seen.add(key)
            link_requirements(needed.name, needed.extras, site, seen)


@pytest.mark.slow
def test_the_wheel_works_alone(tmp_path):
    env = os.environ | {
        "UNCOUPLED_OFFLINE": "1",
        "UNCOUPLED_MIRROR": "",
        "PYTHONPATH": "",
        "PATH": f"{tmp_path}/venv/bin:{os.defpath}",
    }

    def run(*command, cwd=tmp_path, code=0):
        done = subprocess.run(command, cwd=cwd, env=env, text=True, capture_output=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    run(*build, "--directory", tmp_path, cwd=ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    (wheel,) = tmp_path.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", "venv/bin/python"]
    run(*pip, "install", "--no-deps", "--no-index", wheel)
    (site,) = map(str, tmp_path.glob("venv/lib/*/site-packages"))

    link_requirements("uncoupled", [], site, set())
    run("python", "-c", LIBRARY)
    printed = run("uncoupled", "example", "try")
    (command,) = [line for line in printed.splitlines() if "uncoupled estimate" in line]
    words = shlex.split(command)
    run(*words)
    estimates = tmp_path / words[words.index("--out") + 1]
    assert estimates.read_text().startswith("id,estimate,lower,upper")
    assert "workflow extra" in run("uncoupled", "replicate", code=1)

    # The pins leave out connection-pool, which Snakemake declares and never imports.
    link_requirements("uncoupled", ["workflow"], site, {("connection_pool",)})
    small = ["--config", "only_datasets=mpg,airfoil", "only_methods=TT"]
    assert "Verified" in run("uncoupled", "replicate", "all", "verify", *small)
    assert "mpg" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
