"""After a fit, a command gives its user a summary and any warnings.

The sections that describe the model itself come from `estimators.ranking.summary`. Those here are
about the command's own files, or name its flags.
"""

import numpy as np

from uncoupled.arrays import Indices
from uncoupled.cli.fitting import Fit
from uncoupled.cli.inputs import Inputs
from uncoupled.cli.reporting import NEW_GROUPS_NOTE
from uncoupled.estimators.diagnostics import Feature, pairs_are_close
from uncoupled.estimators.ranking.summary import (
    GOOD_RELIABILITY,
    MAX_NAMED,
    accuracy_section,
    features_section,
    model_sections,
)
from uncoupled.files.errors import counted, listed
from uncoupled.files.features import Numeric
from uncoupled.files.spelling import Texts
from uncoupled.sections import Section

ADVISED_KNOWN = 30
# From a lower reliability than this, the Spearman–Brown formula would reach too far.
MIN_EXTRAPOLATED_RELIABILITY = 0.5


def fit_sections(inputs: Inputs, fit: Fit) -> list[Section]:
    """The sections of the summary that describe the fit."""
    options = inputs.options
    method = options.method
    if options.reverse:
        method += ", with every verdict reversed"
    features = [
        Feature(encoder.column, encoder.width, is_amount=isinstance(encoder, Numeric))
        for encoder in inputs.encoders
    ]
    sections = [
        ("Method", [method]),
        accuracy_section(
            fit.accuracy,
            from_features=bool(features),
            close_pairs=pairs_are_close(fit.item_estimates, fit.comparisons),
        ),
        features_section(fit.predict, inputs.X, features, fit.marginal, options.seed),
    ]
    if fit.model is None:
        return [*sections, ("Judge noise", ["this method does not estimate it, but CR does"])]
    known_rows = np.array([] if inputs.new_items else list(inputs.known), dtype=np.intp)
    return sections + model_sections(fit.model, fit.estimates, fit.coverage, known_rows)


def next_steps(inputs: Inputs, fit: Fit) -> list[str]:
    """What would improve the estimates."""
    if fit.model is None:
        return ["for intervals, and to use each item's own comparisons too, leave out --method"]
    if fit.model.groups_ is not None:
        steps = [
            "compare items from different groups: uncoupled suggest finds pairs that link them"
        ]
    else:
        steps = _advice_on_comparisons(round(fit.model.reliability_, 2))
    return steps + _advice_on_scale(inputs)


def _advice_on_comparisons(reliability: float) -> list[str]:
    if reliability >= GOOD_RELIABILITY:
        return [
            "the order is reliable: collect more comparisons only if the intervals are too wide"
        ]
    steps = ["collect more comparisons: uncoupled suggest chooses the pairs that teach most"]
    if reliability > MIN_EXTRAPOLATED_RELIABILITY:
        # By the Spearman–Brown formula, the reliability's odds grow with the comparisons.
        times = _odds(GOOD_RELIABILITY) / _odds(reliability)
        steps.append(
            f"a reliability of {GOOD_RELIABILITY} would take about {times:.1f} times as many"
            " random pairs"
        )
    return steps


def _odds(share: float) -> float:
    return share / (1 - share)


def _advice_on_scale(inputs: Inputs) -> list[str]:
    options = inputs.options
    if not (options.marginal or options.known):
        return ["for estimates in the target's units, add --marginal, or some values with --known"]
    n_items = len(inputs.ids)
    is_validity_stated = isinstance(options.validity, float)
    has_enough_known = len(inputs.known) >= min(ADVISED_KNOWN, n_items) / 2
    if is_validity_stated or has_enough_known:
        return []
    sample = f"about {ADVISED_KNOWN} items" if n_items > 2 * ADVISED_KNOWN else "half of the items"
    then = f"list them all in {options.known}" if options.known else "add --known"
    return [f"to learn how right the judges are, measure {sample}, chosen at random, and {then}"]


def fit_notes(fit: Fit) -> list[str]:
    """The method's own warnings, and one if its accuracy could not be measured."""
    if np.isfinite(fit.accuracy):
        return fit.notes
    too_few = "There are too few comparisons with a winner to check the estimates on. Add more."
    return [*fit.notes, too_few]


def blind_spots(inputs: Inputs, fit: Fit) -> list[str]:
    """Warnings about what the comparisons cannot show."""
    notes = []
    is_informed = np.bincount(fit.comparisons.pairs.ravel(), minlength=len(inputs.ids)) > 0
    is_informed[list(inputs.known)] = True
    n_uninformed = int((~is_informed).sum())
    if n_uninformed and not inputs.encoders:
        notes.append(
            f"Nothing is known of {counted(n_uninformed, 'item')} with no comparison: they get the"
            " average."
        )
    if inputs.new_items and inputs.by:
        notes.append(NEW_GROUPS_NOTE)
    if fit.model and fit.model.groups_ is not None:
        notes.append(_describe_unlinked_groups(fit.model.groups_, inputs.ids))
    return notes


def _describe_unlinked_groups(labels: Indices, ids: Texts) -> str:
    n_groups = int(labels.max()) + 1
    named = range(min(n_groups, MAX_NAMED))
    members = [listed(ids[labels == label].tolist(), 3) for label in named]
    if n_groups > MAX_NAMED:
        members.append("and others")
    return (
        f"The comparisons fall into {n_groups:,} disconnected groups ({'; '.join(members)}). No"
        " verdict says how one group stands to another, so the intervals are wider."
    )
