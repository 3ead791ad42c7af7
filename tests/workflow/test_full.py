"""Every rule of `full` on the quick config, with an added method whose name is awkward; and its report."""

import re
import shutil

import pandas as pd
import pytest
from browser import CHROMIUM, browser
from project import ROOT, Project

from uncoupled.experiments.config.settings import load_settings
from uncoupled.experiments.report.catalog import Catalog

pytestmark = pytest.mark.slow
CATALOG = Catalog(load_settings(ROOT, {}, ["."]))
TABLES, FIGURES = CATALOG.tables, CATALOG.figures
NAME = "my <b>R&D_50%|\"$x'"
QUICK = ["--configfile", "config/quick.yaml", "test.yaml"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("quick"))
    project.configure(
        {"methods": {NAME: {"import": "uncoupled.CalibratedRanking", "params": {"regressor": "linear"}}}}
    )
    project.output = project.run("full", *QUICK)
    return project


def test_every_rule_of_full_runs_and_is_in_the_docs_graph(project):
    log = min((project / ".snakemake/log").iterdir())
    rules = set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", log.read_text(encoding="utf-8")))
    assert {"download", "split", "fit", "fit_synthetic", "fit_study", "theorem", "report"} < rules
    assert rules == set(
        re.findall(r">(\w+)</text>", (ROOT / "docs/rulegraph.svg").read_text(encoding="utf-8"))
    )


def test_quick_results_cannot_pass_for_the_real_ones(project):
    assert [path.name for path in (project / "results").iterdir()] == ["published"]
    texts = [text for name, text in project.tables("results-quick").items() if not name.endswith("csv")]
    assert len(texts) == 2 * len(TABLES)
    assert all(b"QUICK CHECK" in text for text in texts)
    assert "QUICK CHECK" in project.output[-500:]
    assert (
        "cannot judge the paper"
        in (project / "results-quick/report.html").read_text("utf-8").split("<nav>")[0]
    )


def test_an_added_method_is_in_every_table_of_methods(project):
    studies = {name for name, experiment in CATALOG.settings["experiments"].items() if "study" in experiment}
    for name in set(TABLES) - {"table2", "theorems", "explanations"} - studies:
        table = pd.read_csv(project / f"results-quick/tables/{name}.csv")
        assert NAME in set(table["rival" if name == "advantage" else "method"]), name


def test_the_default_target_leaves_the_full_report_alone(project):
    assert "Nothing to be done" in project.run(*QUICK)
    assert "Nothing to be done" in project.run("full", *QUICK)
    assert "Nothing to be done" in project.run("full_report", *QUICK)


def test_snakemakes_own_report_has_captions_and_categories(project):
    project.run("full", "--report", "own.html", *QUICK)
    page = (project / "own.html").read_text(encoding="utf-8")
    assert "Beyond the paper" in page
    assert "Items that are compared often are not private" in page


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
@pytest.mark.parametrize("width", [360, 1200])
def test_the_report_stands_alone_and_fits_the_screen(project, width, tmp_path):
    alone = tmp_path / "report.html"
    shutil.copy(project / "results-quick/report.html", alone)
    with browser(tmp_path / "profile") as page:
        page.open(alone, width)
        assert [url for url in page.requests() if url.startswith(("http", "file"))] == [alone.as_uri()]
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == len(
            FIGURES
        )
        assert page.evaluate("document.querySelector('h2').innerText") == "Verdict"
        assert NAME in page.evaluate(
            "[...document.querySelectorAll('#table-table1 th')].map(c => c.innerText)"
        )
        links = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(part => '#' + part.id)")
    assert {f"tables/{name}.csv" for name in TABLES} <= set(links)
    for link in (link for link in links if not link.startswith("data:")):
        assert link in ids or (project / "results-quick" / link).is_file(), link
