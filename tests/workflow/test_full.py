"""Every rule of `full` on the quick config, with an added method whose name is awkward."""

import shutil

import pandas as pd
import pytest
from browser import CHROMIUM, browser
from project import Project
from steps import USUAL

from uncoupled.experiments.settings.model import MEASURE

pytestmark = pytest.mark.slow
TABLES = USUAL.experiments
FIGURES = [figure for name in TABLES for figure in USUAL.figures_of(name)]
NAME = "my <b>R&D_50%|\"$x'"
QUICK = ["--configfile", "config/quick.yaml", "test.yaml"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("quick"))
    # One cheap method of each kind, since a job takes longer to start than to fit at these sizes.
    methods = {
        NAME: {
            "import": "uncoupled.CalibratedRanking",
            "params": {"regressor": "linear"},
            "batch": "linear",
        }
    }
    project.configure({"methods": methods, "only_methods": ["LR", "SVMRank", "RA", "TT", NAME]})
    project.output = project.run("full", *QUICK)
    return project


def test_without_the_surveys_files_the_run_goes_on_and_names_them(project):
    assert "Missing datasets: chemistry, dots" in project.output[-600:]
    assert b"all_data.json" in project.tables("results-quick")["surveys.md"]


def test_quick_results_cannot_pass_for_the_real_ones(project):
    assert [path.name for path in (project / "results").iterdir()] == ["published"]
    texts = [
        text for name, text in project.tables("results-quick").items() if not name.endswith("csv")
    ]
    assert len(texts) == 2 * len(TABLES)
    assert all(b"QUICK CHECK" in text for text in texts)
    assert "QUICK CHECK" in project.output[-1500:]
    verdict, *_ = (project / "results-quick/report.html").read_text("utf-8").split("<h3>")
    assert "cannot judge the paper" in verdict


def test_an_added_method_is_in_every_table_of_methods(project):
    for name in (name for name in TABLES if TABLES[name].measure == MEASURE or name == "ranks"):
        table = pd.read_csv(project / f"results-quick/tables/{name}.csv")
        assert NAME in set(table["method"]), name


def test_a_second_run_has_nothing_to_do(project):
    assert project.runs_no_job("full", *QUICK)


def test_snakemakes_own_report_has_captions_and_categories(project):
    project.run("full", "--report", "own.html", *QUICK)
    page = (project / "own.html").read_text(encoding="utf-8")
    assert TABLES["privacy"].section in page
    assert TABLES["privacy"].caption[-40:] in page


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
@pytest.mark.parametrize("width", [360, 1200])
def test_the_report_stands_alone_and_fits_the_screen(project, width, tmp_path):
    alone = tmp_path / "report.html"
    shutil.copy(project / "results-quick/report.html", alone)
    with browser(tmp_path / "profile") as page:
        page.open(alone, width)
        requested = [url for url in page.requests() if url.startswith(("http", "file"))]
        assert requested == [alone.as_uri()]
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        n_images = page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
        assert n_images == len(FIGURES)
        assert page.evaluate("document.querySelector('h2').innerText") == "Verdict"
        assert NAME in page.evaluate("[...document.querySelectorAll('th')].map(c => c.innerText)")
        links = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    assert {f"tables/{name}.csv" for name in TABLES} <= set(links)
    assert all((project / "results-quick" / link).is_file() for link in links)
