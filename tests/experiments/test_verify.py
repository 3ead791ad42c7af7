"""`verify`, on tables whose differences are known."""

import pytest

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.report.verify import verify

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


def test_it_leaves_the_seconds_out(tmp_path, capsys):
    (tmp_path / "old").mkdir()
    table = "metric,method,mean_rank,seconds\nmse,RA,1,{0}\nseconds,RA,{0},{0}\n"
    (tmp_path / "old/ranks.csv").write_text(table.format(1))
    (tmp_path / "ranks.csv").write_text(table.format(2))
    verify([tmp_path / "ranks.csv"], tmp_path / "old", 1e-3)
    assert "Verified: 1 cells" in capsys.readouterr().out
