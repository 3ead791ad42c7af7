"""The verdict on calibrated ranking: what goes for it, and what goes against it."""

from collections.abc import Iterator
from statistics import geometric_mean

import pandas as pd

from uncoupled.experiments.report.catalog import listed
from uncoupled.experiments.results import Results, groups
from uncoupled.experiments.tables.beyond import (
    BEST_SUPERVISED,
    BEST_UNCOUPLED,
    DEFAULT_TREES,
    SUBJECT,
    families,
)
from uncoupled.experiments.tables.significance import BETTER, WORSE

# For each setting and rival, how the sentence opens and how it names the rival.
CLAIMS = {
    ("protocol", BEST_SUPERVISED): ("Without labels", "the best method that has them"),
    ("protocol", DEFAULT_TREES): (
        "Without labels",
        "the better of a default forest and boosting with labels",
    ),
    ("protocol", BEST_UNCOUPLED): ("From the same comparisons", "the best other uncoupled method"),
    ("per_item=1", "LR"): ("With each item compared only once", "LR with labels"),
    ("n_pairs=100", "LR"): ("With only 100 comparisons", "LR with labels"),
}


def findings(results: Results, data: dict[str, pd.DataFrame]) -> Iterator[str]:
    ratios = dict(iter(groups(data["advantage"], "setting", "rival"))) if "advantage" in data else {}
    for key, (lead, rival) in CLAIMS.items():
        if (part := ratios.get(key)) is not None:
            if key[1] in (BEST_SUPERVISED, BEST_UNCOUPLED):
                field = families(results, list(results.runs("beyond")["method"].unique()))[key[1]]
                rival += f", out of {listed(field)}"
            counts = part["verdict"].value_counts()
            yield (
                f"{lead}, {SUBJECT}'s MSE is {geometric_mean(part['ratio']):.2f} times that of {rival} "
                f"(geometric mean). It is higher on {(part['ratio'] > 1).sum()} of {len(part)} datasets; "
                f"{SUBJECT} is significantly worse on {counts.get(WORSE, 0)} and significantly better on "
                f"{counts.get(BETTER, 0)}."
            )
    if "intervals" in data and len(own := data["intervals"][data["intervals"]["method"] == SUBJECT]):
        yield (
            "The protocol is not private. Its comparisons, with the features and the marginal, give away "
            f"{own['leak'].min():.0%} to {own['leak'].max():.0%} of the variance of the training items' own "
            f"targets. Of that, {100 * own['own_leak'].min():z.0f} to {100 * own['own_leak'].max():.0f} "
            "points come from an item's own comparisons, beyond what its features predict anyway."
        )
