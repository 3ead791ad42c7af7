import gzip
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from openpyxl import Workbook

from uncoupled.files import limits
from uncoupled.files.errors import InputError
from uncoupled.files.tables import read_table
from uncoupled.files.tables.formats import splitting

CLEAN = "id,size,kind\n007,1.5,Süd\n008,,North\n010,-20,north\n"


def assert_clean(table):
    assert [column.lower() for column in table.columns] == ["id", "size", "kind"]
    assert list(table.text("id")) == ["007", "008", "010"]
    assert_array_equal(table.numbers("size"), [1.5, np.nan, -20])
    assert list(table.categories("kind")) == ["süd", "north", "north"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("ü", "u\u0308"),
        CLEAN.replace(",,", ",N/A,").replace("-", "−"),
        CLEAN.upper(),
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode("utf-16")),
        CLEAN.encode("utf-32"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Survey, 2024\n\n" + CLEAN,
        "# Exported: today\n# By: me\n" + CLEAN,
        "```csv\n" + CLEAN + "```\n",
        CLEAN + "Total,-18.5,\n\nSource: a survey\n",
    ],
)
def test_saved_forms_read_like_the_clean_file(table, content):
    assert_clean(table(content))


def test_what_is_skipped_is_reported(table, notes):
    table("My title\n" + CLEAN + "Total,-18.5,\n")
    assert "'My title'" in notes()
    assert "line 6: skipped a row of totals" in notes()


def test_a_row_called_total_stays_if_it_is_no_sum(table):
    assert list(table("id,x\nShell,3\nTotal,5\n").text("id")) == ["Shell", "Total"]


def test_a_title_above_sparse_columns(table):
    assert table("Title,\nid,x\na,\nb,\nc,\nd,1\n").columns == ["id", "x"]


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("1.5\n2\n3\n", ["column 1"], 3),
        ("M,0.4,7\nF,0.5,9\n", ["column 1", "column 2", "column 3"], 2),
        (",x\n0,1.5\n1,2.5\n", ["column 1", "x"], 2),
        ("id,2019,2020\na,1,2\n", ["id", "2019", "2020"], 1),
        ("x  y\n 1  2\n 3  4\n", ["x", "y"], 2),
        ("annual income\n1 200\n3 400\n", ["annual income"], 2),
        ("a,b\na,b\nb,a\n", ["a", "b"], 2),
    ],
)
def test_headers(table, content, columns, rows):
    read = table(content)
    assert (read.columns, len(read)) == (columns, rows)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2"], [1234.5, 2]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1 234,5", "1'000"], [1234.5, 1000]),
        (["10,000", "500", "14,999"], [10000, 500, 14999]),
        (["12,34,567", "1e3"], [1234567, 1000]),
        (["($5.50)", "3-", "１２"], [-5.5, -3, 12]),
        (["50%", "?", "NA"], [0.5, np.nan, np.nan]),
    ],
)
def test_numbers_as_people_write_them(table, cells, values):
    assert_array_equal(
        table("k;x\n" + "".join(f"a;{cell}\n" for cell in cells)).numbers("x"), values
    )


def test_an_ambiguous_number_is_settled_by_the_file_or_the_user(table):
    assert table("x;y\n1.234;0,5\n").numbers("x") == [1234]
    assert table("x;y\n1.234;5\n", decimal=",").numbers("x") == [1234]
    assert table("x;y\n1.234;5\n", decimal=".").numbers("x") == [1.234]
    assert table("x,y\n1.234,5\n").numbers("x") == [1.234]
    assert_array_equal(table("x\n1,5\n2,25\n").numbers("x"), [1.5, 2.25])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x;y\n1.234;5\n", "line 2, column 'x': '1.234' is ambiguous.*--decimal"),
        (
            'x,y\n1,"two\nlines"\n\nabout 3,b\n',
            "line 5, column 'x': 'about 3' is not a finite number",
        ),
        ("x,y\n1,a\ninf,b\n", "line 3.*'inf'"),
        ("x,y\n1,a\n1_000,b\n", "line 3.*'1_000'"),
        ("x;y\n1,5;a\n2,5;a\n3.5;b\n", "line 4.*decimal mark"),
        ("x,y\n$1,a\n€2,b\n", "one currency"),
        ("x,y\n1,a\n2,b\n3,Smith, J\n", "line 4: 3 cells"),
        ("x,y\n" + "1,a\n" * 300 + "3,Smith, J\n", "line 302: 3 cells"),
        ("x y z\n" + "1 a b\n" * 20 + "3 c", "line 22: fewer cells"),
        ('x,y\n1,a\n2,"b\n3,c\n', "line 3: a quote"),
        ("x,y\n" + "1,a\n" * 300 + '2,"b\n3,c\n', "line 302: a quote"),
        ("x,x\n1,2\n", "two columns are called 'x'"),
        ("x,name\n1,a\nx,name\n2,b\n", "line 3: this repeats the header"),
        ("u,v\n1,2\n", "no column 'x'. Choose from 'u', 'v'"),
        (CLEAN.encode("utf-16-le"), "UTF-16 with no byte-order mark.*--encoding"),
        (CLEAN.encode("utf-16-be"), "UTF-16 with no byte-order mark.*--encoding"),
        (gzip.compress(b"x\n1\n")[:-6], "damaged gzip"),
        ("<!DOCTYPE html><p>Sign in", "web page"),
        (b"PK\x03\x04 cut short", "damaged Excel"),
    ],
)
def test_refusals_name_the_file_the_place_and_the_cause(table, content, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        table(content).numbers("x")


@pytest.mark.parametrize("note", ['"a;b;c"', "a;b;c", '"a|b\tc"'])
@pytest.mark.parametrize("ending", ["", ",yes"])
def test_cells_that_are_omitted_at_the_end_of_a_row_are_empty(table, note, ending):
    read = table("note,x,seen,paid\n" + f"{note},1\n{note},2{ending}\n" * 3)
    assert list(read.numbers("x")) == [1, 2] * 3
    assert list(read.text("paid")) == [""] * 6


def test_a_short_row_among_whole_ones_is_reported(table, notes):
    assert list(table("x,y,z\n1,a,b\n2,b,c\n3,c").text("z")) == ["b", "c", ""]
    assert "line 4: fewer cells" in notes()


@pytest.mark.parametrize("above", ["", "Exported: today\n\n", "A title,with,three cells\n"])
@pytest.mark.parametrize(
    ("header", "separator"),
    [
        (["Q1: larger", "smaller"], ","),
        (["# of wins", "# of losses: all"], ";"),
        (["2019", "2020"], "\t"),
        (["a;b;c", "d"], ","),
    ],
)
def test_columns_that_the_user_names_are_found(table, above, header, separator):
    rows = [header, *(["u;v;w" if ";" in header[0] else f"u{k}", f"v{k}"] for k in range(6))]
    read = table(above + "\n".join(map(separator.join, rows)), named=header)
    assert list(read.text(header[1])) == [f"v{k}" for k in range(6)]


def test_a_value_that_is_given_for_a_column_does_not_move_the_header(table):
    assert table("who,x\nAna,1\nBen,2\n", named=["Ana"]).columns == ["who", "x"]


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="cannot be read"):
            read_table(path)


def test_a_named_encoding_applies_only_where_the_file_is_not_unicode(table):
    for encoding in ("cp1251", "utf-8"):
        assert table("x,y\n1,Москва\n".encode(encoding), encoding="cp1251").text("y") == ["Москва"]
    with pytest.raises(InputError, match="no text encoding"):
        table(b"x\n\xe9\n", encoding="klingon")


def test_a_column_is_numeric_by_majority(table):
    read = table("x,y\n1,a\n2,b\noops,3\n")
    assert read.is_numeric("x")
    assert not read.is_numeric("y")


@pytest.mark.parametrize(
    ("limit", "what"), [("ROWS", "rows"), ("COLUMNS", "columns"), ("BYTES", "bytes")]
)
def test_limits(table, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"{what}, but the limit is 2"):
        table(CLEAN)


def test_a_large_file_names_a_bad_cell_far_down(table, monkeypatch):
    monkeypatch.setattr(splitting, "LARGE_BYTES", 0)
    for cell in ("oops", "inf"):
        with pytest.raises(InputError, match=f"line 302, column 'x': '{cell}'"):
            table("x,y\n" + "1.5,a\n" * 300 + f"{cell},b\n").numbers("x")


@pytest.fixture
def workbook(tmp_path):
    book = Workbook()
    book.active.title = "Notes"
    book.active.append(["Collected in spring"])
    sheet = book.create_sheet("Data")
    rows = [
        ["Title"],
        [],
        ["id", "size", "kind"],
        ["007", "1,5", "Süd"],
        ["008", None, "North"],
        ["010", -20, "north"],
    ]
    for row in [[], *rows]:
        sheet.append([None, *row])
    book.create_sheet("Other").append(["x", "y"])
    book["Other"].append([1.234, "text"])
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_workbook(workbook, notes):
    table = read_table(workbook)
    assert_clean(table)
    assert "sheet 'Data' was read, not 'Notes', 'Other'" in notes()
    with pytest.raises(InputError, match="row 5, column 'kind'"):
        table.numbers("kind")


def test_choosing_a_sheet(workbook):
    assert read_table(workbook, sheet="other").numbers("x") == [1.234]
    assert read_table(workbook, sheet=2).columns == ["x", "y"]
    with pytest.raises(InputError, match="no sheet 'Sheet9'"):
        read_table(workbook, sheet="Sheet9")


def test_a_stray_cell_far_away_is_refused_before_it_fills_the_memory(tmp_path):
    book = Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="cells in a sheet"):
        read_table(tmp_path / "book.xlsx")


def test_without_the_excel_extra(workbook, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(InputError, match=r"uncoupled\[excel\]"):
        read_table(workbook)


def test_rows_swallowed_by_stray_quotes_are_reported(table, notes):
    table('id,kind\na,"big\nb,small\nc,"big\nd,small\n')
    assert "line 2: a quoted cell spans" in notes()


@pytest.mark.parametrize(
    "values", [[9, 19, 29, 49, 99], [-9, -3, 0, 12], [0, 0, 0, 999], [-99, -60, 5, 80]]
)
def test_numbers_that_fit_in_with_the_others_are_no_codes(table, values):
    assert list(table("x\n" + "\n".join(map(str, values))).amounts("x")) == values
