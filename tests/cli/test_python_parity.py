"""Python gets what the command has: its table, its summary, and its ways to give a marginal."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import uncoupled
from uncoupled import CalibratedRanking, RiskApproximation, read_comparisons

FILES = "--items demo/items.csv --comparisons demo/comparisons.csv --marginal demo/marginal.csv"
PAIRS = [[1, 0], [2, 1], [3, 2], [2, 0], [3, 1]]
X = np.arange(4.0)[:, None]
ESTIMATORS = ["CalibratedRanking", "RiskApproximation", "SVMRank", "TargetTransformation"]


def test_the_table_and_the_summary_are_the_commands(run):
    run("example demo")
    printed = run(f"estimate {FILES} --method CR-linear --out out.csv").out
    items = pd.read_csv("demo/items.csv", dtype={"id": str}, index_col="id")
    model = CalibratedRanking(regressor="linear").fit(
        items, comparisons=read_comparisons("demo/comparisons.csv"), marginal="demo/marginal.csv"
    )
    written = pd.read_csv("out.csv", dtype={"id": str}, index_col="id")
    pd.testing.assert_frame_equal(model.to_frame(), written)
    assert model.summary(items) in printed
    assert "Features" in model.summary(items)
    assert set(model.summary().splitlines()) < set(model.summary(items).splitlines())
    assert "50% interval" in model.summary(coverage=0.5)


def test_the_tables_ids_are_the_comparisons_or_else_the_positions():
    named = uncoupled.Comparisons.from_ids([["oak", "elm"], ["elm", "ash"]] * 5)
    table = CalibratedRanking().fit(None, comparisons=named).to_frame()
    assert list(table.sort_values("estimate").index) == ["ash", "elm", "oak"]
    assert list(CalibratedRanking().fit(X, comparisons=PAIRS).to_frame().index) == [0, 1, 2, 3]


@pytest.mark.filterwarnings("ignore:.*no better than chance")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_marginal_may_be_a_path_or_figures(run, name):
    Path("brackets.csv").write_text("from,to,count\n0,10,1\n10,20,2\n20,40,1\n")
    for source, median in [
        ("brackets.csv", 15),
        (Path("brackets.csv"), 15),
        ("0-10=1,10-20=2,20+=1", 15),
        ("p10=12,p50=22,p90=48", 22),
    ]:
        model = getattr(uncoupled, name)().fit(X, comparisons=PAIRS * 5, marginal=source)
        assert model.marginal_.ppf(0.5) == pytest.approx(median)


def test_a_shrunk_ranker_takes_figures_too():
    rng = np.random.default_rng(0)
    pairs = np.sort(rng.integers(60, size=(300, 2)))[:, ::-1]
    model = uncoupled.ShrunkRanker(uncoupled.SVMRank()).fit(
        np.arange(60.0)[:, None], comparisons=pairs, marginal="p10=12,p50=22,p90=48"
    )
    assert model.predict([[29.5]]) == pytest.approx(22, abs=2)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.csv", "absent.csv cannot be read"),
        ("p10=12,000", "neither a file nor a list of figures"),
        ("two.csv", "two.csv.*EmpiricalMarginal"),
    ],
)
def test_a_marginal_that_cannot_be_read_is_refused(run, source, message):
    Path("two.csv").write_text("height,girth\n" + "".join(f"{k},{k % 7}.5\n" for k in range(50)))
    with pytest.raises(ValueError, match=message):
        RiskApproximation().fit(X, comparisons=PAIRS, marginal=source)


SAMPLE = pd.Series(np.random.default_rng(0).lognormal(size=40))


@pytest.mark.parametrize(
    "percentiles",
    [
        SAMPLE.quantile([0.1, 0.5, 0.9]),
        SAMPLE.to_frame().quantile([0, 0.25, 0.5, 0.75, 1]),
        SAMPLE.describe(),
        pd.Series({10: 12, 50: 22, 90: 48}),
        pd.Series({99: 90, 90: 48, 50: 22, 10: 12, 1: 3}),
        pd.Series({"p10": 12, "median": 22, "p90": 48}),
        pd.Series({3: 12, 52: 22, 97: 48}).rename_axis("percentile"),
    ],
)
def test_a_series_of_percentiles_is_not_taken_for_a_sample(percentiles):
    with pytest.raises(ValueError, match=r"PercentileMarginal.*to_numpy"):
        RiskApproximation().fit(X, comparisons=PAIRS, marginal=percentiles)


@pytest.mark.parametrize(
    "sample",
    [
        SAMPLE,
        SAMPLE.sort_values(),
        SAMPLE.sort_values(ignore_index=True),
        SAMPLE[::5],
        SAMPLE.sort_values().set_axis([f"p{k}" for k in range(1, 41)]),
        pd.Series([1.0, 2.0]),
    ],
)
def test_other_series_are_samples(sample):
    model = RiskApproximation().fit(X, comparisons=PAIRS, marginal=sample)
    assert len(model.marginal_.sample) == len(sample)
