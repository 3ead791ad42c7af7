"""Tables and figures, from runs whose right summary is known."""

import shutil
import subprocess
import sys
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
from project import ROOT
from steps import USUAL, load, results_of

from uncoupled.experiments.common import write_json
from uncoupled.experiments.present.head_to_head import tally
from uncoupled.experiments.present.markup import latex_text, markdown_text
from uncoupled.experiments.present.outputs import Bold, format_number
from uncoupled.experiments.present.significance import friedman_p_value
from uncoupled.experiments.present.style import method_style
from uncoupled.experiments.present.write import outputs_of, write

AWKWARD = "R&D_50% <b>|\"x\" 'y' $#~^\\{} é数"
NOISE = np.array([0.0, 3.0, -2.0, 5.0, -6.0])


def results_with(folder, mses, **given):
    """`mses[experiment][dataset, method]` has an MSE for each seed."""

    def row(dataset, method, seed, mse):
        scores = {"mse": mse, "r2": 1 - mse / 1000, "r2_score": 1 - mse / 1000, "negated_mse": -mse}
        if method.startswith("CR"):
            scores |= {"coverage": mse / 100, "interval_score": mse}
        fit = {"dataset": dataset, "method": method, "setting": "protocol", "seed": seed}
        return fit | {"n_pairs": 5000, "test_share": 0.2, "seconds": 0.5} | scores

    runs = {
        name: [row(*cell, *fit) for cell, values in cells.items() for fit in enumerate(values)]
        for name, cells in mses.items()
    }
    return results_of(folder, runs, methods={AWKWARD: {"import": "a.b"}}, **given)


def table1_of(folder, dataset, mses):
    runs = {(dataset, method): values for method, values in mses.items()}
    return outputs_of(results_with(folder, {"table1": runs}), "table1")


def files_of(name):
    return {kind: Path(f"{name}.{kind}") for kind in ("csv", "md", "tex", "section")}


def bold(grid):
    return [
        [name for name, cell in zip(grid.header, row, strict=True) if isinstance(cell, Bold)]
        for row in grid.rows
    ]


def test_bold_marks_the_best_uncoupled_method_and_its_equals(tmp_path):
    cells = {"LR": 10 + NOISE, "SVMRank": 21 - NOISE, "RA": 20 + NOISE, "TT": 22 + 1.001 * NOISE}
    table = table1_of(tmp_path, "NA", cells)
    assert bold(table.grids[0]) == [["SVMRank", "RA"]]
    assert list(table.data)[:6] == ["dataset", "method", "n_pairs", "n_seeds", "mse_mean", "mse_sd"]
    assert list(table.data.iloc[2])[:6] == ["NA", "RA", 5000, 5, 20, pytest.approx(np.sqrt(74 / 5))]


def test_an_erratic_method_is_not_bold_where_a_better_one_is_not(tmp_path):
    cells = {"SVMRank": 55 + 9 * NOISE, "RA": 20 + NOISE, "TT": 37 + 1.001 * NOISE}
    table = table1_of(tmp_path, "a", cells)
    assert bold(table.grids[0]) == [["RA"]]


@pytest.mark.parametrize(
    "metric", ["mse", "r2", "sklearn.metrics.r2_score", "own_scores.negated_mse"]
)
def test_ranks_and_bold_know_which_way_a_metric_points(metric, tmp_path, monkeypatch):
    (tmp_path / "own_scores.py").write_text(
        "def negated_mse(y, fit): return -((y - fit) ** 2).mean()"
    )
    monkeypatch.syspath_prepend(tmp_path)
    means = {"a": (1, 2, 4), "b": (4, 2, 16), "c": (1, 1, 4)}
    runs = {
        (dataset, method): mean * (10 + NOISE / 10)
        for dataset, row in means.items()
        for method, mean in zip(("LR", "RA", "TT"), row, strict=True)
    }
    ranks = {"experiment": "table1", "reference": "LR"}
    results = results_with(tmp_path, {"table1": runs}, metrics=[metric], ranks=ranks)
    data = outputs_of(results, "ranks").data.set_index("method")
    expected = [[1.5, 0, 3, 0], [1.5, 1, 1, 1], [3, 0, 0, 3]]
    assert data[["mean_rank", "wins", "ties", "losses"]].to_numpy().tolist() == expected
    assert list(data["relative_error"]) == pytest.approx([1, 1, 4])
    assert bold(outputs_of(results, "table1").grids[0]) == [["RA"]] * 3


def test_friedmans_p_value_is_that_of_all_permutations():
    ranks = np.array([[1, 2, 3], [2, 1, 3], [1, 2, 3], [1.5, 1.5, 3]])
    spreads = [np.sum(rows, axis=0).var() for rows in product(*map(permutations, ranks))]
    exact = np.mean(np.array(spreads) >= ranks.sum(axis=0).var() - 1e-9)
    assert friedman_p_value(ranks) == pytest.approx(exact, abs=0.006)


def test_the_critical_difference_is_demsars(tmp_path):
    """His Table 5 has q = 2.343 for three methods, at 5%."""
    runs = {
        (f"d{n}", m): mean + NOISE
        for n in range(8)
        for m, mean in {"LR": 10, "RA": 20, "TT": 30}.items()
    }
    diagram, against_time = outputs_of(results_with(tmp_path, {"beyond": runs}), "ranks").plots
    (panel,) = diagram.draw().axes
    assert f"{2.343 * np.sqrt(3 * 4 / (6 * 8)):.2f}" in panel.get_xlabel()
    assert [list(line.get_xdata()) for line in panel.lines[3:]] == [[1, 2], [2, 3]]
    points = [line.get_xydata()[0] for line in against_time.draw().axes[0].lines]
    np.testing.assert_allclose(points, [[0.5, 1], [0.5, 2], [0.5, 3]])


def test_coverage_is_neither_bold_nor_ranked_and_a_method_needs_a_metric_to_be_either(tmp_path):
    runs = {
        ("a", method): mean + NOISE
        for method, mean in {"RA": 10, "CR": 20, "CR-linear": 30}.items()
    }
    given = {"metrics": ["coverage", "interval_score", "mse"], "ranks": {"reference": "RA"}}
    results = results_with(tmp_path, {"beyond": runs}, **given)
    ranked = outputs_of(results, "ranks").data.groupby("metric")["method"].agg(list)
    assert dict(ranked) == {"interval_score": ["CR", "CR-linear"], "mse": ["RA", "CR", "CR-linear"]}
    assert list(map(bold, outputs_of(results, "beyond").grids)) == [[[]], [["CR"]], [["RA"]]]


def test_a_metric_that_no_method_has_is_not_ranked(tmp_path):
    results = results_with(
        tmp_path, {"beyond": {("a", "RA"): 9 + NOISE}}, metrics=["interval_score", "mse"]
    )
    assert list(outputs_of(results, "ranks").data["metric"]) == ["mse"]


def test_an_experiment_can_show_a_users_metric_alone(tmp_path):
    given = {
        "metrics": ["mse", "sklearn.metrics.r2_score"],
        "experiments": {"beyond": {"metrics": ["r2_score"]}},
    }
    results = results_with(tmp_path, {"beyond": {("a", "RA"): 100 + NOISE}}, **given)
    assert outputs_of(results, "beyond").data["r2_score_mean"][0] == pytest.approx(0.9)


def test_the_notes_say_what_the_run_did(tmp_path):
    runs = {"table1": {("mpg", "RA"): [12.0]}, "replay": {("mpg", "RA"): [12.0]}, "beyond": {}}
    results = results_with(tmp_path, runs, seeds=1, pairing="close", window=0.3, flip=0.1)
    table1, replay, beyond = (" ".join(outputs_of(results, name).notes) for name in runs)
    assert "pairing is close, window is 0.3, flip is 0.1" in table1 and "with one seed" in table1
    assert "ignores this run's pairing, window." in replay
    assert beyond.startswith("No method or dataset")


@pytest.mark.parametrize(
    "name", [name for name in USUAL.experiments if name not in ("table2", "theorems")]
)
def test_an_experiment_with_no_fit_still_has_its_files(tmp_path, name):
    results = results_with(tmp_path, {experiment: {} for experiment in USUAL.experiments})
    outputs = outputs_of(results, name)
    assert outputs.data.empty and not outputs.grids
    assert all(plot.draw() for plot in outputs.plots)


def test_missing_datasets_and_dropped_rows_show_in_every_format(tmp_path):
    results_with(tmp_path, {"table1": {("mpg", "RA"): 12 + NOISE}}, only_methods=["RA"])
    write_json("data/status/airfoil.json", {"missing": {"airfoil.dat": "offline"}})
    write_json("data/status/mpg.json", {"rows": 100, "dropped": 300})
    files = files_of("table1")
    write(tmp_path / "manifest.json", "table1", **files)
    assert files.pop("csv").read_text().splitlines()[-1] == "airfoil,RA,,0,,,the dataset is missing"
    for text in (file.read_text() for file in files.values()):
        assert "Missing datasets: airfoil" in text and "dropped: 300 of 400 in mpg" in text


def test_a_rival_that_lacks_a_dataset_is_not_tallied(tmp_path):
    cells = {("a", "RA"): 10, ("a", "LR"): 20, ("a", "TT"): 5, ("b", "RA"): 40, ("b", "LR"): 20}
    results = results_with(tmp_path, {"table1": {key: mse + NOISE for key, mse in cells.items()}})
    runs = results.runs("table1")
    counted = tally(results, runs, "RA", ["LR"])
    assert (counted.wins, counted.losses, counted.worst) == (1, 1, 2)
    assert tally(results, runs, "RA", ["LR", "TT"]) is None


def test_no_two_methods_look_alike_and_references_stand_apart():
    looks = {name: method_style(name, USUAL) for name in USUAL.methods}
    assert len({(look["color"], look["marker"]) for look in looks.values()}) == len(looks)
    assert all(
        ("markerfacecolor" in looks[name]) == method.supervised
        for name, method in USUAL.methods.items()
    )


def test_a_method_keeps_its_look_and_a_users_method_takes_no_other_ones():
    own = {f"M{n}": {"import": "a.b", "supervised": n == 3} for n in range(30)}
    everything = load(methods=own)
    for name in ("TT", "Ensemble", "M3", "M29"):
        assert method_style(name, load(methods=own, only_methods=[name])) == method_style(
            name, everything
        )
    assert method_style("TT", everything) == method_style("TT", USUAL)
    theirs = [method_style(name, everything) for name in own]
    ours = [method_style(name, everything) for name in USUAL.methods]
    for cue in ("color", "marker"):
        assert {look[cue] for look in theirs}.isdisjoint(look[cue] for look in ours)
    assert len({look["marker"] for look in theirs}) == len(own)


def test_only_the_results_that_a_method_was_tuned_on_are_marked(tmp_path):
    cells = {(d, m): 10 + NOISE for d in ("mpg", "mine") for m in ("RA", "CR")}
    table = outputs_of(results_with(tmp_path, {"beyond": cells}), "beyond")
    marks = [[cell.endswith("§") for cell in row[1:]] for row in table.grids[0].rows]
    assert marks == [[False, True], [False, False]]
    assert any(note.startswith("§") for note in table.notes)


def test_a_grid_has_a_curve_along_its_numbers_for_each_other_setting(tmp_path):
    mine = {"methods": ["RA"], "grid": {"pairing": ["random", "close"], "n_pairs": [20, 80, 320]}}
    fit = {"dataset": "mpg", "method": "RA", "seed": 0}
    runs = [
        fit | {"setting": f"pairing={pairing}, n_pairs={n}", "mse": factor / n}
        for pairing, factor in {"random": 320, "close": 640}.items()
        for n in (20, 80, 320)
    ]
    table = outputs_of(results_of(tmp_path, {"mine": runs}, experiments={"mine": mine}), "mine")
    assert table.grids[0].header == ["dataset", "setting", "method", "20", "80", "320"]
    assert table.grids[0].rows[1] == ["mpg", "pairing=close", "RA", "32.0", "8.00", "2.00"]
    curves = {p.get_title(): p.lines[0].get_ydata().tolist() for p in table.plots[0].draw().axes}
    assert curves == {"mpg\npairing=random": [16, 4, 1], "mpg\npairing=close": [32, 8, 2]}


def test_table1s_picture_has_the_corrected_tests_interval(tmp_path):
    runs = {"table1": {("a", "LR"): 20 + 0 * NOISE, ("a", "RA"): 30 + NOISE}}
    (panel,) = outputs_of(results_with(tmp_path, runs), "table1").plots[0].draw().axes
    (bar,) = panel.collections[0].get_segments()
    margin = 2.7764 * np.sqrt((1 / 5 + 1 / 4) * 74 / 4) / 20  # Student's t with 4 degrees.
    assert list(bar[:, 1]) == pytest.approx([1.5 - margin, 1.5 + margin], abs=1e-4)


def test_a_job_that_draws_nothing_loads_neither_matplotlib_nor_scipy():
    names = ("present.write", "present.paper", "report.write")
    modules = ", ".join(f"uncoupled.experiments.{name}" for name in names)
    code = f"import sys, {modules}; print(*{{'matplotlib', 'scipy'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_numbers_keep_their_digits_in_any_units():
    numbers = {
        3041.93: "3042",
        0.41183: "0.4118",
        2.5e10: "2.500e+10",
        3e-7: "3.000e-07",
        0: "0.000",
    }
    assert {number: format_number(number) for number in numbers} == numbers


def test_names_stay_text():
    assert markdown_text("a|b *c* <i> _d_ n_R &amp;") == r"a\|b \*c\* &lt;i&gt; \_d\_ n_R &amp;amp;"
    assert latex_text(r"\input{x} 5% 数") == r"\textbackslash{}input\{x\} 5\% (U+6570)"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    results_with(
        tmp_path,
        {"table1": {(AWKWARD, AWKWARD): 10 + NOISE, ("mpg", "RA"): 12 + NOISE}, "pairs": {}},
    )
    for name in ("table1", "pairs"):
        write(tmp_path / "manifest.json", name, **files_of(name))
    assert r"\label{tab:table1}" in (tmp_path / "table1.tex").read_text()
    for path in ROOT.glob("results/published/tables/*.tex"):
        assert "U+" not in path.read_text(encoding="utf-8")
        shutil.copy(path, f"published-{path.name}")
    body = "".join(rf"\input{{{path.name}}}\clearpage" for path in tmp_path.glob("*.tex"))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-2000:]
