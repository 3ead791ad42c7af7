"""The commands' help, the example, and the commands that the analyst's guide gives."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from uncoupled.files import limits

DOCS = Path(__file__).parents[2] / "docs"
FLAG = r"--[a-z][a-z-]*"


def test_help_has_an_example_and_every_command(run):
    code, text, _ = run("--help")
    assert code == 0
    for word in ("estimate", "suggest", "predict", "replicate", "uncoupled example demo"):
        assert word in text
    assert "uncoupled example demo" in run("estimate --help").out
    assert run("").code == 2


def test_help_does_not_wait_for_the_numerical_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "uncoupled", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "uncoupled.cli" in imports
    assert "numpy" not in imports


def test_replicate_gets_its_arguments_untouched(run, monkeypatch):
    calls = []

    def replicate(arguments):
        calls.append(arguments)
        return 7

    monkeypatch.setattr("uncoupled.cli.replicate.replicate", replicate)
    assert run("replicate --help -- 'a b'").code == 7
    assert calls == [["--help", "--", "a b"]]


@pytest.mark.parametrize("folder", ["it's a $demo", "./-demo"])
def test_the_example_prints_a_command_that_works(run, folder):
    code, text, _ = run(f"example {shlex.quote(folder)}")
    assert code == 0
    assert "simulated" in text
    command = text.splitlines()[-1].strip().removeprefix("uncoupled ")
    assert run(f"{command} --method CR-linear").code == 0
    estimates = pd.read_csv(Path(folder, "estimates.csv"))
    truth = pd.read_csv(Path(folder, "truth.csv"))
    assert estimates.estimate.corr(truth.progression) > 0.9


def test_the_example_overwrites_nothing_but_itself(run):
    assert run("example demo").code == run("example demo").code == 0
    Path("demo/marginal.csv").write_text("mine")
    assert run("example demo").code == 1
    assert Path("demo/marginal.csv").read_text() == "mine"


def run_guide(run, *headings):
    """Run the commands under these headings of the analyst's guide, and give the summaries."""
    parts = (DOCS / "analysts.md").read_text("utf-8").split("\n## ")
    text = "".join(part for part in parts if part.startswith(headings))
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    summaries = ""
    for command in script.replace("\\\n", "").splitlines():
        if command.startswith("uncoupled "):
            code, summary, error = run(command.removeprefix("uncoupled "))
            assert code == 0, error
            summaries += summary
        else:
            subprocess.run(command, shell=True, check=True)
    return summaries


def read(name):
    return pd.read_csv(name, index_col="id")


@pytest.fixture
def truth(run):
    run("example demo")
    return read("demo/truth.csv").progression


@pytest.mark.slow
def test_the_guide_goes_from_blank_sheets_to_who_is_under_the_line(run, truth):
    summaries = run_guide(run, "From blank sheets")
    first, second = map(float, re.findall(r"interval is ([\d.]+) wide", summaries))
    assert second < 0.9 * first
    assert summaries.count("closer than random ones") == 1
    listed = truth.index.isin(read("under.csv").index)
    assert (listed == (truth < 100)).mean() > 0.83  # An empty list gets 0.67.


def test_the_guide_moves_a_marginal_that_describes_a_wider_population(run, truth):
    summaries = run_guide(run, "When the marginal")
    found = re.search(r"lie under 150 .*: (.*)% to (.*)%", summaries)
    low, high = map(float, found.groups())
    is_under = truth < 150
    assert low < 100 * is_under[read("clinic.csv").index].mean() < high < 100 * is_under.mean()


def test_the_guide_grades_items_from_a_few_marks(run, truth):
    run_guide(run, "When there is no marginal")
    grades = read("grades.csv").loc[truth.index]
    assert ((grades.estimate - truth) ** 2).mean() < 0.35 * truth.var()
    assert truth.between(grades.lower, grades.upper).mean() >= 0.8
    assert read("percentiles.csv").estimate.between(0, 100).all()


def test_the_guide_scores_new_items_with_a_saved_model(run, truth):
    first_lines = Path("demo/truth.csv").read_text().splitlines()[:31]
    Path("known.csv").write_text("\n".join(first_lines))  # As the guide does earlier.
    run_guide(run, "Score new items")
    predictions = read("predictions.csv")
    assert truth[predictions.index].between(predictions.lower, predictions.upper).mean() >= 0.8
    assert {"p_below", "reason_1", "effect_3"} <= set(predictions)


@pytest.mark.parametrize("page", ["analysts.md", "file-formats.md", "saved-models.md"])
def test_every_flag_in_the_docs_exists(run, page):
    commands = ("estimate", "suggest", "predict", "example")
    helps = "".join(run(f"{command} --help").out for command in commands)
    documented = re.findall(FLAG, (DOCS / page).read_text("utf-8"))
    assert set(documented) <= set(re.findall(FLAG, helps))


def test_the_docs_give_every_limit():
    page = (DOCS / "file-formats.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            assert f"{value:,}" in page
