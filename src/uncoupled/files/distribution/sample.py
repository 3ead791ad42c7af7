"""Reading a sample of the target: a value in each row, perhaps with a survey's weights."""

import re

import numpy as np

from uncoupled.files.cures import Cure
from uncoupled.files.distribution.brackets import read_counted_values
from uncoupled.files.distribution.columns import (
    COUNT_NAMES,
    ID_NAMES,
    NAME_THE_COLUMNS,
    WEIGHT_NAMES,
    only_candidate,
)
from uncoupled.files.errors import counted, listed, shown
from uncoupled.files.spelling import CURRENCIES, fold, keyword, map_cells
from uncoupled.files.tables.table import NOTHING, Table
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import EmpiricalMarginal

# A column with such a name shows that each row is one individual.
_INDIVIDUAL_NAMES = (
    f"{ID_NAMES}|name"
    "|(person|household|hh|respondent|student|pupil|candidate|item|script)(id|name)?"
)
_FREQUENCY_NAMES = "counts?|freq|frequency"
_GROUP_WORDS = re.compile("group|band|bracket|class|range|categor|grade|level")
# A label with a currency, an inequality, round thousands or two numbers.
_MENTIONS_AMOUNTS = re.compile(rf"[{CURRENCIES}<>≤≥]|\d[,. ]?000\b|^\D*\d+(\D[^\d:]+|-)\d+\D*$")
# Fewer rows than this, each with a label of its own, are more likely groups than individuals.
_MAX_GROUPS = 30


def find_sample_column(
    table: Table, columns: list[str], figures: list[str], weight: str | None
) -> str:
    """The one column of values. It is refused if another column says that the rows are groups."""
    individuals = table.matching(_INDIVIDUAL_NAMES)
    labels = [c for c in columns if c not in individuals and not table.is_numeric(c)]
    if len(columns) <= 1:
        return only_candidate(table, columns)
    if not figures:  # Reading this column of text will show which of its cells is no number.
        return only_candidate(table, labels)

    weights = [column for column in figures if fold(column) == fold(weight or "")]
    # The only figures may be called "weight" and be the sample, but not "count" or "share".
    weights += table.matching(WEIGHT_NAMES if len(figures) > 1 else COUNT_NAMES)
    sample = only_candidate(table, [column for column in figures if column not in weights])
    for label in labels:
        if not individuals and _describes_groups(table, label):
            raise table.error(
                f"{shown(label)} describes the rows, so {shown(sample)} may not be a sample, but"
                f" counts or averages. {NAME_THE_COLUMNS}"
            )
    return sample


def _describes_groups(table: Table, column: str) -> bool:
    """Whether a column of text gives each row the name of a group, or a range of amounts."""
    labels = table.head().text(column)
    stems = {label.rstrip("0123456789") for label in labels}  # p1, p2, p3 have just one.
    are_few_names = len(table) < _MAX_GROUPS and len(stems) > 1
    are_distinct = len(set(labels)) == len(table)
    if are_distinct and (are_few_names or _GROUP_WORDS.search(keyword(column))):
        return True
    return map_cells(_MENTIONS_AMOUNTS.search, labels, bool).mean() > 0.5


def read_sample(
    table: Table, column: str, figures: list[str], named_weight: str | None
) -> tuple[Marginal, str]:
    """Read the values in `column`, with the weights that the user named or the header shows."""
    if named_weight:
        weight = None if named_weight == NOTHING else table.find(named_weight)
    else:
        weight = _find_weight_column(table, column, figures)
    if weight and weight in table.matching(_FREQUENCY_NAMES):
        return read_counted_values(table, column, weight)

    values = table.amounts(column)
    blank = np.isnan(values)
    table = table.without(blank, f"with no {shown(column)}")
    marginal = EmpiricalMarginal(values[~blank], table.counts(weight) if weight else None)
    meaning = f"a sample of {counted(len(marginal.sample), 'value')} in {shown(column)}"
    if weight:
        meaning += f", weighted by {shown(weight)}"
    return marginal, meaning


def _find_weight_column(table: Table, sample: str, figures: list[str]) -> str | None:
    named_like_weights = table.matching(f"{WEIGHT_NAMES}|{_FREQUENCY_NAMES}")
    candidates = [column for column in named_like_weights if column in figures and column != sample]
    if not candidates:
        return None
    # Among other measurements, a plain "weight" or "count" may be one more of them.
    may_be_measurement = len(figures) > 2 and candidates[0] in table.matching("weight|count")
    if len(candidates) > 1 or may_be_measurement:
        cures = [Cure(f"If {shown(one)} does", {"sample_weight": one}) for one in candidates]
        cures.append(Cure("If it has no weights", {"sample_weight": NOTHING}))
        raise table.error(f"{listed(candidates)} may hold the sample's weights.", cures=cures)
    return candidates[0]
