"""Every command that a refusal offers is run, and the one for the file's meaning must be right."""

import json
import re
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

from uncoupled import read_comparisons
from uncoupled.files.errors import InputError

TREES = ["oak", "fir", "elm"]  # The tallest first.
PAIRS = list(combinations(TREES, 2)) * 4
ORDER = ",".join(TREES)
HIGH = "--rank-one highest"


def table(header, *rows, times=1):
    return "\n".join([header, *rows * times])


def verdicts(header, *rows):
    """Each of `rows` for each pair, with {0} for the taller tree, {1} the other, {2} a number."""
    return table(header, *(row.format(*pair, k) for k, pair in enumerate(PAIRS) for row in rows))


def row_for_each_rank(header, row):
    ranked = [(judge, tree, k) for judge in range(4) for k, tree in enumerate(TREES, 1)]
    return table(header, *(row.format(*cells, n) for n, cells in enumerate(ranked)))


def offers(run, command):
    """Each condition that the refusal states, with its command."""
    code, _, error = run(command)
    assert code == 1
    return dict(re.findall(r"^(If .*), run:\n  uncoupled (.*)$", error, re.MULTILINE))


def follow(run, command, meaning):
    """Run the one command whose condition has these words. The others must not be refused."""
    offered = offers(run, command)
    (right,) = (condition for condition in offered if re.search(meaning, condition))
    others = [condition for condition in offered if condition != right]
    for condition in [*others, right]:  # The right one runs last, and leaves its output.
        code, summary, error = run(offered[condition])
        assert code == 0, error
    return summary


TEXTS = [
    json.dumps({"chosen": f"a{k}", "rejected": f"b{k}", "chosen_by": high, "rejected_by": low})
    for k, (high, low) in enumerate(PAIRS)
]
COMPARISONS = {
    "rank one": (table("order", "elm > fir > oak", times=4), "", "smallest"),
    "score": (verdicts("a,b,score_a,score_b", "{0},{1},1,2"), "", "lower score"),
    "matrix": (table(",oak,fir,elm", "oak,0,4,4", "fir,0,0,4", "elm,0,0,0"), "", "its row over"),
    "codes": (verdicts("i,j,outcome", "{0},{1},2", "{1},{0},1"), "", "'2' means 'i'"),
    "keys": (verdicts("a,b,choice", "{0},{1},f", "{1},{0},j"), "", "'f' means 'a'"),
    "unranked": (table("oak,fir,elm", "1,2,0", "0,1,2", times=4), HIGH, "not ranked"),
    "missing": (
        verdicts("a,b,score_a,score_b", "{0},{1},2,1", "{0},{1},-99,1", "{0},{1},-99,2"),
        "--winning-score higher",
        "If it is one",
    ),
    "places": (
        table("page,It's [Rank 2],It's [Rank 1],It's [Rank 3]", "1,fir,oak,elm", times=4),
        "",
        "came first.*largest",
    ),
    "places as ranks": (
        table("Q [Rank 1],Q [Rank 2],Q [Rank 3]", "oak,fir,elm", times=4),
        f"{HIGH} --ranks=Q*",
        "came first",
    ),
    "ordinals as places": (
        table("Q [elm],Q [fir],Q [oak]", "3rd,2nd,1st", times=4),
        f"--order Q* {HIGH}",
        "headed by an item",
    ),
    "places in another language": (table("1. Wahl,2. Wahl,3. Wahl", ORDER, times=4), HIGH, "first"),
    "places by any word": (table("Keuze 2,Keuze 1,Keuze 3", "fir,oak,elm", times=4), HIGH, "first"),
    "a pattern that fits more": (
        table("Q [Rank 1],Q [Rank 2],Q [Rank 3],Q time", f"{ORDER},12.5", times=4),
        f"--order Q* {HIGH}",
        "came first",
    ),
    "a last place with no number": (
        table("Q [Rank 1],Q [Rank 2],Q [Last]", ORDER, times=4),
        f"--order Q* {HIGH}",
        "are places, in that order",
    ),
    "labelled places": (
        table("Rank 1 (best),Rank 2,Rank 3 - worst", ORDER, times=4),
        HIGH,
        "first",
    ),
    "numbered judges": (
        table("tree,rank1,rank2,rank3,rank4", "elm,3,3,3,3", "oak,1,1,1,1", "fir,2,2,2,2"),
        HIGH,
        "ranks the items in 'tree'",
    ),
    "an age among ranks": (table("age,elm,fir,oak", "40,3,2,1", times=4), HIGH, "ranks of 'elm'"),
    "rankers": (
        row_for_each_rank("hhea,hhid_ranker,hhid_ranked,rank", "1,{0},{1},{2}"),
        "",
        "'hhid_ranker' gives each 'hhid_ranked'.*largest",
    ),
    "no judge": (row_for_each_rank("day,who,item,rank", "1,{0},{1},{2}"), HIGH, "'who' gives"),
    "rejected": (
        verdicts("state,winner,loser", "Approved,{0},{1}", "Rejected,{1},{0}", "Timed out,{1},{0}"),
        "",
        "should not count",
    ),
    "rejected with a reason": (
        verdicts("qc,winner,loser", "ok,{0},{1}", "Rejected: too fast,{1},{0}", "fail,{1},{0}"),
        "",
        "should not count",
    ),
    "cancelled": (
        verdicts("was_cancelled,winner,loser,q", "no,{0},{1},a", "yes,{1},{0},a", "no,{1},{0},b"),
        "--where q=a",
        "should not count",
    ),
    "texts": ("\n".join(TEXTS), "", "'chosen_by'"),
    "JSON in a cell": (
        verdicts("left,right,answer", '{0},{1},"[{{""side"": ""left""}}]"'),
        "--outcome answer",
        "side",
    ),
}


@pytest.mark.parametrize("kind", COMPARISONS)
def test_the_command_for_comparisons_gives_their_order(run, kind):
    content, flags, meaning = COMPARISONS[kind]
    Path("my votes.csv").write_text(content)
    follow(run, f"estimate --comparisons 'my votes.csv' {flags} --out out.csv", meaning)
    assert list(pd.read_csv("out.csv").sort_values("estimate").id) == TREES[::-1]


@pytest.mark.parametrize("kind", ["rank one", "codes", "places", "rankers", "rejected", "texts"])
def test_the_keywords_that_python_is_offered_work_too(tmp_path, kind):
    content, _, meaning = COMPARISONS[kind]
    path = tmp_path / "votes.csv"
    path.write_text(content)
    with pytest.raises(InputError) as refusal:
        read_comparisons(path)
    keywords = re.search(rf"{meaning}.*?, use (.*?)\.(?: If|$)", str(refusal.value))[1]
    found = read_comparisons(path, **eval(f"dict({keywords})"))
    assert set(map(tuple, found.ids[found.pairs])) == set(PAIRS)


@pytest.mark.parametrize(
    "header", ["#{0}", "{0}. Wahl", "rank_{0}_item", "Q1[{0}]. Size [Rank {0}]"]
)
def test_the_command_for_numbered_items_under_places_gives_their_order(run, header):
    Path("c.csv").write_text(table(",".join(map(header.format, "123")), "2,3,1", times=4))
    offered = offers(run, f"estimate --comparisons c.csv {HIGH} --out out.csv")
    assert run(offered[f"If {header.format(1)!r} holds the item that came first"]).code == 0
    assert list(pd.read_csv("out.csv").sort_values("estimate").id) == [1, 3, 2]


def test_shares_that_fall_are_not_offered_as_percentiles(run):
    Path("c.csv").write_text(verdicts("winner,loser", "{0},{1}"))
    Path("m.csv").write_text(table("percentile,value", "p0p50,0.2", "p50p90,0.5", "p90p100,0.3"))
    code, _, error = run("estimate --comparisons c.csv --marginal m.csv --out out.csv")
    assert code == 1
    assert "shares of a total" in error
    assert "run:" not in error


def test_the_command_for_row_numbers_finds_the_items(run):
    Path("c.csv").write_text(row_for_each_rank("id,judge,tree,rank", "{3},{0},{1},{2}"))
    follow(run, f"estimate --comparisons c.csv {HIGH} --out out.csv", "each 'tree'")
    assert list(pd.read_csv("out.csv").sort_values("estimate").id) == TREES[::-1]


def test_the_command_for_a_judge_in_each_file_lists_them(run):
    Path("Ana").write_text(verdicts("winner,loser", "{0},{1}"))
    Path("Ben").write_text(verdicts("loser,winner", "{1},{0}"))
    follow(run, "estimate --comparisons Ana Ben --out out.csv --judges-out j.csv", "each file")
    assert list(pd.read_csv("j.csv").judge) == ["Ana", "Ben"]


@pytest.mark.parametrize(
    ("content", "flags", "meaning", "median"),
    [
        (table("y", "10", "20", "30", "-99", "-99"), "", "If it is one", "20"),
        (table("id;y", "a;1.100", "b;1.200", "c;1.300"), "", "1100", "1,200"),
        (table("band;n", "1.100-1.200;5", "1.200-1.300;5"), "", "','", "1,200"),
        (table("y,age,weight", "1,9,1", "2,9,1", "3,9,9"), "--sample y", "'weight' does", "3"),
        (table("from,to,n", "0,20,1", "20,40,1", "40,100,4"), "", "target itself", "55"),
        (table("percentile,share", "10,.1", "50,.2", "90,.5"), "", "own values", "0.2"),
    ],
)
def test_the_command_for_a_marginal_gives_its_median(run, content, flags, meaning, median):
    Path("c.csv").write_text(verdicts("winner,loser", "{0},{1}"))
    Path("m.csv").write_text(content)
    command = f"estimate --comparisons c.csv --marginal m.csv {flags} --out out.csv"
    assert f"median {median};" in follow(run, command, meaning)
