"""The layout of rankings whose cells are items: a list in one cell, or a column for each place."""

import re
from dataclasses import replace

import pandas as pd

from uncoupled.files.cures import Cure
from uncoupled.files.errors import listed, shown, warn
from uncoupled.files.layouts.flags import Flags, direction, with_rank_one
from uncoupled.files.layouts.options import resolve_option_labels
from uncoupled.files.layouts.rankings.expansion import Rankings, expand
from uncoupled.files.layouts.rankings.headers import numbered_runs, place_runs
from uncoupled.files.layouts.rankings.hints import ranking_cures
from uncoupled.files.layouts.rankings.lists import read_listed_items
from uncoupled.files.layouts.rankings.ranks import are_ranks, ordinal
from uncoupled.files.layouts.verdicts import Verdicts
from uncoupled.files.tables import Table
from uncoupled.files.tables.nested import paths_in

_ORDER_NAMES = "order|ordering|rankings?|ranked(items)?|votes|ballot"


def items_in_order(table: Table, flags: Flags) -> Verdicts | None:
    """Read rows such as `order=oak > elm`, or `top=oak, next=elm`."""
    columns = table.find_all(*flags.order) or _find_column_of_lists(table)
    if not columns:
        return None
    if len(columns) > 1:
        if not place_runs(table, columns):
            _check_for_ranks(table, flags, columns)
        columns = _in_order_of_places(table, flags, columns)
    sign = direction(table, flags, "rank_one")
    entries = read_listed_items(table, columns)
    _refuse_row_for_each_item(table, columns[0], entries)
    items, options = resolve_option_labels(
        table, entries.rows, entries.items, columns, table.find_all(*flags.options)
    )
    entries = replace(entries, items=items, places=sign * entries.places)
    meaning = f"in {listed(columns, 4)}, where the first item is the {flags.rank_one}"
    return expand(table, entries, columns + options, meaning)


def _find_column_of_lists(table: Table) -> list[str]:
    """The one column that is headed like an order and holds lists of items, or an empty list."""
    candidates = [
        column
        for column in table.matching(_ORDER_NAMES)
        if re.search("[><|;, ]", "".join(table.text(column)))
        and not paths_in(table, [column])  # JSON objects are no items.
    ]
    return candidates if len(candidates) == 1 else []


def _check_for_ranks(table: Table, flags: Flags, columns: list[str]) -> None:
    """Refuse cells that run from "1st", which are ranks. Warn of those from 1, which may be."""
    values = {cell for column in columns for cell in table.head().text(column)} - {""}
    ordinals = [value for value in values if ordinal(value) in range(1, len(columns) + 1)]
    if 2 * len(ordinals) > len(values):
        problem = f"{listed(columns, 3)} hold ranks, not items."
        cure = Cure("If each of them is headed by an item", {"order": None, "ranks": flags.order})
        raise table.error(problem, cures=with_rank_one(cure, flags))
    if are_ranks(table, columns):
        warn(
            f"{table.name}: the numbers 1 to {len(columns)} were taken for the items. If they are"
            f" the ranks of {listed(columns, 3)}, name those with --ranks instead."
        )


def _in_order_of_places(table: Table, flags: Flags, columns: list[str]) -> list[str]:
    """Sort the columns that a pattern found, since a file may have place 10 before place 2."""
    runs = numbered_runs(table, columns)
    is_pattern = len(flags.order) == 1
    if not (runs and is_pattern):
        return columns
    places = runs[0]
    if len(places) < len(columns):
        cures = ranking_cures(table, flags)
        if len(runs) == 1:
            condition = f"If all of {listed(columns)} are places, in that order"
            cures.append(Cure(condition, {"order": columns}))
        problem = f"{shown(flags.order[0])} fits other columns besides {listed(places, 3)}."
        raise table.error(problem, cures=cures)
    return places


def _refuse_row_for_each_item(table: Table, column: str, entries: Rankings) -> None:
    """Refuse a path such as `ranked[].id`, which has cut each ranking into single items."""
    if "[]" in column and not pd.Index(entries.rows).has_duplicates:
        start, _, end = column.rpartition("[]")
        examples = listed([f"{start}[0]{end}", f"{start}[1]{end}"])
        raise table.error(
            f"{shown(column)} gives each item a row of its own."
            f" List the places with --order: {examples} and so on."
        )
