"""What is kept of each fit: its status, its predictions, and its score without copies."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from faults.tiny import wait_for
from steps import run

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.predictions import join
from uncoupled.experiments.runs import aggregate

ROWS = np.random.default_rng(0).normal(size=(80, 3)).cumsum(axis=1).round(3)
TABLE = pd.DataFrame(ROWS, columns=["a", "b", "y"])


class Faulty:
    """Predicts its first feature, unless it has the unlucky number of pairs."""

    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, *, comparisons, marginal):
        if len(comparisons) == 13:
            getattr(self, self.fault)()
        return self

    def predict(self, X):
        return X[:, 0]

    def raises(self):
        raise ValueError("two\nlines")

    def exits(self):
        sys.exit(0)

    def is_killed(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def is_killed_beside_its_worker(self):
        if not os.fork():
            time.sleep(600)
        self.is_killed()

    def hangs(self):
        Path("worker").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
        time.sleep(600)


def runs(fault=None, timeout=None, table=TABLE, **given):
    table.to_csv("toy.csv", index=False)
    method = {"import": f"{__name__}.Faulty", "params": {"fault": fault}, "timeout": timeout}
    return run(
        "x",
        "toy",
        seeds=[0] if fault else [0, 1],
        datasets={"toy": {"path": "toy.csv", "target": "y"}},
        methods={"mine": method | {"batch": "linear"}},
        experiments={
            "x": {"methods": ["RA", "mine"], "vary": {"n_pairs": [13 if fault else 50, 99]}}
        },
        **given,
    )


@pytest.mark.parametrize(
    ("fault", "timeout", "status", "reason"),
    [
        ("raises", None, "failed", "ValueError: two lines"),
        ("exits", None, "failed", "SystemExit"),
        ("is_killed", None, "failed", "signal 9"),
        ("is_killed_beside_its_worker", None, "failed", "signal 9"),
        ("hangs", 1, "timeout", "timeout of 1 second"),
    ],
)
def test_a_failure_is_recorded_and_the_other_fits_go_on(fault, timeout, status, reason):
    found = runs(fault, timeout, on_failure="record")
    assert found.columns[-1] == "status"
    assert list(found["status"]) == ["ok", status, "ok", "ok"]
    assert list(found["mse"].isna()) == [False, True, False, False]
    assert reason in found["reason"][1]


def test_by_default_a_timeout_stops_the_run_and_leaves_no_process():
    with pytest.raises(WorkflowProblem, match=r"(?s)mine, seed 0.*timeout.*on_failure: record"):
        runs("hangs", 1)

    def has_ended(pid):
        return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE

    wait_for(lambda: has_ended(int(Path("worker").read_text())), seconds=30)


def test_a_recorded_failure_stops_a_later_run_that_does_not_record():
    runs("raises", on_failure="record")
    aggregate({"toy": ["fits.csv"]}, ["RA"], "stop", "runs.csv")
    with pytest.raises(WorkflowProblem, match="on_failure: record"):
        aggregate({"toy": ["fits.csv"]}, ["RA", "mine"], "stop", "runs.csv")


def test_recording_changes_no_score():
    plain, recorded = (runs(on_failure=how).drop(columns="seconds") for how in ("stop", "record"))
    pd.testing.assert_frame_equal(plain, recorded)


@pytest.mark.parametrize("on_failure", ["stop", "record"])
def test_predictions_name_the_rows_of_the_users_own_file(on_failure):
    table = TABLE.mask(np.arange(240).reshape(80, 3) % 22 == 0)
    table.iloc[5] = np.nan  # A spreadsheet saves an empty row as a line of commas.
    scores = runs(table=table, save_predictions=True, on_failure=on_failure)
    join({"toy": ["fits.csv"]}, {"toy": "rows.npy"}, ["mine", "RA"], "x.parquet")
    saved = pd.read_parquet("x.parquet")
    assert list(saved) == ["dataset", "setting", "method", "seed", "row", "truth", "prediction"]
    np.testing.assert_array_equal(saved["truth"], table["y"][saved["row"]])
    mine = saved.query("method == 'mine'")
    np.testing.assert_array_equal(mine["prediction"], table["a"][mine["row"]])
    keys = ["setting", "method", "seed"]
    saved["mse"] = (saved["truth"] - saved["prediction"]) ** 2
    errors = saved.groupby(keys)["mse"].mean()
    pd.testing.assert_series_equal(errors, scores.groupby(keys)["mse"].mean())


def test_the_score_without_copies_is_on_the_test_rows_whose_features_are_new():
    table = pd.concat([TABLE, TABLE[:30].assign(y=0.0)], ignore_index=True)
    first = runs(table=table).query("method == 'mine'").iloc[0]
    split = np.load("splits.npz")
    train, test = (table.iloc[split[f"0/n_pairs=50/{part}"]] for part in ("rows", "test_rows"))
    marked = test.merge(train[["a", "b"]].drop_duplicates(), how="left", indicator=True)
    new = marked.query("_merge == 'left_only'")
    assert first["copies"] == pytest.approx(1 - len(new) / len(test)) and first["copies"] > 0
    assert first["mse_no_copies"] == pytest.approx(((new["a"] - new["y"]) ** 2).mean())
