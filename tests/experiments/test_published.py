"""The published folder, and each figure of its page and the README, computed again from it."""

import hashlib
import json
import re

import numpy as np
import pandas as pd
import pytest
from project import ROOT
from prose import figures_beside, sentence_with
from scipy import stats
from steps import USUAL

from uncoupled.experiments.report.publish import MAX_BYTES, README_BLOCKS, with_published_results
from uncoupled.experiments.settings.consistency import reasons_not_to_publish
from uncoupled.experiments.settings.model import Settings

PUBLISHED = ROOT / "results/published"
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGE = (PUBLISHED / "README.md").read_text(encoding="utf-8")
BLOCKS = {
    block[2]: " ".join(README[block.end(1) : block.start(3)].split())
    for block in README_BLOCKS.finditer(README)
}
VERDICT = BLOCKS["verdict"]


def table(name):
    return pd.read_csv(PUBLISHED / f"tables/{name}.csv")


def means(name, column="mse_mean", where="n_seeds > 0"):
    return table(name).query(where).pivot(index="dataset", columns="method", values=column)


def by_seed(name, column="mse"):
    runs = pd.read_csv(PUBLISHED / f"runs/{name}.csv")
    return runs.pivot(index="seed", columns=["method", "dataset"], values=column)


def mean_scores(name, column="mse"):
    return by_seed(name, column).mean(skipna=False).unstack("method")


def record(own, rival):
    """The wins and losses, as in "7 0". The corrected test has 1/n + 1/4 in place of 1/n."""
    own, rival = own.align(rival, axis=1)
    t = stats.ttest_rel(own, rival).statistic / np.sqrt(1 + len(own) / 4)
    limit = stats.t.ppf(0.975, len(own) - 1)
    return f"{(t < -limit).sum()} {(t > limit).sum()}"


def summary(ratios):
    return f"{stats.gmean(ratios):.2f} {ratios.median():.2f}"


def rivals_in(errors):
    uncoupled = [name for name in errors if not USUAL.methods[name].supervised]
    return [name for name in uncoupled if name not in ("CR", "CR-linear")]


def test_the_published_run_is_whole_untouched_and_of_todays_config():
    facts = json.loads((PUBLISHED / "provenance.json").read_bytes())
    assert reasons_not_to_publish(Settings(**facts["config"]), USUAL) == facts["missing"] == []
    files = {name: (PUBLISHED / f"tables/{name}.csv").read_bytes() for name in USUAL.experiments}
    assert facts["tables"] == {
        name: hashlib.sha256(content).hexdigest() for name, content in files.items()
    }
    figures = {figure for name in USUAL.experiments for figure in USUAL.figures_of(name)}
    assert {path.stem for path in PUBLISHED.glob("figures/*.png")} == figures
    assert sum(path.stat().st_size for path in PUBLISHED.rglob("*")) < MAX_BYTES


def test_the_readme_is_short_and_leads_with_the_verdict():
    assert list(BLOCKS) == ["verdict", "table1", "own_method"]
    assert len(BLOCKS["own_method"].split()) <= 120
    assert len(VERDICT.split()) <= 250
    assert "never had the paper's main text" in " ".join(README.split())
    assert len(README.splitlines()) < 100


def test_the_readmes_blocks_are_those_of_the_published_folder():
    assert with_published_results(README, PUBLISHED) == README


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8").lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("[cd]*/*.md"), PUBLISHED / "README.md"], ids=str
)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert anchor in anchors_of(target)


def test_no_word_of_our_own_is_left_unexplained():
    assert not re.findall("census|mended|shuffles", PAGE + README)


def count_comparable(name):
    """On how many of an experiment's datasets RA, and TT, are within 10% of LR."""
    errors = mean_scores(name)
    return [(errors[method] <= 1.1 * errors["LR"]).sum() for method in ("RA", "TT")]


def test_the_main_claim_on_the_papers_datasets_is_that_of_the_runs():
    ra, tt = count_comparable("table1")
    assert figures_beside("more squared error", VERDICT) == f"10% {ra} 9 {tt}"
    assert ("largely holds on the paper's" in VERDICT) == (4.5 < min(ra, tt) < 9)


def test_the_main_claim_on_the_further_datasets_is_that_of_the_runs():
    ra, tt = count_comparable("wide")
    n_datasets = len(mean_scores("wide"))
    assert figures_beside("further datasets, RA", VERDICT) == f"{n_datasets} {ra} {tt}"
    assert ("only in part beyond them" in VERDICT) == (min(ra, tt) <= n_datasets / 2)


def test_when_the_claim_holds_is_that_of_the_runs():
    errors = pd.concat(mean_scores(name) for name in ("table1", "wide"))
    fit = pd.concat(mean_scores(name, "r2")["LR"] for name in ("table1", "wide"))
    ratios = errors[["RA", "TT"]].div(errors["LR"], axis=0)
    poor = ratios[fit < 0.5].median()
    good = ratios[fit >= 0.9].median()
    expected = f"{poor['RA']:.2f} 0.5 {good['RA']:.2f} 0.9 {poor['TT']:.2f} {good['TT']:.2f}"
    assert figures_beside("median error", VERDICT) == expected
    assert ("gap grows where a line fits well" in VERDICT) == (good > poor + 0.1).all()


def test_the_cause_of_the_gap_is_that_of_its_table():
    behind = table("gap").query("mse_mean > 1.1 * mse_lr_mean")
    shares = behind.eval("(mse_all_pairs_mean - mse_lr_mean) / (mse_mean - mse_lr_mean)")
    is_mostly_approximation = (shares.groupby(behind["method"]).median() > 0.5).all()
    cause = sentence_with("larger gaps", VERDICT)
    assert ("mostly from the methods' approximations" in cause) == is_mostly_approximation


def test_the_count_of_reproduced_cells_is_the_replays():
    cells = table("replay")
    is_svm = cells["method"] == "SVMRank"
    assert cells["relative_difference"][~is_svm].abs().max() < 0.005
    assert cells["z"][is_svm].abs().max() < 2.5
    n_exact = (cells["verdict"] == "to the digit").sum()
    assert figures_beside("cells match", VERDICT) == f"36 36 {n_exact} {36 - n_exact}"
    assert figures_beside("inferred", VERDICT) == "5"


def test_the_lead_over_the_authors_svmrank_is_the_ladders():
    ra = means("table1")["RA"]
    as_printed, ranked = (
        (ra < means("ladder", where=f"setting == '{step}'")["SVMRank"]).sum()
        for step in ("replay", "argsort")
    )
    assert figures_beside("bug fixed", VERDICT) == f"{as_printed} 9 {ranked}"


@pytest.mark.parametrize(
    ("name", "rival", "keywords"),
    [
        ("table1", "SVMRank", "fully trained"),
        ("beyond", "SVMRank-shrunk", "towards the mean"),
        ("wide", "SVMRank-shrunk", "that version"),
    ],
)
def test_the_wins_over_svmrank_are_those_of_each_seeds_scores(name, rival, keywords):
    runs = by_seed(name)
    records = [record(runs[method], runs[rival]) for method in ("RA", "TT")]
    assert figures_beside(keywords, VERDICT) == " ".join(records)


@pytest.mark.parametrize("method", ["RA", "TT"])
def test_welchs_counts_are_scipys(method):
    runs = by_seed("table1")
    welch = stats.ttest_ind(runs[method], runs["SVMRank"], equal_var=False)
    signs = np.sign(welch.statistic[welch.pvalue < 0.05])
    row = table("claims").query("method == @method and rival == 'SVMRank'").iloc[0]
    assert (row["welch_wins"], row["welch_losses"]) == ((signs < 0).sum(), (signs > 0).sum())


def our_record(name):
    """CR's ratios to the best rival and to the best method with labels, and its wins and losses."""
    runs = by_seed(name)
    errors = mean_scores(name)
    rivals = errors[rivals_in(errors)]
    labelled = errors[[method for method in errors if USUAL.methods[method].supervised]]
    best = {dataset: runs[method][dataset] for dataset, method in rivals.idxmin(axis=1).items()}
    return (
        errors["CR"] / rivals.min(axis=1),
        errors["CR"] / labelled.min(axis=1),
        record(runs["CR"], pd.DataFrame(best)),
    )


@pytest.mark.parametrize(("name", "tuning"), [("beyond", "tuned"), ("wide", "not tuned")])
def test_the_figures_on_our_own_method_are_those_of_the_runs(name, tuning):
    to_rival, to_labelled, wins_and_losses = our_record(name)
    keywords = f"where it was {tuning}, that is"
    expected = f"{len(to_rival)} {summary(to_rival)} {wins_and_losses}"
    assert figures_beside(keywords, PAGE) == expected
    _, rest = PAGE.split(keywords)
    assert figures_beside("best method with labels", rest) == summary(to_labelled)

    warnings, _, _ = rest.partition("best method with labels")
    errors = mean_scores(name)
    for rival in rivals_in(errors):
        ratios = errors["CR"] / errors[rival]
        is_ahead = stats.gmean(ratios) > 1 or ratios.median() > 1
        assert (rival in re.findall(r"[\w-]+", warnings)) == is_ahead


def test_the_readme_sums_up_our_own_method_where_it_was_not_tuned():
    to_rival, to_labelled, wins_and_losses = our_record("wide")
    expected = f"{len(to_rival)} {stats.gmean(to_rival):.2f} {stats.gmean(to_labelled):.2f}"
    assert figures_beside("not tuned", BLOCKS["own_method"]) == expected
    assert figures_beside("significantly", BLOCKS["own_method"]) == wins_and_losses


def test_the_figures_on_copies_are_those_of_the_runs():
    wines = ["redwine", "whitewine"]
    shares = mean_scores("beyond", "copies")["CR"][wines]
    assert figures_beside("exact copy", PAGE).split() == [f"{share:.0%}" for share in shares]
    expected = []
    for column in ("mse", "mse_no_copies"):
        errors = mean_scores("beyond", column).loc[wines]
        expected += [f"{ratio:.2f}" for ratio in errors["CR"] / errors["CR-linear"]]
    assert figures_beside("linear form's", PAGE).split() == expected


def test_each_setting_in_which_the_rivals_beat_our_own_method_is_named():
    ahead = []
    for name in ("beyond_pairs", "judges"):
        for setting in table(name)["setting"].unique():
            errors = means(name, where=f"setting == '{setting}'")
            ratios = errors["CR"] / errors[rivals_in(errors)].min(axis=1)
            if stats.gmean(ratios) > 1:
                ahead.append(summary(ratios))
    said = "".join(re.findall(r"\*\*The best rival beats CR.*?\*\*", PAGE))
    assert re.findall(r"\d\.\d\d", said) == " ".join(ahead).split()
    assert ("best rival is ahead" in BLOCKS["own_method"]) == bool(ahead)


def test_the_rivals_are_strong():
    errors = mean_scores("beyond")
    assert stats.gmean(errors["SVMRank-shrunk"] / errors["RA"]) <= 0.92
    assert stats.gmean(errors["Rank-blend"] / errors["CR"]) <= 1.15


@pytest.mark.parametrize("kind", ["compared", "new"])
def test_only_clear_wins_on_the_surveys_are_counted(kind):
    intervals = table("survey_wins").query(f"setting == '{kind} items'")
    n_wins = (intervals.groupby("dataset")["lower"].min() > 0).sum()
    n_surveys = intervals["dataset"].nunique()
    assert figures_beside(f"For {kind} items", PAGE).split()[:2] == [str(n_wins), str(n_surveys)]
    _, losses = sentence_with(f"For {kind} items", PAGE).split("loses")
    lost = intervals.query("upper < 0")
    assert all(name in losses for name in [*lost["dataset"], *lost["rival"]])
    assert ("none" in losses) == lost.empty


def test_the_gains_on_compared_items_are_the_differences_of_the_surveys_r2():
    r2 = means("surveys", "r2_mean", "setting == 'compared items, n_known=0'")
    gains = table("survey_wins").query("setting == 'compared items'")
    assert len(gains) == r2[rivals_in(r2)].count().sum()
    for row in gains.itertuples():
        expected = r2["CR"][row.dataset] - r2[row.rival][row.dataset]
        assert row.gain == pytest.approx(expected, abs=1e-6)


def test_the_figures_on_real_people_are_the_surveys():
    r2 = means("surveys", "r2_mean", "setting == 'new items, n_known=0'").loc["households"]
    expected = [f"{r2[method]:.2f}" for method in ("RA", "TT", "CR", "LR")]
    assert figures_beside("new households", PAGE).split() == expected
    coverage = means("surveys", "coverage_mean", "setting == 'compared items, n_known=0'")["CR"]
    assert (
        figures_beside("intervals hold", PAGE) == f"90% {coverage.min():.0%} {coverage.max():.0%}"
    )
    assert 0.87 <= coverage.mean() <= 0.96 and coverage.min() >= 0.8


def test_chosen_pairs_do_no_harm_on_any_dataset():
    chosen, random = (
        means("adaptive", where=f"setting == 'pairing={how}'") for how in ("chosen", "random")
    )
    assert (chosen["CR"] < 1.1 * random["CR"]).all()
