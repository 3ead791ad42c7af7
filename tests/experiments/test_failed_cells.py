"""A cell with a failed fit says so, and is nowhere a mean over the other seeds."""

import numpy as np
import pandas as pd
import pytest
from steps import results_of

from uncoupled.experiments.present.outputs import Bold
from uncoupled.experiments.present.results import Results
from uncoupled.experiments.present.write import outputs_of, write

ERROR = "=ValueError: 5% of <b>x_1</b> | \\input{y}"
FLATTERING = 0.1234  # The score of the seeds that survive.


def fits(method, mse, statuses=("ok",) * 3, dataset="mpg", setting="protocol"):
    cell = {"dataset": dataset, "method": method, "setting": setting}
    details = {"test_share": 0.2, "n_known": 0, "seconds": 1.0}
    rows = []
    for seed, status in enumerate(statuses):
        result = {"mse": mse, "r2": mse} if status == "ok" else {"reason": ERROR}
        rows.append({**cell, **details, **result, "seed": seed, "status": status})
    return rows


def three_methods(setting="protocol"):
    return (
        fits("SVMRank", 20.0, setting=setting)
        + fits("RA", FLATTERING, ("ok", "failed", "timeout"), setting=setting)
        + fits("TT", FLATTERING, ("failed",) * 3, setting=setting)
    )


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("table1", "protocol"),
        ("wide", "protocol"),
        ("pairs", "n_pairs=20"),
        ("judges", "flip=0.2"),
        ("surveys", "new items, n_known=0"),
    ],
)
def test_every_format_and_figure_says_so(tmp_path, name, setting):
    results = results_of(tmp_path, {"table1": []} | {name: three_methods(setting)})
    files = {kind: tmp_path / f"out.{kind}" for kind in ("csv", "md", "tex", "section")}
    write(tmp_path / "manifest.json", name, **files)
    for text in (file.read_text() for file in files.values()):
        assert "failed (1 of 3), timeout (1 of 3)" in text and "failed (3 of 3)" in text
        assert "0.12" not in text
    assert r"RA on mpg, with seed 1: =ValueError: 5% of &lt;b&gt;" in files["md"].read_text()
    assert r"\input" not in files["tex"].read_text()
    assert "=ValueError" not in files["csv"].read_text()
    if name == "wide":  # Its figure needs LR.
        return
    for plot in outputs_of(results, name).plots:
        (panel,) = plot.draw().axes
        assert panel.texts[0].get_text().splitlines()[1:] == ["RA", "TT"]
        assert not any(np.isclose(line.get_xydata(), FLATTERING).any() for line in panel.lines)


def test_other_cells_keep_their_scores(tmp_path):
    runs = three_methods() + fits("RA", 7.0, dataset="housing") + fits("RA", 8.0, setting="other")
    scores = results_of(tmp_path, {"table1": runs}).runs("table1").query("method == 'RA'")["mse"]
    np.testing.assert_array_equal(scores, [np.nan] * 3 + [7] * 3 + [8] * 3)


def test_it_is_neither_bold_nor_ranked(tmp_path):
    results = results_of(tmp_path, {"beyond": three_methods()})
    (row,) = outputs_of(results, "beyond").grids[0].rows
    assert [isinstance(cell, Bold) for cell in row[1:]] == [True, False, False]
    ranks = outputs_of(results, "ranks")
    assert list(ranks.data.dropna(subset="mean_rank")["method"]) == ["SVMRank"]
    assert ranks.grids[-1].rows[-1] == ["TT", "protocol", "failed (3 of 3) on mpg"]


def test_a_run_in_which_every_fit_failed_still_has_its_table_and_figures(tmp_path):
    runs = fits("LR", 1.0, ("timeout",) * 3)
    results = results_of(tmp_path, {"table1": runs, "beyond": runs})
    for name in ("table1", "ranks"):
        outputs = outputs_of(results, name)
        assert outputs.grids[0].rows[0][-1].startswith("timeout (3 of 3)")
        assert all(plot.draw() for plot in outputs.plots)


def test_the_runs_of_an_earlier_release_open(tmp_path):
    results_of(tmp_path, {"table1": fits("RA", 12.0)})
    path = tmp_path / "runs/table1.csv"
    pd.read_csv(path).drop(columns=["status", "copies", "mse_no_copies"]).to_csv(path, index=False)
    table = outputs_of(Results(tmp_path / "manifest.json"), "table1")
    assert table.grids[0].rows == [["mpg", "12.00 (0.00)"]]
