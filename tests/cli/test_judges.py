"""What `uncoupled estimate` makes of real judges, and what it says about them."""

import re
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

ALONE = "estimate --comparisons pairs.csv --out out.csv"


def estimates():
    return pd.read_csv("out.csv", index_col="id").sort_index()


def write(name, **columns):
    pd.DataFrame(columns).to_csv(name, index=False)


def item_ids(n):
    return np.char.mod("t%03d", np.arange(n))


def write_verdicts(pairs, left_wins, **columns):
    left, right = np.char.mod("t%03d", np.transpose(pairs))
    winner = np.where(left_wins, "left", "right")
    write("pairs.csv", left=left, right=right, winner=winner, **columns)


def random_pairs(n_items, n, rng):
    first = rng.integers(n_items, size=n)
    return np.column_stack([first, (first + rng.integers(1, n_items, n)) % n_items])


@pytest.mark.slow
def test_bad_judges_are_told_apart_in_the_file_the_summary_and_the_plot(run):
    rng = np.random.default_rng(0)
    names = np.repeat(["ann", "bo", "cy", "di", "=back", "guess", "lefty"], 80)
    pairs = random_pairs(15, len(names), rng)
    left_wins = pairs[:, 0] > pairs[:, 1]
    coin_flips = rng.random(len(names)) < 0.5
    left_wins = np.where(names == "=back", ~left_wins, left_wins)
    left_wins = np.where(names == "guess", coin_flips, left_wins)
    left_wins[names == "lefty"] = True
    write_verdicts(pairs, left_wins, worker=names)
    code, summary, _ = run(f"{ALONE} --judges-out judges.csv --plot plot.svg")
    judges = pd.read_csv("judges.csv", index_col="judge")
    assert code == 0
    assert np.corrcoef(estimates().estimate, range(15))[0, 1] > 0.99
    assert list(judges.columns[:2]) == ["comparisons", "reliability"]
    assert set(judges.comparisons) == {80}
    found = judges.reliability[["ann", "'=back", "guess", "lefty"]]
    assert list(found) == pytest.approx([1, -1, 0, 0], abs=0.3)
    assert "4 careful" in summary
    for line in ("1 backward: '=back'", "1 guessing: 'guess'", "1 always left: 'lefty'"):
        assert line in summary
    plot = Path("plot.svg").read_text("utf-8")
    for word in ("lefty", "backward", "side bias"):
        assert word in plot


def test_a_side_bias_is_reported_and_moves_no_item(run):
    pairs = np.repeat(list(permutations(range(5), 2)), 15, axis=0)
    write_verdicts(pairs, np.arange(len(pairs)) % 5 > 0)
    summary = run(ALONE).out
    assert int(re.search(r"the left one wins (\d+)%", summary)[1]) == pytest.approx(80, abs=4)
    assert list(estimates().estimate) == pytest.approx([50] * 5, abs=8)


@pytest.mark.parametrize("method", ["CR", "RA"])
def test_random_rankings_bring_a_warning(run, method):
    rng = np.random.default_rng(0)
    rows = [
        (judge, f"t{i}", rank + 1)
        for judge in range(12)
        for rank, i in enumerate(rng.permutation(30))
    ]
    pd.DataFrame(rows, columns=["judge", "item", "rank"]).to_csv("pairs.csv", index=False)
    write("items.csv", id=[f"t{i}" for i in range(30)], x=rng.normal(size=30))
    warnings = run(f"{ALONE} --rank-one highest --items items.csv --method {method}").err
    assert "no better than chance" in warnings


@pytest.mark.parametrize(("n_pairs", "advice"), [(700, "uncoupled suggest"), (6000, "is reliable")])
def test_the_reliability_is_the_share_of_the_true_scores_that_the_estimates_explain(
    run, n_pairs, advice
):
    rng = np.random.default_rng(0)
    y = rng.normal(size=200)
    pairs = random_pairs(200, n_pairs, rng)
    write_verdicts(pairs, y[pairs[:, 0]] - y[pairs[:, 1]] > rng.normal(size=n_pairs))
    summary = run(ALONE).out
    explained = np.corrcoef(ndtri(estimates().estimate / 100), y)[0, 1] ** 2
    reliability = float(re.search(r"Reliability +([\d.]+)", summary)[1])
    assert reliability == pytest.approx(explained, abs=0.06)
    assert advice in summary


def test_a_chain_asked_once_claims_no_accuracy(run):
    write_verdicts([(k + 1, k) for k in range(20)], np.ones(20, bool))
    assert "none is claimed" in run(ALONE).out
    assert estimates().estimate.is_monotonic_increasing


def test_unlinked_groups_are_named_by_id_with_features_too(run):
    rng = np.random.default_rng(0)
    pairs = np.vstack([random_pairs(30, 150, rng), 30 + random_pairs(20, 100, rng)])
    y = rng.normal(size=50)
    write_verdicts(pairs, y[pairs[:, 0]] > y[pairs[:, 1]])
    write("items.csv", id=item_ids(50), x=y + rng.normal(size=50))
    (warning,) = run(f"{ALONE} --items items.csv --method CR-linear").err.splitlines()
    assert re.search(r"2 disconnected groups \('t000', .*; 't030', ", warning)


@pytest.mark.parametrize(
    ("flags", "cure", "mended"),
    [
        ("--comparisons pairs.csv", "add --reverse", "--reverse"),
        (
            "--comparisons ranks.csv --rank-one highest",
            "change --rank-one to lowest",
            "--rank-one lowest",
        ),
    ],
)
def test_known_values_that_run_against_the_verdicts_name_a_cure_that_works(
    run, flags, cure, mended
):
    rng = np.random.default_rng(0)
    ids = item_ids(40)
    pairs = random_pairs(40, 300, rng)
    write_verdicts(pairs, pairs[:, 0] < pairs[:, 1])
    write("ranks.csv", judge="Ana", item=ids, rank=range(1, 41))
    write("known.csv", id=ids[::3], value=np.linspace(1, 99, 14))
    line = f"estimate {flags} --known known.csv --out out.csv"
    code, _, error = run(line)
    assert (code, Path("out.csv").exists()) == (1, False)
    assert cure in error
    assert run(f"{line} {mended}").code == 0
    assert np.corrcoef(estimates().estimate, range(40))[0, 1] > 0.95


def test_a_judge_who_slips_far_more_than_the_others_is_not_called_careful(run):
    rng = np.random.default_rng(0)
    names = np.repeat(["ann", "bo", "cy", "sloppy"], 200)
    pairs = random_pairs(20, 800, rng)
    slips = (names == "sloppy") & (rng.random(800) < 0.18)
    write_verdicts(pairs, (pairs[:, 0] > pairs[:, 1]) != slips, judge=names)
    summary = run(ALONE).out
    assert "3 careful" in summary
    assert "1 careless: 'sloppy'" in summary


def test_known_values_mend_the_intervals_of_judges_who_share_their_errors(run):
    rng = np.random.default_rng(0)
    y = rng.normal(size=300)
    pairs = random_pairs(300, 3000, rng)
    consensus = 0.6 * y + 0.8 * rng.normal(size=300)
    write_verdicts(pairs, consensus[pairs[:, 0]] > consensus[pairs[:, 1]])
    write("sample.csv", value=np.sort(y))
    write("known.csv", id=item_ids(30), value=y[:30])

    def fitted(flags):
        summary = run(f"{ALONE} --marginal sample.csv {flags}").out
        out = estimates()
        is_covered = (out.lower <= y) & (y <= out.upper)
        return summary, out, is_covered[30:].mean()

    summary, out, coverage = fitted("")
    assert "not measured" in summary
    assert "measure about 30 items" in summary
    assert coverage < 0.6
    width = float(re.search(r"interval is ([\d.]+) wide", summary)[1])
    assert width == pytest.approx((out.upper - out.lower).median(), rel=0.01)

    summary, _, _ = fitted("--validity 0.6")
    assert "measure about" not in summary

    summary, out, coverage = fitted("--known known.csv")
    low, high = map(float, re.search(r"90% interval: ([\d.-]+) to ([\d.]+)\)", summary).groups())
    assert low < 0.6 < high
    assert 0.85 <= coverage <= 0.96
    assert list(out.estimate[:30]) == pytest.approx(y[:30])
