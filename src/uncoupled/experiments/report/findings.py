"""The verdict that opens the report. Each sentence is computed from the tables that the run has."""

from collections.abc import Iterator

import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.results import groups
from uncoupled.experiments.tables.beyond import BEST_SUPERVISED, LINEAR_REFERENCE, SUBJECT, geometric_mean
from uncoupled.experiments.tables.replication import MATCHES
from uncoupled.experiments.tables.table import percent


def findings(data: dict[str, pd.DataFrame], tolerance: float) -> list[str]:
    """`data` holds each table's CSV, by name."""
    found = list(_replication(data["replication"], tolerance))
    for name, sentences in (
        ("explanations", _explanations),
        ("theorems", _theorems),
        ("advantage", _advantage),
    ):
        if name in data and len(data[name]):
            found += sentences(data[name])
    if "intervals" in data and len(own := data["intervals"][data["intervals"]["method"] == SUBJECT]):
        found.append(
            f"The protocol is not private: its comparisons, with the features and the marginal, give away "
            f"{own['leak'].min():.0%} to {own['leak'].max():.0%} of the variance of the training items' own "
            f"targets. {SUBJECT}'s lead owes something to that."
        )
    return found


def _replication(cells: pd.DataFrame, tolerance: float) -> Iterator[str]:
    cells = cells.dropna(subset="printed_mean")
    own = cells[cells["method"].isin(paper.METHODS)]
    if own.empty:
        yield "No cell of this run is in the paper's Table 1."
        return
    yield (
        f"{own['verdict'].isin(MATCHES).sum()} of the {len(own)} printed cells of Table 1 in this run "
        f"replicate to within {percent(tolerance)}."
    )
    phrases = {
        "exact": "equals the printed mean to its last digit",
        "close": f"is within {percent(tolerance)}",
    }
    phrases |= {"better": "is better than printed", "worse": "is worse than printed"}
    for (method,), part in groups(cells, "method"):
        clauses = []
        for outcome, phrase in phrases.items():
            names = part.loc[part["verdict"] == outcome, "dataset"]
            if len(names):
                where = f"all {len(part)} datasets" if len(names) == len(part) > 1 else ", ".join(names)
                clauses.append(f"{phrase} on {where}")
        yield f"{method} {'; '.join(clauses)}."


def _explanations(cells: pd.DataFrame) -> Iterator[str]:
    for (method, variants), part in groups(cells[cells["verdict"] == "explained"], "method", "variants"):
        yield f"The printed {method} on {', '.join(part['dataset'])} is matched by {variants}."
    unexplained = groups(cells[cells["verdict"] == "unexplained"], "method")
    places = "; ".join(f"{method} on {', '.join(part['dataset'])}" for (method,), part in unexplained)
    yield (
        f"These printed cells stay unexplained: {places}." if places else "No printed cell stays unexplained."
    )


def _theorems(claims: pd.DataFrame) -> Iterator[str]:
    failed = claims.loc[claims["verdict"] != "holds", "claim"]
    exceptions = f" What fails: {'; '.join(claim.rstrip('.') for claim in failed)}." if len(failed) else ""
    yield f"{len(claims) - len(failed)} of the {len(claims)} checks of the theorems hold.{exceptions}"


def _advantage(ratios: pd.DataFrame) -> Iterator[str]:
    for (setting, rival), part in groups(ratios, "setting", "rival"):
        if rival in (LINEAR_REFERENCE, BEST_SUPERVISED) and setting in ("protocol", "per_item=1"):
            lead = "Without labels" if setting == "protocol" else "With each item compared only once"
            name = f"{rival} with labels"
            counts = part["verdict"].value_counts()
            yield (
                f"{lead}, {SUBJECT} is significantly better than {name} on {counts.get('better', 0)} of "
                f"{len(part)} datasets and worse on {counts.get('worse', 0)}; the geometric mean "
                f"of their MSEs' ratio is {geometric_mean(part['ratio']):.2f}."
            )
