"""Accuracy on held-out comparisons, and whether it is more than luck."""

from typing import NamedTuple

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.graph import Graph

MIN_COMPARISONS = 10
STANDARD_ERRORS = 2.5


class Accuracy(NamedTuple):
    """Both are NaN if too few comparisons were held out."""

    value: float
    lead: float
    """Over chance, in standard errors."""

    @property
    def may_be_luck(self) -> bool:
        return self.lead < STANDARD_ERRORS


def held_out_accuracy(gaps: Floats, weights: Floats, n_items: float = np.inf) -> Accuracy:
    """The share of comparisons whose winner has the higher score. Equal scores count as half right.

    If the scores come from features, their luck is also that of the `n_items` which the comparisons reuse.
    """
    total = weights.sum()
    if total < MIN_COMPARISONS:
        return Accuracy(np.nan, np.nan)
    right = (1 + np.sign(np.round(gaps, 9))) / 2
    # The null variances of a share of coin flips, and of Kendall's concordance.
    error = np.sqrt(1 / (4 * total) + 1 / (9 * n_items))
    value = float(weights @ right / total)
    return Accuracy(value, float((value - 0.5) / error))


def pair_accuracy(gaps: Floats, graph: Graph) -> Accuracy:
    """The accuracy of `gaps` that come from the other comparisons of the same items.

    Lucky verdicts then vouch for each other, so a modest lead must also show in the items' records. A clear
    one need not: where like meets like, as in a Swiss tournament, honest records look like coin flips'.
    """
    accuracy = held_out_accuracy(gaps, graph.decisive)
    if np.isnan(accuracy.value) or accuracy.value > min(0.53 + 3 / np.sqrt(graph.decisive.sum()), 0.8):
        return accuracy
    return accuracy._replace(lead=min(accuracy.lead, lead_of_records(graph)))


def lead_of_records(graph: Graph) -> float:
    """By how many standard errors Σ (wins − losses)² over the items exceeds what coin flips give."""
    weights = graph.decisive
    degrees = graph.totals(weights, weights)
    pairs = np.minimum(graph.winners, graph.losers) * len(degrees) + np.maximum(graph.winners, graph.losers)
    meetings = np.bincount(np.unique(pairs, return_inverse=True)[1], weights)
    mean = degrees.sum()
    variance = 2 * degrees @ degrees + 4 * meetings @ meetings - 4 * mean
    if variance <= 0:
        return 0.0
    # Wilson and Hilferty: the cube root of a χ² is nearly normal.
    root = np.cbrt((graph.totals(weights, -weights) ** 2).sum() / mean)
    sd = np.sqrt(variance) / (3 * mean)
    return float((root - 1) / sd + sd)
