"""The verdict and the paragraphs on our own method follow made-up runs, wherever they point."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from prose import figures_beside, sentence_with
from scipy import stats
from steps import USUAL, results_of

from uncoupled.experiments import paper
from uncoupled.experiments.present.significance import welch_p_value
from uncoupled.experiments.present.survey_wins import paired_interval
from uncoupled.experiments.present.write import outputs_of, write
from uncoupled.experiments.report.own_method import TABLES, own_method
from uncoupled.experiments.report.publish import copy_rounded
from uncoupled.experiments.report.verdict import verdict

WIDE = USUAL.datasets_of("wide")[:3]
SHRUNK = "SVMRank-shrunk"


def runs(datasets, errors, **columns):
    """Two seeds for each method's mean error, so close that any difference is significant."""
    fit = {"setting": "protocol", "n_pairs": 5000, "test_share": 0.2, "copies": 0.0}
    return [
        fit
        | {"dataset": dataset, "method": method, "seed": seed}
        | dict.fromkeys(("mse", "mse_no_copies"), error + 1e-6 * seed)
        | columns
        for dataset in datasets
        for method, error in errors.items()
        for seed in (0, 1)
    ]


def printed(datasets):
    cells = {(d, m): map(float, paper.cell(d, m)) for d in datasets for m in paper.METHODS}
    return [
        fit | {"mse": mean + (-1) ** fit["seed"] * sd}
        for (dataset, method), (mean, sd) in cells.items()
        for fit in runs([dataset], {method: mean})
    ]


def present(folder, *names):
    for name in names:
        files = {kind: f"tables/{name}.{kind}" for kind in ("csv", "md", "tex", "section")}
        write(folder / "manifest.json", name, **files)


def verdict_on(folder, experiments, **given):
    results = results_of(folder, experiments, **given)
    present(folder, *experiments.keys() & {"replay"})
    return " ".join(verdict(results, list(experiments)))


def whole_run(shrunk=0.09, with_all_pairs=2.9):
    nine = paper.DATASETS
    close = {"LR": 0.1, "RA": 0.105, "TT": 0.102, "SVMRank": 0.2}
    far = {"LR": 1, "RA": 3, "TT": 2.95, "SVMRank": 1}
    gap = {"mse_lr": 1, "mse_all_pairs": with_all_pairs}
    return {
        "table1": runs(nine, close, r2=0.3),
        "replay": printed(nine),
        "ladder": runs(nine[:2], {"SVMRank": 0.01}, setting="argsort")
        + runs(nine[2:], {"SVMRank": 9}, setting="argsort"),
        "beyond": runs(nine, {SHRUNK: shrunk}),
        "wide": runs(WIDE[:1], close | {SHRUNK: shrunk}, r2=0.3)
        + runs(WIDE[1:], far | {SHRUNK: 100 * shrunk - 8}, r2=0.95),
        "gap": runs(WIDE[1:], {"RA": 3, "TT": 2.95}, **gap),
    }


def test_a_whole_run_answers_all_three_questions_in_250_words(tmp_path):
    text = verdict_on(tmp_path, whole_run())
    assert len(text.split()) <= 250
    for conclusion in (
        "Table 1 is reproduced.",
        "holds on the paper's datasets",
        "only in part beyond them",
        "gap grows",
        "mostly from the methods' approximations",
        "reversed once SVMRank is improved",
    ):
        assert conclusion in text
    figures = {
        "cells match": "36 36 27 9",
        "further datasets, RA": "3 1 1",
        "median error": "1.05 0.5 3.00 0.9 1.02 2.95",
        "bug fixed": "9 9 7",
        "fully trained": "9 0 9 0",
        "towards the mean": "0 9 0 9",
        "that version": "0 3 0 3",
    }
    assert {keywords: figures_beside(keywords, text) for keywords in figures} == figures


def test_a_method_that_ran_only_where_a_line_fits_poorly_is_not_compared_across_fits(tmp_path):
    experiments = whole_run()
    experiments["wide"] = [fit for fit in experiments["wide"] if fit["method"] != "TT"]
    text = verdict_on(tmp_path, experiments)
    assert figures_beside("median error", text) == "1.05 0.5 3.00 0.9"


def test_the_judgements_turn_with_the_runs(tmp_path):
    text = verdict_on(tmp_path, whole_run(shrunk=0.3, with_all_pairs=1.1))
    assert "mostly from too few comparisons" in text and "reversed" not in text
    text = verdict_on(tmp_path, {"table1": whole_run()["table1"]})
    assert "The lead over SVMRank holds.**" in text and "no further datasets" in text
    assert "beyond them" not in text and "towards the mean" not in text


def test_a_part_of_the_run_is_judged_as_a_part(tmp_path):
    some = {"table1": runs(["mpg", "mine"], {"LR": 1, "RA": 2}), "replay": printed(["mpg"])}
    text = verdict_on(tmp_path, some)
    assert "reproduced, as far as it was run" in text and "4 of 4 cells" in text
    headline = sentence_with("main claim", text)
    assert all(words in headline for words in ("For RA", "fails", "that were run"))
    assert figures_beside("more squared error", text) == "10% 0 1"


def test_cells_that_differ_are_not_reproduced(tmp_path):
    wrong = runs(["mpg"], {"RA": 99})
    assert "is not reproduced" in verdict_on(tmp_path, {"replay": wrong})
    text = verdict_on(tmp_path, {"replay": wrong + printed(["abalone"])})
    assert "is partly reproduced" in text and "4 of 5 cells" in text


def test_a_failed_fit_suspends_the_judgement(tmp_path):
    table1 = whole_run()["table1"]
    table1[2] |= {"status": "failed", "mse": None}
    text = verdict_on(tmp_path, {"table1": table1})
    assert text.count("cannot be judged") == text.count("RA: failed (1 of 2) on housing") == 2
    assert "holds" not in text


def test_a_run_with_three_seeds_judges_nothing(tmp_path):
    text = verdict_on(tmp_path, whole_run(), seeds=3)
    assert "seeds" in sentence_with("cannot judge", text)
    assert "claim" not in text


def test_welchs_test_is_scipys():
    first, second = np.random.default_rng(0).normal([0, 1], [1, 3], size=(12, 2)).T
    expected = stats.ttest_ind(first, second, equal_var=False).pvalue
    assert welch_p_value(first, second) == pytest.approx(expected)


def survey(folder, dataset, errors, groups=None):
    """Stores the files of a survey in which each method is off by its `errors`."""
    truth = np.linspace(-1, 1, 40)
    rows = 3 + 2 * np.arange(40)  # Some rows of the original were dropped.
    Path("data/processed").mkdir(parents=True, exist_ok=True)
    np.save(f"data/processed/{dataset}.rows.npy", rows)
    arrays = {} if groups is None else {"groups": groups}
    np.savez(f"data/processed/{dataset}.survey.npz", **arrays)
    place = {"dataset": dataset, "setting": "compared items, n_known=0"}
    items = place | {"seed": 0, "row": rows, "truth": truth}
    parts = [
        pd.DataFrame(items | {"method": method, "prediction": truth + error})
        for method, error in errors.items()
    ]
    (folder / "predictions").mkdir(exist_ok=True)
    pd.concat(parts).to_parquet(folder / "predictions/surveys.parquet")
    return runs([dataset], dict.fromkeys(errors, 1), r2=0.5, n_known=0, **place)


def test_a_lead_that_comes_from_one_village_is_not_clear(tmp_path):
    errors = {"CR": 0.1, "RA": np.where(np.arange(40) < 10, 0.5, 0.05)}
    for groups, outcome in (None, "clear win"), (np.arange(40) // 10, "unclear"):
        results = results_of(tmp_path, {"surveys": survey(tmp_path, "maths", errors, groups)})
        (row,) = outputs_of(results, "survey_wins").data.itertuples()
        assert row.outcome == outcome
        assert row.gain == pytest.approx((0.064375 - 0.01) / np.linspace(-1, 1, 40).var())


def test_the_surviving_seeds_predictions_give_no_win(tmp_path):
    fits = survey(tmp_path, "maths", {"CR": 0.1, "RA": 0.5, "TT": 0.5})
    fits[-1] |= {"status": "timeout", "mse": None}
    table = outputs_of(results_of(tmp_path, {"surveys": fits}), "survey_wins")
    assert list(table.data["outcome"]) == ["clear win", "TT: timeout (1 of 2)"]
    assert table.grids[0].rows[0][1].startswith("TT: timeout")


def test_equally_good_methods_seldom_differ_clearly(monkeypatch):
    monkeypatch.setattr("uncoupled.experiments.present.survey_wins.N_RESAMPLES", 300)
    errors = np.random.default_rng(0).normal(size=(300, 2, 30)) ** 2
    outcomes = [paired_interval(a - b, np.ones(30), 0.05)["outcome"] for a, b in errors]
    assert 0.02 < np.mean(np.array(outcomes) != "unclear") < 0.09


def test_only_methods_that_use_known_values_are_shown_with_them(tmp_path):
    fits = []
    for n in (0, 8):
        setting = f"new items, n_known={n}"
        fits += runs(["maths"], {"RA": 1, "CR": 1}, r2=0.5, n_known=n, setting=setting)
    everyone, users = outputs_of(results_of(tmp_path, {"surveys": fits}), "surveys").grids
    assert (everyone.header[2:], len(everyone.rows)) == (["RA", "CR"], 1)
    assert (users.header[2:], len(users.rows)) == (["CR"], 2)


def run_in_which_our_own_method_often_loses(tmp_path):
    nine = {"CR": 8, "CR-linear": 10, "RA": 10, "Rank-blend": 16, "Ensemble": 4}
    beyond = runs(["mpg"], nine) + runs(["redwine"], nine, copies=0.25)
    for fit in beyond:
        if (fit["dataset"], fit["method"]) == ("redwine", "CR"):
            fit["mse_no_copies"] = 12.5
    return {
        "beyond": beyond,
        "wide": runs(WIDE, {"CR": 11, "RA": 20, "Rank-blend": 10}),
        "beyond_pairs": [
            fit | {"setting": f"n_pairs={n_pairs}"}
            for n_pairs, ours in {20: 15, 80: 5}.items()
            for fit in runs(["mpg"], {"CR": ours, "Rank-blend": 10})
        ],
        "judges": [],
        "surveys": survey(tmp_path, "dots", {"CR": 0.5, "CR-linear": 0, "Bradley-Terry": 0.1}),
    }


def paragraphs_on_own_method(folder, experiments):
    results = results_of(folder, experiments)
    present(folder, *TABLES)
    assert own_method(results, ["table1"]) == []
    return own_method(results, list(TABLES))


def test_what_goes_against_our_own_method_is_said_in_the_summary_and_in_detail(tmp_path):
    experiments = run_in_which_our_own_method_often_loses(tmp_path)
    summary, *details = paragraphs_on_own_method(tmp_path, experiments)
    assert figures_beside("not tuned", summary) == "3 1.10"
    assert figures_beside("significantly", summary) == "0 3"
    assert figures_beside("best rival is ahead", summary) == "20"
    assert figures_beside("surveys", summary) == "1 0 1"
    assert "Rank-blend beats CR" in summary

    text = " ".join(details)
    figures = {
        "datasets of the paper, where it was tuned": "2 0.80 0.80 2 0",
        "with labels": "2.00 2.00",
        "further datasets, where it was not tuned": "3 1.10 1.10 0 3",
        "best rival beats CR": "20 1.50 1.50",
        "redwine": "25%",
        "no copy": "0.80 1.25",
        "loses on dots (to Bradley-Terry)": "0 1",
    }
    assert {keywords: figures_beside(keywords, text) for keywords in figures} == figures
    assert "Rank-blend beats CR" in text
    assert text.count("beats CR") == 2


def test_a_failed_fit_of_our_own_method_leaves_its_summary_without_a_ratio(tmp_path):
    experiments = run_in_which_our_own_method_often_loses(tmp_path)
    experiments["wide"][0] |= {"status": "failed", "mse": None}
    summary, *_ = paragraphs_on_own_method(tmp_path, experiments)
    assert "CR: failed (1 of 2)" in summary
    assert "times" not in summary


def test_published_runs_have_shorter_scores_and_the_same_names():
    Path("in.csv").write_text("dataset,seed,mse,converged\n1.23456789,12345678,3.14159265e-09,\n")
    copy_rounded(Path("in.csv"), Path("out.csv"))
    assert Path("out.csv").read_text().splitlines()[1] == "1.23456789,12345678,3.14159e-09,"
