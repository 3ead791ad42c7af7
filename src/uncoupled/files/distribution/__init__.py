"""Reading a table that gives the target's marginal.

It holds a `sample`, `brackets` with counts, or `percentiles`. Unless the user names its columns,
`recognition` tells brackets and percentiles from the table's shape, and anything else is taken for
a sample. Before that, `published` removes the peculiarities of statistical offices' tables.
`edges` reads labels such as "$10,000 to $14,999", and `levels` those such as "p10".

Each reader returns the marginal, and words that tell the user how the columns were understood.
"""

from collections.abc import Sequence

from uncoupled.files.distribution.brackets import read_brackets
from uncoupled.files.distribution.columns import columns_of_figures
from uncoupled.files.distribution.percentiles import read_percentile_rows
from uncoupled.files.distribution.published import with_keys_unpacked, without_footnote_marks
from uncoupled.files.distribution.recognition import read_if_grouped
from uncoupled.files.distribution.sample import find_sample_column, read_sample
from uncoupled.files.errors import InputError, listed, shown
from uncoupled.files.tables.table import Condition, Table
from uncoupled.marginals.base import Marginal

_TYPE_THE_FIGURES = "Or type the figures, as in --marginal p10=12000,p50=22000,p90=48000."


def read_marginal(
    table: Table,
    sample: str | None = None,
    sample_weight: str | None = None,
    brackets: Sequence[str] = (),
    percentiles: Sequence[str] = (),
    where: Sequence[str] = (),
) -> tuple[Marginal, str]:
    """Read the marginal from a table.

    Parameters
    ----------
    table : Table
        It holds a sample, brackets with counts, or percentiles.
    sample, sample_weight : str, optional
        The columns of a sample's values and weights.
    brackets : list of str
        The columns of the labels and the counts, or of the two edges and the counts.
    percentiles : list of str
        The columns of the levels and the values.
    where : list of str
        Conditions such as "year=2019", which pick one population's rows.

    Returns
    -------
    marginal : Marginal
        The target's distribution.
    meaning : str
        What each column was taken for, in words for the user.
    """
    if len(brackets) not in (0, 2, 3):
        raise InputError("--brackets takes two columns, LABEL COUNT, or three, LOWER UPPER COUNT.")
    conditions = [Condition.parse(text) for text in where]
    if not sample:
        table = without_footnote_marks(table)
    table = with_keys_unpacked(table).where(conditions)
    selectors = [table.find(condition.column) for condition in conditions if condition.keeps]
    columns = [column for column in table.columns if column not in selectors]
    try:
        marginal, meaning = _read(table, columns, sample, sample_weight, brackets, percentiles)
    except InputError as error:
        if error.cures:
            raise
        raise InputError(f"{error} {_TYPE_THE_FIGURES}") from None
    except ValueError as error:  # The marginal's own class refused the figures.
        raise table.error(f"{error} {_TYPE_THE_FIGURES}") from None
    unused = [column for column in columns if shown(column) not in meaning]
    if unused:
        meaning += f"; columns not used: {listed(unused, 100)}"
    return marginal, meaning


def _read(
    table: Table,
    columns: list[str],
    sample: str | None,
    sample_weight: str | None,
    brackets: Sequence[str],
    percentiles: Sequence[str],
) -> tuple[Marginal, str]:
    if brackets:
        return read_brackets(table, *table.find_all(*brackets))
    if percentiles:
        return read_percentile_rows(table, *table.find_all(*percentiles), is_named=True)
    figures = columns_of_figures(table, columns)
    if sample:
        return read_sample(table, table.find(sample), figures, sample_weight)
    may_be_grouped = len(columns) > 1 and not sample_weight
    if may_be_grouped and (grouped := read_if_grouped(table, columns, figures)):
        return grouped
    column = find_sample_column(table, columns, figures, sample_weight)
    return read_sample(table, column, figures, sample_weight)
