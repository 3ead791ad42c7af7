"""A judge who is asked again may repeat their error, and a row may have been entered twice.

Fresh verdicts on one pair sometimes disagree, and duplicates never do. So the disagreements that
are missing show what share of the repeats are duplicates.
"""

from dataclasses import replace

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.study.verdicts import Verdicts, numbered

MAX_UNANIMOUS = 50  # More answers with no dissent add no certainty, and unsettle the fit.


def downweight_repeats(verdicts: Verdicts) -> tuple[Verdicts, float]:
    """Count one judge's k verdicts on a pair as k/(1 + (k − 1)ρ). Also gives the share ρ."""
    # Equal verdicts have been added up, unless their sides or their rankings differ.
    if verdicts.counts.max() <= 1 and verdicts.side is None and verdicts.ranking is None:
        return verdicts, 0.0
    low = verdicts.ends.min(axis=0)
    high = verdicts.ends.max(axis=0)
    question = numbered((low * verdicts.n_items + high) * verdicts.n_judges + verdicts.judge)
    n_asked = np.bincount(question, verdicts.counts)
    n_repeats = np.maximum(n_asked - 1, 0)
    decisive = verdicts.counts * ~verdicts.tied
    for_low = np.bincount(question, decisive * (verdicts.ends[0] == low))
    for_high = np.bincount(question, decisive * (verdicts.ends[0] == high))

    upset_rate = _upset_rate(verdicts, decisive / (1 + n_repeats[question]))
    duplicate_share = _duplicate_share(for_low, for_high, upset_rate)
    factors = 1 / (1 + duplicate_share * n_repeats)
    is_unanimous = np.maximum(for_low, for_high) >= n_asked
    factors = np.where(is_unanimous, np.minimum(factors, MAX_UNANIMOUS / n_asked), factors)
    return replace(verdicts, counts=verdicts.counts * factors[question]), duplicate_share


def _duplicate_share(for_low: np.ndarray, for_high: np.ndarray, upset_rate: float) -> float:
    """The share that is missing of the disagreements between two answers to one question."""
    is_repeated = for_low + for_high >= 2
    a = for_low[is_repeated]
    b = for_high[is_repeated]
    observed = np.sum(2 * a * b / ((a + b) * (a + b - 1)))
    expected = is_repeated.sum() * upset_rate
    # A count varies by about its root, so that much may be missing by luck.
    at_least = expected - np.sqrt(expected)
    return float(1 - observed / at_least) if observed < at_least else 0.0


def _upset_rate(verdicts: Verdicts, weights: Floats) -> float:
    """The share of verdicts won by the item with the worse record. Fresh ones differ as often."""
    record = verdicts.net_wins(weights) / (verdicts.item_totals(weights) + 1)
    return float(weights @ (verdicts.gaps(record) < 0) / max(weights.sum(), 1))
