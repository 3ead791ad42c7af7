"""Word what the report and the published page say about our own method.

The first paragraph is a summary, and is all that the README shows. The others give each figure.
Every sentence comes from the run's tables, so whatever goes against the method is said too.
"""

from collections.abc import Iterator

import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.common import listed
from uncoupled.experiments.present.head_to_head import OURS, OURS_LINEAR, rivals_among
from uncoupled.experiments.present.markup import markdown_text
from uncoupled.experiments.present.results import Results, group_by
from uncoupled.experiments.present.rivals import BEST_RIVAL, BEST_SUPERVISED, SETTING_PREFIX
from uncoupled.experiments.present.survey_wins import LOSS, UNCLEAR, WIN, overall_outcome
from uncoupled.experiments.present.tallies import FURTHER_SUITE, PAPER_SUITE
from uncoupled.experiments.report.words import count

TABLES = ("rivals", "copies", "surveys", "survey_wins")
LARGEST_SURVEY = "households"
SUITE_NOUNS = {PAPER_SUITE: "datasets of the paper", FURTHER_SUITE: "further datasets"}
SETTINGS_IN_WORDS = {"pairing=groups": "pairs only within groups"}
INTRODUCTION = (
    f"Calibrated ranking ({OURS}) learns from the same comparisons, can be nonlinear, and gives"
    " intervals."
)
MEANING_OF_RATIOS = (
    f"In detail, we divide {OURS}'s squared error by that of the best rival without labels on each"
    " dataset, and give the geometric mean of these ratios, with their median in brackets."
)


def own_method(results: Results, scope: list[str]) -> list[str]:
    """The summary and the details, as paragraphs of Markdown.

    There are none unless the experiments in `scope` include all of the `TABLES`.
    """
    if not set(TABLES) <= set(scope):
        return []
    tallies = _read_table(results, "rivals")
    outcomes = _read_table(results, "survey_wins")
    on_suites = [
        sentence for suite in SUITE_NOUNS for sentence in _details_of_suite(results, tallies, suite)
    ]
    on_surveys = [*_details_of_surveys(results, outcomes), *_survey_scores(results)]
    if not (on_suites or on_surveys):
        return []
    paragraphs = [
        _summary(results, tallies, outcomes),
        [MEANING_OF_RATIOS, *on_suites],
        [*_details_of_lost_settings(tallies), *_details_of_copies(results)],
        on_surveys,
    ]
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _read_table(results: Results, name: str) -> pd.DataFrame:
    # Names are read as text, because a dataset may be called NA, or 007.
    text_columns = dict.fromkeys(("dataset", "method", "rival"), str)
    path = results.folder / f"tables/{name}.csv"
    return pd.read_csv(path, dtype=text_columns, keep_default_na=False, na_values=[""])


def _summary(results: Results, tallies: pd.DataFrame, outcomes: pd.DataFrame) -> list[str]:
    sentences = [INTRODUCTION]
    # The method was not tuned on the further datasets, so they are the fairer test.
    suite = FURTHER_SUITE if FURTHER_SUITE in set(tallies["suite"]) else PAPER_SUITE
    sentences += _summary_of_suite(results, tallies, suite)
    settings = [f"with {setting}" for setting in _lost_settings(tallies)]
    if settings:
        sentences.append(f"**On {PAPER_SUITE}, the best rival is ahead {listed(settings)}.**")
    if not outcomes.empty:
        sentences += _summary_of_surveys(results, outcomes)
    return sentences


def _summary_of_suite(results: Results, tallies: pd.DataFrame, suite: str) -> Iterator[str]:
    rows = _tallies_by_rival(tallies, suite)
    if BEST_RIVAL not in rows.index:
        yield from _failure_on_suite(tallies, suite)
        return
    best = rows.loc[BEST_RIVAL]
    sentence = (
        f"{_on_suite(best)}, its squared error is {best['geometric_mean']:.2f} times that of the"
        " best rival without labels"
    )
    if BEST_SUPERVISED in rows.index:
        ratio = rows["geometric_mean"][BEST_SUPERVISED]
        sentence += f", and {ratio:.2f} times that of the best method with them"
    yield f"{sentence} (by the geometric mean)."
    yield (
        f"It significantly beats that rival on {count(best['wins'])}, and loses on"
        f" {count(best['losses'])}."
    )
    yield from _rivals_ahead(results, rows)


def _summary_of_surveys(results: Results, outcomes: pd.DataFrame) -> Iterator[str]:
    """Count each survey once for each setting in which it is scored."""
    overall = group_by(outcomes, "dataset", "setting")["outcome"].agg(overall_outcome)
    tuning = _tuning(results.is_tuned(OURS, *outcomes["dataset"]))
    yield (
        f"In {len(overall)} tests on surveys of real people, where it was {tuning}, it clearly"
        f" beats every rival in {count((overall == WIN).sum())}, and clearly loses in"
        f" {count((overall == LOSS).sum())}."
    )
    yield from _failures_on_surveys(overall)


def _details_of_suite(results: Results, tallies: pd.DataFrame, suite: str) -> Iterator[str]:
    rows = _tallies_by_rival(tallies, suite)
    if BEST_RIVAL not in rows.index:
        yield from _failure_on_suite(tallies, suite)
        return
    best = rows.loc[BEST_RIVAL]
    yield (
        f"{_on_suite(best)}, that is {_mean_and_median(best)}: {OURS} is significantly better on"
        f" {count(best['wins'])}, and worse on {count(best['losses'])}."
    )
    yield from _rivals_ahead(results, rows)
    if BEST_SUPERVISED in rows.index:
        ratios = _mean_and_median(rows.loc[BEST_SUPERVISED])
        yield f"Against the best method with labels, it is {ratios}."


def _tallies_by_rival(tallies: pd.DataFrame, suite: str) -> pd.DataFrame:
    """The suite's tallies, except those that a failed fit prevented."""
    return tallies[(tallies["suite"] == suite) & tallies["note"].isna()].set_index("rival")


def _failure_on_suite(tallies: pd.DataFrame, suite: str) -> Iterator[str]:
    rows = tallies[(tallies["suite"] == suite) & (tallies["rival"] == BEST_RIVAL)]
    for note in rows["note"].dropna():
        yield f"On {suite}, some fits gave no result ({markdown_text(note)})."


def _on_suite(tally: pd.Series | pd.DataFrame) -> str:
    tuning = _tuning(bool(tally["method_is_tuned"]))
    return f"On {tally['n_datasets']:.0f} {SUITE_NOUNS[str(tally['suite'])]}, where it was {tuning}"


def _tuning(is_tuned: bool) -> str:
    return "tuned" if is_tuned else "not tuned"


def _mean_and_median(tally: pd.Series | pd.DataFrame) -> str:
    return f"{tally['geometric_mean']:.2f} ({tally['median']:.2f})"


def _rivals_ahead(results: Results, rows: pd.DataFrame) -> Iterator[str]:
    """Name any single rival that beats our method over a suite, by either summary."""
    methods = rows.index.intersection(results.settings.methods)
    rivals = rows.loc[rivals_among(results, methods)]
    by_mean = rivals["geometric_mean"] > 1
    by_median_alone = (rivals["median"] > 1) & ~by_mean
    for summary, is_ahead in {"geometric mean": by_mean, "median": by_median_alone}.items():
        names = [markdown_text(name) for name in rivals.index[is_ahead]]
        if names:
            verb = "beats" if len(names) == 1 else "beat"
            yield f"**{listed(names)} {verb} {OURS} there, by the {summary}.**"


def _lost_settings(tallies: pd.DataFrame) -> dict[str, pd.Series]:
    """The tally of each setting with fewer or poorer comparisons that our method loses."""
    is_setting = tallies["suite"].str.startswith(SETTING_PREFIX)
    lost = tallies[is_setting & (tallies["geometric_mean"] > 1)]
    return {_in_words(row["suite"].removeprefix(SETTING_PREFIX)): row for _, row in lost.iterrows()}


def _in_words(setting: str) -> str:
    if setting.startswith("n_pairs="):
        return f"{setting.removeprefix('n_pairs=')} comparisons"
    return SETTINGS_IN_WORDS.get(setting, markdown_text(setting))


def _details_of_lost_settings(tallies: pd.DataFrame) -> Iterator[str]:
    cases = [
        f"with {setting}, at {_mean_and_median(tally)}"
        for setting, tally in _lost_settings(tallies).items()
    ]
    if cases:
        yield f"**The best rival beats {OURS} {', and '.join(cases)}.**"


def _details_of_copies(results: Results) -> Iterator[str]:
    """Say how much of the gain from being nonlinear comes from test rows that are copies."""
    copies = _read_table(results, "copies")
    linear = copies[(copies["method"] == OURS_LINEAR) & copies["dataset"].isin(paper.DATASETS)]
    ratios = linear.pivot(index="dataset", columns="setting", values="ours_over_method").dropna()
    if ratios.empty or "no copy" not in ratios:
        return
    shares = group_by(linear, "dataset")["copies"].first()[ratios.index]
    named_shares = listed([f"{share:.0%} of {dataset}'s" for dataset, share in shares.items()])
    with_copies = listed([f"{ratio:.2f}" for ratio in ratios["all"]])
    without_copies = listed([f"{ratio:.2f}" for ratio in ratios["no copy"]])
    yield (
        f"Some test rows have an exact copy in training: {named_shares}. There, {OURS}'s error is"
        f" {with_copies} of its linear form's on all rows, and {without_copies} on the rows with no"
        " copy."
    )


def _details_of_surveys(results: Results, outcomes: pd.DataFrame) -> Iterator[str]:
    if outcomes.empty:
        return
    tuning = _tuning(results.is_tuned(OURS, *outcomes["dataset"]))
    yield f"We also use surveys of real people, where {OURS} was {tuning}."
    for (setting,), part in group_by(outcomes, "setting"):
        by_survey = group_by(part, "dataset")["outcome"].agg(overall_outcome)
        winners = group_by(part[part["outcome"] == LOSS], "dataset")["rival"].agg(list)
        losses = [f"{survey} (to {listed(rivals)})" for survey, rivals in winners.items()]
        yield (
            f"For {markdown_text(setting)}, it clearly beats every rival on"
            f" {count((by_survey == WIN).sum())} of {len(by_survey)}, and clearly loses on"
            f" {markdown_text(listed(losses or ['none']))}."
        )
        yield from _failures_on_surveys(by_survey)


def _failures_on_surveys(overall: pd.Series) -> Iterator[str]:
    n_failed = (~overall.isin([WIN, UNCLEAR, LOSS])).sum()
    if n_failed:
        yield f"On {n_failed}, some fits gave no result."


def _survey_scores(results: Results) -> Iterator[str]:
    columns = ["dataset", "setting", "method", "r2_mean", "coverage_mean"]
    scores = _read_table(results, "surveys").reindex(columns=columns)
    compared = scores[scores["setting"] == "compared items, n_known=0"]
    coverages = compared.loc[compared["method"] == OURS, "coverage_mean"]
    if not coverages.empty and coverages.notna().all():
        level = results.settings.protocol_of("surveys").coverage
        yield (
            f"Its {level:.0%} intervals hold {coverages.min():.0%} to {coverages.max():.0%} of the"
            " compared items' true targets."
        )
    new = scores[scores["setting"] == "new items, n_known=0"]
    r2 = new[new["dataset"] == LARGEST_SURVEY].set_index("method")["r2_mean"].dropna()
    if {"RA", "TT", OURS, "LR"} <= set(r2.index):
        yield (
            f"For new {LARGEST_SURVEY}, R² is {r2['RA']:.2f} for RA, {r2['TT']:.2f} for TT,"
            f" {r2[OURS]:.2f} for {OURS} and {r2['LR']:.2f} for least squares with labels."
        )
