"""Every layout through the public function, with its judges, rankings and sides."""

import inspect
import io
import re
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from uncoupled import read_comparisons
from uncoupled.files import limits
from uncoupled.files.errors import InputError
from uncoupled.files.layouts import Flags

HIGH = {"rank_one": "highest"}
SURVEY = (
    "ResponseId,Q_1,Q_2\nResponse ID,Size - x,Size -"
    ' y\n{"ImportId":"r"},{"Id":"1"},{"Id":"2"}\nR,2,1\n'
)
VILLAGES = "home,village,Ana,Ben\nx,n,1,2\ny,n,2,1\nu,s,1,1\nv,s,2,2\n"


def stated(found):
    """Such as "x>y y=z*2"."""
    return " ".join(
        f"{first}{'=' if tie else '>'}{second}" + ("" if weight == 1 else f"*{weight:g}")
        for (first, second), tie, weight in zip(
            found.ids[found.pairs], found.ties, found.weights, strict=True
        )
    )


@pytest.fixture
def read(tmp_path):
    def read(*contents, **flags):
        paths = [tmp_path / f"{k}.csv" for k in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, encoding="utf-8")
        return read_comparisons(paths, **flags)

    return read


LAYOUTS = [
    ("a,b,winner_a,winner_b,winner_tie\nx,y,0,1,0\ny,z,0,0,1\nx,z,0,0,0\n", {}, "y>x y=z"),
    ("left,right,left_won,right_won\nx,y,TRUE,FALSE\nx,z,,x\n", {}, "x>y z>x"),
    (
        "home,away,home_goals,away_goals\nx,y,0,3\ny,z,1,1\nx,z,,\n",
        {"winning_score": "higher"},
        "y>x y=z",
    ),
    ("team1,team2,score1,score2\nx,y,70,72.5\n", {"winning_score": "lower"}, "x>y"),
    (
        "p,q,s,t\nx,y,1,2\n",
        {"left": "p", "right": "q", "scores": ["s", "t"], "winning_score": "higher"},
        "y>x",
    ),
    ("left,right,outcome\nx,y,-2\nx,z,1\ny,z,0\n", {"grades": (-2, 2)}, "x>y z>x y=z"),
    ("left,right,label\nx,y,5\nx,z,3\ny,z,4\n", {"grades": (7, 1)}, "x>y z>x y=z"),
    ("a,b,label\nx,y,A>>B\nx,z,B>A\n", {"outcome_codes": ["A>>B,A>B", "B>A,B>>A"]}, "x>y z>x"),
    (",x,y,z\nx,-,3,\ny,1,-,2\nz,0,0,-\n", {"matrix_winner": "row"}, "x>y*3 y>x y>z*2"),
    ("team,X,Y,Total\nx,0,3,3\ny,1,0,1\nTotal,1,3,4\n", {"matrix_winner": "column"}, "y>x*3 x>y"),
    (",1,2\n1,0,3\n2,1,0\n", {"matrix_winner": "row"}, "1>2*3 2>1"),
    ("judge,x,y,z\nj,2,1,\nk,3,2,1\n", HIGH, "y>x z>y z>x y>x"),
    ("age,Rank [x],Rank [y]\n40,2,1\n", {"rank_one": "lowest", "ranks": "rank*"}, "x>y"),
    ("item,Ana,Ben\nx,1,2\ny,2,1\n", HIGH, "x>y y>x"),
    (VILLAGES, HIGH | {"item": "home", "ranked_within": "village"}, "x>y y>x u>v u>v"),
    ('judge,order\nj,"[2, 1]"\nk,[]\n', HIGH, "2>1"),
    ("ranking,count\nx > y = z,2\n", HIGH, "x>y*2 x>z*2 y=z*2"),
    ("judge,order\nj,New York;Oslo\n", {"rank_one": "lowest"}, "Oslo>New York"),
    ("judge,order\nj,\"['a, b', 'c']\"\n", HIGH, "a, b>c"),
    ("top,next,last\nx,y,z\ny,x,\n", HIGH | {"order": ["top", "next", "last"]}, "x>y x>z y>z y>x"),
    ("best,worst,option1,option2\nw,z,x,y\n", {}, "w>x w>y w>z x>z y>z"),
    ("Item1,Item2,Item3,BestItem,WorstItem\nx,y,z,y,x\n", {}, "y>z y>x z>x"),
    ('shown,most,least\n"x,y,z",y,\n', {}, "y>x y>z"),
    ("task,item,best,worst\n1,u,1,0\n1,v,0,0\n1,w,0,1\n2,v,0,1\n2,w,1,0\n", {}, "u>v u>w v>w w>v"),
    (
        "page,tree,most,least\np,u,,yes\np,v,yes,\np,w,,\n",
        {"item": "tree", "ranked_within": "page"},
        "v>w v>u w>u",
    ),
    ("most important,least important,other\nu,w,v\n", {}, "u>v u>w v>w"),
    ("judge,order\nj,x -> y\nk,y → z\n", HIGH, "x>y y>z"),
    ("judge,order\nj,1. x; 2. y\nk,1) y; 2) x\nl,1. FC;x\n", HIGH, "x>y y>x 1. FC>x"),
    ("x,y,z\n1,2,0\n-99,2,1\n", HIGH | {"unranked": [0, -99]}, "x>y z>y"),
    ("x,y,z\n1,2,0\n", HIGH | {"unranked": "nothing"}, "z>x z>y x>y"),
    ("judge,item,rank\nj,x,0\nj,y,1\nk,y,0\nk,x,1\n", HIGH, "x>y y>x"),
    ("judge,item,rank\nj,x,-0.3\nj,y,1.2\n", HIGH, "x>y"),
    ("tree_a,tree_b,tree_c,best,worst\nx,y,z,B,a\nz,x,y,A,C\n", {}, "y>z y>x z>x z>x z>y x>y"),
    ("item1,item2,item3,best,worst\nx,y,z,1,3\n", {}, "x>y x>z y>z"),
    ("p,q,r,best,worst\nx,y,z,C,A\n", {"options": ["p", "q", "r"]}, "z>y z>x y>x"),
    ("one,two,best,worst\nx,y,two,one\n", {"options": ["one", "two"]}, "y>x"),
    ("tree_a,tree_b,winner,loser\nx,y,B,A\nx,z,A,B\n", {}, "y>x x>z"),
    ("tree_a,tree_b,order\nx,y,B>A\n", HIGH, "y>x"),
    ("tree_a,tree_b,rank_a,rank_b\nx,y,2,1\n", HIGH, "y>x"),
    ("winner,loser,note_a,note_b\nA,B,fine,late\nB,A,,slow\n", {}, "A>B B>A"),
    ("set,item,best,worst\n1,u,1,0\n1,v,0,1\n2,u,NA,NA\n2,w,NA,NA\n", {}, "u>v"),
    ("i,j,w_ij,w_ji,t_ij\nx,y,3,1,2\n", {"wins": ["w_ij", "w_ji"]}, "x>y*3 y>x x=y*2"),
    ("a,b,wins_a,wins_b,level\nx,y,3,0,2\n", {"ties": "level"}, "x>y*3 x=y*2"),
    ("x,y,z\n0,3,1\n1,0,0\n0,2,0\n", {"matrix_winner": "row"}, "x>y*3 x>z y>x z>y*2"),
    ("left,right,winner\nx,y,x\nx,z,R\ny,z,left\ny,x,not sure\nz,x,Skip\n", {}, "x>y z>x y>z"),
    ("left,right,winner\nx,Skip,Skip\nx,z,l\n", {}, "Skip>x x>z"),
    ("winner,loser,prompt\nx,y,Is it ripe?\ny,z,Taste it\nx,z,\n", {}, "x>y y>z x>z"),
    ("winner,loser,from,to\nA,B,u,v\nB,C,v,u\n", {}, "A>B B>C"),
    ("item,Ana\nName,Her rank\nx,1\ny,2\n", HIGH, "x>y"),
    ("winner,loser,Valid\nx,y,TRUE\ny,x,FALSE\n", {}, "x>y"),
    ("winner,loser,excluded\nx,y,\ny,x,yes\n", {}, "x>y"),
    ("winner,loser,valid\nx,y,yes\ny,x,no\n", {"where": "valid=no"}, "y>x"),
    ("screen,winner,loser,count\nintro\ntrial,x,y,2\n", {}, "x>y*2"),
    ("left,right,winner\nNA,NA,space\nx,y,right\n", {}, "y>x"),
    ("judge,item,rank\nj,x,2nd\nj,y,First choice\nj,z,#3\n", HIGH, "y>x y>z x>z"),
    ("x,y,z\n2,1 (best),Rank 3\n1,unseen,2\n", HIGH | {"unranked": "unseen"}, "y>x y>z x>z x>z"),
    ("rank 2,rank 10,rank 1\ny,z,x\n", HIGH | {"order": "rank*"}, "x>y x>z y>z"),
    ("Wahl2,Wahl10,Wahl1\ny,z,x\n", HIGH | {"order": "Wahl*"}, "x>y x>z y>z"),
    ("gold,silver\n#17,#4\n", HIGH | {"order": ["gold", "silver"]}, "#17>#4"),
    ("x,y,z\n2de,1ste,3de\n", HIGH, "y>x y>z x>z"),
    ("year,x,y\n3rd,2,1\n", HIGH, "y>x"),
    ("winner,loser,state\nx,y,ok\ny,x,spam\nx,z,\n", {"where": "state!=spam"}, "x>y x>z"),
    ("left,right,valid\nx,y,1\nx,z,0\n", {"outcome": "valid", "outcome_codes": [1, 0]}, "x>y z>x"),
    ("winner,loser\nx,y\n-99,-99\nx,-99\n", {}, "x>y"),
    (
        "a,b,score_a,score_b\nx,y,1,2\nx,z,-99,0\n",
        {"winning_score": "higher", "missing": -99},
        "y>x",
    ),
    ("q,winner,loser\na,x,y\nb,y,x\nc,x,z\n", {"where": {"q": ["b", "C"]}}, "y>x x>z"),
]


@pytest.mark.parametrize(("content", "flags", "expected"), LAYOUTS)
def test_layouts_in_a_file_and_in_a_frame(read, content, flags, expected):
    assert stated(read(content, **flags)) == expected
    frame = pd.read_csv(
        io.StringIO(content), index_col=0 if content.startswith((",", "team,")) else None
    )
    assert stated(read_comparisons(frame, **flags)) == expected


def test_every_flag_of_a_layout_is_a_keyword():
    keywords = inspect.signature(read_comparisons).parameters
    assert {field.name for field in fields(Flags)} <= set(keywords)


def test_a_survey_export_and_a_file_with_no_header(read):
    assert stated(read(SURVEY, **HIGH)) == "y>x"
    assert stated(read("x: 1,y,1\ny,z,1\n", no_header=True, winner=1, loser=2)) == "x: 1>y y>z"


def test_preflib(read):
    content = "# FILE NAME: a.toi\n# DATA TYPE: toi\n3: 1,{2,4}\n1: 4, 1\n"
    assert stated(read(content, **HIGH)) == "1>2*3 1>4*3 2=4*3 4>1"


def test_the_published_rankings(real_file):
    path = real_file("rankings/cost_of_living.soi")
    cities = read_comparisons(path, **HIGH)
    names = re.findall(r"NAME \d+: (.*)", path.read_text("utf-8"))
    larger, smaller = pd.Index(names).get_indexer(cities.ids)[cities.pairs.T]
    assert cities.weights.sum() == 392 * 15
    assert np.average(larger < smaller, weights=cities.weights) == pytest.approx(0.74, abs=0.01)
    films = read_comparisons(real_file("rankings/rank-rank_Movies.csv"), **HIGH)
    assert (len(set(films.judges)), len(films.ids)) == (96, 36)


@pytest.mark.parametrize(
    ("content", "flags"),
    [("order\n1>2\n", HIGH), ("left,right,label\n1,2,5\n", {"grades": (0, 100)})],
)
def test_a_sheets_numeric_ids_are_not_taken_for_ranks_or_grades(read, content, flags):
    assert stated(read(content, "left,right,winner\n2,3,3\n1,3,1\n", **flags)) == "1>2 3>2 1>3"


def test_a_frames_own_types():
    frame = pd.DataFrame({0: [1.0, 2.0, np.nan], 1: pd.array([2, 3, 1], "Int64")}, index=[5, 9, 2])
    assert stated(read_comparisons(frame, winner=0, loser=1)) == "1>2 2>3"
    lists = pd.DataFrame(
        {"order": [["a,b", "c"], np.array([2, 1])]}, index=pd.Index(["j", "k"], name="judge")
    )
    found = read_comparisons(lists, **HIGH)
    assert (stated(found), list(found.judges)) == ("a,b>c 2>1", ["j", "k"])
    with pytest.raises(TypeError, match="'winer'"):
        read_comparisons(frame, winer=0)


def test_the_line_under_a_markdown_header_is_no_comparison(read):
    assert stated(read("| winner | loser |\n|:--|--:|\n| x | y |\n", where=None)) == "x>y"


def test_parquet_names_nested_columns_as_json_does(tmp_path):
    pytest.importorskip("pyarrow")
    pd.DataFrame({"winner": [{"id": 1}], "loser": [{"id": 2}]}).to_parquet(tmp_path / "c")
    assert stated(read_comparisons(tmp_path / "c")) == "1>2"


def test_an_inner_list_is_a_tie(read):
    assert (
        stated(read('{"order": ["x", ["y", "z"]]}\n{"order": [[1, 2], 3]}', **HIGH))
        == "x>y x>z y=z 1=2 1>3 2>3"
    )


def test_a_frame_with_no_header_has_its_columns_numbered_from_one():
    frame = pd.DataFrame([[7, 8, 1], [8, 9, 1]])
    assert stated(read_comparisons(frame, no_header=True, winner=1, loser=2)) == "7>8 8>9"


@pytest.mark.parametrize(
    "source", [[], [("x", "y")], np.array([[1, 2]]), io.StringIO("winner,loser\nx,y")]
)
def test_a_source_of_another_type_is_told_the_cure(source):
    with pytest.raises(TypeError, match="from_ids"):
        read_comparisons(source)


def test_a_file_that_is_named_twice_counts_once(tmp_path, monkeypatch, notes):
    monkeypatch.chdir(tmp_path)
    Path("c.csv").write_text("winner,loser\nx,y\n")
    assert stated(read_comparisons(["c.csv", tmp_path / "c.csv"])) == "x>y"
    assert "named more than once" in notes()


def test_where_need_not_match_in_every_file(read, notes):
    files = "q,winner,loser\na,x,y\nb,y,x\n", "q,winner,loser\nb,x,z\n"
    assert stated(read(*files, where="q=a")) == "x>y"
    assert "1.csv: no 'q' is 'a'" in notes()
    with pytest.raises(InputError, match=r"no 'q' is 'c'\. Choose from 'a', 'b'"):
        read(*files, where="q=c")


def test_ranks_that_start_again_are_pointed_out(read, notes):
    read("judge,item,rank,sex\nj,u,1,f\nj,v,2,f\nj,w,2,m\nj,x,3,m\n", **HIGH)
    assert not notes()
    read("judge,item,rank,round\nj,u,1,1\nj,v,2,1\nj,w,1,2\nj,x,2,2\n", **HIGH)
    assert "start again at 1 in each 'round'" in notes()


def test_the_examples_in_the_docs(read):
    page = (Path(__file__).parents[2] / "docs/file-formats.md").read_text("utf-8")
    examples = re.findall(
        r"^\| [^|]+ \| `([^`]*,[^`]*)` \| `([^`]*)` \|(?: `([^`]*)`)? \|", page, re.MULTILINE
    )
    assert len(examples) == 15
    for header, row, required in examples:
        given = (flag.split() for flag in required.split("--")[1:])
        flags = {
            name.replace("-", "_"): values if values[1:] else values[0] for name, *values in given
        }
        seconds = {"item,Ana,Ben": "elm,2,2", "judge,item,rank": "Ana,elm,2"}
        second = (seconds | {"set,item,best,worst": "1,elm,0,1"}).get(header, "")
        assert "oak>elm" in stated(read(f"{header}\n{row}\n{second}", **flags)), header


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("a,b,score_a,score_b\nx,y,1,2\n", {}, "winning_score="),
        (",x,y\nx,0,3\ny,1,0\n", {}, "matrix_winner="),
        (",x,y\nx,0,3\ny,-1,0\n", {"matrix_winner": "row"}, "line 3.*not a count"),
        ("0,3,1\n1,0,1\n2,2,0\n", {"matrix_winner": "row"}, "needs the items' ids"),
        ("judge,order\nj,x>y\n", {}, "rank_one="),
        ("judge,x,y\nj,1,2\n", {}, "rank_one="),
        ("left,right,outcome\nx,y,-2\nx,z,3\n", {"grades": (-2, 2)}, "line 3.*not a grade"),
        ("x,y\ny,z\n", {"winner": 1, "loser": 2}, "no_header="),
        ("x,y\ny,z\n", {"no_header": True}, "does not show which"),
        (VILLAGES, HIGH | {"item": "home"}, "ranked_within="),
        ("judge,age,x,y\nj,40,1,2\n", HIGH, "ranks="),
        ("judge,rank1,rank2,rank3\nj,2,3,1\n", HIGH, "order="),
        ('judge,order\nj,"1,{2,3}"\n', HIGH, "line 2.*not a list"),
        ("item1,item2,item3,best,worst\nx,y,z,0,2\n", {}, "number the options"),
        (
            "item1,item2,item3,best,worst\n1,2,3,1,3\n7,2,9,1,3\n",
            {},
            "line 3.*not one of the options",
        ),
        ("item,best,worst\nu,1,0\nv,0,1\nw,1,0\n", {}, "line 4.*ranked_within="),
        ("item,best,worst\nu,1,1\nv,0,0\n", {}, "line 2.*also the best"),
        ("tree,best,worst\nu,TRUE,FALSE\nv,FALSE,TRUE\n", {}, "Use `item=`"),
        (
            "left,right,rating\nx,y,1\n",
            {"grades": (1, 7)},
            "with `grades=` does not show.*outcome=",
        ),
        ("q,winner,loser\na,x,y\n", {"where": {"q": []}}, "no value for 'q'"),
        ("left,right,winner\nx,y,\n", {}, "every outcome is blank"),
        ("winner,loser\nx,y\n", {"where": "q=1"}, "no column 'q'"),
        ("x,y,z\n1,2,0\n-99,2,1\n", HIGH, "line 3.*'-99' is no rank.*unranked=..-99', '0'"),
        ("x,y,z\n1,2,0\n-99,2,1\n", HIGH | {"unranked": 0}, "unranked=..0', '-99'"),
        ("x,y,z\n1,2,99\n", HIGH | {"ranks": ["x", "y", "z"]}, "unranked=..99"),
        ("judge,item,rank\nj,x,1\nj,y,2\nj,z,0\n", HIGH, "line 4.*unranked=..0"),
        ("a,b,score_a,score_b\nx,y,1,2\nx,z,-99,0\n", {"winning_score": "higher"}, "missing=..-99"),
        ("tree_a,tree_b,best,worst\nx,y,A,B\nx,z,A,C\n", {}, "number the options"),
        ("one,two,three,best,worst\nx,y,z,A,B\ny,z,x,C,A\nz,x,y,A,C\n", {}, "options="),
        (
            "set,item,best,worst\n1,u,1,0\n1,v,0,1\n1,w,maybe,0\n",
            {},
            "line 4.*'maybe' is not clear",
        ),
        ('left,right,votes\nx,y,"1,-1,1"\n', {}, "several votes.*wins="),
        ("left,right,winner\nx,y,p\nx,y,x\nx,y,q\n", {}, "line 2.*1 more cell: 'q' at line 4"),
        ("x,y,z\nok,2,1\n1,2,3\n1,2,3\n1,bad,3\n", HIGH, "'ok'.*\n.*'bad'"),
        ("winner,loser\nHeavier,Lighter\n" + "x,y\ny,z\n" * 6, {}, "line 2.*in no other row"),
        ("Q [x],Q [y],Q [z]\n1st,2nd,last\n", HIGH, "'last' is no rank"),
        ("Q [Rank 1],Q [Rank 2]\n2,1\n", HIGH | {"ranks": "Q*"}, "are places.*instead of `ranks`"),
        ("Q [t1],Q [t2]\n2nd,1st\n", HIGH | {"order": "Q*"}, "hold ranks, not items"),
        ("img1,img2,img3,answer\nx,y,z,y\n", {}, "Name the columns"),
        ("order\nx>x\n", HIGH, "twice in one ranking.*Correct the row"),
        ("a,b,s,t\nx,y,1,2\n", {"winning_score": "higher"}, "with `scores=`"),
        ("tree_a,tree_b,winner,loser\nx,y,A,B\nx,z,A,C\n", {}, r"'tree_b'\. Write the ids"),
        ("left,right,winner\n,,x\n", {}, "no row has a pair"),
        ("judge,order\nj,x>y\n", {"rank_one": "high"}, "'highest' or 'lowest'"),
    ],
)
def test_nothing_is_guessed(read, content, flags, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content, **flags)
    assert " --" not in str(refusal.value)


def test_warnings_name_keywords_and_point_at_the_caller(read):
    with pytest.warns(UserWarning, match="choose one with `where=`") as caught:
        read("question,winner,loser\nsweet,x,y\nsour,y,x\n")
    assert caught[0].filename == __file__


def test_a_cell_that_looks_like_a_flag_is_shown_as_it_is(read):
    with pytest.raises(InputError, match="'see --left' is not an id"):
        read("left,right,winner\nx,y,x\nx,y,see --left\n")


@pytest.mark.parametrize(
    ("content", "flags", "judges", "rankings", "left_won"),
    [
        (
            "worker,winner,loser\nAna,x,y\nANA,y,z\n,x,z\n",
            {},
            ["Ana", "Ana", "(unnamed)"],
            None,
            None,
        ),
        (
            "who,left,right,winner\nj,x,y,y\nk,x,y,x\n",
            {"judge": "who"},
            ["j", "k"],
            None,
            [False, True],
        ),
        ("rater,a,b,wins_a,wins_b\nj,x,y,2,1\n", {}, ["j", "j"], None, None),
        ("a,b,winner_a,winner_b\nx,y,0,1\n", {}, None, None, [False]),
        (
            "judge,set,item,rank\nj,1,x,1\nj,1,y,2\nj,2,x,1\nj,2,z,2\n",
            HIGH | {"ranked_within": "set"},
            ["j", "j"],
            [0, 1],
            None,
        ),
        (
            VILLAGES,
            HIGH | {"item": "home", "judge": "village"},
            ["n / Ana", "n / Ben", "s / Ana", "s / Ben"],
            [0, 1, 2, 3],
            None,
        ),
        ("person,best,worst,other\nj,x,z,y\nj,x,y,\n", {}, ["j"] * 4, [0, 0, 0, 1], None),
    ],
)
def test_judges_rankings_and_sides(read, content, flags, judges, rankings, left_won):
    found = read(content, **flags)
    columns = [found.judges, found.rankings, found.left_won]
    as_lists = [None if column is None else list(column) for column in columns]
    assert as_lists == [judges, rankings, left_won]


def test_an_item_twice_in_a_ranking_is_reported_and_left_out(read, notes):
    rows = ["j,x,1", "j,y,2", "j,z,3", "j,y,4", "k,x,1", "k,y,2", "k,y,2"]
    assert stated(read("\n".join(["judge,item,rank", *rows]), **HIGH)) == "x>z x>y"
    assert "line 5: 'y' is twice in one ranking (2 such cases)" in notes()


def test_several_files_keep_their_rankings_apart(read, notes):
    ranking, sheet = "judge,order\nj,x>y>z\n", "left,right,winner\nx,w,right\ny,w,\nz,w,tie\n"
    found = read(ranking, sheet, "left,right,winner\nu,v,\n", ranking.replace("j,", "k,"), **HIGH)
    assert stated(found) == "x>y x>z y>z w>x z=w x>y x>z y>z"
    assert list(found.rankings) == [0, 0, 0, 1, 2, 3, 3, 3]
    assert {Path(judge).name for judge in found.judges} == {"j", "k", "(unnamed)"}
    assert "1.csv: left out 1 row with no outcome, first at line 3" in notes()


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("rich,poor\nx,y\n", {"winner": "rich", "loser": "poor"}),
        ("x,y\n", {"no_header": True, "winner": 1, "loser": 2}),
        ("i,j,outcome\nx,y,1\n", {"outcome_codes": [1, -1]}),
        ("q,winner,loser\na,x,y\nb,y,x\n", {"where": "q=a"}),
        ("who,winner,loser\nj,x,y\n", {"judge": "who"}),
        ("winner,loser\ny,x\n", {"winner": "loser", "loser": "winner"}),
    ],
)
def test_a_filled_sheet_goes_beside_a_file_that_needs_flags(read, content, flags):
    assert (
        stated(read(content, "left,right,winner\ny,z,right\nx,z,tie\n", **flags)) == "x>y z>y x=z"
    )


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("order\na>b>c>d\n", HIGH),
        ("a,b,c,d\n1,2,3,4\n", HIGH),
        ("best,worst,option1,option2\nw,z,x,y\n", {}),
        (",x,y,z\nx,0,1,1\ny,1,0,1\nz,1,1,0\n", {"matrix_winner": "row"}),
    ],
)
def test_each_layout_that_expands_has_a_limit(read, monkeypatch, content, flags):
    monkeypatch.setattr(limits, "PAIRS", 4)
    with pytest.raises(InputError, match="but the limit is 4"):
        read(content, **flags)


@pytest.mark.parametrize(
    "header",
    [
        'Respondent,Q1,Q2\nWho,Heavier,Lighter\n"{""ImportId"":""r""}","{""ImportId"":""1""}",\n',
        "Respondent,Q1,Q2\nResponse number,Which is the heavier?,Which is the lighter?\n",
        "Respondent,Q1,Q2\n,Response,Response\n",
    ],
)
def test_a_surveys_other_header_rows_are_no_verdicts(read, header):
    found = read(header + "j,x,y\nk,y,z\n", winner="Q1", loser="Q2")
    assert stated(found) == "x>y y>z"
    assert list(found.ids) == ["x", "y", "z"]
    assert list(found.judges) == ["j", "k"]


@pytest.mark.parametrize("judges", [("11", "12"), ("Ana", "Ben")])
@pytest.mark.parametrize("dates", [("", "", ""), ("Start Date,", ",", "3 May,")])
def test_a_header_whose_options_are_in_its_second_row_keeps_the_judges(read, judges, dates):
    rows = [
        f"{judge},{dates[2]}{ranks}"
        for judge, ranks in zip(judges, ["1,2,3", "3,2,1"], strict=True)
    ]
    found = read(
        "\n".join([f"Respondent ID,{dates[0]}Rank these,,", f",{dates[1]}x,y,z", *rows]), **HIGH
    )
    assert (stated(found), tuple(found.judges[::3])) == ("x>y x>z y>z z>y z>x y>x", judges)


@pytest.mark.parametrize(
    "content",
    [
        "3\n1,oak \n2,elm, red\n3,ash\n4,4,2\n3,1,{2,3}\n1,3,1\n",
        (
            "# DATA TYPE: toi\n# ALTERNATIVE NAME 1: oak\n# ALTERNATIVE NAME 2: elm, red\n"
            "# ALTERNATIVE NAME 3: ash\n3: 1,{2,3}\n1: 3,1\n"
        ),
    ],
)
def test_preflib_keeps_its_names(read, content):
    assert stated(read(content, **HIGH)) == "oak>elm, red*3 oak>ash*3 elm, red=ash*3 ash>oak"


def test_pairs_keep_the_rankings_that_they_come_from(read):
    pairs = "j,x,y,1\nj,x,z,1\nk,x,y,1\nj,y,x,2\nj,z,x,\nj,z,y,\n"
    assert list(read("judge,winner,loser,ranking\n" + pairs).rankings) == [0, 0, 1, 2, 3, 4]
    by_page = read("judge,winner,loser,page\n" + pairs, ranked_within="page")
    assert list(by_page.rankings[:3]) == [0, 0, 1]
    assert read("winner,loser,ranking\n" + "x,y,1\n" * 3).rankings is None


def test_a_file_that_is_within_another_counts_once(read, notes):
    def export(rows, header="judge,winner,loser"):
        return "\n".join([header, *rows])

    rows = [f"j{k % 3},i{k},i{k + 1}" for k in range(30)]
    whole = stated(read(export(rows)))
    for part in (rows, rows[:9], rows[20:], rows[25:3:-2]):
        assert (
            stated(read(export(part), export(rows)))
            == stated(read(export(rows), export(part)))
            == whole
        )
    assert "0.csv was left out, since all its rows are in" in notes()
    assert len(read(export(rows[:9]), export(rows[5:]))) == 34
    assert (
        len(read(export(["y,z"], "winner,loser"), export(["x,y", "y,z", "x,z"], "winner,loser")))
        == 4
    )


def sheet_of(answers, header="left,right,winner"):
    return "\n".join([header, *(f"i{k},i{k + 1},{answer}" for k, answer in enumerate(answers))])


def test_each_sheet_with_no_judge_is_a_judge_even_if_they_agree(read):
    sheet = sheet_of("LRLLR" * 5)
    found = read(sheet, sheet, sheet_of("R" * 25))
    assert (len(found), len(set(found.judges))) == (75, 3)
    assert read(sheet).judges is None
    assert len(read(sheet, sheet)) == 25


@pytest.mark.parametrize(
    "files",
    [
        (sheet_of("LRL", "a,b,winner"), sheet_of("RRL", "a,b,winner")),
        (sheet_of("LLL"), sheet_of("RRR")),
        ("left,right,winner\nx,y,L\ny,x,R\n", "left,right,winner\nx,z,L\nx,z,R\n"),
        ("left,right,winner\nx,y,L\nx,z,R\n", "left,right,winner\ny,z,L\nw,y,R\n"),
        (sheet_of("LRL"), "left,right,winner\nx,z,L\nx,z,R\n"),
    ],
    ids=["another header", "split by outcome", "split by pair", "split by item", "one by chance"],
)
def test_other_files_are_judges_only_if_the_user_says_so(read, files):
    assert read(*files).judges is None
    assert len(set(read(*files, judge_per_file=True).judges)) == 2


@pytest.mark.parametrize(("header", "judge"), [("judge,item,rank", "Ana,"), ("item,Ana", "")])
def test_a_ranking_that_is_cut_across_files_is_refused(read, header, judge):
    flags = {} if judge else {"ranks": "Ana"}
    start = f"{header}\n{judge}w,1\n{judge}x,2\n"
    with pytest.raises(InputError, match=r"1\.csv: a ranking by 'Ana' starts at rank 3.*Join"):
        read(start, f"{header}\n{judge}y,3\n{judge}z,4\n", **HIGH | flags)
    assert stated(read(start, f"{header}\n{judge}y,1\n{judge}z,2\n", **HIGH)) == "w>x y>z"


@pytest.mark.parametrize("column", ["Status", "is_practice", "criterion"])
def test_rows_of_several_kinds_are_pointed_out_until_some_are_chosen(read, notes, column):
    content = f"{column},winner,loser\nja,x,y\nnein,y,x\nspäter,x,z\n"
    assert stated(read(content, where=f"{column}!=nein")) == "x>y x>z"
    assert not notes()
    assert stated(read(content)) == "x>y y>x x>z"
    assert f"every {column!r} are pooled ('ja', 'nein', 'später')" in notes()


def test_ranks_that_look_like_scores_are_pointed_out(read, notes):
    assert stated(read("item,rank\nx,90\ny,70\n", **HIGH)) == "y>x"
    assert "'rank' starts at 70, which is more like a score" in notes()


def test_numbers_that_may_be_items_or_ranks_are_pointed_out(read, notes):
    read("R1,R2,R3\n2,3,1\n", **HIGH)
    assert "If they are places, name them with `order=`" in notes()
    read("x,y,z\n2,3,1\n", order=["x", "y", "z"], **HIGH)
    assert "name those with `ranks=`" in notes()


@pytest.mark.parametrize("shown", ["name", "id", "score", "wins", "weight", "rank", "valid"])
def test_what_a_sheet_shows_of_its_items_plays_no_part(read, shown):
    sheet = f"left,left_{shown},right,right_{shown},winner,judge\nx,1,y,2,left,Ana\ny,2,z,3,R,Ana\n"
    found = read(sheet)
    assert stated(found) == "x>y z>y"
    assert set(found.judges) == {"Ana"}
    assert stated(read(sheet, "order\nu>v\n", **HIGH)) == "x>y z>y u>v"
    assert (
        stated(read(sheet, "a,b,score_a,score_b\nu,v,2,1\n", winning_score="higher"))
        == "x>y z>y u>v"
    )
