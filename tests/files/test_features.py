import json
from dataclasses import asdict

import pytest
from numpy.testing import assert_array_equal

from uncoupled.files import limits
from uncoupled.files.errors import InputError
from uncoupled.files.features import Features, encode
from uncoupled.files.items import read_items

ITEMS = "id,x,kind\na,1,U\nb,,u\nc,5,v\nd,2,v\ne,9,rare\n"


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("x,ID\n1,1\n", "ID"),
        ("town_id,household_id\n1,1\n1,2\n", "household_id"),
        ("name,acid\nx,1\n", "name"),
    ],
)
def test_the_id_column(table, content, column):
    assert read_items(table(content)).id_column == column


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("age,size\n1,2\n", "--id"),
        ("id,x\na,1\nb,2\na,3\n", "line 4.*duplicate of line 2"),
        ("id,x\na,1\n,2\n", "line 3.*empty cell is no id"),
        ("id,x\na,1\nb,2\nc,3+\n", "line 4.*--categorical"),
        ("id,x\na,1\nb,1e300\n", "line 3.*too large"),
        ("id,x\na,01/02/2024\nb,03/04/2024\n", "line 2.*ambiguous"),
        ("id,x\na,2024-01-02\nb,2024-01-03\nc,soon\n", "line 4.*not a date"),
    ],
)
def test_refusals(table, content, message):
    with pytest.raises(InputError, match=message):
        Features(read_items(table(content)))


def test_empty_cells_and_categories(table):
    X = Features(read_items(table(ITEMS))).X
    assert_array_equal(X, [[1, 0, 1, 0], [3.5, 1, 1, 0], [5, 0, 0, 1], [2, 0, 0, 1], [9, 0, 0, 0]])


def test_new_items_get_the_same_encoding(table, notes):
    features = Features(read_items(table(ITEMS)))
    new = table("Kind,X,id\nV,,p\nw,7,q\nrare,0,r\n", "new.csv")
    assert_array_equal(features.encode(new), [[3.5, 1, 0, 1], [7, 0, 0, 0], [0, 0, 0, 0]])
    assert "does not know 'w'," in notes()
    with pytest.raises(InputError, match=r"new\.csv has no column 'kind'"):
        features.encode(table("id,x\np,1\n", "new.csv"))


def test_encoders_that_were_stored_as_json_encode_new_rows(table):
    content = "id,x,day,kind\na,1,2024-01-02,u\nb,-99,,u\nc,5,2024-01-04,v\nd,7,2024-01-09,v\n"
    features = Features(read_items(table(content, missing=["7"])))
    restored = [
        type(encoder)(**json.loads(json.dumps(asdict(encoder)))) for encoder in features.encoders
    ]
    assert restored == features.encoders
    assert_array_equal(encode(restored, table(content)), features.X)


def test_useless_columns_are_left_out_with_the_reason(table, notes):
    items = read_items(table(",id,name,same,blank,x\n0,a,Ann,1,,1\n1,b,Bob,1,,2\n"))
    assert_array_equal(Features(items).X, [[1], [2]])
    reasons = ["no name", "no two items share", "same for every item", "empty"]
    assert all(reason in note for reason, note in zip(reasons, notes().splitlines(), strict=True))


def test_drop_and_categorical(table):
    items = read_items(table("id,zip,x\na,10,1\nb,10.0,2\nc,20,3\nd,20,4\n"))
    assert_array_equal(
        Features(items, drop=["X"], categorical=["zip"]).X, [[1, 0], [1, 0], [0, 1], [0, 1]]
    )


@pytest.mark.parametrize(
    "dates",
    [("1970-01-02", "1970-01-31 10:30"), ("02.01.1970", "31.01.1970"), ("1/2/1970", "1/31/1970")],
)
def test_dates_are_days(table, dates):
    assert_array_equal(
        Features(read_items(table("id,day\na,{}\nb,{}\n".format(*dates)))).X, [[1], [30]]
    )


@pytest.mark.parametrize(
    ("limit", "what"), [("CATEGORIES", "categories"), ("FEATURE_CELLS", "feature values")]
)
def test_limits(table, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=f"{what}, but the limit is 1.*--drop"):
        Features(read_items(table(ITEMS)))


def test_a_code_for_no_answer_is_an_empty_cell_among_new_items_too(table, notes):
    features = Features(read_items(table("id,x\na,1\nb,-99\nc,5\n")))
    assert_array_equal(features.X, [[1, 0], [3, 1], [5, 0]])
    assert_array_equal(features.encode(table("id,x\np,-99\n")), [[3, 1]])
    assert "-99 was taken for an empty cell" in notes()
    assert Features(read_items(table("id,x\na,1\nb,-99\n", missing=["nothing"]))).X[1] == [-99]


def test_every_faulty_column_is_named_at_once(table):
    with pytest.raises(InputError, match=r"'oops'.*\n.*'about 3'"):
        Features(read_items(table("id,x,y\na,1,2\nb,oops,1\nc,2,about 3\n")))


def test_the_value_that_fills_gaps_is_near_the_median_but_is_nobodys(table):
    content = "id,income\na,11234.5\nb,23456.7\nc,48765.4\nd,\n"
    assert Features(read_items(table(content))).X[3].tolist() == [23000, 1]


def test_categories_can_be_required_to_have_more_items(table):
    items = read_items(table("id,kind\n" + "".join(f"{k},{'uuuvv'[k]}\n" for k in range(5))))
    assert Features(items, min_category_size=3).X.ravel().tolist() == [1, 1, 1, 0, 0]
