"""The names that the columns of a marginal's table go by, and the advice that its readers share.

The patterns match headers in the form that `keyword` gives: lower case, with no punctuation.
"""

from uncoupled.files.errors import listed
from uncoupled.files.tables import Table

ID_NAMES = "(item|row)?id|index|row"
ERROR_NAMES = ".*(marginoferror|standarderror|stderr).*|.*moe|moe.*|se"
COUNT_NAMES = (
    "counts?|n|freq|frequency|weights?|share|percent|proportion|households|people|number(of.*)?"
)
WEIGHT_NAMES = (
    "(sampl(e|ing)|survey|person|household|hh|final|design|[pf])?(weights?|wgt)|(per|hh)wt|p?wgtp"
)

NAME_THE_COLUMNS = (
    "Name the columns with --sample VALUE, --brackets LABEL COUNT, --brackets LOWER UPPER COUNT or"
    " --percentiles LEVEL VALUE. Grades must be written as numbers."
)
CHOOSE_A_POPULATION = (
    "If the file holds several populations, choose one with --marginal-where COLUMN=VALUE."
)


def columns_of_figures(table: Table, columns: list[str]) -> list[str]:
    """Those of these columns that hold numbers other than ids and margins of error."""
    others = [column for column in table.columns if column not in columns]
    return table.numeric(*others, *table.matching(f"{ID_NAMES}|{ERROR_NAMES}"), *table.unnamed)


def only_candidate(table: Table, candidates: list[str]) -> str:
    """The one column that could play some part. If there is none or several, the user must say."""
    if len(candidates) != 1:
        header = listed(table.columns, 40)
        raise table.error(f"it is unclear what {header} hold. {NAME_THE_COLUMNS}")
    return candidates[0]
