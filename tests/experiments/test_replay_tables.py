"""The replay's and the ladder's tables and sentences, from runs whose right summary is known."""

import io
from types import SimpleNamespace

import pandas as pd
import pytest
from project import ROOT

from uncoupled.experiments.config.settings import load_settings
from uncoupled.experiments.studies.ladder import table as ladder
from uncoupled.experiments.studies.replay import table as replay
from uncoupled.experiments.tables import replication

SETTINGS = load_settings(ROOT, {}, ["."])


def runs(*cells):
    """Two seeds for each (dataset, method, setting, mean, sd)."""
    rows = [
        (dataset, method, setting, 5000, seed, mean + sign * sd)
        for dataset, method, setting, mean, sd in cells
        for seed, sign in enumerate((-1, 1))
    ]
    frame = pd.DataFrame(rows, columns=["dataset", "method", "setting", "n_pairs", "seed", "mse"])
    return frame.astype(dict.fromkeys(["dataset", "method", "setting"], "category"))


@pytest.fixture
def results():
    ours = [("housing", "SVMRank", "protocol", 20, 1), ("housing", "RA", "protocol", 30, 1)]
    ours += [("mpg", "RA", "protocol", 20, 1), ("mine", "RA", "protocol", 1, 0)]
    experiments = {
        "replay": runs(
            ("housing", "SVMRank", "protocol", 100, 30),
            ("housing", "RA", "protocol", 29.54, 6.9),
            ("mpg", "RA", "protocol", 13.2, 2.16),
        ),
        "ladder": runs(
            ("housing", "RA", "draws", 30, 1),
            ("housing", "SVMRank", "argsort", 20, 1),
            ("housing", "SVMRank", "draws", 101, 1),
            ("housing", "SVMRank", "class scores", 202, 1),
        ),
        "table1": runs(*ours),
        "deviations": runs(
            *ours, ("housing", "SVMRank-argsort", "protocol", 111, 1), ("mpg", "RA-wide", "protocol", 12.8, 1)
        ),
    }
    return SimpleNamespace(settings=SETTINGS, runs=experiments.__getitem__)


@pytest.mark.parametrize(
    ("method", "mean", "sd", "expected"),
    [
        ("RA", 0.4424, 0.04726, "to the digit"),
        ("RA", 0.4426, 0.0473, "one unit off"),
        ("RA", 0.442, 0.0472, "one unit off"),
        ("RA", 0.4436, 0.0473, "differs"),
        ("RA", 0.442, 0.0475, "differs"),
        # 2.5 √(2 · 0.112² / 30) = 0.0723
        ("SVMRank", 1.28 + 0.072, 0.112, "within sampling error"),
        ("SVMRank", 1.28 - 0.073, 0.112, "differs"),
    ],
)
def test_verdicts_on_redwine(method, mean, sd, expected):
    assert replay.judge("redwine", method, mean, sd, 30)[0] == expected


def test_the_replay_has_the_columns_of_the_replication_and_the_printed_digits(results):
    table = replay.table(results)
    assert list(table.data)[:-1] == list(replication.compared(results, "table1"))
    assert table.rows == [
        ["housing", "printed", "110.3 (29.5)", "29.5 (6.9)"],
        ["housing", "replayed", "≈ 100.0 (30.0)", "= 29.5 (6.9)"],
        ["mpg", "printed", "–", "12.8 (2.16)"],
        ["mpg", "replayed", "–", "differs: 13.2 (2.16)"],
    ]


def test_the_findings_name_each_cell_and_what_was_inferred(results):
    text = " ".join(replay.findings(results))
    assert "2 of the 3 printed cells" in text
    assert "in mean and sd: 1 of 3 (RA on housing)" in text
    assert "Different from the printed figure: 1 of 3 (RA on mpg)" in text
    assert "code for housing: that recipe was inferred" in text
    assert "One unit" not in text


def test_the_ladder_runs_from_the_replay_to_table1(results):
    assert [row[1:] for row in ladder.table(results).rows if row[0] == "SVMRank"] == [
        ["printed", "110.3"],
        ["replay", "100.0"],
        ["draws", "+1.0%"],
        ["class scores", "+100.0%"],
        ["argsort", "-90.1%"],
        ["the rest", "–"],
        ["our Table 1", "20.00"],
    ]
    svm_rank, ra = ladder.findings(results)
    assert "class scores step, by +100% on housing; the argsort step, by -90% on housing" in svm_rank
    assert "no step moves RA's" in ra


def test_a_cell_is_explained_by_the_replay_and_not_by_a_variant_that_comes_near(results):
    data = replication.explanations(results, "deviations").data
    assert data[["verdict", "variants", "steps"]].to_numpy().tolist() == [
        ["explained", "SVMRank-argsort", "class scores, argsort"],
        ["replicated", "", ""],
        ["unexplained", "", ""],
    ]


def test_the_variants_stand_below_the_printed_and_replayed_figures(results):
    assert replication.variants(results, "deviations").rows[:4] == [
        ["RA, printed", "29.5", "12.8", "–"],
        ["RA, replayed", "29.54", "13.20", "–"],
        ["RA", "30.00", "20.00", "1.000"],
        ["RA-wide", "–", "12.80", "–"],
    ]


def test_the_deviations_of_ones_own_dataset_need_no_replay():
    own = runs(("mine", "RA", "protocol", 1, 0))
    nothing = pd.read_csv(io.StringIO(",".join(own)))
    results = SimpleNamespace(
        settings=SETTINGS, runs=lambda name: nothing if name in ("replay", "ladder") else own
    )
    assert replication.variants(results, "deviations").rows == [["RA", "1.000"]]
    assert replication.explanations(results, "deviations").rows == []
