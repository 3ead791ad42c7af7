"""The verdict that opens the report. Each sentence is computed from the tables that the run has."""

from collections.abc import Iterator
from importlib import import_module

import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.report import beyond_findings
from uncoupled.experiments.report.catalog import listed
from uncoupled.experiments.results import Results, by_method, groups
from uncoupled.experiments.tables.replication import MATCHES
from uncoupled.experiments.tables.significance import BETTER, TIE, WORSE, outcome
from uncoupled.experiments.tables.table import percent

BASELINE, PAPERS_METHODS = "SVMRank", ("RA", "TT")


def findings(results: Results, data: dict[str, pd.DataFrame]) -> dict[str, list[str]]:
    """The sentences under each topic. `data` holds each table's CSV, by name."""
    data = {name: table for name, table in data.items() if len(table)}
    studies = {
        name: list(getattr(import_module(f"{experiment['study']}.table"), "findings", lambda _: [])(results))
        for name, experiment in results.settings["experiments"].items()
        if "study" in experiment and name in data
    }
    found = {
        "replay": studies.pop("replay", []),
        "conclusion": [*_conclusion(results, data), *_synthetic(data)],
        "replication": [
            *_replication(data, results.settings["replication_tolerance"]),
            *studies.pop("ladder", []),
        ],
        "theorems": list(_theorems(data)),
        "beyond": list(beyond_findings.findings(results, data)),
    }
    return {topic: sentences for topic, sentences in (found | studies).items() if sentences}


def _conclusion(results: Results, data: dict[str, pd.DataFrame]) -> Iterator[str]:
    """What mending the baseline does to the paper's claim that its methods beat it."""
    if "table1" not in data:
        return
    runs, phrases = (
        results.runs("table1"),
        {BETTER: "significantly better on", WORSE: "significantly worse on"},
    )
    phrases[TIE] = "not significantly different on"
    scores = {name: by_method(part) for (name,), part in groups(runs, "dataset") if name in paper.DATASETS}
    test = (runs["test_share"].max(), results.settings["significance"])
    for method in PAPERS_METHODS:
        if not scores or not {method, BASELINE} <= set(runs["method"]):
            continue
        printed = sum(
            float(paper.cell(name, method)[0]) < float(paper.cell(name, BASELINE)[0]) for name in scores
        )
        verdicts = {name: outcome(own[method], own[BASELINE], *test) for name, own in scores.items()}
        places = {
            phrase: [n for n in verdicts if verdicts[n] == verdict] for verdict, phrase in phrases.items()
        }
        clauses = [f"{phrase} {len(names)} ({listed(names)})" for phrase, names in places.items() if names]
        yield (
            f"As printed, {method} beats {BASELINE} on {printed} of {len(scores)} datasets. "
            f"With {BASELINE} mended, {method} is {'; '.join(clauses)}."
        )


def _synthetic(data: dict[str, pd.DataFrame]) -> Iterator[str]:
    if "mse_mean" in data.get("synthetic", ()):
        means = data["synthetic"].pivot(index=["dataset", "setting"], columns="method", values="mse_mean")
        counts = [
            f"than {method} in {(means[BASELINE] < means[method]).sum()} of {len(means)} cells"
            for method in PAPERS_METHODS
            if {method, BASELINE} <= set(means)
        ]
        if counts:
            yield f"On the synthetic data, {BASELINE} has a lower mean MSE {', and '.join(counts)}."


def _replication(data: dict[str, pd.DataFrame], tolerance: float) -> Iterator[str]:
    if "replication" not in data:
        return
    cells = data["replication"].dropna(subset="printed_mean")
    if (own := cells[cells["method"].isin(paper.METHODS)]).empty:
        yield "No cell of this run is in the paper's Table 1."
        return
    apart = own[~own["verdict"].isin(MATCHES)]
    clauses = [
        f"{method} is {verdict} than printed on {listed(list(part['dataset']))}"
        for (method, verdict), part in groups(apart, "method", "verdict")
    ]
    yield (
        f"Run as the paper describes them, the methods come within {percent(tolerance)} of "
        f"the printed mean in {len(own) - len(apart)} of {len(own)} cells."
        + f" {'; '.join(clauses)}."
        * bool(clauses)
    )
    if "explanations" in data:
        unexplained = groups(data["explanations"].query("verdict == 'unexplained'"), "method")
        places = "; ".join(f"{method} on {listed(list(part['dataset']))}" for (method,), part in unexplained)
        yield (
            f"These printed cells stay unexplained: {places}."
            if places
            else "No printed cell stays unexplained."
        )


def _theorems(data: dict[str, pd.DataFrame]) -> Iterator[str]:
    if (claims := data.get("theorems")) is not None:
        failed = claims.loc[claims["verdict"] != "holds", "claim"]
        exceptions = (
            f" What fails: {'; '.join(claim.rstrip('.') for claim in failed)}." if len(failed) else ""
        )
        yield f"{len(claims) - len(failed)} of the {len(claims)} checks of the theorems hold.{exceptions}"
