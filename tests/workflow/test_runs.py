"""The real workflow on small configs: what it shows, what it runs, and what it refuses."""

import re
import select
import shutil
import socket
import subprocess

import pandas as pd
import pytest
import yaml
from faults.tiny import SETTINGS, TABLE, Tiny, undisturbed
from project import PARTS, ROOT, Project, rules_run

pytestmark = pytest.mark.slow
RELEASE = "5287fc0"
STAGES = {"download", "preprocess", "check", "manifest", "settings", "split", "fit", "aggregate"}
STAGES |= {"table", "plot", "report"}
MODULE = """
module uncoupled:
    snakefile: "../checkout/Snakefile"
    config: {config}

use rule * from uncoupled as {prefix}*
"""


@pytest.fixture
def reference(tmp_path_factory):
    return undisturbed(tmp_path_factory)


@pytest.fixture
def finished(tmp_path_factory):
    return undisturbed(tmp_path_factory, "all")


def test_a_run_ends_with_table_1_and_a_second_starts_no_job(finished):
    assert "Table 1" in finished.output[-1000:]
    assert "results/report.html" in finished.output[-500:]
    assert "Nothing to be done" in finished.run()


def test_progress_takes_a_line_for_each_job_and_never_runs_backward(finished):
    total = rules_run(finished.output).total()
    first, last = finished.output.index("\n1 of "), finished.output.index("(100%) done")
    lines = finished.output[first:last].strip().splitlines()
    assert [line.partition(" (")[0].strip() for line in lines] == [
        f"{done} of {total} steps" for done in range(1, total + 1)
    ]


@pytest.mark.parametrize("option", ["--dry-run", "--dag", "--rulegraph"])
def test_a_fresh_clone_shows_every_stage_and_writes_and_fetches_nothing(tmp_path, option):
    def files():
        paths = project.folder.rglob("*")
        ours = (path for path in paths if not {".snakemake", "__pycache__"} & set(path.parts))
        return {path: path.is_file() and path.stat().st_mtime_ns for path in ours}

    project = Tiny(tmp_path)
    before = files()
    with socket.create_server(("127.0.0.1", 0)) as mirror:
        project.env["UNCOUPLED_MIRROR"] = f"http://127.0.0.1:{mirror.getsockname()[1]}"
        del project.env["UNCOUPLED_OFFLINE"]
        output = project.run(option)
        assert not select.select([mirror], [], [], 0)[0]
    assert {*rules_run(output), *re.findall(r'label = "(\w+)', output)} == {*STAGES, "all"}
    assert files() == before


def test_each_experiment_is_a_target_by_its_name(tmp_path):
    project = Project(tmp_path).configure(
        {"only_datasets": ["mpg"], "experiments": {"mine": {"methods": ["RA"], "vary": {"flip": [0.1, 0.2]}}}}
    )
    names = [*yaml.safe_load((ROOT / "config/config.yaml").read_bytes())["experiments"], "mine"]
    output = project.run("--dry-run", *names)
    assert set(re.findall(r"output: results/tables/(\w+)\.csv", output)) == set(names)


def test_a_failure_names_its_job_and_its_log_and_leaves_the_earlier_tables(tmp_path, reference):
    project = Tiny(tmp_path, after=reference)
    (project / "broken.py").write_text(
        "from line import Line\nclass Broken(Line):\n    def predict(self, X):\n        return 1 / 0\n"
    )
    project.configure(SETTINGS | {"methods": {"Line": {"import": "broken.Broken"}}})
    output = project.run(TABLE, succeeds=False)
    assert "Error in rule fit:" in output
    assert "The fit failed for dataset toy, method Line, seed 0" in output
    [log] = set(re.findall(r"log: (results/logs/fit/\S+)", output))
    assert "return 1 / 0" in (project / log).read_text()
    assert project.tables() == reference.tables()
    assert project.fit_times() == reference.fit_times()


def test_cores_and_blocks_change_no_result(tmp_path, reference):
    project = Tiny(tmp_path).configure(SETTINGS | {"blocks": {"max": 1}})
    project.run(TABLE, "--cores", 1)
    assert (len(project.fit_times()), len(reference.fit_times())) == (1, 2)
    runs = "results/runs/table1.csv"
    assert (project / runs).read_bytes() == (reference / runs).read_bytes()


def test_a_missing_dataset_is_reported_and_filled_in_later(tmp_path, reference):
    datasets = SETTINGS["datasets"] | {"late": SETTINGS["datasets"]["toy"] | {"file": "late.csv"}}
    project = Tiny(tmp_path, after=reference)
    project.configure(SETTINGS | {"datasets": datasets, "only_datasets": list(datasets)})
    assert "Missing datasets: late" in project.run(TABLE)[-600:]
    assert all(b"Missing datasets: late" in project.tables()[f"table1.{kind}"] for kind in ("md", "tex"))
    again = project.run(TABLE)
    assert "Nothing to be done" in again
    assert "Missing datasets: late" in again[-600:]
    assert "require_all_data is set" in project.run(
        TABLE, "--config", "require_all_data=true", succeeds=False
    )

    shutil.copy(project.mirror / "toy.csv", project.mirror / "late.csv")
    assert "Missing datasets" not in project.run(TABLE)
    assert b"Missing datasets" not in project.tables()["table1.md"]
    scores = pd.read_csv(project / TABLE, index_col="dataset")["mse_mean"]
    assert scores["late"] == scores["toy"]
    assert reference.fit_times().items() <= project.fit_times().items()


@pytest.mark.parametrize("prefix", ["", "paper_"])
def test_it_works_as_a_module_with_a_config_that_holds_only_what_differs(tmp_path, reference, prefix):
    project = Tiny(tmp_path)
    checkout, project.folder = project.folder, tmp_path / "study"
    project.folder.mkdir()
    (project / "Snakefile").write_text(MODULE.format(config=SETTINGS, prefix=prefix))
    if prefix:
        project.run(f"{prefix}table1")
        assert (project / "results/figures/table1_seeds.png").exists()
    else:
        assert set(rules_run(project.run("--dry-run"))) == {*STAGES, "all"}
        project.run(TABLE)
    assert project.tables() == reference.tables()
    assert not (checkout / "data").exists()


def test_the_releases_config_file_and_folders_still_work(tmp_path, reference):
    def install(source):
        for part in PARTS:
            subprocess.run(["rm", "-rf", project / part], check=True)
            subprocess.run(["cp", "-R", source / part, project / part], check=True)

    archive = subprocess.run(["git", "archive", RELEASE, *PARTS], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=tmp_path, check=True)
    project = Tiny(tmp_path)
    install(tmp_path)
    project.run(TABLE)
    released = pd.read_csv(project / TABLE)

    install(reference.folder)
    output = project.run(TABLE, "--configfile", tmp_path / "config/config.yaml", "test.yaml")
    assert rules_run(output)["table"] == 1
    assert project.tables() == reference.tables()
    pd.testing.assert_frame_equal(pd.read_csv(project / TABLE)[released.columns], released)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "n_pair=3"], "Did you mean 'n_pairs'"),
        (["publish"], "publish needs a complete run"),
        (["results/fits/protocol/toy/Line.0123456789ab.1of2.csv"], "have changed since it was planned"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(tmp_path, arguments, message):
    project = Tiny(tmp_path)
    output = project.run(*arguments, succeeds=False)
    assert message in output
    assert "Traceback" not in output
    assert not project.fit_times()


def test_verify_passes_and_then_fails_when_an_estimator_changes(tmp_path):
    # Without the replay and the curve, which take most of the time.
    others = {name: {"default": False} for name in ("replay", "replication", "pairs")}
    project = Project(tmp_path).configure(
        {"only_datasets": ["diabetes"], "only_methods": ["RA"], "experiments": others}
    )
    output = project.run("verify")
    assert "Verified" in output
    assert "Not compared: housing" in output
    source = project / "src/uncoupled/estimators/risk_approximation.py"
    source.write_text(
        source.read_text(encoding="utf-8").replace("alpha: float = 0.0", "alpha: float = 0.05"), "utf-8"
    )
    assert "table1.csv, diabetes / RA, mse_mean" in project.run("verify", succeeds=False)
