"""`uncoupled estimate` from files to estimates, and its refusals."""

import errno
import os
import re
import sys
import termios
from pathlib import Path

import choix
import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from uncoupled.cli import checks, outputs

FILES = "estimate --items items.csv --comparisons pairs.csv --marginal sample.csv --out out.csv"
LINEAR = f"{FILES} --method CR-linear"


def read(path="out.csv"):
    return pd.read_csv(path, dtype={"id": str}, keep_default_na=False)


@pytest.fixture
def truth(run):
    """Synthetic items whose target depends on a number with gaps and on a category."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=150)
    kind = rng.choice(["u", "v"], 150)
    y = 50 + 10 * x + 10 * (kind == "u") + rng.normal(0, 3, 150)
    ids = np.array([f"{row:04d}" for row in rng.permutation(150)])
    first = rng.integers(150, size=600)
    second = (first + rng.integers(1, 150, 600)) % 150
    winner, loser = ids[np.where(y[first] > y[second], [first, second], [second, first])]
    x[:5] = np.nan
    pd.DataFrame({"id": ids, "x": x, "kind": kind}).to_csv("items.csv", index=False)
    pd.DataFrame({"winner": winner, "loser": loser}).to_csv("pairs.csv", index=False)
    pd.DataFrame({"y": np.sort(y)}).to_csv("sample.csv", index=False)
    return pd.Series(y, ids)


@pytest.mark.parametrize("method", ["CR", "cr-linear", "RA", "TT", "SVMRank"])
def test_each_method_recovers_the_targets_in_the_items_order(run, truth, method):
    code, summary, warnings = run(f"{FILES} --method {method}")
    out = read()
    assert (code, warnings) == (0, "")
    assert list(out.id) == list(truth.index)
    assert np.mean((out.estimate - truth.to_numpy()) ** 2) < 0.25 * truth.var()
    assert list(out.columns[2:]) == (["lower", "upper"] if method.upper().startswith("CR") else [])
    for part in ("600 used", "5 empty cells", "% of held-out", "Judge noise", "150 estimates"):
        assert part in summary


@pytest.mark.parametrize("method", ["CR", "RA"])
def test_the_summary_gives_each_features_effect_and_direction(run, truth, method):
    items = pd.read_csv("items.csv", dtype={"id": str})
    noise = np.random.default_rng(1).normal(size=150)
    items.assign(noise=noise, x=-1000 * items.x).to_csv("items.csv", index=False)
    summary = run(f"{FILES} --method {method}").out
    effects = re.findall(r"'(\w+)' (raises|lowers|moves) .* by ([\d.]+)", summary)
    assert [(name, verb) for name, verb, _ in effects[:2]] == [("x", "lowers"), ("kind", "moves")]
    sizes = {name: float(size) for name, _, size in effects}
    assert sizes["x"] == pytest.approx(10, abs=1.5)
    assert sizes["kind"] == pytest.approx(5, abs=1.5)
    assert sizes.get("noise", 0) < 1.5


def test_the_accuracy_does_not_depend_on_the_targets_unit(run, truth):
    def accuracy():
        return re.search(r"([\d.]+)% of held-out", run(f"{FILES} --method RA").out)[1]

    usual = accuracy()
    (pd.read_csv("sample.csv") * 1e-12).to_csv("sample.csv", index=False)
    assert accuracy() == usual
    assert float(usual) > 80


def test_known_values_that_were_given_are_not_asked_for_again(run, truth):
    truth[:3].rename_axis("id").rename("value").to_csv("known.csv")
    summary = run(f"{LINEAR} --known known.csv").out
    assert "list them all in known.csv" in summary
    assert "add --known" not in summary


def test_intervals_follow_coverage_and_validity(run, truth):
    widths = []
    for flags in ("--coverage 0.5", "--validity 0.6", ""):
        run(f"{LINEAR} {flags}")
        out = read()
        widths.append((out.upper - out.lower).mean())
    low_coverage, low_validity, default = widths
    assert low_coverage < default < low_validity
    assert truth.between(out.lower.to_numpy(), out.upper.to_numpy()).mean() > 0.8


def test_predict_writes_the_new_items(run, truth):
    Path("new.csv").write_text("kind,id,x\nU,high,1\nv,low,-1\n")
    assert run(f"{LINEAR} --predict new.csv").code == 0
    assert list(read().id) == ["high", "low"]
    assert list(read().estimate) == pytest.approx([70, 40], abs=4)


def test_one_workbook_gives_the_same_as_three_files(run, truth):
    with pd.ExcelWriter("book.xlsx") as book:
        for name in ("items", "pairs", "sample"):
            table = pd.read_csv(f"{name}.csv", dtype=dict.fromkeys(["id", "winner", "loser"], str))
            table.to_excel(book, sheet_name=name, index=False)
    run(LINEAR)
    sheets = "--items book.xlsx#items --comparisons book.xlsx#pairs --marginal book.xlsx#sample"
    assert run(f"estimate {sheets} --method CR-linear --out other.csv").code == 0
    pd.testing.assert_frame_equal(read(), read("other.csv"), rtol=1e-6)


def test_comparisons_alone_give_percentiles(run):
    Path("pairs.csv").write_text("winner,loser\n" + "a,b\nb,c\n" * 5 + "d,e\nd,d\n")
    code, _, warnings = run("estimate --comparisons pairs.csv --out out.csv")
    a, b, c, *_ = read().estimate
    assert code == 0
    assert 100 > a > b > c > 0
    assert "2 disconnected groups" in warnings
    assert "1 self-pair" in warnings


@pytest.mark.parametrize("method", ["CR-linear", "RA"])
def test_random_verdicts_bring_a_warning(run, truth, method):
    pairs = np.random.default_rng(1).choice(truth.index, (600, 2))
    pd.DataFrame(pairs, columns=["winner", "loser"]).to_csv("pairs.csv", index=False)
    assert "no better than chance" in run(f"{FILES} --method {method}").err


def test_ids_stay_text_in_the_output_and_the_plot(run):
    ids = ["=1+1", "@x", "-5", "+a", 'say "a,b"', r"$\bad{$", "x;=2", "100%s", "東京"]
    pd.DataFrame({"winner": ids[:-1], "loser": ids[1:]}).to_csv("pairs.csv", index=False)
    code, _, warnings = run("estimate --comparisons pairs.csv --out out.csv --plot plot.svg")
    assert code == 0
    assert list(read().id) == ["'=1+1", "'@x", "-5", "'+a", *ids[4:]]
    assert "3 ids for a formula" in warnings
    assert ids[5] in Path("plot.svg").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_plot_of_many_items_without_intervals(run, truth):
    assert run(f"{FILES} --method RA --plot figures/plot.png").code == 0
    assert Path("figures/plot.png").read_bytes().startswith(b"\x89PNG")


def test_standard_output_holds_only_the_table(run, truth):
    _, table, summary = run(f"{FILES} --method RA --out -")
    run(f"{FILES} --method RA --out out.tsv")
    assert table == Path("out.tsv").read_text().replace("\t", ",")
    assert "Accuracy" in summary


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("--out items.csv", 1, "would overwrite"),
        ("--out link.csv", 1, "would overwrite"),
        ("--out p.png --plot ./p.png", 1, "would overwrite"),
        ("--judges-out pairs.csv", 1, "would overwrite"),
        ("--judges-out out.csv", 1, "would overwrite"),
        ("--known out.csv", 1, "would overwrite"),
        ("--comparisons more.csv --out more.csv", 1, "would overwrite"),
        ("--judges-out - --out -", 1, "Only one table"),
        ("--judges-out judges.csv", 1, "who gave each verdict"),
        ("--method RA --judges-out judges.csv", 1, "Only CR and"),
        ("--out .", 1, "is a folder"),
        ("--out items.csv/out.csv", 1, "cannot be written"),
        ("--out out.xlsx", 1, "plain CSV"),
        ("--plot plot.doc", 1, ".png"),
        ("--marginal ''", 1, "--marginal is empty"),
        ("--items absent.csv", 1, "absent.csv cannot be read"),
        ("--drop y", 1, "no column 'y'"),
        ("--drop x kind --method RA", 1, "no usable feature"),
        ("--method RA --coverage 0.5", 1, "Only CR and"),
        ("--method RA --below 0", 1, "take --below"),
        ("--method RA --groups kind", 1, "take --groups"),
        ("--groups town", 1, "no column 'town'"),
        ("--groups ''", 1, "--groups is empty"),
        ("--save-model items.csv", 1, "would overwrite"),
        ("--save-model -", 1, "Name a file"),
        ("--save-model model.json --method RA", 1, "--method CR-linear"),
        ("--save-model model.json --drop x kind", 1, "no usable feature"),
        ("--by kind", 1, "--by needs --groups-out"),
        ("--groups-out groups.csv", 1, "--groups-out needs --by"),
        ("--by town --groups-out groups.csv", 1, "no column 'town'"),
        ("--by kind --groups-out out.csv", 1, "would overwrite"),
        ("--with-ranks --coverage 0.999", 1, "0.99 or less"),
        ("--below 12,000", 2, "such as 12000"),
        ("--coverage 90", 2, "such as 0.9"),
        ("--validity nan", 2, "at most 1"),
        ("--method forest", 2, "invalid choice"),
    ],
)
def test_a_refusal_changes_no_file(run, truth, flags, code, message):
    Path("link.csv").symlink_to("pairs.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result, printed, error = run(f"{LINEAR} {flags}")
    assert (result, printed) == (code, "")
    assert message in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_plot_names_its_extra(run, truth, monkeypatch):
    monkeypatch.setattr(checks, "find_spec", lambda name: None)
    assert "uncoupled[plot]" in run(f"{LINEAR} --plot plot.png").err


@pytest.mark.parametrize(
    ("fault", "code", "message"),
    [
        (OSError(errno.ENOSPC, "No space left"), 1, "out.csv: No space"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_failure_while_writing_keeps_the_old_output(
    run, truth, monkeypatch, fault, code, message
):
    def write_half(table, path):
        path.write_text("id,esti")
        raise fault

    monkeypatch.setattr(outputs, "write_csv", write_half)
    Path("out.csv").write_text("id,estimate\nold,1\n")
    before = set(Path().iterdir())
    result, _, error = run(f"{FILES} --method RA")
    assert result == code
    assert message in error
    assert Path("out.csv").read_text() == "id,estimate\nold,1\n"
    assert set(Path().iterdir()) == before


def test_a_terminal_gets_a_progress_bar_that_is_then_erased(run, truth, monkeypatch):
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with os.fdopen(terminal, "w") as stream, monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setattr(sys, "stderr", stream)
        run(LINEAR)
    drawn = b""
    while not drawn.endswith(b" \r"):
        drawn += os.read(screen, 4096)
    os.close(screen)
    assert b"| reading" in drawn
    assert b" 95% |" in drawn


def test_llmfao_agrees_with_bradley_terry(run, real_file):
    verdicts = pd.read_csv(real_file("comparisons/llmfao.csv"))
    # Bradley–Terry weights judges alike.
    verdicts.drop(columns="worker").to_csv("pairs.csv", index=False)
    assert run("estimate --comparisons pairs.csv --out out.csv").code == 0
    out = read()
    left = pd.Index(out.id).get_indexer(verdicts.left)
    right = pd.Index(out.id).get_indexer(verdicts.right)
    share = verdicts.winner.map({"left": 1, "tie": 0.5, "right": 0}).to_numpy()
    wins = np.zeros((len(out), len(out)))
    np.add.at(wins, (left, right), share)
    np.add.at(wins, (right, left), 1 - share)
    agreement = spearmanr(out.estimate, choix.ilsr_pairwise_dense(wins)).statistic
    print(f"Spearman correlation with choix: {agreement:.4f}")
    assert agreement >= 0.99
