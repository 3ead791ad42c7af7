"""The answers to --below, --with-ranks and --by."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, rankdata

from uncoupled.estimators.ranking.priors import GROUP_SHARE, quantiles

ASK = "estimate --items items.csv --comparisons pairs.csv --marginal sample.csv --out out.csv"
VILLAGES = f"{ASK} --method CR-linear --validity 1 --drop village"
GROUPS = "--by village --groups-out groups.csv"


def read(path="out.csv"):
    return pd.read_csv(path, index_col=0)


def write_villages(seed, n_villages=12, size=15, linked=True, village_share=0.23):
    """Write households whose judges share no errors, and return them with their targets.

    Unless `linked`, they are compared only within a village. The villages' own levels make up
    `village_share` of the target's variance.
    """
    rng = np.random.default_rng(seed)
    n = n_villages * size
    village = np.repeat(np.arange(n_villages), size)
    x = rng.normal(size=n)
    levels = rng.normal(size=n_villages)[village]
    within = 0.684 * x + 0.729 * rng.normal(size=n)
    y = np.sqrt(village_share) * levels + np.sqrt(1 - village_share) * within
    block = n if linked else size  # Both items of a pair are in one block of rows.
    first = rng.integers(n, size=4 * n)
    second = first // block * block + (first + rng.integers(1, block, 4 * n)) % block
    first_wins = y[first] - y[second] > rng.normal(0, 0.5, 4 * n)
    pairs = np.where(first_wins, [first, second], [second, first])
    items = pd.DataFrame({"x": x, "village": np.char.mod("V%02d", village)}).rename_axis("id")
    items.to_csv("items.csv")
    pd.DataFrame(pairs.T, columns=["winner", "loser"]).to_csv("pairs.csv", index=False)
    pd.DataFrame({"y": norm.ppf(np.linspace(0, 1, 2003)[1:-1])}).to_csv("sample.csv", index=False)
    return items.assign(y=y)


def share_in(summary):
    """The share under the line, and its lower and upper bounds."""
    found = re.search(r"([\d.]+)% of the items lie under.*: (.*)% to (.*)%", summary)
    return [float(percent) / 100 for percent in found.groups()]


def test_the_answers_agree_with_each_other_and_with_the_truth(run):
    truth = write_villages(0)
    line = norm.ppf(0.2).round(2)
    run(f"{VILLAGES} --groups village")
    plain = read()
    code, summary, _ = run(f"{VILLAGES} --below {line} --with-ranks {GROUPS} --plot plot.svg")
    out = read()
    groups = read("groups.csv")
    assert code == 0
    assert list(out.columns[3:]) == ["p_below", "rank", "rank_lower", "rank_upper"]
    pd.testing.assert_frame_equal(out[plain.columns], plain)

    share, low, high = share_in(summary)
    assert share == pytest.approx(out.p_below.mean(), abs=0.001)
    assert low < share < high
    assert share == pytest.approx(0.2, abs=0.03)
    assert out.p_below[out.upper < line].min() > 0.92
    assert out.p_below[out.lower > line].max() < 0.08
    assert list(out["rank"]) == list(rankdata(-out.estimate))

    expected = out.groupby(truth.village)[["estimate", "p_below"]].mean()
    assert list(groups.columns[:4]) == ["items", "estimate", "lower", "upper"]
    assert list(groups.columns[4:]) == ["share_below", "share_lower", "share_upper"]
    assert list(groups.index) == list(expected.index)
    assert set(groups["items"]) == {15}
    assert groups[["estimate", "share_below"]].to_numpy() == pytest.approx(expected.to_numpy())
    plot = Path("plot.svg").read_text("utf-8")
    assert all(text in plot for text in (f"% under {line}", "Ranks with", "V07"))


@pytest.mark.slow
def test_several_lines_give_grades_and_the_seed_fixes_them(run):
    truth = write_villages(0)
    line = f"{VILLAGES} --below 0.5 -1 0.5 {GROUPS}"
    run(line)
    out = read()
    assert list(out.columns[3:]) == ["p_below_-1", "p_below_0.5", "grade", "p_grade"]
    assert list(read("groups.csv").columns[4::3]) == ["share_below_-1", "share_below_0.5"]
    names = np.array(["under -1", "from -1 to under 0.5", "from 0.5"])
    grades = names[np.digitize(truth.y, [-1, 0.5])]
    assert np.mean(out.grade == grades) == pytest.approx(out.p_grade.mean(), abs=0.07)
    assert run(line).code == 0
    pd.testing.assert_frame_equal(read(), out)


def test_with_predict_the_answers_are_about_the_new_rows(run):
    write_villages(0)
    Path("new.csv").write_text("id,x,region\na,1.5,North\nb,1.5,north\nc,-1.5,=1\nd,0,\n")
    questions = "--below 0 --with-ranks --by region --groups-out g.csv"
    assert run(f"{VILLAGES} --predict new.csv {questions}").code == 0
    out = read()
    assert list(out.p_below) == pytest.approx(norm.cdf(-0.6 * read("new.csv").x / 0.8), abs=0.1)
    assert list(out["rank"]) == [1, 1, 4, 3]
    assert read("g.csv")["items"].to_dict() == {"North": 2, "'=1": 1, "(empty)": 1}


@pytest.mark.parametrize("marginal", ["", "--marginal sample.csv"])
def test_a_certain_order_gives_certain_ranks_though_the_values_stay_open(run, marginal):
    pairs = pd.DataFrame(combinations(range(5), 2), columns=["a", "b"])
    pairs["wins_a"] = np.round(5000 * norm.cdf((pairs.b - pairs.a) / 2)).astype(int)
    pairs["wins_b"] = 5000 - pairs.wins_a
    pairs.to_csv("pairs.csv", index=False)
    Path("sample.csv").write_text("y\n5\n25\n50\n70\n95\n")
    run(f"estimate --comparisons pairs.csv {marginal} --validity 1 --with-ranks --out out.csv")
    out = read()
    assert list(out.rank_lower) == list(out.rank_upper) == [1, 2, 3, 4, 5]
    assert (out.upper - out.lower).median() > 30


@pytest.mark.slow
@pytest.mark.parametrize("linked", [True, False])
def test_intervals_for_ranks_and_groups_hold_the_truth(run, linked):
    """The marginal is a census, or the intervals would also allow for its being off.

    Without links, nothing shows how much villages differ. The intervals can then be right only on
    average over studies, so the villages' share of the variance runs through its prior.
    """
    ranks = []
    means = []
    for seed, share in enumerate(GROUP_SHARE.ppf(quantiles(10)), start=100):
        truth = write_villages(seed, n_villages=30, size=12, linked=linked, village_share=share)
        truth.y.sort_values().to_csv("sample.csv", index=False)
        run(f"{VILLAGES} --census --with-ranks {GROUPS}")
        out = read()
        groups = read("groups.csv")
        ranks += list(truth.y.rank(ascending=False).between(out.rank_lower, out.rank_upper))
        means += list(truth.groupby("village").y.mean().between(groups.lower, groups.upper))
    print(f"ranks {np.mean(ranks):.3f}, groups' means {np.mean(means):.3f}")
    assert np.mean(ranks) >= 0.85
    assert 0.85 <= np.mean(means) <= 0.96


def test_a_column_of_groups_is_no_feature_unless_new_items_need_it(run):
    write_villages(0)
    line = f"{ASK} --method CR-linear"
    summary = run(f"{line} --groups Village").out
    declared = read()
    assert "12 groups, as declared" in summary
    assert "is not a feature" in summary
    assert "categorical features" not in summary

    run(f"{line} {GROUPS}")
    pd.testing.assert_frame_equal(read(), declared)
    for flags in ("--predict items.csv", "--save-model model.json", "--categorical village"):
        assert "categorical features: 'village'" in run(f"{line} --groups village {flags}").out


def test_declared_groups_bring_linked_villages_nearer_to_their_means(run):
    truth = write_villages(0, n_villages=40)
    pd.read_csv("pairs.csv")[:600].to_csv("pairs.csv", index=False)
    errors = []
    for flags in ("", "--groups village"):
        run(f"{VILLAGES} {flags}")
        village_errors = (read().estimate - truth.y).groupby(truth.village).mean()
        errors.append(np.mean(village_errors**2))
    undeclared, declared = errors
    assert declared < 0.8 * undeclared


def test_without_out_only_the_large_groups_are_described(run):
    write_villages(0)
    items = read("items.csv")
    items.loc[:3, "village"] = "Hamlet"
    items.loc[4:8, "village"] = "Five"
    items.to_csv("items.csv")
    before = set(Path().iterdir())
    line = f"{VILLAGES.replace('--out out.csv', '')} --below 0 {GROUPS}"
    assert "left blank" in run(line).out
    groups = read("groups.csv")
    assert set(Path().iterdir()) - before == {Path("groups.csv")}
    assert groups.loc["Hamlet", "items"] == 4
    assert groups.loc["Hamlet", "estimate":].isna().all()
    assert groups.drop("Hamlet").notna().all(axis=None)

    run(f"{line} --out out.csv")
    assert read("groups.csv").notna().all(axis=None)


@pytest.mark.parametrize("flag", ["--with-ranks", "--plot plot.png"])
def test_what_shows_single_items_needs_out(run, flag):
    write_villages(0)
    code, _, error = run(f"{VILLAGES.replace('--out out.csv', '')} {flag}")
    assert code == 1
    assert "needs --out" in error


def households(real_file):
    table = pd.read_csv(real_file("surveys/alatas.csv"), dtype={"hhid": str}, index_col="hhid")
    features = pd.read_csv(real_file("surveys/variables.csv")).dropna(subset="Order").Name
    items = table[[name for name in features if name in table]].assign(village=table.ea)
    columns = "--judge hhid_ranker --item hhid_ranked --rank rank --rank-one lowest --drop village"
    comparisons = f"{real_file('surveys/hh_rankings.csv')} {columns} {GROUPS}"
    return items, np.log(table.consumption), comparisons


def maths(real_file):
    table = pd.read_csv(real_file("surveys/ESM2015_achievement.csv"), index_col="individual")
    return table[["predictedgrade"]], table.Mark, real_file("surveys/ESM2015_ALL.csv")


@pytest.mark.slow
@pytest.mark.parametrize(("survey", "n_known"), [(households, 30), (maths, 0), (maths, 30)])
def test_real_surveys_give_the_share_under_a_line(run, real_file, survey, n_known):
    items, y, comparisons = survey(real_file)
    items.rename_axis("id").to_csv("items.csv")
    y.sort_values().to_csv("sample.csv", index=False)
    known = y.sample(n_known, random_state=100).rename_axis("id").rename("value")
    known.to_csv("known.csv")
    line = y.quantile(0.3)
    under = y < line
    command = f"{ASK.replace('pairs.csv', str(comparisons))} --below {line}"
    if n_known:
        command += " --known known.csv"
    share, _, _ = share_in(run(command).out)
    assert share == pytest.approx(under.mean(), abs=0.03)
    if n_known:
        chances = read().p_below.set_axis(y.index)
        errors = chances - under
        fifths = pd.qcut(chances.drop(known.index).rank(method="first"), 5)
        assert errors.groupby(fifths).mean().abs().max() <= 0.1
    if survey is households:
        groups = read("groups.csv").sort_index()
        assert y.groupby(items.village).mean().between(groups.lower, groups.upper).mean() >= 0.8
