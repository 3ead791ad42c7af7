"""`uncoupled suggest`: its sheets, its limits, and the way back into `estimate`."""

import shlex
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FIRST = "suggest --items items.csv --drop x village --n-pairs 60 --out one.csv"
NEXT = "suggest --items items.csv --comparisons one.csv --method CR-linear --out two.csv"


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def pairs_in(*paths):
    return [frozenset(pair) for path in paths for pair in read(path)[["left", "right"]].to_numpy()]


def fill(path, truth, n_blank=0):
    sheet = read(path)
    left_wins = truth[sheet.left].to_numpy() > truth[sheet.right].to_numpy()
    sheet["winner"] = np.where(left_wins, "left", "right")
    sheet.loc[: n_blank - 1, "winner"] = ""
    sheet.to_csv(path, index=False)


@pytest.fixture
def truth(run):
    rng = np.random.default_rng(0)
    y = rng.normal(size=40)
    ids = [f"{row:03d}" for row in range(40)]
    items = {"id": ids, "x": y + rng.normal(size=40), "village": ["hill", "vale"] * 20}
    pd.DataFrame(items).to_csv("items.csv", index=False)
    return pd.Series(y, ids)


@pytest.fixture
def answered(run, truth):
    run(FIRST)
    fill("one.csv", truth)


def test_a_first_batch_is_a_blank_sheet_that_links_every_item(run, truth):
    code, summary, warnings = run(FIRST)
    sheet = read("one.csv")
    assert (code, warnings) == (0, "")
    assert list(sheet.columns) == ["left", "right", "winner"]
    assert set(sheet.winner) == {""}
    pairs = set(pairs_in("one.csv"))
    assert len(pairs) == 60
    reached = {"000"}
    for _ in truth:
        reached = reached.union(*(pair for pair in pairs if pair & reached))
    assert reached == set(truth.index)
    assert "60 pairs among 40 items" in summary


def test_a_small_first_batch_says_what_is_missing(run, truth):
    assert "29 more pairs to link" in run(f"{FIRST} --n-pairs 10").err


def test_the_seed_fixes_the_sheet(run, answered):
    sheets = [run(f"{NEXT} --n-pairs 20 --out - --seed {seed}").out for seed in (1, 1, 2)]
    assert sheets[0] == sheets[1] != sheets[2]
    assert len(sheets[0].splitlines()) == 21


def test_filled_sheets_go_back_in_and_blank_rows_are_counted(run, truth, answered):
    assert run(f"{NEXT} --n-pairs 100").code == 0
    assert len(set(pairs_in("one.csv", "two.csv"))) == 160
    fill("two.csv", truth, n_blank=7)
    code, summary, warnings = run("estimate --comparisons one.csv two.csv --out out.csv")
    out = pd.read_csv("out.csv", dtype={"id": str}).set_index("id")
    assert code == 0
    assert "7 " in next(line for line in (summary + warnings).splitlines() if "blank" in line)
    assert "chance" not in warnings
    assert out.estimate.corr(truth, method="spearman") > 0.95


def test_groups_can_be_declared(run, answered):
    assert "2 groups, as declared" in run(f"{NEXT} --n-pairs 20 --groups village").out


def test_a_method_that_assumes_random_pairs_warns_about_close_ones(run, truth):
    order = truth.sort_values().index
    close = pd.concat(pd.DataFrame({"winner": order[k:], "loser": order[:-k]}) for k in range(1, 8))
    close.to_csv("close.csv", index=False)
    pd.DataFrame({"id": truth.index, "x": truth}).to_csv("items.csv", index=False)
    line = "estimate --items items.csv --comparisons close.csv --method RA --out out.csv"
    assert "RA assumes random pairs" in run(line).err


def test_the_limits_hold_together(run, truth, answered):
    Path("here.csv").write_text("id\n" + "\n".join(truth.index[:30]))
    limits = "--only here.csv --within village --max-per-item 5"
    code, _, warnings = run(f"{NEXT} --n-pairs 100 {limits}")
    new = np.array([list(map(int, pair)) for pair in pairs_in("two.csv")])
    counts = Counter(item for pair in pairs_in("one.csv", "two.csv") for item in pair)
    assert code == 0
    assert f"Only {len(new)} of the 100" in warnings
    assert new.max() < 30
    assert (new[:, 0] % 2 == new[:, 1] % 2).all()
    assert max(counts.values()) == 5


def test_ids_that_look_like_formulas_survive_a_round(run):
    ids = ["=1+1", "@x", "a,b", "東京"]
    pd.DataFrame({"id": ids}).to_csv("items.csv", index=False)
    assert "2 ids for a formula" in run("suggest --items items.csv --n-pairs 6 --out one.csv").err
    sheet = read("one.csv")
    assert set(sheet.left) | set(sheet.right) == {"'=1+1", "'@x", *ids[2:]}
    sheet.assign(winner=sheet.left).to_csv("one.csv", index=False)
    code, summary, _ = run("estimate --items items.csv --comparisons one.csv --out out.csv")
    assert code == 0
    assert "6 used" in summary


def test_shown_columns_describe_each_side_and_stay_text(run, truth):
    items = read("items.csv").assign(**{"note;=1": "=SUM(" + truth.index + ")"}).set_index("id")
    items.to_csv("items.csv")
    assert run(f"{FIRST} --show Village 'note;=1'").code == 0
    sheet = read("one.csv")
    assert '"left_note;=1"' in Path("one.csv").read_text()
    for side in ("left", "right"):
        assert list(sheet[f"{side}_village"]) == list(items.village[sheet[side]])
        assert list(sheet[f"{side}_note;=1"]) == list("'=SUM(" + sheet[side] + ")")


def test_split_sheets_share_out_the_batch_and_come_back_as_judges(run, truth):
    names = ["Ana", "../B en", "=Cy"]
    paths = ["one-Ana.csv", "one-.._B_en.csv", "one-=Cy.csv"]
    read("items.csv").assign(name="Mx " + truth.index).to_csv("items.csv", index=False)
    line = f"{FIRST} --n-pairs 301 --show name"
    split = f"{line} --split-among {shlex.join(names)}"
    assert run(line).code == run(split).code == run(split).code == 0
    assert Counter(pairs_in(*paths)) == Counter(pairs_in("one.csv"))
    assert [len(read(path)) for path in paths] == [101, 100, 100]

    fill(paths[2], -truth)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "one-=Cy.csv exists and is not a blank sheet" in run(f"{split} --seed 1").err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

    fill(paths[0], truth)
    fill(paths[1], truth)
    summary = run(f"estimate --comparisons {shlex.join(paths)} --out out.csv").out
    assert "1 backward: '=Cy'" in summary


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("", False),
        ("left,right,winner\n001,002,\n", False),
        ("left,right,winner\n001,002,\n003,004,003\n", True),
        ("left;right;winner\r\n001;002;tie\r\n", True),
        ("left,right,winner,remark\n001,002,,ask Ana\n", True),
        ("left,right,winner\n001,002,,001\n", True),
        ("left,left_x,right,right_x,winner,judge\n001,1,002,2,,Ana\n", False),
        ("left,left_x,right,right_x,winner,judge\n001,1,002,2,skip,Ana\n", True),
        ("left,right,winner,left_remark\n001,002,,moved away\n", True),
        ("left,right,winner,judge\n001,002,,Ana\n003,004,,Ben\n", True),
        ("left,right,winner\n001,,\n,004,\n", True),
        ("id,estimate\n001,2\n", True),
        ("my notes", True),
    ],
)
def test_only_a_blank_sheet_is_overwritten(run, truth, content, kept):
    Path("one.csv").write_bytes(content.encode())
    code, _, error = run(FIRST)
    assert code == (1 if kept else 0)
    assert ("not a blank sheet" in error) == kept
    assert (Path("one.csv").read_bytes() == content.encode()) == kept


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        (f"{NEXT} --n-pairs 5 --out one.csv", 1, "would overwrite"),
        (f"{NEXT} --n-pairs 5 --only two.csv", 1, "would overwrite"),
        (f"{NEXT} --n-pairs 5 --max-per-item 1", 1, "No pair can be suggested"),
        (f"{NEXT} --n-pairs 5 --within town", 1, "no column 'town'"),
        (f"{NEXT} --n-pairs 5 --only ''", 1, "--only is empty"),
        (f"{NEXT} --n-pairs 0", 2, "from 1 to"),
        (f"{NEXT} --n-pairs 5 --method RA", 2, "invalid choice"),
        (f"{NEXT} --n-pairs 5 --show town", 1, "no column 'town'"),
        (f"{NEXT} --n-pairs 5 --split-among Ana ana", 1, "each judge once"),
        (f"{NEXT} --n-pairs 5 --split-among a/b a_b", 1, "would overwrite"),
        (f"{NEXT} --n-pairs 1 --split-among Ana Ben", 1, "at least 2"),
        (f"{NEXT} --n-pairs 5 --split-among Ana --out -", 1, "Name a file"),
        (
            "suggest --comparisons one.csv --show x --n-pairs 5 --out two.csv",
            1,
            "--show needs --items",
        ),
        ("suggest --n-pairs 5 --out two.csv", 1, "no items to pair"),
        (
            "suggest --comparisons one.csv --within x --n-pairs 5 --out two.csv",
            1,
            "--within needs --items",
        ),
        ("example . --answer one.csv", 1, "truth.csv cannot be read"),
    ],
)
def test_a_refusal_changes_no_file(run, answered, line, code, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result, printed, error = run(line)
    assert (result, printed) == (code, "")
    assert message in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_examples_judge_answers_a_sheet_once(run):
    run("example demo")
    run("suggest --items demo/items.csv --n-pairs 300 --out one.csv")
    asked = pairs_in("one.csv")
    assert run("example demo --answer one.csv").code == 0
    sheet = read("one.csv")
    truth = read("demo/truth.csv").set_index("id").progression.astype(float)
    left_is_larger = truth[sheet.left].to_numpy() > truth[sheet.right].to_numpy()
    larger = np.where(left_is_larger, sheet.left, sheet.right)
    assert pairs_in("one.csv") == asked
    assert 0.8 < np.mean(sheet.winner == larger) < 1
    assert "not a blank sheet" in run("example demo --answer one.csv").err
