"""The researchers' guide, command by command."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from project import ROOT, Project

pytestmark = pytest.mark.slow


def code_blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A checkout in which every command of the guide has run."""
    project = Project(tmp_path_factory.mktemp("guide"))
    # This environment is already built.
    programs = Path(sys.executable).parent
    (project / "run").write_text(f'#!/bin/sh\nPATH="{programs}:$PATH" exec "$@"\n')
    (project / "run").chmod(0o755)
    script = "".join(code_blocks("docs/researchers.md", "sh"))
    subprocess.run(["sh", "-ec", script], cwd=project.folder, env=project.env, check=True)
    return project


@pytest.fixture
def results(project):
    return project / "results-mine"


@pytest.fixture
def table1(results):
    return pd.read_csv(results / "tables/table1.csv").set_index(["dataset", "method"])


def test_the_dataset_and_the_methods_join_table_1(project, table1):
    assert set(zip(table1["n_pairs"], table1["n_seeds"], strict=True)) == {(1000, 5)}
    patients = table1.loc["My patients"]
    assert list(patients.index) == ["LR", "RA", "Net wins", "RA & neighbours"]
    variance = pd.read_csv(project / "patients.csv")["target"].var()
    assert (patients["mse_mean"] < 0.75 * variance).all()


def test_the_sweep_changes_the_methods_that_have_the_parameter(results):
    sweep = pd.read_csv(results / "tables/ridge_sweep.csv").query("dataset == 'mpg'")
    for column in ("mse_mean", "spearman_mean"):
        assert dict(sweep.groupby("method")[column].nunique()) == {"LR": 1, "RA": 3, "Net wins": 3}
    assert (results / "figures/ridge_sweep.png").exists()


def test_noisy_judges_harm_only_the_uncoupled_methods(results, table1):
    noisy = pd.read_csv(results / "runs/noisy.csv").groupby(["dataset", "method"])["mse"].mean()
    assert noisy["mpg", "RA"] > table1["mse_mean"]["mpg", "RA"]
    assert noisy["mpg", "LR"] == pytest.approx(table1["mse_mean"]["mpg", "LR"])


def test_the_ranks_are_ready_for_a_paper(results):
    ranks = pd.read_csv(results / "tables/ranks.csv")
    assert dict(ranks.groupby("metric")["mean_rank"].sum()) == {"mse": 10, "spearman": 10}
    latex = (results / "tables/ranks.tex").read_text(encoding="utf-8")
    assert r"\label{tab:ranks}" in latex
    assert r"RA \& neighbours" in latex


def test_an_own_metric_gets_a_column(project):
    table = pd.read_csv(project / "results-metric/tables/table1.csv")
    assert (table["worst_error_mean"] ** 2 > table["mse_mean"]).all()


def test_the_survey_is_scored(project):
    survey = pd.read_csv(project / "results-survey/tables/surveys.csv")
    survey = survey.set_index(["setting", "method"])
    compared = survey.loc["compared items, n_known=8", "r2_mean"]
    assert compared["CR-linear"] > 0.8 > compared["RA"]
    assert survey["note"]["new items, n_known=0", "Bradley-Terry"] == "cannot estimate new items"


def test_a_second_built_in_metric_refitted_nothing(results):
    n_datasets = 2
    n_batches = 3
    assert len(list(results.glob("fits/protocol/*/*.csv"))) == n_datasets * n_batches


def test_the_default_target_puts_the_experiments_in_the_report(project, results):
    fewer = "experiments={pairs: {default: false}, replay: {default: false}}"
    project.run("--configfile", "mine.yaml", "--config", fewer)
    report = (results / "report.html").read_text(encoding="utf-8")
    assert all(f"tables/{name}.csv" in report for name in ("ridge_sweep", "noisy", "ranks"))
