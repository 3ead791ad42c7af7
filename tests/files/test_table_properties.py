"""Seeded random tables, saved in random ways."""

import csv
import io
import random
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

from uncoupled import read_comparisons
from uncoupled.files.distribution import read_marginal
from uncoupled.files.errors import InputError
from uncoupled.files.features import Features
from uncoupled.files.items import read_items
from uncoupled.files.tables.formats import splitting

N_DAMAGED = 30
N_CHANGED = 20
WORDS = [
    "north",
    "São Paulo",
    "a,b",
    "c;d",
    'say "hi"',
    "two\nlines",
    "=1+1",
    "NA",
    "x|y",
    "O'Neil",
]


def saved(rows, rng):
    separator = rng.choice(",;\t|")
    decimal_comma = rng.random() < 0.4
    thousands = rng.choice(["", ","])

    def written(cell):
        if isinstance(cell, float):
            cell = rng.choice(["", "NA", "?"]) if np.isnan(cell) else f"{cell:{thousands}.2f}"
            cell = cell.translate(str.maketrans(".,", ",.")) if decimal_comma else cell
        return " " * rng.randrange(2) + cell + " " * rng.randrange(2)

    text = io.StringIO()
    ending = rng.choice(["\n", "\r\n"])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows(rng.choice([[], [["A title"]], [["A title", "", ""], []]]))
    writer.writerow([rng.choice([str.upper, str.title, str])(name) for name in rows[0]])
    for row in rows[1:]:
        writer.writerows([map(written, row), *rng.choice([[]] * 6 + [[[]], [[""] * len(row)]])])
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("large", [False, True])
def test_any_way_of_saving_reads_back(table, monkeypatch, large):
    monkeypatch.setattr(splitting, "LARGE_BYTES", 0 if large else 2**30)
    for seed in range(40):
        rng = random.Random(seed)
        n = rng.choice([2, 5, 20, 230])
        columns = {
            "id": [f"{row:04d}" for row in range(n)],
            "amount": [
                round(rng.gauss(0, 5000), 2) if rng.random() < 0.8 else np.nan for _ in range(n)
            ],
            "word": rng.choices(WORDS, k=n),
        }
        names = rng.sample(list(columns), 3)
        read = table(saved([names, *zip(*map(columns.get, names), strict=True)], rng))
        assert list(read.text("id")) == columns["id"], seed
        assert list(read.text("word")) == columns["word"], seed
        assert_allclose(read.numbers("amount"), columns["amount"], rtol=1e-14, err_msg=str(seed))


def use_items(table):
    return Features(read_items(table)).X


def use_comparisons(table):
    return read_comparisons(table.name).weights


def use_rankings(table):
    return read_comparisons(table.name, rank_one="lowest").weights


def use_marginal(table):
    return read_marginal(table)[0].ppf([0.01, 0.5, 0.99])


@pytest.mark.parametrize(
    ("use", "content"),
    [
        (use_items, "id,x,kind,day\na,1.5,u,2024-01-02\nb,,u,2024-02-03\nc,3,v,2024-03-04\n"),
        (use_comparisons, "left,right,winner,weight\na,b,left,1\nb,c,tie,2\nc,a,right,1\n"),
        (use_comparisons, "a,b,wins_a,wins_b\nx,y,1,2\ny,z,0,1\n"),
        (use_rankings, "judge,item,rank\nj,a,1\nj,b,2\nk,a,1\nk,b,1\n"),
        (
            use_comparisons,
            (
                '{"winner": "a", "loser": "b", "weight": 2}\n{"winner": "b", "loser": "c",'
                ' "weight": 1}'
            ),
        ),
        (use_comparisons, "best,worst,option1,option2\na,d,b,c\nb,e,c,d\n"),
        (use_rankings, "judge,a,b,c\nj,1,2,3\nk,2,1,\n"),
        (use_rankings, 'judge,order\nj,"[1, 2, 3]"\nk,"[3, 1]"\n'),
        (use_marginal, "decile,y\n1,1\n5,2.5\n9,7\n"),
        (use_marginal, "lower,upper,count\n,5,1\n5,10,4\n10,,2\n"),
        (use_marginal, "bracket,count\nunder 5,1\n5-10,4\n10+,2\n"),
        (use_marginal, "percentile,value\n10,1\n50,2.5\n90,7\n"),
        (use_marginal, "y\n1\n2.5\n7\n"),
    ],
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(table, use, content):
    warnings.simplefilter("error", RuntimeWarning)
    pieces = [b"", b"\xff", b"\0", b"1e999", b"Total", *(bytes([c]) for c in b',;\t\n\r" -.0#:')]
    outcomes = []
    for seed in range(N_DAMAGED):
        rng = random.Random(seed)
        data = bytearray(content.encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 0, 1, 8])] = rng.choice(pieces)
        with suppress(InputError):
            outcomes.append(np.isfinite(use(table(bytes(data)))).all())
    assert all(outcomes)
    assert 0 < len(outcomes) < N_DAMAGED


TREES = ["oak", "elm", "ash", "yew", "fir"]
HIGH = {"rank_one": "highest"}


class GoodFile(NamedTuple):
    header: list
    rows: list
    flags: dict | None  # None for a marginal.
    optional: Sequence[int] = ()  # The columns in which a cell may be left empty.


def random_orders(rng):
    return [rng.sample(TREES, 5) for _ in range(12)]


def winners(rng):
    rows = [order[:2] for order in random_orders(rng)]
    return GoodFile(["Q1", "Q2"], rows, {"winner": "Q1", "loser": "Q2"})


def sheet(rng):
    rows = [[left, right, rng.choice([left, right])] for left, right, *_ in random_orders(rng)]
    return GoodFile(["left", "right", "winner"], rows, {}, optional=[2])


def scores(rng):
    rows = [[*order[:2], rng.randrange(5), rng.randrange(5)] for order in random_orders(rng)]
    header = ["a", "b", "score_a", "score_b"]
    return GoodFile(header, rows, {"winning_score": "higher"}, optional=[2, 3])


def long_ranks(rng):
    orders = random_orders(rng)
    rows = [[f"j{j}", tree, rank] for j in range(3) for rank, tree in enumerate(orders[j], 1)]
    return GoodFile(["judge", "item", "rank"], rows, HIGH, optional=[2])


def wide_ranks(rng):
    rows = [[order.index(tree) + 1 for tree in TREES] for order in random_orders(rng)]
    return GoodFile(TREES, rows, HIGH, optional=range(5))


def named_ranks(rng):
    return wide_ranks(rng)._replace(flags=HIGH | {"ranks": TREES})


def places(rng):
    header = ["top", "next", "last"]
    rows = [order[:3] for order in random_orders(rng)]
    return GoodFile(header, rows, HIGH | {"order": header}, optional=[2])


def best_and_worst(rng):
    rows = [[*order[:3], *rng.sample(order[:3], 2)] for order in random_orders(rng)]
    return GoodFile(["item1", "item2", "item3", "best", "worst"], rows, {}, optional=[3, 4])


def sample(rng):
    rows = [[rng.randrange(200, 900), rng.randint(1, 9)] for _ in range(12)]
    return GoodFile(["income", "weight"], rows, None, optional=[0])


def brackets(rng):
    rows = [[f"{k}0 to {k}9", rng.randint(20, 90)] for k in range(1, 6)]
    return GoodFile(["band", "people"], rows, None, optional=[1])


def percentiles(rng):
    rows = [[level, 10 * level + rng.randrange(9)] for level in (10, 25, 50, 75, 90)]
    return GoodFile(["percentile", "pay"], rows, None, optional=[1])


def extra_header_rows(kind, header, rng):
    keys = [f'{{"ImportId":"{name}"}}' for name in header]
    if kind in (wide_ranks, named_ranks):  # There, the second row names the items.
        captions = [f"Rank these - {name}" for name in header]
        return rng.choice([[captions], [captions, keys]])
    questions = [f"What is the {name}?" for name in header]
    captions = [f"The {name}" for name in header]
    return rng.choice([[questions], [questions, keys], [header], [captions]])


def with_a_spare_column(header, rows, rng):
    name = rng.choice(["note", "seconds", "batch", "row", "device"])
    position = rng.randint(0, len(header))
    cells = rng.choices(rng.choice([WORDS, [0.25, 3.7, 12.1], range(1, 6), [""]]), k=len(rows))
    return [
        [*row[:position], cell, *row[position:]]
        for cell, row in zip([name, *cells], [header, *rows], strict=True)
    ]


def missing_codes(kind):
    codes = ["NA", ".a", "#NULL!", "-99", "-9"]
    if kind in (long_ranks, wide_ranks, named_ranks):
        codes += ["0", "99"]
    if kind in (sample, scores):
        codes.append("99999")
    return codes


PAIRS = [winners, sheet, scores]
RANKINGS = [long_ranks, wide_ranks, named_ranks, places, best_and_worst]
MARGINALS = [sample, brackets, percentiles]


@pytest.mark.slow
@pytest.mark.parametrize("kind", PAIRS + RANKINGS + MARGINALS)
def test_a_header_row_a_missing_code_or_a_spare_column_never_gives_another_result(table, kind):
    def result(rows, flags):
        """What the file is read as, or None if it is refused."""
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        try:
            read = table(text.getvalue())
            if flags is None:
                marginal, _ = read_marginal(read)
                return marginal.ppf(np.linspace(0.05, 0.95, 19)).tolist()
            found = read_comparisons(read.name, **flags)
        except InputError:
            return None
        return sorted(found.ids), found.ids[found.pairs].tolist(), [*found.ties], [*found.weights]

    for seed in range(N_CHANGED):
        rng = random.Random(seed)
        header, rows, flags, optional = kind(rng)
        clean = result([header, *rows], flags)
        assert clean, seed

        extra = extra_header_rows(kind, header, rng)
        assert result([header, *extra, *rows], flags) in (clean, None), (seed, extra)

        wider = with_a_spare_column(header, rows, rng)
        assert result(wider, flags) in (clean, None), (seed, wider)

        if optional:
            row = rng.choice(rows)
            column = rng.choice(optional)
            row[column] = ""
            blank = result([header, *rows], flags)
            row[column] = rng.choice(missing_codes(kind))
            assert result([header, *rows], flags) in (blank, None), (seed, row)
