"""The layouts that state rankings. Each is reshaped to a row for every item of every ranking."""

import re
from os.path import commonprefix

import numpy as np
import pandas as pd

from uncoupled.files import limits
from uncoupled.files.errors import InputError, listed, shown, warn
from uncoupled.files.layouts.expansion import check_sizes, expand
from uncoupled.files.layouts.flags import Flags
from uncoupled.files.layouts.lists import listed_items
from uncoupled.files.layouts.pairs import two_columns
from uncoupled.files.layouts.verdicts import Verdicts, groups, judge_columns, judge_names
from uncoupled.files.numerals import is_number
from uncoupled.files.spelling import Texts, are_missing, keyword
from uncoupled.files.tables import Table

_ITEM = "(item|candidate|household)(id)?"
_OPTION = r"(option|item|alternative|choice|candidate|other|word)(s|\d+|[a-z])?|shown"
_PLACE = r"(rank|place|choice|position)?(\d\d?(st|nd|rd|th)?|first|second|third)(rank|place|choice)?"


def row_for_each_rank(table: Table, given: Flags) -> Verdicts | None:
    rank = given.rank or table.named("--rank", "rank|ranking", "position|place")
    item = rank and (given.item or table.named("--item", "item(id)?", f"id|name|{_ITEM}"))
    if not (rank and item and (given.rank or table.is_numeric(rank))):
        return None
    item, rank, *within = columns = table.find_all(item, rank, *given.ranked_within)
    if not (judges := judge_columns(table, given, *columns)) and not within and len(table.columns) > 2:
        raise InputError(
            f"{table.name}: which of {listed(table.columns)} is the judge? Name it with --judge."
        )
    direction = _direction(table, given)
    blank = np.isnan(table.numbers(rank)) | ~table.filled(item)
    table = table.without(blank, "with no item or no rank")
    ranking, items = groups(table, judges + within), table.text(item)
    repeats = pd.Index(ranking * len(table) + pd.factorize(items)[0]).duplicated()
    if 3 * repeats.sum() >= len(table):  # Too many for slips.
        cure = "Name the columns that tell one judge's rankings apart with --ranked-within."
        table.refuse(repeats, item, f"is twice in one ranking, as many items are. {cure}")
    meaning = f"of {shown(item)}, where {shown(rank)} 1 is the {given.rank_one}"
    places = direction * table.numbers(rank)
    return expand(table, ranking, items, places, meaning=meaning, columns=columns, n_blank=int(blank.sum()))


def columns_of_ranks(table: Table, given: Flags) -> Verdicts | None:
    """A row for each judge and a column for each item or, given a column of items, the other way round."""
    item = given.item or (None if judge_columns(table, given) else table.named("--item", _ITEM))
    keys = table.find_all(*filter(None, [item]), *given.ranked_within)
    judges = judge_columns(table, given, *keys)
    others = [*keys, *judges, *table.unnamed, *table.matching("id|weights?|counts?|freq|frequency")]
    others += table.find_all(*filter(None, [given.weight]))
    columns = table.find_all(*given.ranks) or [
        c for c in table.columns if c not in others and table.is_numeric(c)
    ]
    if not (given.ranks or (given.rank_one and columns)):
        return None
    limits.check(
        len(table) * len(columns), limits.CELLS, table.name, "cells of ranks", "Use a sample of the rows."
    )
    table, names = _captions(table, columns)
    ranks = np.column_stack([table.numbers(column) for column in columns])
    blank = np.isfinite(ranks).sum(axis=1) == 0
    table, ranks = table.without(blank, "with no rank"), ranks[~blank]
    if not item:
        check_sizes(table, np.isfinite(ranks).sum(axis=1))
    i, j = np.nonzero(np.isfinite(ranks))
    source, places = table.select(i), ranks[i, j]
    if item:
        ranking, items = groups(table, judges + keys[1:])[i] * len(columns) + j, source.text(item)
        who = judge_names(table, judges)[i] + " / " + names[j] if judges else names[j]
        meaning, used = f"of {shown(item)}, one in each of {listed(columns, 4)}", keys + judges + columns
    else:
        ranking, items, who = i, names[j], None
        meaning, used = f"of {listed(names.tolist(), 4)}, one in each row", columns

    entries = pd.DataFrame({"ranking": ranking, "place": places})
    tied = 2 * entries.ranking[entries.duplicated()].nunique() > entries.ranking.nunique()
    cure = (
        "Name the columns of ranks with --ranks. If each row is an item, name it with --item, and any column "
        "within which the ranks start again with --ranked-within. If the cells are items, use --order."
    )
    odd = ((places < 0) | (places > len(set(items)))).any() or all(
        re.fullmatch(_PLACE, keyword(c)) for c in columns
    )
    if not given.ranks and (tied or odd):
        raise InputError(f"{table.name}: it is unclear whether {listed(columns)} hold ranks. {cure}")
    if tied:
        warn(f"{table.name}: most rankings repeat a rank, which counts as a tie. Is that right? {cure}")
    meaning += f", where 1 is the {given.rank_one}"
    places = _direction(table, given) * places
    return expand(
        source, ranking, items, places, meaning=meaning, columns=used, judges=who, n_blank=int(blank.sum())
    )


def items_in_order(table: Table, given: Flags) -> Verdicts | None:
    """A row is a ranking: a list in one cell, or a column for each place."""
    usual = given.order or [
        table.named("--order", "order|ordering|rankings?|ranked(items)?|votes|ballot") or ""
    ]
    if not all(usual) or not (given.order or re.search(r"[,;|<> ]", "".join(table.text(usual[0])))):
        return None
    columns, direction = table.find_all(*usual), _direction(table, given)
    rows, items, places = listed_items(table, columns)
    blank = np.bincount(rows, minlength=len(table)) == 0
    table.report(blank, "with no ranking")
    meaning = f"in {listed(columns, 4)}, where the first item is the {given.rank_one}"
    return expand(
        table.select(rows),
        rows,
        items,
        direction * places,
        meaning=meaning,
        columns=columns,
        n_blank=int(blank.sum()),
    )


def best_and_worst(table: Table, given: Flags) -> Verdicts | None:
    """The best beats the other options, and they beat the worst. They are not compared with each other."""
    ends = two_columns(
        table, given.best, given.worst, [("best", "worst"), ("most", "least")], "--best and --worst"
    )
    if not ends:
        return None
    options = table.find_all(*ends, *given.options)[2:] or [
        c for c in table.matching(_OPTION) if c not in ends
    ]
    blank = are_missing(table.text(ends[0])) & are_missing(table.text(ends[1]))
    table = table.without(blank, "with no best and no worst")
    best, worst = map(table.text, ends)
    rows, items = listed_items(table, options)[:2]
    chosen = {*best, *worst} - {""}
    if (
        len(rows)
        and chosen.isdisjoint(items)
        and all(c in options or (c.isdecimal() and int(c) <= len(options)) for c in chosen)
    ):
        raise InputError(
            f"{table.name}: {listed(ends)} seem to number the options. Write the items' ids instead."
        )
    between = (items != best[rows]) & (items != worst[rows])
    every = np.arange(len(table))
    places = np.repeat([0.0, 1.0, 2.0], [len(table), between.sum(), len(table)])
    rows, items = np.concatenate([every, rows[between], every]), np.concatenate([best, items[between], worst])
    named = ~are_missing(items)
    meaning = f"in which {shown(ends[0])} is the largest and {shown(ends[1])} the smallest"
    meaning += f", beside {listed(options, 4)}" if options else ""
    rows, n_blank = rows[named], int(blank.sum())
    return expand(
        table.select(rows),
        rows,
        items[named],
        places[named],
        meaning=meaning,
        columns=ends + options,
        n_blank=n_blank,
        ties=False,
    )


def _direction(table: Table, given: Flags) -> int:
    if not given.rank_one:
        raise InputError(
            f"{table.name} does not show which end of a ranking is high. Use --rank-one highest if the item "
            "that is ranked first has the largest target, or --rank-one lowest."
        )
    return 1 if given.rank_one == "highest" else -1


def _captions(table: Table, columns: list[str]) -> tuple[Table, Texts]:
    """The rows of ranks, and the columns' names. A survey's export has those in further header rows."""
    head = np.column_stack([table.select(slice(2)).text(column) for column in columns])
    is_caption = [not are_missing(row).any() and not any(map(is_number, row)) for row in head]
    n_captions = [*is_caption, False].index(False)
    names = head[0].tolist() if n_captions else columns
    shared = commonprefix(names)  # noqa: RUF071 (these are no paths)
    # Such as "Order by size - quince", "Order by size [quince]" and "rank_quince".
    if question := re.match(r".*( - |: | \[)|rank[_ .]", shared, re.IGNORECASE | re.DOTALL):
        names = [name[question.end() :].removesuffix("]" * question[0].endswith("[")) for name in names]
    return table.select(slice(n_captions, None)), np.array(names, dtype=object)
