"""In Python, an estimator's `marginal` may be the path of a file, or typed figures."""

import os

from uncoupled.files.distribution import read_marginal
from uncoupled.files.distribution.typed import is_typed, read_figures, typed_brackets
from uncoupled.files.errors import InputError
from uncoupled.files.tables import read_table
from uncoupled.marginals.base import Marginal

_WITHOUT_FLAGS = (
    "Those flags are the command's. In Python, read the table yourself, and pass an"
    " EmpiricalMarginal, a BracketMarginal or a PercentileMarginal."
)


def load_marginal(source: str | os.PathLike) -> Marginal:
    """Read a marginal as the command's --marginal does when no other flag describes it."""
    name = os.fspath(source)
    try:
        table = read_figures(name) if is_typed(name) else read_table(name, repeats=True)
        marginal, _ = read_marginal(table, brackets=typed_brackets(table))
    except InputError as error:
        if "--" not in str(error):
            raise
        raise InputError(f"{error} {_WITHOUT_FLAGS}") from None
    return marginal
