"""The same table in every format, and what is particular to each."""

import gzip
import io
import json
import random
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from openpyxl import Workbook
from pyarrow import parquet

from uncoupled.files import limits
from uncoupled.files.errors import InputError
from uncoupled.files.output import write_csv
from uncoupled.files.tables import header, read_table

FRAME = pd.DataFrame(
    {"id": ["007", "Zoë", "NA"], "x": [1.234, np.nan, -20], "n": [2**60 + 1, 2, 3]}
)
RECORDS = json.loads(FRAME.to_json(orient="records"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(index=False).encode(),
        FRAME.to_parquet(),
        FRAME.set_index("id").to_parquet(),
        FRAME.to_json().encode(),
        FRAME.to_json(orient="records", lines=True).encode("utf-8-sig"),
        FRAME.to_json(orient="split").encode(),
        FRAME.to_json(orient="table", index=False).encode(),
        json.dumps(RECORDS, indent=2).encode("utf-16"),
        json.dumps({"version": 2, "tags": ["a"], "rows": RECORDS}).encode(),
        json.dumps(FRAME.to_dict("list")).encode(),
        json.dumps([list(FRAME), *(list(row.values()) for row in RECORDS)]).encode(),
    ],
    ids=lambda content: str(len(content)),
)
def test_every_format_gives_the_same_table(table, content, pack):
    read = table(pack(content))
    assert read.columns == ["id", "x", "n"]
    assert list(read.text("id")) == ["007", "Zoë", "NA"]
    assert list(read.text("n")) == [str(2**60 + 1), "2", "3"]
    assert_array_equal(read.numbers("x"), FRAME.x)


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1, 2, 3], "y": [4, 5, 6]},
        {"x": [1, 2, 3], "kind": ["u", "v", "w"], "y": [400, 500, 600], "z": [0.5, 0.1, 0.2]},
    ],
)
def test_json_keyed_by_ids_either_way_round(table, orient, columns):
    read = table(pd.DataFrame(columns, index=["oak", "elm", "ash"]).to_json(orient=orient))
    assert (list(read.text("1")), list(read.numbers("x"))) == (["oak", "elm", "ash"], [1, 2, 3])


def test_long_ids_survive_a_gap_and_binary_ids_are_text(table):
    ids = [2**53 + 1, None, 2**63 - 1]
    columns = {"id": ids, "left": [{"id": i} for i in ids], "raw": [b"oak", b"\xff\x00", None]}
    parquet.write_table(pa.table(columns), stream := io.BytesIO())
    records = json.dumps(
        [{"id": i, "left": {"id": i}, "x": 1} for i in ids[:1] + ids[2:]] + [{"x": 1}]
    )
    for read in (table(records), table(stream.getvalue())):
        assert set(read.text("id")) == set(read.text("left.id")) == {str(ids[0]), "", str(ids[2])}
    assert list(read.text("raw")) == ["oak", "ff00", ""]


@pytest.mark.parametrize("version", [114, 118])
def test_stata(table, version):
    frame = pd.DataFrame({"id": ["007", "Zoë"], "x": [1.5, np.nan], "kind": [1, 2], "pay": [5, -9]})
    labels = {"kind": {1: "farm", 2: "shop"}, "pay": {-9: "refused"}}
    frame.to_stata(stream := io.BytesIO(), write_index=False, version=version, value_labels=labels)
    read = table(stream.getvalue())
    assert [list(read.text(c)) for c in frame] == [
        ["007", "Zoë"],
        ["1.5", ""],
        ["farm", "shop"],
        ["5", "-9"],
    ]
    with pytest.raises(InputError, match="damaged Stata"):
        table(stream.getvalue()[:150])


def test_other_shapes_of_json(table):
    assert list(table('{"a": {"x": 1}, "b": {"x": 2}}').text("1")) == ["a", "b"]
    assert list(table('["a", "b"]').text("1")) == ["a", "b"]
    nested = table('{"left": {"id": 7}, "x": 1}\n{"left": {"id": 8}}')
    assert list(nested.text("left.id")) == ["7", "8"]
    assert list(table("[1.234, 2, 3]", decimal=",").numbers("1")) == [1.234, 2, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": 2,}\n', "line 2: this is not JSON"),
        ('[{"a": 1}, 2]', "row 2: this is not like the first"),
        ('{"train": [{"a": 1}], "test": [{"a": 2}]}', "any of 'train', 'test'"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "no rows"),
        (FRAME.to_parquet()[:-30], "damaged Parquet"),
    ],
    ids=range(6),
)
def test_refusals(table, content, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        table(content)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("COMPACT_BYTES", gzip.compress(b"x\n1\n2\n")),
        ("COMPACT_BYTES", "[1, 2]"),
        ("JSON_VALUES", "[1, 2, 3]"),
        ("CELLS", '{"a": 1}\n{"b": 1}'),
        ("CELLS", FRAME.to_parquet()),
        ("ROWS", FRAME.to_parquet()),
        ("TEXT_CELLS", "a,b\n1,2\n3,4\n"),
    ],
    ids=range(7),
)
def test_limits(table, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="but the limit is 2"):
        table(content)


def test_without_the_parquet_extra(table, monkeypatch):
    content = FRAME.to_parquet()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"uncoupled\[parquet\]"):
        table(content)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(
    "content", ["id,x\nZoë,1\n", "名前,値\n東京,1\n大阪,2\n", "имя\nМосква\nТверь\n"]
)
def test_unicode_without_a_mark_is_refused_until_it_is_named(table, content, encoding):
    with pytest.raises(InputError, match="--encoding"):
        table(content.encode(encoding))
    assert table(content.encode(encoding), encoding=encoding).columns == table(content).columns


def test_other_encodings_are_named_in_a_warning(table, notes):
    table("id\nZoë\n", encoding="cp1251")
    assert not notes()
    table("id\nZoë\n".encode("cp1252"))
    assert "read as windows-1252" in notes()
    assert "--encoding" in notes()
    with pytest.raises(InputError, match="no text encoding called 'rot13'"):
        table("id\nplain\n", encoding="rot13")


@pytest.mark.parametrize("seed", range(6))
def test_any_preamble_is_skipped_with_linear_work(table, seed):
    rng = random.Random(seed)
    comments = [
        "# note",
        "# by me: today",
        '# a, b, "c',
        "Site: north",
        "Date:,2024",
        "",
        ",",
        "```",
    ]
    titles = ["Orchard survey", "Collected in spring", ""]
    lines = rng.choices(comments, k=(40, 200, 1200)[seed % 3])
    lines += ["Title", *rng.choices(titles, k=seed * 30)]
    calls = 0

    def count(frame, event, _):
        nonlocal calls
        calls += frame.f_code.co_filename == header.__file__

    sys.setprofile(count)
    try:
        read = table("\n".join([*lines, "winner,loser", *["a,b", "b,c"] * 3]))
    finally:
        sys.setprofile(None)
    assert read.columns == ["winner", "loser"]
    assert len(read) == 6
    assert read.place(0) == f"line {len(lines) + 2}"
    assert len(lines) < calls < 60 * len(lines)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("# a,b\n1,2\n", ["# a", "b"]),
        ("# made by me, on Monday\nwinner,loser\na,b\n", ["winner", "loser"]),
        ("#one\n#two\nid\na\n", ["id"]),
        (
            "Band,All,,Hill,\n,N,Mean,N,Mean\nlow,1,2,3,4\n",
            ["Band", "All N", "All Mean", "Hill N", "Hill Mean"],
        ),
        (",All,All\nBand,N,Mean\nlow,1,2\nhigh,3,4\n", ["Band", "All N", "All Mean"]),
    ],
)
def test_headers_below_comments_and_headings(table, content, columns):
    assert table(content).columns == columns


def sheet(tmp_path, rows, merged=()):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


@pytest.mark.parametrize("cell", ["#DIV/0!", "#REF!", '=IF(A1<2,"a",B1)'])
def test_excels_errors_and_uncomputed_formulas_are_not_empty(tmp_path, cell):
    read = read_table(
        sheet(tmp_path, [["id", "x", "y"], ["a", 1.5, "#N/A"], ["b", 2, 1], ["c", cell, 2]])
    )
    assert_array_equal(read.numbers("y"), [np.nan, 1, 2])
    assert read.text("x")[2] == cell
    with pytest.raises(InputError, match=r"row 4, column 'x'.*not a finite number"):
        read.numbers("x")


def test_a_formula_gives_the_value_that_excel_stored(tmp_path):
    path = sheet(tmp_path, [["id", "x"], ["a", "=1+1"], ["b", "=T(0)"], ["c", "=1/0"]])
    stored = {2: ("", "2"), 3: (' t="str"', ""), 4: (' t="e"', "#DIV/0!")}
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for member in old.namelist():
            xml = old.read(member).decode().replace("<v></v>", "<v />").replace("<v/>", "<v />")
            for row, (kind, value) in stored.items():
                xml = xml.replace(f'r="B{row}"', f'r="B{row}"{kind}').replace(
                    "<v />", f"<v>{value}</v>", 1
                )
            new.writestr(member, xml)
    assert list(read_table(tmp_path / "saved.xlsx").text("x")) == ["2", "", "#DIV/0!"]


def test_a_merged_cell_holds_for_its_range_but_a_merged_title_is_no_header(tmp_path):
    rows = [
        ["Title"],
        ["judge", "x", "y"],
        ["Ana", 1, 2],
        [None, 3, 4],
        ["Ben", 5, None],
        ["Source: me"],
    ]
    read = read_table(sheet(tmp_path, rows, ["A1:C1", "A3:A4", "B5:C5", "A6:C6"]))
    assert list(read.text("judge")) == ["Ana", "Ana", "Ben"]
    assert list(read.numbers("y")) == [2, 4, 5]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.tsv"])
@pytest.mark.parametrize("seed", range(15))
def test_written_ids_are_inert_and_read_back(tmp_path, name, seed):
    rng = random.Random(seed)
    pieces = [*"=+-@'\",;|#: \t\n5é", "NA", "Total", "left", "007", "1.50"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 3))).strip() for _ in range(12)]
    ids = [text for text in texts if text]
    write_csv(pd.DataFrame({"left": ids, "right": ids[::-1], "winner": None}), tmp_path / name)
    read = read_table(tmp_path / name)
    assert (list(read.text("left")), list(read.text("right"))) == (ids, ids[::-1])
    raw = pd.read_csv(
        tmp_path / name, sep="\t" if "tsv" in name else ",", dtype=str, keep_default_na=False
    )
    assert not any(
        cell[0] in "=+@-" and not cell[1:].replace(".", "").isdigit() for cell in raw.left
    )
