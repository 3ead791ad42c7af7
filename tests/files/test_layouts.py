from itertools import combinations

import numpy as np
import pytest

from uncoupled.files.errors import InputError
from uncoupled.files.items import read_items
from uncoupled.files.layouts import Flags, read_verdicts
from uncoupled.files.matching import combine, compared_ids, usable_pairs


def verdicts(table, items=None, **flags):
    """Such as "x>y y=z*2"."""
    file = read_verdicts(table, Flags(**flags))
    index = items.index if items else compared_ids([file])
    ids = index.to_numpy()
    found = combine([file], [usable_pairs(file, index, items)])
    return " ".join(
        f"{first}{'=' if tie else '>'}{second}" + ("" if weight == 1 else f"*{weight:g}")
        for (first, second), tie, weight in zip(
            ids[found.pairs], found.ties, found.weights, strict=True
        )
    )


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ("loser,winner\n07,7\n", {}, "7>07"),
        ("Chosen,Not Chosen,Weight\nx,y,2.5\n", {}, "x>y*2.5"),
        ("winner_id,loser_id,tie\nx,y,no\ny,z,TRUE\n", {}, "x>y y=z"),
        ("winner,loser\nNA,null\n", {}, "NA>null"),
        ("worker,left,right,label\nw,x,y,y\nw,x,z,x\nw,y,z,tie\n", {}, "y>x x>z y=z"),
        ("left,right,label\n1,2,2\n0,1,0\n", {}, "2>1 0>1"),
        ("left,right,winner\nx,y,Left\nx,z,right\ny,z,equal\n", {}, "x>y z>x y=z"),
        ("left,right,winner\nx,y,left\n", {"left": "right", "right": "left"}, "x>y"),
        ("model_a,model_b,winner\nx,y,model_b\nx,z,A\n", {}, "y>x x>z"),
        (
            "i,j,outcome\nx,y,+1\nx,z,-1.0\ny,z,0\n",
            {"outcome_codes": ["1", "-1", "0"]},
            "x>y z>x y=z",
        ),
        ("i,j,outcome\nx,y,1\nx,z,0\n", {"outcome_codes": ["0", "1"]}, "y>x x>z"),
        ("a,b,wins of a,wins of b,ties\nx,y,3,1,0\ny,z,0,0,2\n", {}, "x>y*3 y>x y=z*2"),
        ("player1,player2,win1,win2\nx,y,0,2\n", {}, "y>x*2"),
        ("p,q,m,n\nx,y,0,2\n", {"left": "p", "right": "q", "wins": ["m", "n"]}, "y>x*2"),
        ("rich,poor\nx,y\n", {"winner": "Rich", "loser": "poor"}, "x>y"),
        ("winner,loser\nx,y\n", {"winner": "loser", "loser": "winner"}, "y>x"),
        ("judge,item,rank\nj,x,2\nj,y,1\nk,x,1\nk,z,1\n", {"rank_one": "highest"}, "y>x x=z"),
        ("judge,item,rank\nj,x,2\nj,y,1\n", {"rank_one": "lowest"}, "x>y"),
        (
            "town,who,item,rank\nt,j,x,1\nt,j,y,2\nu,j,x,2\nu,j,y,1\n",
            {"judge": ["town", "who"], "rank_one": "highest"},
            "x>y y>x",
        ),
    ],
)
def test_layouts(table, content, flags, expected):
    assert verdicts(table(content), **flags) == expected


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("a,b\nx,y\n", {}, "does not show which item is the larger"),
        ("i,j,outcome\nx,y,1\ny,z,-1\n", {}, "which direction wins.*--outcome-codes"),
        ("i,j,outcome\n0,1,1\n1,2,1\n", {}, "which direction wins"),
        ("left,right,label\n5,6,0\n6,7,1\n", {}, "which direction wins"),
        ("a,b,winner\nb,a,a\n", {}, "which direction wins"),
        (
            "i,j,outcome\nx,y,1\ny,z,0\n",
            {"outcome_codes": ["1", "-1"]},
            "line 3.*'0' is not one of",
        ),
        ("i,j,outcome\nx,y,1\n", {"outcome_codes": ["1", "1.0"]}, "different values"),
        ("left,right,winner\nx,y,left\nx,y,lfet\n", {}, "line 3.*'lfet'"),
        ("left,right,label\nx,y,x\nx,y,z\n", {}, "line 3.*'z'"),
        ("judge,item,rank\nj,x,1\nj,y,2\n", {}, "--rank-one"),
        ("who,item,rank\nj,x,1\nk,y,2\n", {"rank_one": "lowest"}, "--judge"),
        (
            "judge,item,rank\nj,x,1\nj,x,2\n",
            {"rank_one": "lowest"},
            "line 3.*twice.*--ranked-within",
        ),
        ("winner,loser,weight\nx,y,-1\n", {}, "line 2.*not a count"),
        ("winner,loser\nx,x\n", {}, "no usable comparison: 1 self-pair"),
        ("winner,loser\nx,y\n", {"winner": "winner", "loser": "Winner"}, "two parts"),
        ("winner,loser\nx,y\n", {"winner": "winner", "rank_one": "lowest"}, "different layouts"),
    ],
)
def test_nothing_is_guessed(table, content, flags, message):
    with pytest.raises(InputError, match=message):
        verdicts(table(content), **flags)


def test_all_that_is_left_out_is_counted(table, notes):
    items = read_items(table("id\n007\nAnn\nBob\n", "items.csv"))
    rows = ["ann,Bob,left", "Bob,Bob,tie", "7,Ann,left", "Zed,Ann,right", ",Ann,left", "Ann,Bob,"]
    read = table("\n".join(["left,right,winner", *rows]))
    assert verdicts(read, items) == "Ann>Bob"
    for part in (
        "1 row with no outcome, first at line 7",
        "'ann' to 'Ann'",
        "1 comparison with an empty id, first at line 6",
        "2 comparisons with 2 unknown ids ('7', 'Zed')",
        "leading zeros",
        "1 self-pair (an item against itself), first at line 3",
    ):
        assert part in notes()


@pytest.mark.parametrize(("one", "other"), [("Ann", "ANN"), ("12", "12.0"), ("007", "7")])
def test_without_items_lookalike_ids_stay_apart_with_a_warning(table, notes, one, other):
    read = table(f"winner,loser\n{one},{other}\n")
    assert verdicts(read) == f"{one}>{other}"
    assert "count as different items" in notes()


@pytest.mark.parametrize("seed", range(5))
def test_rankings_expand_like_a_plain_loop(table, seed):
    rng = np.random.default_rng(seed)
    rows = [
        (judge, item, rng.integers(1, 5))
        for judge in range(6)
        for item in rng.permutation(9)[: judge + 1]
    ]
    expected = [
        (a, b) if r < s else (b, a)
        for (j, a, r), (k, b, s) in combinations(rows, 2)
        if j == k and r != s
    ]
    lines = [",".join(map(str, row)) for row in rng.permutation(rows)]
    found = verdicts(table("\n".join(["judge,item,rank", *lines])), rank_one="highest").split()
    assert len(found) == 35
    assert sorted(verdict for verdict in found if ">" in verdict) == sorted(
        f"{a}>{b}" for a, b in expected
    )


def test_a_long_ranking_gives_a_bounded_number_of_pairs_for_each_item(table):
    read = table("item,rank\n" + "".join(f"{k},{k}\n" for k in range(1, 501)))
    found = read_verdicts(read, Flags(rank_one="highest"))
    larger, smaller = found.ids.astype(int)[found.pairs.T]
    assert len(larger) == 32 * 500
    assert (larger < smaller).all()
    assert (smaller - larger == 1).sum() == 499
