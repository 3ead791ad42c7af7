"""One set of verdicts, written in every layout, split over files and shuffled, has one order."""

import random
import re
from collections import Counter, defaultdict, namedtuple
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

TREES = ["oak", "fir", "elm", "ash"]  # The tallest first.
HIGH = "--rank-one highest"
Verdict = namedtuple("Verdict", "number left right left_won winner loser")


def verdicts(rng):
    """Each pair meets eight times, always on the same sides, and the smaller tree wins once."""
    found = []
    for taller, smaller in combinations(TREES, 2):
        left, right = rng.sample([taller, smaller], 2)
        for winner, loser in [(taller, smaller)] * 7 + [(smaller, taller)]:
            found.append(Verdict(len(found), left, right, winner == left, winner, loser))
    rng.shuffle(found)
    return found


def a_row_each(header, row):
    return lambda some: [header, *map(row, some)]


def counts(some):
    wins = Counter((v.winner, v.loser) for v in some)
    pairs = dict.fromkeys((v.left, v.right) for v in some)
    return ["a,b,wins_a,wins_b", *(f"{a},{b},{wins[a, b]},{wins[b, a]}" for a, b in pairs)]


def matrix(some):
    wins = Counter((v.winner, v.loser) for v in some)
    rows = [",".join([a, *(str(wins[a, b]) for b in TREES)]) for a in TREES]
    return [",".join(["", *TREES]), *rows]


def ranks(verdict, first="1", second="2"):
    return [{verdict.winner: first, verdict.loser: second}.get(tree, "") for tree in TREES]


def column_for_each_judge(some):
    rows = zip(TREES, *map(ranks, some), strict=True)
    return [",".join(["item", *(f"j{v.number}" for v in some)]), *map(",".join, rows)]


def nested(some):
    return [
        f'{{"pair": ["{v.left}", "{v.right}"], "votes": [{{"for": "{v.winner}"}}]}}' for v in some
    ]


LAYOUTS = {
    "winner and loser": (a_row_each("winner,loser", lambda v: f"{v.winner},{v.loser}"), ""),
    "sheet": (a_row_each("left,right,winner", lambda v: f"{v.left},{v.right},{v.winner}"), ""),
    "codes": (
        a_row_each("i,j,outcome", lambda v: f"{v.left},{v.right},{v.left_won:d}"),
        "--outcome-codes 1 0",
    ),
    "grades": (
        a_row_each("a,b,outcome", lambda v: f"{v.left},{v.right},{1 if v.left_won else 4}"),
        "--grades 1 5",
    ),
    "a column for each winner": (
        a_row_each(
            "a,b,winner_a,winner_b", lambda v: f"{v.left},{v.right},{v.left_won},{not v.left_won}"
        ),
        "",
    ),
    "scores": (
        a_row_each("a,b,score_a,score_b", lambda v: f"{v.left},{v.right},{2 * v.left_won},1"),
        "--winning-score higher",
    ),
    "counts": (counts, ""),
    "matrix": (matrix, "--matrix-winner row"),
    "a row for each rank": (
        a_row_each("judge,item,rank", lambda v: f"{v.number},{v.loser},2\n{v.number},{v.winner},1"),
        HIGH,
    ),
    "ordinals": (a_row_each(",".join(TREES), lambda v: ",".join(ranks(v, "1st", "2nd"))), HIGH),
    "a column for each judge": (column_for_each_judge, HIGH),
    "a list": (a_row_each("order", lambda v: f"{v.winner} > {v.loser}"), HIGH),
    "places": (a_row_each("1st,2nd", lambda v: f"{v.winner},{v.loser}"), f"{HIGH} --order 1st 2nd"),
    "best and worst": (a_row_each("best,worst", lambda v: f"{v.winner},{v.loser}"), ""),
    "marks": (
        a_row_each(
            "set,item,best,worst", lambda v: f"{v.number},{v.winner},1,0\n{v.number},{v.loser},0,1"
        ),
        "",
    ),
    "nested": (nested, "--left pair[0] --right pair[1] --outcome votes[].for"),
}
SPLITS = {
    "none": lambda v: 0,
    "in turn": lambda v: v.number % 3,
    "by pair": lambda v: (v.left, v.right),
    "by winner": lambda v: v.winner,
    "by side": lambda v: v.left_won,
}


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_order_is_always_the_same(run, layout, split):
    lines_of, flags = LAYOUTS[layout]
    parts = defaultdict(list)
    for verdict in verdicts(random.Random(layout + split)):
        parts[SPLITS[split](verdict)].append(verdict)
    for k, part in enumerate(parts.values()):
        Path(str(k)).write_text("\n".join(lines_of(part)))
    files = " ".join(map(str, range(len(parts))))

    code, summary, error = run(f"estimate --comparisons {files} {flags} --out out.csv")
    assert code == 0, error
    assert sum(int(count) for count in re.findall(r"(\d+) used,", summary)) == 48
    estimates = pd.read_csv("out.csv").sort_values("estimate", ascending=False)
    assert list(estimates.id) == TREES
