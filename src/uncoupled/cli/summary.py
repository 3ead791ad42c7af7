"""What the user is told after a fit."""

from argparse import Namespace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from uncoupled.cli.fitting import Fit
from uncoupled.cli.inputs import Inputs
from uncoupled.files.errors import counted, shown
from uncoupled.files.estimates import formulas


def summary(inputs: Inputs, fit: Fit, options: Namespace) -> str:
    accuracy = "too few comparisons to hold any out"
    if np.isfinite(fit.accuracy):
        accuracy = f"{fit.accuracy:.1%} of held-out comparisons, not counting ties (chance is 50%)"
    method, noise = [options.method], ["not estimated by this method: CR does"]
    wrote = f"{options.out}: {counted(len(fit.values), 'estimate')}"
    if np.isfinite(fit.coverage):
        wrote += f" with {100 * fit.coverage:g}% intervals"
        noise = ["cannot tell: too few items are in several comparisons"]
        if options.validity is None:
            method.append("takes the judges' consensus for the truth; if they share errors, set --validity")
        else:
            method[0] += f", with validity {options.validity:g}"
    if np.isfinite(fit.flip_rate):
        noise = [
            f"{fit.flip_rate:.1%} of verdicts are outright slips",
            f"the others are blurred by {fit.blur:.2f} standard deviations of the items' scores",
        ]
    sections = [
        *inputs.read,
        ("Method", method),
        ("Accuracy", [accuracy]),
        ("Judge noise", noise),
        ("Wrote", [wrote, options.plot] if options.plot else [wrote]),
    ]
    return "\n".join(
        f"{'' if k else heading:<13}{line}" for heading, lines in sections for k, line in enumerate(lines)
    )


def cautions(inputs: Inputs, fit: Fit) -> list[str]:
    notes = inputs.notes + (_gaps(inputs) if not inputs.X.shape[1] else []) + fit.notes
    if np.isnan(fit.accuracy):
        notes.append("There are too few comparisons with a winner to check the estimates on. Add more.")
    ids = inputs.ids if inputs.new_ids is None else inputs.new_ids
    if rows := formulas(ids):
        notes.append(
            f"A spreadsheet would take {counted(len(rows), 'id')} for a formula, such as "
            f"{shown(ids[rows[0]])}: in the output, an apostrophe comes first."
        )
    return notes


def _gaps(inputs: Inputs) -> list[str]:
    """Without features, only a chain of comparisons can relate two items."""
    assert inputs.comparisons is not None
    n, pairs = len(inputs.ids), inputs.comparisons.pairs
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(n, n))
    sizes = np.bincount(connected_components(graph, directed=False)[1])
    notes = []
    if alone := int((sizes == 1).sum()):
        notes.append(
            f"Nothing is known of {counted(alone, 'item')} with no comparison: they get the average."
        )
    if (groups := int((sizes > 1).sum())) > 1:
        notes.append(
            f"The comparisons fall into {groups:,} disconnected groups, which are assumed to be alike. "
            "To order items of different groups, add features, or comparisons between the groups."
        )
    return notes
