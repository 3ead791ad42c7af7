"""After a change, the workflow redoes all that depends on it, and no other finished fit."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from faults.tiny import ROWS, SETTINGS, TABLE, TRAP, Tiny, undisturbed
from project import rules_run

pytestmark = pytest.mark.slow
LINE = (TRAP / "line.py").read_text()
PAIRS = "results/tables/pairs.csv"


def extended_settings(method="mine.Line"):
    """A user's method and dataset, whose names differ from the others' in letter case alone."""
    return SETTINGS | {
        "only_datasets": ["toy", "Toy"],
        "only_methods": ["Line", "line"],
        "datasets": SETTINGS["datasets"] | {"Toy": {"path": "mine.csv", "target": "y"}},
        "methods": SETTINGS["methods"] | {"line": {"import": method}},
        "metrics": ["mse", "mae"],
    }


def rows(scale):
    """The toy dataset with its target scaled, and a last row that has a missing value."""
    table = pd.DataFrame(ROWS.round(3) * [1, 1, scale], columns=["a", "b", "y"])
    return table.to_csv(index=False) + "1,,2\n"


def scores(project):
    return pd.read_csv(project / TABLE, index_col=["dataset", "method"])["mse_mean"]


def replace_by_older(path, text):
    """As `cp -p` does."""
    path.write_text(text, encoding="utf-8")
    os.utime(path, (10**9, 10**9))


@pytest.fixture
def reference(tmp_path_factory):
    return undisturbed(tmp_path_factory)


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """The reference, to which a user adds a dataset, a metric and, after a typo, a method."""
    project = Tiny(tmp_path_factory.mktemp("extended"), after=undisturbed(tmp_path_factory))
    (project / "mine.py").write_text(LINE)
    (project / "mine.csv").write_text(rows(scale=2))
    project.refusal = project.configure(extended_settings("mine.Lien")).run(TABLE, succeeds=False)
    project.fits_after_refusal = project.fit_times()
    project.output = project.configure(extended_settings()).run(TABLE)
    return project


def test_a_mistyped_method_is_refused_before_any_fit(extended, reference):
    assert "methods.line.import" in extended.refusal
    assert "Traceback" not in extended.refusal
    assert extended.fits_after_refusal == reference.fit_times()


def test_adding_a_method_a_dataset_and_a_metric_redoes_no_fit(extended, reference):
    fits = {name: time for name, time in extended.fit_times().items() if "/toy/Line." in name}
    assert fits == reference.fit_times()
    assert "mae_mean" in pd.read_csv(extended / TABLE)


def test_rows_that_a_users_dataset_loses_are_named_in_the_terminal(extended):
    assert "dropped: 1 of 61 in Toy" in extended.output[-300:]


def test_names_that_differ_in_letter_case_alone_share_no_path(extended):
    paths = [
        str(path).lower() for top in ("data", "results") for path in (extended / top).rglob("*")
    ]
    assert len(set(paths)) == len(paths)
    found = scores(extended)
    assert found["Toy", "Line"] == found["Toy", "line"] == pytest.approx(4 * found["toy", "line"])


@pytest.mark.parametrize(("replaced", "target"), [("source", TABLE), ("dataset", "table1")])
def test_a_file_with_an_older_date_is_judged_by_content(tmp_path, extended, replaced, target):
    project = Tiny(tmp_path, after=extended).configure(extended_settings())
    expected = scores(extended)
    if replaced == "source":
        replace_by_older(
            project / "mine.py", LINE.replace("return np.polyval", "return 1e9 + np.polyval")
        )
        expected.loc[:, "line"] = 1e18
    else:
        replace_by_older(project / "mine.csv", rows(scale=6))
        expected.loc["Toy", :] = 9 * expected["Toy"].to_numpy()
    project.run(target)
    np.testing.assert_allclose(scores(project), expected, rtol=1e-5)
    assert extended.fit_times().items() < project.fit_times().items()


def test_going_back_to_earlier_settings_restores_each_table(tmp_path, tmp_path_factory):
    finished = undisturbed(tmp_path_factory, "all")
    project = Tiny(tmp_path, after=finished)
    project.run(PAIRS, "--config", "test_share=0.5")
    assert project.tables() != finished.tables()
    # As any other target would, this leaves `pairs` with its old split.
    project.run("results/manifest.json")
    project.run(PAIRS)
    assert project.tables() == finished.tables()


def test_without_snakemakes_records_old_tables_do_not_pass_for_new_ones(
    tmp_path, tmp_path_factory, reference
):
    project = Tiny(tmp_path, after=undisturbed(tmp_path_factory, seeds=2))
    shutil.rmtree(project / ".snakemake")
    project.run(TABLE)
    assert project.tables() == reference.tables()


def test_comments_docstrings_layout_and_a_loss_of_snakemakes_records_redo_nothing(
    tmp_path, extended
):
    project = Tiny(tmp_path, after=extended).configure(extended_settings())
    ours = [*(project / "src").rglob("*.py"), *(project / "workflow").rglob("*.py")]
    for source in [project / "mine.py", *ours]:
        text = source.read_text(encoding="utf-8")
        source.write_text(f'"""Edited."""\n\n{text}\n# Edited.\n', encoding="utf-8")
    assert project.runs_no_job(TABLE)
    shutil.rmtree(project / ".snakemake")
    assert project.runs_no_job(TABLE)


@pytest.mark.parametrize(
    ("edited", "refits"),
    [
        ("src/uncoupled/experiments/present/markup.py", False),
        ("src/uncoupled/experiments/protocol/pairs.py", True),
        ("workflow/scripts/fit_cases.py", True),
    ],
)
def test_an_edit_to_our_code_refits_unless_it_is_to_the_tables(tmp_path, reference, edited, refits):
    project = Tiny(tmp_path, after=reference)
    source = project / edited
    replace_by_older(source, source.read_text(encoding="utf-8") + "EDITED = True\n")
    planned = rules_run(project.run(TABLE, "--dry-run"))
    assert (planned["fit"], planned["table1"]) == (2 if refits else 0, 1)


SHIFTED = """
from pathlib import Path
import line, utils

class Shifted(line.Line):
    def predict(self, X):
        if Path("edit").exists():  # As if its author saved a new version just now.
            Path("edit").replace("utils.py")
        return super().predict(X) + utils.SHIFT
"""


@pytest.fixture
def packaged(tmp_path):
    """A method in a package, which imports a loose file."""
    project = Tiny(tmp_path)
    (project / "lab").mkdir()
    (project / "lab/__init__.py").touch()
    (project / "lab/methods.py").write_text(SHIFTED)
    (project / "utils.py").write_text("SHIFT = 0e9")
    method = {"import": "lab.methods.Shifted", "cost": 100}
    return project.configure(SETTINGS | {"methods": {"Line": method}})


def test_an_edit_to_a_file_that_a_package_imports_refits(packaged, reference):
    packaged.run(TABLE)
    assert scores(packaged).equals(scores(reference))
    (packaged / "utils.py").write_text("SHIFT = 1e9")
    packaged.run(TABLE)
    np.testing.assert_allclose(scores(packaged), 1e18, rtol=1e-5)


def test_the_result_of_code_that_was_edited_during_a_run_is_never_served(packaged, reference):
    (packaged / "edit").write_text("SHIFT = 1e9")
    output = packaged.run(TABLE, "--cores", 1, "--keep-going", succeeds=False)
    assert "utils.py was changed during the run" in output
    assert not packaged.fit_times()
    (packaged / "utils.py").write_text("SHIFT = 0e9")
    packaged.run(TABLE)
    assert scores(packaged).equals(scores(reference))
