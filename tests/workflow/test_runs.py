"""The real workflow on small configs: what runs, what runs again, and what is refused."""

import shutil

import pandas as pd
import pytest
from project import SMALL, Project, rules_run

pytestmark = pytest.mark.slow
TABLE1 = "results/tables/table1.csv"


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished")).configure(SMALL)
    project.output = project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A copy of the finished run, with its files' times."""
    copy = Project(tmp_path)
    shutil.copytree(finished.folder, tmp_path, dirs_exist_ok=True)
    return copy


def test_a_run_ends_with_table_1_and_a_second_starts_no_job(finished):
    assert "Table 1" in finished.output[-1000:]
    assert "results/report.html" in finished.output[-500:]
    assert "Nothing to be done" in finished.run()


@pytest.mark.parametrize(
    ("edited", "fits", "others"),
    [
        ("estimators/svm_rank.py", 0, set()),
        ("experiments/tables/markup.py", 0, {"table", "report"}),
        ("experiments/figures/style.py", 0, {"plot", "report"}),
        ("estimators/target_transformation.py", 2, {"aggregate", "table", "plot", "report"}),
        ("estimators/whitening.py", 4, {"aggregate", "table", "plot", "report"}),
    ],
)
def test_an_edit_reruns_just_what_depends_on_it(project, edited, fits, others):
    append(project / "src/uncoupled" / edited, "# edited\n")
    planned = rules_run(project.run("--dry-run"))
    assert planned.pop("fit", 0) == fits
    assert set(planned) - {"all"} == others


def test_a_changed_parameter_reruns_that_method_alone(project):
    before = project.fit_times()
    project.configure(SMALL | {"methods": {"RA": {"params": {"alpha": 1}}}}).run(TABLE1)
    assert [name for name, time in project.fit_times().items() if time != before[name]] == [
        "protocol/diabetes/RA/1of1.csv"
    ]


def test_results_without_a_record_are_not_trusted(project):
    shutil.rmtree(project / ".snakemake")
    project.run(TABLE1, "--config", "n_pairs=100")
    assert set(pd.read_csv(project / TABLE1)["n_pairs"]) == {100}


def test_cores_and_blocks_change_no_result(finished, tmp_path):
    project = Project(tmp_path).configure(SMALL | {"blocks": {"seconds": 0.001, "max": 2}})
    project.run(TABLE1, "--cores", 1)
    assert len(project.fit_times()) == 4
    assert (project / "results/runs/table1.csv").read_bytes() == (
        finished / "results/runs/table1.csv"
    ).read_bytes()


def test_a_missing_dataset_is_reported_and_filled_in_later(project, real_file):
    mirror = real_file("uci")
    project.configure(SMALL | {"only_datasets": ["diabetes", "airfoil"]})
    before = project.fit_times()
    assert "Missing datasets: airfoil" in project.run()[-600:]
    for table in (
        path for suffix in ("md", "tex") for path in (project / "results/tables").glob(f"*.{suffix}")
    ):
        assert "Missing datasets: airfoil" in table.read_text(encoding="utf-8")
    again = project.run()
    assert "Nothing to be done" in again
    assert "Missing datasets: airfoil" in again[-600:]
    assert "require_all_data is set" in project.run("--config", "require_all_data=true", succeeds=False)

    project.env["UNCOUPLED_MIRROR"] = str(mirror)
    assert "Missing" not in project.run()[-1000:]
    assert set(pd.read_csv(project / TABLE1)["dataset"]) == {"diabetes", "airfoil"}
    assert before.items() <= project.fit_times().items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "n_pair=3"], "Did you mean 'n_pairs'"),
        (["--config", "methods={RA: {import: nowhere.Thing}}"], "methods.RA.import"),
        (["publish"], "publish needs a complete run"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(tmp_path, arguments, message):
    project = Project(tmp_path).configure(SMALL)
    output = project.run(*arguments, succeeds=False)
    assert message in output
    assert "Traceback" not in output
    assert not project.fit_times()


def test_verify_passes_and_then_fails_when_an_estimator_changes(tmp_path):
    project = Project(tmp_path).configure({"only_datasets": ["diabetes"], "only_methods": ["RA"]})
    output = project.run("verify")
    assert "Verified" in output
    assert "Not compared: housing" in output
    source = project / "src/uncoupled/estimators/risk_approximation.py"
    source.write_text(
        source.read_text(encoding="utf-8").replace("alpha: float = 0.0", "alpha: float = 0.05"), "utf-8"
    )
    assert "table1.csv, diabetes / RA, mse_mean" in project.run("verify", succeeds=False)
