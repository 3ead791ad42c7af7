"""The replay's and the ladder's tables, from runs whose right summary is known."""

import pytest
from prose import figures_beside
from steps import results_of

from uncoupled.experiments.present.paper import judge
from uncoupled.experiments.present.write import outputs_of


def runs(dataset, setting="protocol", **cells):
    """Two seeds for each method's (mean, sd)."""
    fit = {"dataset": dataset, "setting": setting, "n_pairs": 5000, "test_share": 0.2}
    return [
        fit | {"method": method, "seed": seed, "mse": mean + sign * sd}
        for method, (mean, sd) in cells.items()
        for seed, sign in enumerate((-1, 1))
    ]


RUNS = {
    "replay": runs("housing", SVMRank=(100, 30), RA=(29.54, 6.9)) + runs("mpg", RA=(13.2, 2.16)),
    "ladder": runs("housing", "argsort", SVMRank=(40, 1))
    + runs("housing", "draws", SVMRank=(101, 1), RA=(30, 1))
    + runs("housing", "class scores", SVMRank=(202, 1)),
    "table1": runs("housing", LR=(20, 1), SVMRank=(20, 1), RA=(30, 1), TT=(19, 1))
    + runs("mine", RA=(1, 0)),
}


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
def test_how_well_a_cell_of_redwine_matches(method, mean, sd, expected):
    match, _ = judge("redwine", method, mean, sd, 30)
    assert match == expected


def test_the_replay_has_the_printed_digits(tmp_path):
    assert outputs_of(results_of(tmp_path, RUNS), "replay").grids[0].rows == [
        ["housing", "printed", "110.3 (29.5)", "29.5 (6.9)"],
        ["housing", "replayed", "100.0 (30.0) ‡", "29.5 (6.9)"],
        ["mpg", "printed", "–", "12.8 (2.16)"],
        ["mpg", "replayed", "–", "13.2 (2.16), differs"],
    ]


def test_the_ladder_runs_from_the_replay_to_table1(tmp_path):
    ladder = outputs_of(results_of(tmp_path, RUNS), "ladder")
    assert [row[1:] for row in ladder.grids[0].rows if row[0] == "SVMRank"] == [
        ["printed", "110.3"],
        ["replay", "100.0"],
        ["draws", "101.0"],
        ["class scores", "202.0"],
        ["argsort", "40.00"],
        ["the rest: our Table 1", "20.00"],
    ]
    assert list(ladder.data["change"][1:5]) == pytest.approx([0.01, 1, 40 / 202 - 1, -0.5])
    assert figures_beside("of the printed mean", " ".join(ladder.notes)).endswith("5% 1 2")


def test_the_ladder_says_where_table1_failed(tmp_path):
    failed = [fit | {"status": "timeout"} if fit["seed"] else fit for fit in RUNS["table1"]]
    ladder = outputs_of(results_of(tmp_path, RUNS | {"table1": failed}), "ladder")
    assert ladder.grids[0].rows[-1][1:] == ["the rest: our Table 1", "timeout (1 of 2)"]


def test_a_replay_with_three_seeds_judges_no_cell(tmp_path):
    replay = outputs_of(results_of(tmp_path, RUNS, seeds=3), "replay")
    assert set(replay.data["verdict"]) == {"not comparable"}
