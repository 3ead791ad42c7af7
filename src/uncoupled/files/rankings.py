"""Judges' rankings, expanded to every pair that one judge ranked."""

import numpy as np
import pandas as pd

from uncoupled.files import limits
from uncoupled.files.errors import InputError, counted, listed, shown
from uncoupled.files.judgements import Judgements
from uncoupled.files.table import Table


def read_rankings(table: Table, judges: list[str], item: str, rank: str, rank_one: str | None) -> Judgements:
    if rank_one is None:
        raise InputError(
            f"{table.name}, column {shown(rank)}: the file does not show which end of a ranking is high. "
            "Use --rank-one highest if rank 1 has the largest target, or --rank-one lowest."
        )
    if (blank := np.isnan(table.numbers(rank)) | (table.text(item) == "")).any():
        table.notes.append(
            f"{table.name}: left out {counted(blank.sum(), 'row')} with no item or no rank, "
            f"first at {table.place(int(np.argmax(blank)))}."
        )
        table.keep(~blank)
    ranking = np.zeros(len(table), dtype=np.intp)
    for judge in judges:
        codes, _ = pd.factorize(table.categories(judge))
        if (codes < 0).any():
            raise table.error(int(np.argmin(codes)), judge, "the cell is empty. Name the judge on every row.")
        ranking, _ = pd.factorize(ranking * len(table) + codes)
    items, ids = pd.factorize(table.text(item))
    if (twice := pd.Index(ranking * len(table) + items).duplicated()).any():
        row = int(np.argmax(twice))
        raise table.error(
            row,
            item,
            f"{shown(ids[items[row]])} is twice in one ranking. Remove one; or, if the file has several "
            "rankings by one judge, name all the columns that tell them apart with --judge.",
        )
    sizes = np.bincount(ranking)
    n_pairs = int((sizes * (sizes - 1) // 2).sum())
    cure = "Split long rankings into random groups of items, and name the group's column with --judge."
    limits.check(n_pairs, limits.RANKING_PAIRS, table.name, "pairs in its rankings", cure)

    places = table.numbers(rank) * (1 if rank_one == "highest" else -1)
    order = np.lexsort((places, ranking))
    # Each row, in that order, is paired with those that follow it in its ranking.
    followers = np.repeat(np.cumsum(sizes), sizes) - np.arange(len(order)) - 1
    first = np.repeat(np.arange(len(order)), followers)
    second = first + 1 + np.arange(n_pairs) - np.repeat(np.cumsum(followers) - followers, followers)
    larger, smaller = order[first], order[second]
    if alone := int((sizes == 1).sum()):
        table.notes.append(f"{table.name}: no pair comes from {counted(alone, 'ranking')} of a single item.")
    by = f" by {listed(judges)}" if judges else ""
    return Judgements(
        table,
        f"{counted(len(sizes), 'ranking')} of {shown(item)}{by}, where {shown(rank)} 1 is the {rank_one}",
        [*judges, item, rank],
        ids,
        pairs=np.column_stack([items[larger], items[smaller]]),
        ties=places[larger] == places[smaller],
        weights=np.ones(n_pairs),
        rows=larger,
    )
