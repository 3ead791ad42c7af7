"""What a change makes the workflow do again: all that depends on it, by content, and no finished fit."""

import os
import re
import shutil
import sysconfig
import time

import numpy as np
import pandas as pd
import pytest
from faults.tiny import ROWS, SETTINGS, TABLE, TRAP, Tiny, undisturbed
from project import Project, rules_run

from uncoupled.experiments.config.sources import sources

slow, sweep = pytest.mark.slow, pytest.mark.sweep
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
    return pd.DataFrame(ROWS.round(3) * [1, 1, scale], columns=["a", "b", "y"]).to_csv(index=False)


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
    """The reference, to which a user adds a dataset, a metric, and a method at the second attempt."""
    project = Tiny(tmp_path_factory.mktemp("extended"), after=undisturbed(tmp_path_factory))
    (project / "mine.py").write_text(LINE)
    (project / "mine.csv").write_text(rows(scale=2))
    project.refusal = project.configure(extended_settings("mine.Lien")).run(TABLE, succeeds=False)
    project.fits_after_refusal = project.fit_times()
    project.configure(extended_settings()).run(TABLE)
    return project


@slow
def test_a_mistyped_method_is_refused_before_any_fit(extended, reference):
    assert "methods.line.import" in extended.refusal
    assert "Traceback" not in extended.refusal
    assert extended.fits_after_refusal == reference.fit_times()


@slow
def test_adding_a_method_a_dataset_and_a_metric_redoes_no_fit(extended, reference):
    fits = {name: time for name, time in extended.fit_times().items() if "/toy/Line." in name}
    assert fits == reference.fit_times()
    assert "mae_mean" in pd.read_csv(extended / TABLE)


@slow
def test_names_that_differ_in_letter_case_alone_share_no_path(extended):
    paths = [str(path).lower() for top in ("data", "results") for path in (extended / top).rglob("*")]
    assert len(set(paths)) == len(paths)
    found = scores(extended)
    assert found["Toy", "Line"] == found["Toy", "line"] == pytest.approx(4 * found["toy", "line"])


@pytest.mark.parametrize(
    ("replaced", "target", "has_records"),
    [
        pytest.param("source", TABLE, True, marks=slow),
        pytest.param("source", "table1", False, marks=slow),
        pytest.param("dataset", TABLE, False, marks=slow),
        pytest.param("dataset", "table1", True, marks=slow),
        pytest.param("source", TABLE, False, marks=sweep),
        pytest.param("source", "table1", True, marks=sweep),
        pytest.param("dataset", TABLE, True, marks=sweep),
        pytest.param("dataset", "table1", False, marks=sweep),
    ],
)
def test_a_file_with_an_older_date_is_judged_by_content(tmp_path, extended, replaced, target, has_records):
    project, expected = Tiny(tmp_path, after=extended).configure(extended_settings()), scores(extended)
    if replaced == "source":
        replace_by_older(project / "mine.py", LINE.replace("return np.polyval", "return 1e9 + np.polyval"))
        expected.loc[:, "line"] = 1e18
    else:
        replace_by_older(project / "mine.csv", rows(scale=6))
        expected.loc["Toy", :] = 9 * expected["Toy"].to_numpy()
    if not has_records:
        shutil.rmtree(project / ".snakemake")
    project.run(target)
    np.testing.assert_allclose(scores(project), expected, rtol=1e-5)
    assert extended.fit_times().items() < project.fit_times().items()


@slow
def test_going_back_to_earlier_settings_restores_each_table_with_no_fit(tmp_path, tmp_path_factory):
    finished = undisturbed(tmp_path_factory, "all")
    project = Tiny(tmp_path, after=finished)
    project.run(PAIRS, "--config", "test_share=0.5")
    assert project.tables() != finished.tables()
    project.run("results/manifest.json")  # As any other target would, this leaves `pairs` with its old split.
    assert "fit" not in rules_run(project.run(PAIRS))
    assert project.tables() == finished.tables()


@slow
def test_results_that_were_copied_from_another_run_are_not_trusted(tmp_path, tmp_path_factory, reference):
    project, now = Tiny(tmp_path, after=reference), time.time()
    shutil.rmtree(project / "results")
    shutil.copytree(undisturbed(tmp_path_factory, seeds=2) / "results", project / "results")
    for path in (project / "results").rglob("*"):
        os.utime(path, (now, now))
    os.utime(project / ".snakemake", (now - 1, now - 1))
    project.run(TABLE)
    assert project.tables() == reference.tables()


@slow
def test_an_edit_to_the_tables_or_the_loss_of_the_splits_redoes_no_fit(tmp_path, reference):
    project = Tiny(tmp_path, after=reference)
    source = project / "src/uncoupled/experiments/tables/markup.py"
    replace_by_older(source, source.read_text(encoding="utf-8") + "# edited\n")
    shutil.rmtree(project / "results/splits")
    assert set(rules_run(project.run(TABLE, "--dry-run"))) == {"check", "manifest", "aggregate", "table"}


@slow
def test_an_edit_or_a_parameter_renews_the_fits_of_its_own_batches_alone(tmp_path):
    def planned(**settings):
        output = project.configure({"only_datasets": ["mpg"]} | settings).run("beyond", "--dry-run")
        return set(re.findall(r"output: results/fits/protocol/mpg/([\w-]+)\.(\w+)", output))

    project = Project(tmp_path)
    before = planned()
    source = project / "src/uncoupled/estimators/target_transformation.py"
    replace_by_older(source, source.read_text(encoding="utf-8") + "# edited\n")
    # A user's label that is also the name of a batch does not join it.
    methods = {"CR": {"params": {"regressor": "linear"}}, "trees": {"import": "uncoupled.SVMRank"}}
    assert {batch for batch, _ in before - planned(methods=methods)} == {"linear", "variants", "CR"}


def test_the_sources_of_an_installed_method_are_its_packages_files():
    found = sources("yaml.loader.Loader")
    assert {"__init__.py", "loader.py", "scanner.py"} <= {file.name for file in found}
    assert all(file.is_relative_to(sysconfig.get_path("purelib")) for file in found)
    assert not sources("nowhere.Thing")
