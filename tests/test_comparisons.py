import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from uncoupled import Comparisons
from uncoupled.comparisons import as_comparisons

PAIRS = [[0, 1], [2, 1], [0, 2]]


@pytest.mark.parametrize(
    "pairs",
    [
        PAIRS,
        np.uint8(PAIRS),
        np.float32(PAIRS),
        pd.DataFrame(PAIRS),
        pd.DataFrame(PAIRS, dtype="Int64"),
    ],
)
def test_any_table_of_whole_numbers_is_accepted(pairs):
    comparisons = as_comparisons(pairs, 3)
    assert comparisons.pairs.dtype == np.intp
    assert_array_equal(comparisons.outcomes(), [[0, 2, 0], [1, 1, 2], [1, 1, 1]])


@pytest.mark.parametrize("seed", range(5))
def test_outcomes_add_up_to_a_tally_made_pair_by_pair(seed):
    rng = np.random.default_rng(seed)
    pairs = rng.integers(5, size=(60, 2))
    ties = rng.random(60) < 0.3
    weights = rng.exponential(size=60)
    expected = np.zeros((5, 5))
    for (first, second), tie, weight in zip(pairs, ties, weights, strict=True):
        expected[first, second] += weight / 2 if tie else weight
        expected[second, first] += weight / 2 if tie else 0
    winners, losers, counts = Comparisons(pairs, ties=ties, weights=weights).outcomes()
    wins = np.zeros((5, 5))
    np.add.at(wins, (winners, losers), counts)
    assert_allclose(wins, expected)


def test_length_and_repr():
    comparisons = Comparisons(PAIRS, ties=[1, 0, 1])
    assert len(comparisons) == 3
    assert repr(comparisons) == "Comparisons(3 pairs, 2 ties)"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([], "no comparisons"),
        ([[1, 1], [2, 2]], "each pairs a row with itself"),
        ([0, 1], r"shape \(n, 2\)"),
        ([[0, 1, 2]], r"shape \(n, 2\)"),
        ([[0, 1], [2]], r"shape \(n, 2\)"),
        ([["a", "b"]], "not ids"),
        (pd.DataFrame([["2", "1"]]), "not ids"),
        ([[True, False]], "not ids or flags"),
        ([[0.5, 1]], "fractions"),
        ([[0, 1], [np.nan, 1]], "NaN.*position 1"),
        (pd.DataFrame([[0, None]], dtype="Int64"), "NaN"),
        ([[0, 1], [-1, 2]], "Comparison 1 .*-1.*out of range"),
        ([[0, 1], [1, 3]], "Comparison 1 .*index 3.*out of range.*3 rows"),
        ([[0, 1e30]], "out of range"),
    ],
)
def test_bad_pairs_are_named(pairs, message):
    with pytest.raises(ValueError, match=message):
        as_comparisons(pairs, 3)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"ties": [True]}, "ties must have one value for each of the 3 pairs"),
        ({"ties": [0, 1, 2]}, "True or False"),
        ({"weights": 2}, "weights must have one value"),
        ({"weights": [1, -1, 1]}, "negative"),
        ({"weights": [1, np.inf, 1]}, "infinity"),
        ({"weights": ["a", "b", "c"]}, "only numbers"),
        ({"weights": [0, 0, 0]}, "every weight is zero"),
    ],
)
def test_bad_ties_and_weights_are_named(extra, message):
    with pytest.raises(ValueError, match=message):
        Comparisons(PAIRS, **extra)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"judges": ["ann"]}, "judges must have one value for each of the 3 pairs"),
        ({"judges": ["ann", np.nan, "bo"]}, "judges has no label for comparison 1"),
        (
            {"rankings": pd.Series([1, 1, None], dtype="Int64")},
            "rankings has no label for comparison 2",
        ),
        ({"left_won": [0, 1, 2]}, "left_won must be True or False"),
        ({"ids": ["a", "b", "a"]}, "'a' is repeated"),
        ({"ids": ["a", "b"]}, "there are 2 ids"),
    ],
)
def test_bad_labels_are_named(extra, message):
    with pytest.raises(ValueError, match=message):
        Comparisons(PAIRS, **extra)


def test_what_is_not_given_is_none():
    comparisons = Comparisons(PAIRS)
    for name in "judges", "rankings", "left_won", "ids":
        assert getattr(comparisons, name) is None


def test_a_selection_keeps_each_pairs_details():
    names = [["b", 7], ["c", 7], ["b", "c"]]
    details = {
        "ties": [0, 0, 1],
        "weights": [1, 2, 3],
        "judges": ["ann", 2, "bo"],
        "rankings": [5, 5, 6],
        "left_won": [1, 1, 0],
    }
    chosen = Comparisons.from_ids(names, **details).select([2, 1])
    assert chosen.ids[chosen.pairs].tolist() == [names[2], names[1]]
    for name, values in details.items():
        assert getattr(chosen, name).tolist() == [values[2], values[1]]


def test_a_missing_id_is_named():
    with pytest.raises(ValueError, match="Comparison 1 has a missing id"):
        Comparisons.from_ids(pd.DataFrame([["a", "b"], ["a", None]]))
