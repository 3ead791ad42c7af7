"""`uncoupled suggest`: the pairs to ask next, as a sheet to fill in."""

from argparse import Namespace
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.cli.checks import check_suggest
from uncoupled.cli.inputs import Inputs, read_inputs
from uncoupled.cli.outputs import stage
from uncoupled.cli.sheet import sheet_paths, sheets
from uncoupled.cli.terminal import progress_bar
from uncoupled.files.errors import InputError, counted, shown
from uncoupled.files.output import write_csv

_NEXT = [
    (
        "in the winner column, put the id of the larger item, or left, right or tie; leave it blank"
        " if unsure"
    ),
    "then add each sheet to --comparisons",
]


def suggest(options: Namespace) -> None:
    check_suggest(options)
    with progress_bar() as progress:
        progress(0, "reading")
        inputs = read_inputs(options, comparisons_required=False)
        limits, items = _limits(inputs, options), inputs.texts
        about = (
            {column: items.text(column) for column in items.find_all(*options.show)}
            if items
            else {}
        )
        # Only now: bad input is refused without the wait for scikit-learn.
        from uncoupled.cli import summary
        from uncoupled.cli.fitting import fit, model_warnings
        from uncoupled.estimators.ranking.pairs import Scores, choose_pairs

        sections, notes = list(inputs.read), list(inputs.notes)
        choose: Any = partial(choose_pairs, scores=Scores.unknown(len(inputs.ids)), asked=None)
        if inputs.comparisons is not None:
            result = fit(
                inputs, options, lambda fraction, stage: progress(0.1 + 0.8 * fraction, stage)
            )
            assert result.model is not None
            choose = result.model.suggest_pairs
            sections += summary.of_fit(inputs, result, options)
            notes += summary.cautions(result)
        progress(0.9, "choosing")
        with model_warnings() as shortfalls:
            try:
                pairs = choose(options.n_pairs, **limits)
            except ValueError as error:
                raise InputError(str(error)) from error

    dealt = sheets(pairs, inputs.ids, about, options.split_among[: len(pairs)])
    tables = dict(zip(sheet_paths(options), dealt, strict=False))
    with ExitStack() as outputs:
        stage(tables, outputs)
    if "-" in tables:
        write_csv(tables["-"], "-")
    wrote = [
        f"{name}: {counted(len(sheet), 'pair')} among {len({*sheet['left'], *sheet['right']}):,}"
        " items"
        for name, sheet in tables.items()
    ]
    sections += [("Wrote", wrote), ("Next", _NEXT)]
    named = inputs.ids[np.unique(pairs)]
    notes += shortfalls + _left_unlinked(inputs, pairs, limits) + summary.escaped(named)
    summary.tell(sections, notes, beside_table=options.out == "-")


def _limits(inputs: Inputs, options: Namespace) -> dict[str, Any]:
    groups = inputs.column(options.within) if options.within else None
    if groups is not None and (empty := pd.isna(groups)).any():
        raise InputError(
            f"{options.items}: the item {shown(inputs.ids[empty][0])} has nothing in the column "
            f"{shown(options.within)}. --within needs a group for every item."
        )
    return {
        "items": inputs.rows_in(options.only) if options.only else None,
        "groups": groups,
        "max_per_item": options.max_per_item,
        "ask_again": options.ask_again,
        "random_state": options.seed,
    }


def _left_unlinked(inputs: Inputs, pairs: Indices, limits: dict[str, Any]) -> list[str]:
    """Without features, only a chain of comparisons can relate two items."""
    from uncoupled.estimators.ranking.graph import linked_groups
    from uncoupled.estimators.ranking.pairs import missing_links

    if inputs.X.shape[1]:
        return []
    if inputs.comparisons is not None:
        pairs = np.vstack([inputs.comparisons.pairs, pairs])
    labels, rows = (
        linked_groups(pairs, len(inputs.ids)),
        slice(None) if limits["items"] is None else limits["items"],
    )
    groups = (
        np.zeros_like(labels) if limits["groups"] is None else pd.factorize(limits["groups"])[0]
    )
    if not (missing := missing_links(labels[rows], groups[rows])):
        return []
    return [
        f"Even with this batch, it takes {counted(missing, 'more pair')} to link all of the items."
    ]
