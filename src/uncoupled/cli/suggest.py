"""`uncoupled suggest` writes the pairs to ask next, as a sheet to fill in.

The modules that need scikit-learn are imported only after the inputs have been read, so that bad
input is refused without the wait for it.
"""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.cli.checks import check_suggest
from uncoupled.cli.inputs import Inputs, read_inputs
from uncoupled.cli.outputs import Staging, formula_notes, print_results, write_tables
from uncoupled.cli.sheet import make_sheets, sheet_paths
from uncoupled.cli.terminal import Progress, part_of, progress_bar
from uncoupled.files.errors import InputError, counted, shown
from uncoupled.files.spelling import Texts
from uncoupled.sections import Section

_NEXT_STEPS = [
    "in the winner column, put the id of the larger item, or left, right or tie",
    "leave it blank if unsure, and then add each sheet to --comparisons",
]


class _Limits(NamedTuple):
    """Which pairs may be suggested. The names are keywords of `suggest_pairs`."""

    items: Indices | None
    groups: Texts | None
    max_per_item: int | None
    ask_again: bool


class _Choice(NamedTuple):
    """The chosen pairs, and what the summary says about the fit that chose them."""

    pairs: Indices
    sections: list[Section]
    notes: list[str]


def suggest(options: Namespace) -> None:
    """Read the inputs, choose the pairs, write the sheets, and print the summary."""
    check_suggest(options)
    with progress_bar() as progress:
        progress(0, "reading")
        inputs = read_inputs(options, comparisons_required=False)
        limits = _read_limits(inputs, options)
        shown_columns = _read_shown_columns(inputs, options)
        choice = _choose(inputs, limits, progress)

    pairs = choice.pairs
    judges = options.split_among[: len(pairs)]  # Nobody gets an empty sheet.
    sheets = make_sheets(pairs, inputs.ids, shown_columns, judges)
    tables = dict(zip(sheet_paths(options), sheets, strict=False))
    with Staging() as staging:
        write_tables(tables, staging)

    written = [_describe_sheet(name, sheet) for name, sheet in tables.items()]
    sections = [*inputs.read, *choice.sections, ("Wrote", written), ("Next", _NEXT_STEPS)]
    notes = [
        *inputs.notes,
        *choice.notes,
        *_missing_link_notes(inputs, pairs, limits),
        *formula_notes(inputs.ids[np.unique(pairs)]),
    ]
    print_results(tables, sections, notes)


def _read_limits(inputs: Inputs, options: Namespace) -> _Limits:
    groups = None
    if options.within:
        groups = inputs.column(options.within)
        ungrouped = inputs.ids[pd.isna(groups)]
        if len(ungrouped):
            raise InputError(
                f"{options.items}: the item {shown(ungrouped[0])} has nothing in the column"
                f" {shown(options.within)}. --within needs a group for every item."
            )
    items = inputs.rows_in(options.only) if options.only else None
    return _Limits(items, groups, options.max_per_item, options.ask_again)


def _read_shown_columns(inputs: Inputs, options: Namespace) -> dict[str, Texts]:
    if inputs.table is None:
        return {}
    return {column: inputs.table.text(column) for column in inputs.table.find_all(*options.show)}


def _choose(inputs: Inputs, limits: _Limits, progress: Progress) -> _Choice:
    """Choose pairs by a fit to the comparisons so far. With none, all the items are alike."""
    from uncoupled.cli import summary
    from uncoupled.cli.fitting import fit_method, model_warnings
    from uncoupled.estimators.ranking.pairs import Scores, choose_pairs

    options = inputs.options
    sections = []
    notes = []
    choose: Callable[..., Indices]
    if inputs.comparisons is None:
        choose = partial(choose_pairs, scores=Scores.unknown(len(inputs.ids)), asked=None)
    else:
        fit = fit_method(inputs, options, part_of(progress, 0.1, 0.9))
        assert fit.model is not None
        choose = fit.model.suggest_pairs
        sections = summary.fit_sections(inputs, fit)
        notes = summary.fit_notes(fit)

    progress(0.9, "choosing")
    with model_warnings() as shortfalls:
        try:
            pairs = choose(options.n_pairs, random_state=options.seed, **limits._asdict())
        except ValueError as error:
            raise InputError(str(error)) from error
    return _Choice(pairs, sections, notes + shortfalls)


def _describe_sheet(name: str, sheet: pd.DataFrame) -> str:
    n_items = len({*sheet["left"], *sheet["right"]})
    return f"{name}: {counted(len(sheet), 'pair')} among {n_items:,} items"


def _missing_link_notes(inputs: Inputs, pairs: Indices, limits: _Limits) -> list[str]:
    """Warn if items stay unlinked. Without features, only a chain of pairs relates two items."""
    from uncoupled.estimators.ranking.graph import linked_groups
    from uncoupled.estimators.ranking.pairs import missing_links

    if inputs.encoders:
        return []
    if inputs.comparisons is not None:
        pairs = np.vstack([inputs.comparisons.pairs, pairs])
    components = linked_groups(pairs, len(inputs.ids))
    groups = np.zeros_like(components)
    if limits.groups is not None:
        groups, _ = pd.factorize(limits.groups)
    rows = slice(None) if limits.items is None else limits.items
    n_missing = missing_links(components[rows], groups[rows])
    if not n_missing:
        return []
    more_pairs = counted(n_missing, "more pair")
    return [f"Even with this batch, it takes {more_pairs} to link all of the items."]
