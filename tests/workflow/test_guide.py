"""The researchers' guide, command by command."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from project import ROOT, Project


@pytest.mark.slow
def test_the_guide_runs_and_an_addition_reruns_no_fit(tmp_path):
    project = Project(tmp_path)
    # This environment is already built.
    (project / "run").write_text(f'#!/bin/sh\nPATH="{Path(sys.executable).parent}:$PATH" exec "$@"\n')
    (project / "run").chmod(0o755)
    blocks = re.findall(
        r"```sh\n(.*?)```", (ROOT / "docs/researchers.md").read_text(encoding="utf-8"), re.DOTALL
    )
    subprocess.run(["sh", "-ec", "".join(blocks)], cwd=tmp_path, env=project.env, check=True)

    table = pd.read_csv(project / "results-mine/tables/table1.csv").set_index("method")
    assert list(table.index) == ["RA", "Median", "Ridge & labels"]
    assert set(zip(table["dataset"], table["n_pairs"], table["n_seeds"], strict=True)) == {
        ("My patients", 1000, 5)
    }
    assert table["mse_mean"]["Ridge & labels"] < table["mse_mean"]["RA"] < table["mse_mean"]["Median"]
    assert "Ridge &amp; labels" in (project / "results-mine/report.html").read_text(encoding="utf-8")

    before, mine = project.fit_times("results-mine"), yaml.safe_load((project / "mine.yaml").read_text())
    mine["only_datasets"].append("diabetes")
    mine["only_methods"].append("TT")
    project.configure(mine).run(
        "results-mine/tables/table1.csv", "--config", "seeds=5", "n_pairs=1000", "flip=0.1"
    )
    assert before.items() <= project.fit_times("results-mine").items()
    grown = pd.read_csv(project / "results-mine/tables/table1.csv").set_index("method")
    assert len(grown) == 8
    pd.testing.assert_frame_equal(grown[grown["dataset"] == "My patients"].drop("TT"), table)
