"""Preparing the built-in datasets and a researcher's own."""

import copy

import numpy as np
import pandas as pd
import pytest
from project import ROOT

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.config.settings import load_settings
from uncoupled.experiments.datasets.prepare import from_file, from_package

DATASETS = load_settings(ROOT, {}, ["."])["datasets"]


@pytest.mark.parametrize("name", ["housing", "mpg", "abalone"])
def test_a_package_gives_the_very_table_of_the_original_file(name, real_file):
    original = from_file(name, DATASETS[name], real_file(f"uci/{DATASETS[name]['file']}"))
    carried = from_package(DATASETS[name])
    assert carried.to_csv(index=False) == original.to_csv(index=False)
    assert carried.attrs == original.attrs == {"dropped": 6 if name == "mpg" else 0}


def test_a_package_with_other_values_is_refused():
    dataset = copy.deepcopy(DATASETS["diabetes"])
    assert from_package(dataset).shape == (442, 11)
    dataset["package"]["params"]["scaled"] = False
    with pytest.raises(ValueError, match="values differ"):
        from_package(dataset)


@pytest.fixture
def flats():
    return pd.DataFrame(
        {
            "id": [f"flat {i}" for i in range(12)],
            "Rent": np.arange(12) * 10.5,
            "zone": ["north", "south"] * 6,
            "area": [np.nan, *np.arange(11) + 0.25],
        }
    )


SAVERS = {
    "flats.csv": lambda frame, path: frame.to_csv(path, index=False),
    "flats.tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "german.csv": lambda frame, path: frame.to_csv(
        path, index=False, sep=";", decimal=",", encoding="utf-8-sig"
    ),
    "flats.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}
FLATS = {"target": "rent", "drop": ["id"], "one_hot": ["Zone"]}


@pytest.mark.parametrize("file", SAVERS)
def test_own_dataset_in_any_form(file, flats, tmp_path):
    SAVERS[file](flats, tmp_path / file)
    expected = [[i % 2 == 0, i % 2 == 1, i - 0.75, 10.5 * i] for i in range(1, 12)]
    np.testing.assert_array_equal(from_file("flats", FLATS, tmp_path / file), expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"target": "price"}, r"datasets\.flats\.target.*price"),
        ({"drop": ["id", "colour"]}, r"datasets\.flats\.drop.*colour"),
        ({"one_hot": ["zones"]}, r"datasets\.flats\.one_hot.*zones"),
        ({"one_hot": []}, r"north.*datasets\.flats\.one_hot"),
        ({"drop": ["id", "rent"]}, "only one of"),
        ({"drop": ["id", "zone", "area"], "one_hot": []}, "no feature"),
    ],
)
def test_a_wrong_column_is_refused_by_key(change, message, flats, tmp_path):
    flats.to_csv(tmp_path / "flats.csv", index=False)
    with pytest.raises(WorkflowProblem, match=message):
        from_file("flats", FLATS | change, tmp_path / "flats.csv")


@pytest.mark.parametrize("column", ["Rent", "zone", "area"])
def test_an_empty_column_is_named(column, flats, tmp_path):
    flats.assign(**{column: np.nan}).to_csv(tmp_path / "flats.csv", index=False)
    with pytest.raises(WorkflowProblem, match=f"0 rows .* emptiest column is '{column}'"):
        from_file("flats", FLATS, tmp_path / "flats.csv")
