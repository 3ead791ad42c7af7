"""A sorted list that is given as adjacent pairs is a ranking.

Its pairs were chosen by the very order that they state, so one by one they look like coin flips.
They give themselves away by being too few. N honest questions have at most 2ᴺ sets of answers, so
they fix the whole order of k items with a chance of at most 2ᴺ/k!.
"""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import pairs_in_rankings
from uncoupled.estimators.ranking.graph import linked_groups
from uncoupled.estimators.ranking.study.verdicts import Verdicts, numbered

ODDS_AGAINST_LISTS = 100


class SortedList(NamedTuple):
    """Items with the largest first, and the positions of the verdicts that give their order."""

    items: Indices
    verdicts: Indices


def find_lists(verdicts: Verdicts) -> list[SortedList]:
    """The linked sets of one judge's verdicts that fix a whole order too cheaply to be luck."""
    if verdicts.ranking is not None:
        return []
    nodes, set_of_node = _linked_sets_by_judge(verdicts)
    set_of_verdict = set_of_node[nodes[0]]
    n_items = np.bincount(set_of_node)
    log_surprise = gammaln(n_items + 1) - np.bincount(set_of_verdict) * np.log(2)

    # A whole order has one item that never loses, one that never wins, and no tie.
    could_be_list = log_surprise > 0
    for end in nodes:
        is_never_there = np.bincount(end, minlength=len(set_of_node)) == 0
        could_be_list &= np.bincount(set_of_node, is_never_there) == 1
    could_be_list[set_of_verdict[verdicts.tied]] = False
    n_sets = int(np.sum(n_items > 2))
    if not _is_convincing(log_surprise[could_be_list], n_sets):
        return []

    by_set = np.argsort(set_of_verdict, kind="stable")
    members = np.split(by_set, np.cumsum(np.bincount(set_of_verdict)))
    lists = {}
    for label in np.flatnonzero(could_be_list):
        order = _whole_order(verdicts.ends[:, members[label]])
        if order is not None:
            lists[label] = SortedList(order, members[label])
    return list(lists.values()) if _is_convincing(log_surprise[list(lists)], n_sets) else []


def with_lists_as_rankings(verdicts: Verdicts, lists: list[SortedList]) -> Verdicts:
    """Replace each list's verdicts by the pairs of its ranking."""
    if not lists:
        return verdicts
    sizes = np.array([len(found.items) for found in lists])
    entries = np.concatenate([found.items for found in lists])
    pairs = pairs_in_rankings(sizes)
    # Each new pair takes its judge, and the number of its ranking, from its list's first verdict.
    sources = np.repeat([found.verdicts[0] for found in lists], sizes)[pairs[:, 0]]
    replaced = np.concatenate([found.verdicts for found in lists])
    others = np.setdiff1d(np.arange(len(verdicts)), replaced)
    origins = np.append(others, sources)
    side = None
    if verdicts.side is not None and len(others):
        side = np.append(verdicts.side[others], np.zeros(len(sources)))
    return replace(
        verdicts,
        ends=np.hstack([verdicts.ends[:, others], entries[pairs].T]),
        tied=verdicts.tied[origins],
        counts=np.append(verdicts.counts[others], np.minimum(verdicts.counts[sources], 1)),
        side=side,
        judge=verdicts.judge[origins],
        ranking=origins,
    ).merged()


def _linked_sets_by_judge(verdicts: Verdicts) -> tuple[Indices, Indices]:
    """The verdicts' ends in a graph where each judge has their own items, and its linked sets."""
    if verdicts.n_judges == 1:
        return verdicts.ends, verdicts.linked_sets
    nodes = numbered(verdicts.judge * verdicts.n_items + verdicts.ends)
    return nodes, linked_groups(nodes.T, nodes.max() + 1)


def _is_convincing(log_surprises: Floats, n_sets: int) -> bool:
    """Among many small sets some are in order by luck, so each set halves the odds."""
    return bool(log_surprises.sum() - n_sets * np.log(2) > np.log(ODDS_AGAINST_LISTS))


def _whole_order(ends: Indices) -> Indices | None:
    """The items from the largest down, if the verdicts allow exactly one order."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for winner, loser in ends.T.tolist():
        sorter.add(loser, winner)
    try:
        sorter.prepare()
    except CycleError:
        return None
    order: list[int] = []
    while sorter.is_active():
        unbeaten = sorter.get_ready()
        if len(unbeaten) > 1:
            return None
        order += unbeaten
        sorter.done(*unbeaten)
    return np.array(order)
