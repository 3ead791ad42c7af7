"""Word the verdict that opens the README, the report and the published page.

It has a paragraph for each of three questions:

1. Can the printed Table 1 be reproduced?
2. Are RA and TT comparable to least squares with the labels? This is the paper's main claim.
3. Do RA and TT beat SVMRank?

Every count and every conclusion comes from the run, and a sentence whose runs are absent is left
out. The `scope` names the experiments that were run.
"""

from collections.abc import Iterator

import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.methods.replay.switches import inferred
from uncoupled.experiments.present.claims import (
    AS_DESCRIBED,
    AS_PRINTED,
    BUG_FIXED,
    PROPOSED,
    SHRUNK,
    counted_claims,
)
from uncoupled.experiments.present.gap import GAP, approximation_shares, parts_of_the_gap
from uncoupled.experiments.present.head_to_head import COMPARABLE_EXCESS
from uncoupled.experiments.present.markup import markdown_text
from uncoupled.experiments.present.paper import DIFFERS, TO_THE_DIGIT
from uncoupled.experiments.present.ratios import GOOD_R2, POOR_R2, ratios_of_both_suites
from uncoupled.experiments.present.results import Results, group_by
from uncoupled.experiments.present.tallies import FURTHER_SUITE, PAPER_SUITE
from uncoupled.experiments.report.words import count

N_PRINTED_CELLS = len(paper.DATASETS) * len(paper.METHODS)
REVERSED = "is reversed"

# The tallies of RA and TT against SVMRank, by the suite of datasets and the version of SVMRank.
Versions = dict[tuple[str, str], pd.DataFrame]


def verdict(results: Results, scope: list[str]) -> list[str]:
    """The verdict, as paragraphs of Markdown."""
    if results.departures:
        return [f"**{results.caveat}**"]
    claims = counted_claims(results, scope)
    against_lr = claims["rival"] == "LR"
    paragraphs = [
        " ".join(_reproduction(results, scope)),
        " ".join(_main_claim(results, scope, claims[against_lr])),
        " ".join(_lead_over_svmrank(claims[~against_lr])),
    ]
    return list(filter(None, paragraphs)) or ["**This run has too little to judge the paper.**"]


def _reproduction(results: Results, scope: list[str]) -> Iterator[str]:
    if "replay" not in scope:
        return
    cells = pd.read_csv(results.folder / "tables/replay.csv")
    if cells.empty:
        return
    n_matching = (cells["verdict"] != DIFFERS).sum()
    n_exact = (cells["verdict"] == TO_THE_DIGIT).sum()
    yield f"**The printed Table 1 is {_how_well_reproduced(n_matching, len(cells))}.**"
    yield (
        f"With the authors' random draws and bugs, {count(n_matching)} of {len(cells)} cells match:"
        f" {count(n_exact)} exactly, and {count(n_matching - n_exact)} within rounding or chance."
    )
    n_inferred = len(inferred(cells["dataset"]))
    if n_inferred:
        noun = "dataset" if n_inferred == 1 else "datasets"
        yield f"For {n_inferred} {noun} we inferred the settings by matching them."


def _how_well_reproduced(n_matching: int, n_run: int) -> str:
    if n_matching == 0:
        return "not reproduced"
    if n_matching < n_run:
        return "partly reproduced"
    return "reproduced" if n_run == N_PRINTED_CELLS else "reproduced, as far as it was run"


def _main_claim(results: Results, scope: list[str], claims: pd.DataFrame) -> Iterator[str]:
    if claims.empty:
        return
    failure = _first_failure(claims)
    if failure:
        yield f"**The main claim cannot be judged.** {failure}"
        return
    yield _main_claim_headline(claims)
    yield "It says that RA and TT, without labels, are comparable to least squares with them."
    yield from _counts_of_comparable(claims)
    if FURTHER_SUITE not in set(claims["suite"]):
        yield "This run has no further datasets."
    elif "table1" in scope:
        yield from _where_the_gap_grows(results)
    if "gap" in scope:
        yield from _cause_of_the_gap(results)


def _main_claim_headline(claims: pd.DataFrame) -> str:
    on_papers = claims[claims["suite"] == PAPER_SUITE]
    on_further = claims[claims["suite"] == FURTHER_SUITE]
    conclusions = []
    if not on_papers.empty:
        all_were_run = on_papers["n_datasets"].max() == len(paper.DATASETS)
        place = PAPER_SUITE if all_were_run else f"those of {PAPER_SUITE} that were run"
        conclusions.append(f"{_how_far_it_holds(on_papers)} on {place}")
    if not on_further.empty:
        place = "on further datasets" if on_papers.empty else "beyond them"
        conclusions.append(f"{_how_far_it_holds(on_further)} {place}")
    methods = claims["method"].unique()
    subject = "The main claim" if len(methods) > 1 else f"For {methods[0]}, the main claim"
    return f"**{subject} {', and '.join(conclusions)}.**"


def _how_far_it_holds(claims: pd.DataFrame) -> str:
    shares = claims["n_comparable"] / claims["n_datasets"]
    if shares.min() == 1:
        return "holds"
    if shares.min() > 0.5:
        return "largely holds"
    return "holds only in part" if shares.max() > 0 else "fails"


def _counts_of_comparable(claims: pd.DataFrame) -> Iterator[str]:
    """A sentence for each suite. Only the first says what counts as comparable."""
    for number, (_, part) in enumerate(group_by(claims, "suite")):
        first, *others = part.itertuples()
        n_comparable = count(first.n_comparable)
        n_datasets = count(first.n_datasets)
        rest = "".join(f", and {row.method} on {count(row.n_comparable)}" for row in others)
        if number == 0:
            yield (
                f"{first.method} has at most {COMPARABLE_EXCESS:.0%} more squared error on"
                f" {n_comparable} of {n_datasets} datasets{rest}."
            )
        else:
            yield (
                f"Of {n_datasets} further datasets, {first.method} manages this on"
                f" {n_comparable}{rest}."
            )


def _where_the_gap_grows(results: Results) -> Iterator[str]:
    """Compare the datasets that a line fits poorly with those that it fits well."""
    ratios = ratios_of_both_suites(results)
    ratios = ratios[ratios["method"].isin(PROPOSED)]
    poor = group_by(ratios[ratios["r2_lr"] < POOR_R2], "method")["ratio"].median()
    good = group_by(ratios[ratios["r2_lr"] >= GOOD_R2], "method")["ratio"].median()
    methods = [method for method in poor.index if method in good]
    if not methods:
        return
    if (good[methods] > poor[methods] + COMPARABLE_EXCESS).all():
        yield "The gap grows where a line fits well."
    first, *others = methods
    rest = "".join(f" ({method}: {poor[method]:.2f} and {good[method]:.2f})" for method in others)
    yield (
        f"{first}'s median error is {poor[first]:.2f} times that of least squares where R² is under"
        f" {POOR_R2}, and {good[first]:.2f} times where it reaches {GOOD_R2}{rest}."
    )


def _cause_of_the_gap(results: Results) -> Iterator[str]:
    """Say whether more comparisons would close the gap, where there is one."""
    parts = parts_of_the_gap(results.runs("gap"))
    shares = approximation_shares(parts)
    if shares.empty or parts[GAP].isna().any():
        return
    medians = shares.groupby(parts["method"]).median()
    if (medians > 0.5).all():
        cause = "mostly from the methods' approximations, not too few comparisons"
    elif (medians < 0.5).all():
        cause = "mostly from too few comparisons, not the methods' approximations"
    else:
        cause = "from both the methods' approximations and too few comparisons"
    yield f"The larger gaps come {cause}."


def _lead_over_svmrank(claims: pd.DataFrame) -> Iterator[str]:
    if claims.empty:
        return
    failure = _first_failure(claims)
    if failure:
        yield f"**The lead over SVMRank cannot be judged.** {failure}"
        return
    versions: Versions = dict(iter(group_by(claims, "suite", "rival")))
    yield f"**The lead over SVMRank {_overall_state_of_lead(versions)}.**"
    yield from _against_the_authors_version(versions)
    yield from _against_our_versions(versions)


def _overall_state_of_lead(versions: Versions) -> str:
    states = {_state_of_lead(claims) for claims in versions.values()}
    if len(states) == 1:
        return states.pop()
    against_shrunk = {
        _state_of_lead(claims) for (_, rival), claims in versions.items() if rival == SHRUNK
    }
    if against_shrunk == {REVERSED}:
        return "is reversed once SVMRank is improved"
    return "depends on how SVMRank is fitted"


def _state_of_lead(claims: pd.DataFrame) -> str:
    wins_on_most = claims["wins"] > claims["n_datasets"] / 2
    never_loses = claims["losses"] == 0
    if (wins_on_most & never_loses).all():
        return "holds"
    return REVERSED if (claims["losses"] > claims["wins"]).all() else "is mixed"


def _against_the_authors_version(versions: Versions) -> Iterator[str]:
    if (PAPER_SUITE, AS_PRINTED) not in versions:
        return
    yield "The authors' version mistakenly sorts scores instead of ranking them."
    as_printed = versions[PAPER_SUITE, AS_PRINTED].iloc[0]
    sentence = (
        f"{as_printed['method']} has less error on {count(as_printed['n_lower'])} of"
        f" {count(as_printed['n_datasets'])} datasets"
    )
    if (PAPER_SUITE, BUG_FIXED) in versions:
        bug_fixed = versions[PAPER_SUITE, BUG_FIXED].iloc[0]
        sentence += f", and on {count(bug_fixed['n_lower'])} with that bug fixed"
    yield f"{sentence}."


def _against_our_versions(versions: Versions) -> Iterator[str]:
    openings = {
        (PAPER_SUITE, AS_DESCRIBED): "Against a correct, fully trained SVMRank",
        (PAPER_SUITE, SHRUNK): "If SVMRank also pulls uncertain predictions towards the mean",
    }
    if (FURTHER_SUITE, SHRUNK) in versions and (PAPER_SUITE, SHRUNK) in versions:
        openings[FURTHER_SUITE, SHRUNK] = "On the further datasets, against that version"
    else:
        opening = "On the further datasets, against a fully trained SVMRank"
        openings[FURTHER_SUITE, AS_DESCRIBED] = opening
    available = [version for version in openings if version in versions]
    for number, version in enumerate(available):
        better = "significantly better" if number == 0 else "better"
        first, *others = versions[version].to_dict("records")
        rest = "".join(
            f" ({row['method']}: {count(row['wins'])} and {count(row['losses'])})" for row in others
        )
        yield (
            f"{openings[version]}, {first['method']} is {better} on {count(first['wins'])} and"
            f" worse on {count(first['losses'])}{rest}."
        )


def _first_failure(claims: pd.DataFrame) -> str:
    notes = [note for note in claims["note"] if note]
    return f"Some fits gave no result ({markdown_text(notes[0])})." if notes else ""
