"""`verify`, and the published folder that it trusts."""

import hashlib
import json

import pytest
from project import ROOT

from uncoupled.experiments import paper
from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.config.settings import load_settings
from uncoupled.experiments.report.catalog import Catalog
from uncoupled.experiments.report.publish import MAX_BYTES, README_BLOCKS, with_published_results
from uncoupled.experiments.report.verify import compare, verify

PUBLISHED = ROOT / "results/published"
HEADER = "dataset,method,n_pairs,n_seeds,mse_mean,verdict\n"


@pytest.fixture
def check(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/table1.csv").write_text(
        HEADER + "mpg,RA,5000,30,12.7,close\nairfoil,RA,5000,30,23.8,close\n"
    )
    (tmp_path / "old/beyond.csv").write_text(HEADER + "mpg,CR,5000,30,7.5,close\n")

    def run(rows):
        (tmp_path / "table1.csv").write_text(HEADER + rows)
        verify([tmp_path / "table1.csv"], tmp_path / "old", tolerance=1e-3)

    return run


def test_it_passes_within_the_tolerance_and_names_what_it_left_out(check, capsys):
    check("mpg,RA,5000,30,12.71,close\nmine,RA,5000,30,1,close\n")
    said = capsys.readouterr().out
    assert all(f"Not compared: {what}" in said for what in ("beyond.csv", "airfoil", "mine"))
    assert "Verified: 4 cells" in said


@pytest.mark.parametrize("cells", ["12.72,close", "nan,close", ",close", "12.7,worse"])
def test_it_fails_on_a_difference(cells, check):
    with pytest.raises(WorkflowProblem, match=r"table1\.csv, mpg / RA"):
        check(f"mpg,RA,5000,30,{cells}\n")


def test_it_fails_when_nothing_can_be_compared(check):
    with pytest.raises(WorkflowProblem, match=r"(?s)no result to compare.*n_seeds"):
        check("mpg,RA,5000,3,12.7,close\n")


@pytest.mark.parametrize(("rows", "n_differences"), [("mpg,1\nall,1\n", 0), ("mpg,1\nairfoil,3\nall,1\n", 1)])
def test_a_summary_is_compared_only_if_it_is_of_the_same_datasets(rows, n_differences, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/adaptive.csv").write_text("dataset,value\nmpg,1\nairfoil,3\nall,2\n")
    (tmp_path / "adaptive.csv").write_text(f"dataset,value\n{rows}")
    assert len(compare([tmp_path / "adaptive.csv"], tmp_path / "old", 1e-3).differences) == n_differences


def test_the_readme_shows_the_published_tables():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert {"replay", "table1"} <= {match[3] for match in README_BLOCKS.finditer(readme)}
    assert with_published_results(readme, PUBLISHED) == readme


def test_the_published_run_is_whole_untouched_and_of_todays_config():
    facts, settings = json.loads((PUBLISHED / "provenance.json").read_bytes()), load_settings(ROOT, {}, ["."])
    assert paper.reasons_not_to_publish(facts["config"], settings) == facts["missing"] == []
    checksums = {
        name: hashlib.sha256((PUBLISHED / f"tables/{name}.csv").read_bytes()).hexdigest()
        for name in Catalog(settings).tables
    }
    assert facts["tables"] == checksums
    assert {path.stem for path in PUBLISHED.glob("figures/*.png")} == set(Catalog(settings).figures)
    assert sum(path.stat().st_size for path in PUBLISHED.rglob("*")) < MAX_BYTES
