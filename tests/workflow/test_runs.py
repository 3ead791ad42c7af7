"""The real workflow on small configs: what it shows, what it runs, and what it refuses."""

import hashlib
import re
import select
import socket
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from faults.tiny import ROWS, SETTINGS, TABLE, Tiny, undisturbed
from project import PARTS, ROOT, Project, rules_run
from steps import USUAL

pytestmark = pytest.mark.slow
STAGES = {"manifest", "download", "preprocess", "split", "fit", "aggregate", "report"}
STAGES |= {"table1", "table2", "replay", "pairs"}
MODULE = """
module uncoupled:
    snakefile: "{snakefile}"
    config: {config}

use rule * from uncoupled as {prefix}*
"""
BROKEN = """
from line import Line

class Broken(Line):
    def predict(self, X):
        return 1 / 0
"""


@pytest.fixture
def reference(tmp_path_factory):
    return undisturbed(tmp_path_factory)


@pytest.fixture
def finished(tmp_path_factory):
    return undisturbed(tmp_path_factory, "all")


def test_a_run_ends_with_table_1_and_a_second_starts_no_job(finished):
    assert "Table 1" in finished.output[-1500:]
    assert "results/report.html" in finished.output[-500:]
    assert finished.runs_no_job()


def test_progress_takes_a_line_for_each_job_and_names_it(finished):
    total = rules_run(finished.output).total()
    lines = re.findall(rf"^(\d+) of {total} done: (\w.*)$", finished.output, re.MULTILINE)
    assert [int(done) for done, _ in lines] == list(range(1, total + 1))
    assert {"download toy", "fit protocol toy Line 2of2", "table1"} <= {name for _, name in lines}
    assert len(finished.output.splitlines()) < total + 80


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
    assert {*rules_run(output), *re.findall(r'label = "(\w+)', output)} == {*STAGES, "default"}
    assert files() == before


def test_each_experiment_is_a_target_by_its_name(tmp_path):
    project = Project(tmp_path).configure(
        {
            "only_datasets": ["mpg"],
            "experiments": {"mine": {"methods": ["RA"], "vary": {"flip": [0.1, 0.2]}}},
        }
    )
    names = [*USUAL.experiments, "mine"]
    output = project.run("--dry-run", *names)
    assert set(re.findall(r"results/tables/(\w+)\.csv", output)) == set(names)


def test_a_failure_names_its_job_and_its_log_and_leaves_the_earlier_tables(tmp_path, reference):
    project = Tiny(tmp_path, after=reference)
    (project / "broken.py").write_text(BROKEN)
    project.configure(SETTINGS | {"methods": {"Line": {"import": "broken.Broken"}}})
    output = project.run(TABLE, succeeds=False)
    assert "The fit failed for dataset toy, method Line, seed 0" in output
    assert "on_failure: record" in output
    [log] = set(re.findall(r"results/logs/fit/\S+\.log", output))
    assert "return 1 / 0" in (project / log).read_text()
    assert project.tables() == reference.tables()
    assert project.fit_times() == reference.fit_times()


def test_cores_and_blocks_change_no_result(tmp_path, reference):
    project = Tiny(tmp_path).configure(SETTINGS | {"blocks": {"max": 1}})
    project.run(TABLE, "--cores", 1)
    assert (len(project.fit_times()), len(reference.fit_times())) == (1, 2)
    runs = "results/runs/table1.csv"
    ours, theirs = (
        pd.read_csv(each / runs).drop(columns="seconds") for each in (project, reference)
    )
    assert ours.equals(theirs)


def test_a_missing_survey_is_reported_and_filled_in_later(tmp_path):
    orders = b"".join(b"1: %d,%d,%d\n" % (first, first + 1, first + 2) for first in range(1, 20))
    file = {"file": "late.soi", "sha256": hashlib.sha256(orders).hexdigest()}
    project = Tiny(tmp_path).configure(
        {
            "seeds": 1,
            "only_datasets": ["late"],
            "only_methods": ["Bradley-Terry-unshrunk"],
            "datasets": {"late": {"reader": USUAL.datasets["populations"].reader, "files": [file]}},
        }
    )
    table = "results/tables/surveys.csv"
    assert "Missing datasets: late" in project.run(table)[-600:]
    assert b"Missing datasets: late" in project.tables()["surveys.md"]
    assert project.runs_no_job(table)
    refusal = project.run(table, "--config", "require_all_data=true", succeeds=False)
    assert "require_all_data is set" in refusal

    (project.mirror / "late.soi").write_bytes(orders)
    assert "Missing datasets" not in project.run(table)
    assert b"Missing datasets" not in project.tables()["surveys.md"]
    assert pd.read_csv(project / table)["spearman_mean"].min() > 0.5


UNRELIABLE = """
import os, signal, time
from line import Line

class Unreliable(Line):
    def __init__(self, fault, random_state=0):
        self.fault, self.is_unlucky = fault, random_state % 2

    def fit(self, X, comparisons, marginal):
        while self.is_unlucky and self.fault == "sleeps":
            time.sleep(1)
        if self.is_unlucky:
            os.kill(os.getpid(), signal.SIGSEGV) if self.fault == "crashes" else 1 / 0
        return super().fit(X, comparisons, marginal)
"""


def test_methods_that_raise_crash_or_sleep_for_ever_cost_only_their_own_cells(tmp_path, reference):
    project = Tiny(tmp_path, after=reference)
    (project / "unreliable.py").write_text(UNRELIABLE)
    faults = {"raises": "failed", "crashes": "failed", "sleeps": "timeout"}
    methods = {
        fault: {"import": "unreliable.Unreliable", "params": {"fault": fault}} for fault in faults
    }
    methods["sleeps"]["timeout"] = 2
    added = {"methods": SETTINGS["methods"] | methods, "only_methods": ["Line", *faults]}
    project.configure(SETTINGS | added).run("table1", "--config", "on_failure=record")

    runs = pd.read_csv(project / "results/runs/table1.csv").groupby("method")["status"].agg(set)
    assert dict(runs) == {"Line": {"ok"}} | {name: {"ok", how} for name, how in faults.items()}
    means = pd.read_csv(project / TABLE, index_col="method")["mse_mean"]
    assert dict(means.dropna()) == {"Line": pd.read_csv(reference / TABLE)["mse_mean"].item()}
    [row] = re.findall(r"^\| toy .*", project.tables()["table1.md"].decode(), re.MULTILINE)
    assert re.findall("failed|timeout", row) == list(faults.values())
    assert reference.fit_times().items() < project.fit_times().items()
    assert "on_failure: record" in project.run("table1", succeeds=False)


def test_a_grid_and_its_predictions_are_targets_whatever_the_experiment_is_called(tmp_path):
    grid = {"n_pairs": [20, 80], "flip": [0, 0.2]}
    experiments = SETTINGS["experiments"] | {"mine_full": {"grid": grid, "save_predictions": True}}
    project = Tiny(tmp_path).configure(SETTINGS | {"experiments": experiments})
    planned = rules_run(project.run("all", "mine_full", "--dry-run"))
    assert set(planned) == {*STAGES, "all", "mine_full", "predictions"}
    project.run("mine_full")
    saved = pd.read_parquet(project / "results/predictions/mine_full.parquet")
    assert saved.groupby(["setting", "seed"]).size().tolist() == [12] * 4 * 4
    np.testing.assert_allclose(saved["truth"], ROWS[saved["row"], 2], atol=5e-4)


def test_a_snakemake_that_has_renamed_its_rate_limiter_still_runs(tmp_path, reference):
    project = Tiny(tmp_path)
    workarounds = project / "workflow/rules/workarounds.smk"
    text = workarounds.read_text(encoding="utf-8")
    assert "job_rate_limiter" in text
    workarounds.write_text(text.replace("job_rate_limiter", "gone"), encoding="utf-8")
    project.run(TABLE)
    assert project.tables() == reference.tables()


@pytest.mark.parametrize("is_remote", [False, True])
def test_it_works_as_a_module_with_a_config_that_holds_only_what_differs(
    tmp_path, reference, is_remote
):
    project = Tiny(tmp_path)
    checkout = project.folder
    project.folder = tmp_path / "study"
    project.folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=checkout)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/workflow/Snakefile"
        snakefile, prefix = (url, "") if is_remote else ("../checkout/Snakefile", "paper_")
        (project / "Snakefile").write_text(
            MODULE.format(snakefile=snakefile, config=SETTINGS, prefix=prefix)
        )
        if is_remote:
            assert set(rules_run(project.run("--dry-run"))) == {*STAGES, "all"}
        project.run(f"{prefix}table1")
        server.shutdown()
    assert (project / "results/figures/table1.png").exists()
    assert project.tables() == reference.tables()
    assert not (checkout / "data").exists()


@pytest.mark.parametrize("release", ["5287fc0", "56d8b33", "cbfa919"])
def test_a_releases_folders_still_work(tmp_path, reference, release):
    def install(source):
        for part in PARTS:
            subprocess.run(["rm", "-rf", project / part], check=True)
            subprocess.run(["cp", "-R", source / part, project / part], check=True)

    archive = subprocess.run(["git", "archive", release, *PARTS], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks {release}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=tmp_path, check=True)
    project = Tiny(tmp_path)
    install(tmp_path)
    project.configure({key: value for key, value in SETTINGS.items() if key != "experiments"})
    project.run(TABLE)
    table = pd.read_csv(project / TABLE)
    split = dict(np.load(project / "results/splits/protocol/toy.npz"))

    install(reference.folder)
    (project.mirror / "toy.csv").unlink()
    project.configure(SETTINGS).run(TABLE)
    assert project.tables() == reference.tables()
    pd.testing.assert_frame_equal(pd.read_csv(project / TABLE)[table.columns], table)
    now = np.load(project / "results/splits/protocol/toy.npz")
    split.pop("digest", None)  # It is of the code too.
    np.testing.assert_equal({key: now[key] for key in split}, split)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "n_pair=3"], "Did you mean 'n_pairs'"),
        (["publish"], "publish needs a complete run"),
        (
            ["results/fits/protocol/toy/Line.0123456789ab.1of2.csv"],
            "have changed since it was planned",
        ),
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
    others = {name: {"default": False} for name in ("replay", "pairs")}
    project = Project(tmp_path).configure(
        {"only_datasets": ["diabetes"], "only_methods": ["RA"], "experiments": others}
    )
    output = project.run("verify")
    assert "Verified" in output
    assert "Not compared: housing" in output
    source = project / "src/uncoupled/estimators/risk_approximation.py"
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace("alpha: float = 0.0", "alpha: float = 0.05"), encoding="utf-8")
    assert "table1.csv, diabetes / RA, mse_mean" in project.run("verify", succeeds=False)
