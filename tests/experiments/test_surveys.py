"""Surveys of real comparisons: what a method sees, and what is scored."""

import numpy as np
import pandas as pd
import pytest
from steps import run

from uncoupled.experiments.common import WorkflowProblem

RNG = np.random.default_rng(0)
N = 80
TRUTH = np.sort(RNG.normal(size=N))
PAIRS = np.sort([RNG.choice(N, 2, replace=False) for _ in range(600)])[:, ::-1]
SURVEY = {
    "path": "items.csv",
    "id": "id",
    "target": "y",
    "group": "village",
    "comparisons": {"path": "verdicts.csv", "winner": "rich", "loser": "poor"},
}
SEEN = []


class Spy:
    """Its first feature is the item's number, and its estimate is that number."""

    def fit(self, X, *, comparisons, marginal, known=None):
        self.numbers = X[:, 0]
        SEEN.append({"X": X, "marginal": marginal, "known": known} | vars(comparisons))
        return self

    def predict(self, X):
        return X[:, 0]

    def estimate_items(self):
        return self.numbers


def fits(truth=TRUTH, methods=("Spy",), n_known=(0, 8), **changes):
    SEEN.clear()
    ids = np.array([f"h{number:03}" for number in range(N)])
    items = pd.DataFrame({"id": ids, "number": range(N), "village": np.arange(N) // 8, "y": truth})
    items.to_csv("items.csv", index=False)
    verdicts = pd.DataFrame(ids[PAIRS], columns=["rich", "poor"])
    verdicts["judge"] = np.arange(len(PAIRS)) % 3
    verdicts.to_csv("verdicts.csv", index=False)
    survey = SURVEY | changes
    spy = {"Spy": {"import": f"{__name__}.Spy", "judges": True}}
    given = {
        "experiments": {"surveys": {"vary": {"n_known": list(n_known)}}},
        "only_methods": list(methods),
    }
    return run("surveys", "mine", datasets={"mine": survey}, methods=spy, seeds=1, **given)


def test_permuting_the_truths_changes_only_the_known_values_and_the_held_out_marginal():
    shuffled = RNG.permutation(TRUTH)
    fits(TRUTH)
    first = list(SEEN)
    fits(shuffled)
    second = list(SEEN)
    assert len(first) == len(second) == 4
    for before, after in zip(first, second, strict=True):
        for seen, truth in (before, TRUTH), (after, shuffled):
            fitted = truth[seen["X"][:, 0].astype(int)]
            np.testing.assert_allclose(seen.pop("marginal"), np.sort(fitted))
            known = seen.pop("known") or {}
            np.testing.assert_allclose(list(known.values()), fitted[list(known)])
            seen["known rows"] = list(known)
        np.testing.assert_equal(before, after)


def test_the_order_of_the_rows_gives_nothing_away():
    fits()
    assert abs(np.corrcoef(SEEN[0]["X"][:, 0], np.arange(N))[0, 1]) < 0.3


def test_new_items_are_whole_groups_with_all_of_their_verdicts_withheld():
    runs = fits().set_index("setting")
    numbers = SEEN[2]["X"][:, 0].astype(int)
    new = np.setdiff1d(np.arange(N), numbers)
    assert len(new) == 16 and len(set(new // 8)) == 2
    kept = ~np.isin(PAIRS, new).any(axis=1)
    np.testing.assert_array_equal(numbers[SEEN[2]["pairs"]], PAIRS[kept])
    np.testing.assert_array_equal(SEEN[2]["judges"], np.flatnonzero(kept) % 3)
    assert runs["mse"]["new items, n_known=8"] == pytest.approx(np.mean((new - TRUTH[new]) ** 2))


def test_known_values_are_not_scored():
    runs = fits().set_index("setting")
    others = np.delete(SEEN[1]["X"][:, 0].astype(int), list(SEEN[1]["known"]))
    assert len(others) == N - 8
    assert runs["mse"]["compared items, n_known=8"] == pytest.approx(
        np.mean((others - TRUTH[others]) ** 2)
    )


def test_a_method_that_cannot_run_gets_a_reason():
    runs = fits(methods=["LR", "Bradley-Terry", "Ridge-known"], n_known=[0])
    runs = runs.set_index(["method", "setting"])
    assert runs["reason"].dropna().to_dict() == {
        ("LR", "compared items, n_known=0"): "would be fitted to the values that it is scored on",
        ("Bradley-Terry", "new items, n_known=0"): "cannot estimate new items",
        ("Ridge-known", "compared items, n_known=0"): "needs known values",
        ("Ridge-known", "new items, n_known=0"): "needs known values",
    }
    assert (runs["mse"].isna() == runs["reason"].notna()).all()


def test_a_survey_needs_no_features():
    runs = fits(methods=["RA", "Bradley-Terry"], n_known=[0, 41], drop=["number"])
    runs = runs.set_index("method")
    assert list(runs["setting"]) == ["compared items, n_known=0"] * 2
    assert runs["reason"]["RA"] == "needs features"
    assert runs["r2"]["Bradley-Terry"] > 0.85


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": "name"}, r"mine\.id.*name"),
        ({"id": None}, "needs both id and comparisons"),
        ({"comparisons": {"path": "nowhere.csv"}}, r"mine\.comparisons\.path: there is no file"),
        ({"comparisons": {"path": "verdicts.csv", "winer": "rich"}}, r"mine\.comparisons.*winer"),
        (
            {"comparisons": {"path": "verdicts.csv", "winner": "x", "loser": "poor"}},
            r"mine\.comparisons.*'x'",
        ),
        ({"id": "village", "group": None, "drop": ["id"]}, "more than once"),
    ],
)
def test_a_mistake_is_refused_by_key(changes, message):
    with pytest.raises(WorkflowProblem, match=message):
        fits(**changes)
