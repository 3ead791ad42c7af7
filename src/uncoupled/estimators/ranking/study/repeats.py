"""A judge who is asked again may repeat their error, and a row may have been entered twice.

Fresh verdicts on one pair sometimes disagree, and copies never do. So the disagreements that are
missing show what share of the repeats are copies.
"""

from dataclasses import replace

import numpy as np

from uncoupled.estimators.ranking.study.verdicts import Verdicts, numbered

MAX_UNANIMOUS = 50  # More answers with no dissent add no certainty, and unsettle the fit.


def downweight_repeats(verdicts: Verdicts) -> tuple[Verdicts, float]:
    """Count one judge's k verdicts on a pair as k/(1 + (k − 1)ρ), and give the copied share ρ."""
    if verdicts.counts.max() <= 1:
        return verdicts, 0.0
    low = verdicts.ends.min(axis=0)
    high = verdicts.ends.max(axis=0)
    question = numbered(low * verdicts.n_items + high)
    question = numbered(question * verdicts.n_judges + verdicts.judge)
    n_repeats = np.maximum(np.bincount(question, verdicts.counts) - 1, 0)[question]

    decisive = verdicts.counts * ~verdicts.tied
    answers = np.bincount(question, decisive)
    for_low = np.bincount(question, decisive * (verdicts.ends[0] == low))
    is_repeated = answers >= 2
    k = answers[is_repeated]
    a = for_low[is_repeated]
    observed = np.sum(2 * a * (k - a) / (k * (k - 1)))
    expected = len(k) * _upset_rate(verdicts, decisive / (1 + n_repeats))

    # A count varies by about its root, so that much may be missing by luck.
    at_least = expected - np.sqrt(expected)
    copied_share = 1 - observed / at_least if observed < at_least else 0.0
    counts = verdicts.counts / (1 + copied_share * n_repeats)
    is_unanimous = (n_repeats + 1 <= verdicts.counts) & ~verdicts.tied
    counts = np.where(is_unanimous, np.minimum(counts, MAX_UNANIMOUS), counts)
    return replace(verdicts, counts=counts), float(copied_share)


def _upset_rate(verdicts: Verdicts, weights: np.ndarray) -> float:
    """The share of verdicts won by the item with the worse record. Fresh ones differ as often."""
    record = verdicts.net_wins(weights) / (verdicts.item_totals(weights) + 1)
    return float(weights @ (verdicts.gaps(record) < 0) / max(weights.sum(), 1))
