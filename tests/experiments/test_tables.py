"""Tables, from runs whose right summary is known."""

import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from project import ROOT
from scipy import stats

from uncoupled.experiments.config.settings import load_settings
from uncoupled.experiments.protocol.runs import RUN_COLUMNS
from uncoupled.experiments.report.findings import findings
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables import write
from uncoupled.experiments.tables.markup import latex_text, markdown_text
from uncoupled.experiments.tables.replication import verdict
from uncoupled.experiments.tables.table import Bold, significant

AWKWARD = "R&D_50% <b>|\"x\" 'y' $#~^\\{} é数"
NOISE = np.array([0.0, 3.0, -2.0, 5.0, -6.0])


def results_with(folder, mses, missing=(), **given):
    """`mses[experiment][dataset, method]` has an MSE for each seed."""
    settings = load_settings(ROOT, {"methods": {AWKWARD: {"import": "a.b"}}} | given, ["."])
    gaps = {name: {"file": f"{name}.data", "missing": "offline"} for name in missing}
    (folder / "manifest.json").write_text(json.dumps({"settings": settings, "present": {}, "missing": gaps}))
    (folder / "runs").mkdir()
    for experiment, cells in mses.items():
        rows = [
            {
                "dataset": dataset,
                "method": method,
                "setting": "protocol",
                "n_pairs": 5000,
                "seed": seed,
                "mse": mse,
                "r2": 1 - mse / 1000,
                "r2_score": 1 - mse / 1000,
                "negated_mse": -mse,
                "leak": np.nan if method in ("LR", "RA") else mse / 100,
                "test_share": 0.2,
            }
            for (dataset, method), values in cells.items()
            for seed, mse in enumerate(values)
        ]
        pd.DataFrame(rows, columns=[*RUN_COLUMNS, "r2_score", "negated_mse"]).to_csv(
            folder / f"runs/{experiment}.csv", index=False
        )
    return Results(folder / "manifest.json")


def test_bold_marks_the_best_uncoupled_method_and_its_equals(tmp_path):
    # TT trails by little, but on every seed; SVMRank by more, but erratically.
    cells = {"LR": 10 + NOISE, "SVMRank": 21 - NOISE, "RA": 20 + NOISE, "TT": 20.1 + 1.001 * NOISE}
    results = results_with(tmp_path, {"table1": {("NA", name): values for name, values in cells.items()}})
    table = write.build_table(results, "table1")
    assert [
        name for name, cell in zip(table.header, table.rows[0], strict=True) if isinstance(cell, Bold)
    ] == [
        "SVMRank",
        "RA",
    ]
    assert list(table.data.columns) == ["dataset", "method", "n_pairs", "n_seeds", "mse_mean", "mse_sd"]
    assert list(table.data.iloc[2]) == ["NA", "RA", 5000, 5, 20, pytest.approx(np.sqrt(74 / 5))]


@pytest.mark.parametrize(
    ("ours", "expected"),
    [(24.46, "exact"), (24.44, "close"), (25.7, "close"), (25.8, "worse"), (23.2, "better")],
)
def test_verdicts(ours, expected):
    assert verdict(ours, "24.5", 0.05) == expected


def test_advantage_takes_each_datasets_better_supervised_rival(tmp_path):
    means = {("a", "CR"): 2, ("a", "RF"): 1, ("a", "GB"): 4, ("b", "CR"): 2, ("b", "RF"): 16, ("b", "GB"): 8}
    beyond = {key: mean * (10 + NOISE) for key, mean in means.items()}
    table = write.build_table(results_with(tmp_path, {"beyond": beyond, "stress": {}}), "advantage")
    assert table.rows[-1][1:] == [
        "the best supervised reference",
        "2.00!",
        "0.25",
        f"{np.sqrt(2 * 0.25):.3f}",
    ]


@pytest.mark.parametrize("metric", ["mse", "r2", "sklearn.metrics.r2_score", "own_scores.negated_mse"])
def test_ranks_and_bold_know_which_way_a_metric_points(metric, tmp_path, monkeypatch):
    (tmp_path / "own_scores.py").write_text("def negated_mse(y, fit): return -((y - fit) ** 2).mean()")
    monkeypatch.syspath_prepend(tmp_path)
    means = {"a": (1, 2, 4), "b": (4, 2, 16), "c": (1, 1, 4)}
    runs = {
        (dataset, method): mean * (10 + NOISE / 10)
        for dataset, row in means.items()
        for method, mean in zip(("LR", "RA", "TT"), row, strict=True)
    }
    ranks = {"experiment": "table1", "reference": "LR"}
    results = results_with(tmp_path, {"table1": runs}, metrics=[metric], ranks=ranks)
    data = write.build_table(results, "ranks").data.set_index("method")
    assert data[["mean_rank", "wins", "ties", "losses"]].to_numpy().tolist() == [
        [1.5, 0, 3, 0],
        [1.5, 1, 1, 1],
        [3, 0, 0, 3],
    ]
    assert list(data["relative_error"]) == pytest.approx([1, 1, 4])
    # Rank sums of 4.5, 4.5 and 9 give χ² = 4.5, and the tie divides it by 11/12.
    assert data["friedman_p_value"]["RA"] == pytest.approx(stats.chi2.sf(4.5 * 12 / 11, 2))
    bold = [[isinstance(cell, Bold) for cell in row[1:]] for row in write.build_table(results, "table1").rows]
    assert bold == [[False, True, False]] * 3


def test_a_method_that_lacks_a_measure_neither_wins_nor_loses_by_it(tmp_path):
    runs = {("a", method): mean + NOISE for method, mean in {"RA": 10, "CR": 20, "CR-linear": 30}.items()}
    given = {"experiments": {"beyond": {"metrics": ["leak", "mse"]}}, "ranks": {"reference": "CR"}}
    results = results_with(tmp_path, {"beyond": runs}, **given)
    data = write.build_table(results, "ranks").data
    assert list(data.query("metric == 'leak'")["method"]) == ["CR", "CR-linear"]
    leak, mse = (row[2:] for row in write.build_table(results, "beyond").rows)
    assert leak[0] == "–"
    assert [isinstance(cell, Bold) for cell in (*leak, *mse)] == [False, True, False, True, False, False]


def test_an_experiment_can_show_a_users_metric_alone(tmp_path):
    given = {
        "metrics": ["mse", "sklearn.metrics.r2_score"],
        "experiments": {"ecdf": {"metrics": ["r2_score"]}},
    }
    results = results_with(tmp_path, {"ecdf": {("a", "RA"): 100 + NOISE}}, **given)
    assert write.build_table(results, "ecdf").data["r2_score_mean"][0] == pytest.approx(0.9)


def test_a_partial_run_names_the_rivals_that_it_has(tmp_path):
    beyond = {("a", "CR"): 10 + NOISE, ("a", "RF"): 20 + NOISE}
    results = results_with(tmp_path, {"beyond": beyond, "stress": {}})
    (sentence,) = findings(results, {"advantage": write.build_table(results, "advantage").data})["beyond"]
    assert "0.50 times that of the best method that has them, out of RF (" in sentence


def test_the_notes_say_what_the_run_did(tmp_path):
    one = {("mpg", "RA"): [12.0]}
    runs = {"table1": one, "replay": one, "ecdf": {}}
    results = results_with(tmp_path, runs, seeds=1, pairing="close", window=0.3, flip=0.1)
    table1, replay, ecdf = (" ".join(write.build_table(results, name).notes) for name in runs)
    assert "pairing is close, window is 0.3" in table1 and "with one seed" in table1
    assert "ignores this run's pairing." in replay
    assert ecdf == "No method or dataset of this run takes part in this table."


def test_the_verdict_says_where_the_mended_baseline_wins(tmp_path):
    means = {("mpg", "RA"): 2, ("mpg", "SVMRank"): 1, ("abalone", "RA"): 1, ("abalone", "SVMRank"): 2}
    results = results_with(
        tmp_path, {"table1": {key: mean * (10 + NOISE / 10) for key, mean in means.items()}}
    )
    assert findings(results, {"table1": write.build_table(results, "table1").data})["conclusion"] == [
        "As printed, RA beats SVMRank on 2 of 2 datasets. With SVMRank mended, RA is significantly better on "
        "1 (abalone); significantly worse on 1 (mpg)."
    ]


def test_numbers_keep_their_digits_in_any_units():
    assert [significant(x) for x in (3041.93, 0.41183, 2.5e10, 3e-7, 0)] == [
        "3042",
        "0.4118",
        "2.500e+10",
        "3.000e-07",
        "0.000",
    ]


def test_names_stay_text():
    assert markdown_text("a|b *c* <i> _d_ n_R &amp;") == r"a\|b \*c\* &lt;i&gt; \_d\_ n_R &amp;amp;"
    assert latex_text(r"\input{x} 5%") == r"\textbackslash{}input\{x\} 5\%"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    cells = {(AWKWARD, AWKWARD): 10 + NOISE, ("mpg", "RA"): 12 + NOISE}
    results_with(tmp_path, {"table1": cells}, missing=["airfoil"])
    files = {suffix: tmp_path / f"table1.{suffix}" for suffix in ("csv", "md", "tex")}
    write.write_table("table1", tmp_path / "manifest.json", **files)
    assert r"30 seeds.}" + "\n" + r"\label{tab:table1}" in files["tex"].read_text()
    assert all("Missing datasets: airfoil" in files[suffix].read_text() for suffix in ("md", "tex"))

    published = [
        shutil.copy(path, tmp_path / f"p-{path.name}") for path in ROOT.glob("results/published/tables/*.tex")
    ]
    body = "".join(rf"\input{{{path.name}}}\clearpage" for path in [files["tex"], *published])
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout[-2000:]
