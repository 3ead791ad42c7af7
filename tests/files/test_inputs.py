"""From the command line's flags to what is fitted."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from uncoupled.cli import main
from uncoupled.cli.inputs import read_inputs
from uncoupled.cli.options import build_parser
from uncoupled.files.errors import InputError

FILES = {
    "items.csv": "id,x,town\n007,1,n\nAnn,2,n\n=Bob,3,s\n",
    "pairs.csv": "worker,winner,loser\nj,007,Ann\nk,Ann,=Bob\n",
    "sheet.csv": "left,right,winner\n'=Bob,007,right\nAnn,007,\n",
    "blank.csv": "left,right,winner\nAnn,Cy,\n",
}


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(flags, required=True, **files):
        own_files = {f"{name}.csv": content for name, content in files.items()}
        for name, content in (FILES | own_files).items():
            Path(name).write_text(content)
        options = build_parser().parse_args(shlex.split(f"estimate --out out.csv {flags}"))
        return read_inputs(options, comparisons_required=required)

    return read


def test_several_files_and_their_blank_rows(inputs):
    found = inputs("--items items.csv --comparisons pairs.csv sheet.csv --comparisons blank.csv")
    assert found.comparisons.pairs.tolist() == [[0, 1], [1, 2], [0, 2]]
    assert list(found.comparisons.judges) == ["j", "k", "(unnamed)"]
    assert (
        "sheet.csv (comma-separated): 1 used, with 0 ties; 1 blank row skipped"
        in dict(found.read)["Comparisons"]
    )


def test_a_blank_sheet_alone_names_the_items(inputs):
    found = inputs("--comparisons blank.csv", required=False)
    assert (list(found.ids), found.comparisons) == (["Ann", "Cy"], None)


def test_a_column_and_a_list_of_the_items(inputs):
    found = inputs(
        "--items items.csv --comparisons pairs.csv",
        False,
        bare="Ann\n007\n",
        headed="id\nann\nCy\n",
    )
    assert list(found.column("Town")) == ["n", "n", "s"]
    assert list(found.rows_in("bare.csv")) == [1, 0]
    assert list(found.rows_in("headed.csv")) == [1]
    assert "left out 1 row whose id is not one of the items" in found.notes[-1]


def test_known_values(inputs):
    found = inputs(
        "--comparisons pairs.csv --known known.csv", known="id;income\nann;1.200,5\n007;\nCy;3\n"
    )
    assert found.known == {1: 1200.5}
    assert all(
        part in " ".join(found.notes)
        for part in ("'ann' to 'Ann'", "no value", "not one of the items")
    )


@pytest.mark.parametrize(
    ("pairs", "known"),
    [
        ("a,b", "a,40\nb,30\n"),
        ("a,b", "A,40\nb,30\n"),
        ("7,8", "7,40\n8,30\n"),
        ("7,8", "household,income\n7,40\n8,30\n"),
        ("7,8", "income,household\n40,7\n30,8\n"),
    ],
)
def test_known_values_under_any_header_or_none(inputs, pairs, known):
    found = inputs(
        "--comparisons c.csv --known known.csv", c=f"winner,loser\n{pairs}\n", known=known
    )
    assert found.known == {0: 40, 1: 30}


def test_groups_and_a_bare_list_ignore_letter_case(inputs):
    files = {"i": "id,town\na,North\nb,north\nc,\n", "bare": "A\nb\n"}
    found = inputs("--items i.csv --comparisons c.csv", False, c="winner,loser\na,b\n", **files)
    assert list(found.column("town")) == ["north", "north", None]
    assert list(found.rows_in("bare.csv")) == [0, 1]


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ("a,b\n1,2\n", "is the id. Call it 'id'"),
        ("id,a,b\nAnn,1,2\n", "which of.*is the known value"),
        ("id,value\nCy,1\n", "no value for any item"),
        ("id,value\nAnn,1\nANN,2\n", "line 3.*names an item again"),
        ("id,value\nAnn,high\n", "line 2.*not a finite number"),
    ],
)
def test_known_values_that_are_refused(inputs, known, message):
    with pytest.raises(InputError, match=message):
        inputs("--comparisons pairs.csv --known known.csv", known=known)


def test_a_published_table_whose_columns_share_names(inputs):
    table = "Band,Number,MOE,Number,MOE\n0-10,1,5,3,5\n10-20,3,5,1,5\n"
    with pytest.raises(InputError, match=r"'Number \(column 4\)'.*share a name"):
        inputs("--comparisons pairs.csv --marginal m.csv", m=table)
    found = inputs("--comparisons pairs.csv --marginal m.csv --brackets Band 'Number (column 4)'")
    assert found.marginal.ppf(0.75) == pytest.approx(10)


def test_files_with_no_header(inputs):
    flags = "--items i.csv --comparisons c.csv --no-header items comparisons --winner 2 --loser 1"
    found = inputs(flags, i="a,5\nb,7\n", c="a,b\n")
    assert (found.X.tolist(), found.comparisons.pairs.tolist()) == ([[5], [7]], [[1, 0]])


def test_from_a_file_of_grades_to_estimates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [("a", "b", -2, "sweet"), ("c", "b", 1, "sweet"), ("a", "c", 2, "sour")] * 10
    pd.DataFrame(rows, columns=["left", "right", "outcome", "question"]).to_json(
        "c.jsonl.gz", orient="records", lines=True
    )
    command = "estimate --comparisons c.jsonl.gz --grades -2 2 --where question=sweet --out o.csv"
    assert main(shlex.split(command)) == 0
    assert list(pd.read_csv("o.csv").sort_values("estimate").id) == ["c", "b", "a"]


def test_the_summary_counts_rankings_by_their_weights(inputs):
    found = inputs("--comparisons c.csv --rank-one highest", c="order,count\na>b>c,7\nb>a,5\n")
    assert dict(found.read)["Comparisons"][1].endswith("which makes 12 rankings")


def test_only_a_sample_can_be_a_census(inputs):
    flags = "--comparisons pairs.csv --marginal m.csv"
    assert not inputs(flags, m="y\n1\n2\n3\n").marginal.census
    assert inputs(f"{flags} --census").marginal.census
    with pytest.raises(InputError, match=r"holds 2 percentiles.*leave out --census"):
        inputs(f"{flags} --census", m="p10,p90\n1,2\n")


def test_typed_figures(inputs):
    percentiles = inputs(
        "--comparisons pairs.csv --marginal p10=12000,median=22000,P90=48000"
    ).marginal
    assert percentiles.ppf([0.1, 0.5, 0.9]) == pytest.approx([12000, 22000, 48000])
    brackets = inputs("--comparisons pairs.csv --marginal 0-10=1,10-20=2,20+=1").marginal
    assert brackets.ppf([0.25, 0.5, 0.75]) == pytest.approx([10, 15, 20])
    for typo in ("p10=12,000,p90=48,000", "p10=12,p90=", "10=1,90=5"):
        with pytest.raises(InputError, match="neither a file nor a list of figures"):
            inputs(f"--comparisons pairs.csv --marginal {typo}")


def test_the_cure_for_a_missing_code_works_either_way(inputs):
    flags, known = "--comparisons pairs.csv --known k.csv", "id,value\nAnn,5\n007,-99\n"
    with pytest.raises(InputError, match=r"--missing -99.*--missing nothing"):
        inputs(flags, k=known)
    assert inputs(f"{flags} --missing -99").known == {1: 5}
    assert inputs(f"{flags} --missing nothing").known == {1: 5, 0: -99}


def test_the_summary_counts_verdicts_and_names_every_unused_column(inputs):
    files = {"c": "a,b,wins_a,wins_b,ties,day\nAnn,007,3,1,2,x\n", "k": "id,value,by\nAnn,1,me\n"}
    read = dict(
        inputs("--items items.csv --drop town --comparisons c.csv --known k.csv", **files).read
    )
    assert read["Comparisons"][0].endswith("6 used, with 2 ties")
    for heading, column in (("Items", "town"), ("Comparisons", "day"), ("Known", "by")):
        assert read[heading][-1] == f"columns not used: '{column}'"


@pytest.mark.parametrize("ids", ["1\n2", "oak\nelm"])
def test_the_items_of_a_preflib_file_go_by_name_or_number(inputs, ids):
    soc = "# DATA TYPE: soc\n# ALTERNATIVE NAME 1: oak\n# ALTERNATIVE NAME 2: elm\n1: 2,1\n"
    found = inputs("--items i.csv --comparisons c.csv --rank-one highest", i=f"id\n{ids}\n", c=soc)
    assert found.comparisons.pairs.tolist() == [[1, 0]]
