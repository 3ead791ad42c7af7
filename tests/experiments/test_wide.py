"""The limit of all pairs against the slow way, and the wider suite's tables from made-up runs."""

from itertools import combinations

import numpy as np
import pytest
from prose import figures_beside
from steps import results_of, run

from uncoupled import Comparisons, RiskApproximation, TargetTransformation
from uncoupled.experiments.gap import like_all_pairs, theorem2_terms
from uncoupled.experiments.present.ratios import ratios_of_both_suites
from uncoupled.experiments.present.write import outputs_of
from uncoupled.experiments.protocol.pairs import larger_first

NOISE = np.array([0.0, 0.3, -0.2, 0.5, -0.6])


def skewed_with_ties():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 3))
    return X, np.round(np.exp(X[:, 0] + 0.3 * rng.normal(size=80)), 1)


def with_all_pairs(method, X, y):
    pairs, weights = like_all_pairs(y)
    assert len(pairs) <= 2 * len(y)
    return method().fit(X, comparisons=Comparisons(pairs, weights=weights), marginal=np.sort(y))


@pytest.mark.parametrize("method", [RiskApproximation, TargetTransformation])
def test_the_few_weighted_pairs_give_the_fit_to_every_pair(method):
    X, y = skewed_with_ties()
    pairs = larger_first(np.array(list(combinations(range(len(y)), 2))), y)
    every_pair = Comparisons(pairs, ties=y[pairs[:, 0]] == y[pairs[:, 1]])
    assert every_pair.ties.any()
    slow = method().fit(X, comparisons=every_pair, marginal=np.sort(y))
    np.testing.assert_allclose(with_all_pairs(method, X, y).predict(X), slow.predict(X), rtol=1e-6)


def test_the_bound_of_theorem_2_holds_and_ignores_where_zero_is():
    X, y = skewed_with_ties()
    design = np.column_stack([np.ones(len(y)), X])
    coefficients, *_ = np.linalg.lstsq(design, y)
    line = design @ coefficients
    model = with_all_pairs(RiskApproximation, X, y)
    terms = theorem2_terms(model, X, y, line)
    assert 0 < np.mean((model.predict(X) - y) ** 2) - np.mean((line - y) ** 2) < terms["bound"]
    shifted = with_all_pairs(RiskApproximation, X, y + 1000)
    assert theorem2_terms(shifted, X, y + 1000, line + 1000) == pytest.approx(terms)


def test_err_is_near_zero_for_a_uniform_target():
    X, _ = skewed_with_ties()
    y = np.linspace(5, 6, len(X))
    assert theorem2_terms(with_all_pairs(RiskApproximation, X, y), X, y, y)["err"] < 0.01


def test_gap_starts_from_the_very_fits_of_wide_and_only_they_depend_on_the_pairs():
    given = {"seeds": 1, "only_methods": ["LR", "RA", "TT", "SVMRank"]}
    wide = run("wide", "skillcraft", **given).set_index("method")["mse"]
    gap = run("gap", "skillcraft", **given).set_index("method")
    assert dict(gap["mse"]) == pytest.approx(dict(wide[["RA", "TT"]]))
    assert list(gap["mse_lr"]) == pytest.approx([wide["LR"]] * 2)

    listing = {"gap": {"methods": ["SVMRank", "RA", "TT"]}}
    fewer = run("gap", "skillcraft", n_pairs=100, experiments=listing, **given).set_index("method")
    assert fewer.loc["SVMRank", "reason"] == "is neither RA nor TT"
    assert fewer.loc["RA", "mse"] != pytest.approx(gap.loc["RA", "mse"])
    assert dict(fewer["mse_all_pairs"].dropna()) == pytest.approx(dict(gap["mse_all_pairs"]))


def fits(means):
    """Five seeds around each `means[dataset][method]`. The targets' variance is 100."""
    return [
        {"dataset": dataset, "method": method, "setting": "protocol", "seed": seed}
        | {"n_pairs": 5000, "test_share": 0.2, "mse": mse, "r2": 1 - mse / 100}
        for dataset, cells in means.items()
        for method, mean in cells.items()
        for seed, mse in enumerate(mean + NOISE * (-1 if method == "CR" else 1))
    ]


PAPERS = {"mpg": {"LR": 20, "RA": 20.8}}
WIDE = {
    "laser": {"LR": 5, "RA": 40, "TT": 30, "CR": 10, "CR-linear": 2, "Ensemble": 5},
    "quake": {"LR": 90, "RA": 90, "TT": 95, "CR": 90.1, "Ensemble": 90.1},
    "yacht": {"LR": 30, "RA": 30, "TT": 20, "CR": 40, "Ensemble": 10},
}


def row_of(grid, first):
    return next(row[1:] for row in grid.rows if row[0] == first)


def test_wide_counts_ratios_and_publishes_a_loss(tmp_path):
    results = results_of(tmp_path, {"table1": fits(PAPERS), "wide": fits(WIDE)})
    outputs = outputs_of(results, "wide")
    summary, table, ours, by_r2 = outputs.grids
    assert row_of(summary, "RA") == ["2.00", "1.00", "2 of 3"]
    assert row_of(table, "laser")[0] == "0.95"
    assert row_of(ours, "laser") == ["TT", "better", "0.33", "2.00"]
    assert row_of(ours, "yacht") == ["TT", "worse", "2.00", "4.00"]
    assert row_of(ours, "geometric mean")[-1] == "2.00"
    assert figures_beside("wins on", " ".join(outputs.notes)).startswith("1 3 1 1")
    assert row_of(by_r2, "LR's R² is 0.5 to 0.9")[0] == "2 of 2 (1.02)"

    mpg = ratios_of_both_suites(results).set_index(["dataset", "method"]).loc["mpg", "RA"]
    assert list(mpg) == [pytest.approx(1.04), pytest.approx(0.8), "paper"]
    ra_panel = outputs.plots[0].draw().axes[0]
    points = np.vstack([each.get_offsets() for each in ra_panel.collections])
    np.testing.assert_allclose(
        sorted(points.tolist()), [[0.1, 1], [0.7, 1], [0.8, 1.04], [0.95, 8]]
    )


def test_a_cell_with_a_failed_seed_has_no_ratio(tmp_path):
    rows = fits(WIDE)
    failing = {("laser", "RA"), ("quake", "LR"), ("yacht", "CR")}
    for row in rows:
        if row["seed"] == 0 and (row["dataset"], row["method"]) in failing:
            row |= {"mse": np.nan, "r2": np.nan, "status": "failed", "reason": "ValueError"}
    outputs = outputs_of(results_of(tmp_path, {"table1": fits(PAPERS), "wide": rows}), "wide")
    assert row_of(outputs.grids[0], "RA") == ["1.00", "1.00", "1 of 1"]
    assert "of 2 datasets" in " ".join(outputs.notes)


@pytest.mark.parametrize(
    ("papers", "wide", "n_tables"),
    [
        ({}, {}, 0),
        (PAPERS, {}, 1),
        ({}, {"yacht": {"LR": 30, "TT": 20}}, 3),
        ({}, {"yacht": {"LR": 30}}, 1),
        ({"mpg": {"TT": 9}}, {"yacht": {"TT": 20, "CR": 10}}, 2),
    ],
)
def test_wide_shows_what_a_subset_has(papers, wide, n_tables, tmp_path):
    outputs = outputs_of(results_of(tmp_path, {"table1": fits(papers), "wide": fits(wide)}), "wide")
    assert len(outputs.grids) == n_tables
    assert {"dataset", "method", "mse_mean", "ratio"} <= set(outputs.data)
    outputs.plots[0].draw()


def test_the_gap_is_split_in_units_of_least_squares(tmp_path):
    rows = fits({"laser": {"RA": 30}, "yacht": {"RA": 14}, "quake": {"RA": 10}})
    with_all_pairs = {"laser": 25, "yacht": 10.5, "quake": 9}
    for row in rows:
        row |= {
            "mse_lr": 10,
            "mse_all_pairs": with_all_pairs[row["dataset"]],
            "bound": 60,
            "err": 1,
        }
    outputs = outputs_of(results_of(tmp_path, {"gap": rows}), "gap")
    assert row_of(outputs.grids[0], "laser") == ["2.00", "1.50", "0.50", "6.00", "0.32"]
    notes = " ".join(outputs.notes)
    assert figures_beside("with all pairs on", notes) == "10% 1 3 2"
    assert figures_beside("median share", notes) == "2 1 44%"
    assert figures_beside("the bound is", notes) == "1 4.0 4.0 4.0"
    outputs.plots[0].draw()


def test_a_gap_with_no_runs_shows_nothing(tmp_path):
    outputs = outputs_of(results_of(tmp_path, {"gap": []}), "gap")
    assert not outputs.grids
    outputs.plots[0].draw()
