"""Comparisons from one or more files or DataFrames, in any layout."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from uncoupled.comparisons import Comparisons
from uncoupled.files.errors import InputError, MismatchError, warn
from uncoupled.files.layouts import Flags, Verdicts, read_verdicts
from uncoupled.files.matching import combine, compared_ids, usable_pairs
from uncoupled.files.tables import Table, read_table
from uncoupled.files.tables.body import as_text
from uncoupled.files.tables.records import read_frame

Source: TypeAlias = pd.DataFrame | str | PathLike[str]
T = TypeVar("T")


def read_comparisons(
    source: Source | Sequence[Source],
    *,
    where: Mapping[str, Any] | Sequence[str] | str = (),
    no_header: bool = False,
    decimal: str | None = None,
    encoding: str | None = None,
    **flags: Any,
) -> Comparisons:
    """Read comparisons in any layout that `uncoupled estimate` reads.

    The result holds the items' ids, which `fit` matches to the index of X. Where the table has them, it
    also holds the judges, the rankings and the sides. Whatever is left out or assumed gets a warning.

    Parameters
    ----------
    source : DataFrame or path, or a list of them
    where : {column: value or list of values}, optional
        Use only these rows.
    no_header, decimal, encoding, **flags
        The command's flags, with underscores: `rank_one="highest"`, `outcome_codes=[1, -1, 0]`.

    Examples
    --------
    >>> read_comparisons(pd.DataFrame({"winner": ["oak", "elm"], "loser": ["elm", "ash"]}))
    Comparisons(2 pairs, 0 ties)
    """
    if isinstance(where, Mapping):
        where = [f"{column}={value}" for column, values in where.items() for value in _texts(values)]
    single = {field.name for field in fields(Flags) if field.default is None}
    if unknown := set(flags) - {field.name for field in fields(Flags)}:
        raise TypeError(f"read_comparisons() got an unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = {
        k: str(v) if k in single else _texts(v) for k, v in flags.items() if v is not None
    }
    sources = source if isinstance(source, list | tuple) else [source]
    try:
        files = read_files(sources, Flags(**given), _texts(where), no_header, decimal, encoding)
    except InputError as error:
        error.add_note("In Python a flag is a keyword: --rank-one highest is rank_one='highest'.")
        raise
    ids = compared_ids(files)
    return combine(files, [usable_pairs(file, ids, None) for file in files], ids)


def read_files(
    sources: Iterable[Any],
    flags: Flags,
    where: Sequence[str],
    no_header: bool,
    decimal: str | None,
    encoding: str | None,
) -> list[Verdicts]:
    """The flags need not fit every file: the others, such as filled sheets, are read by their headers."""
    header = False if no_header else True if flags.matrix_winner else None
    tables = [
        replace(
            read_frame(source, "the DataFrame", "DataFrame", index=bool(header), first=0), decimal=decimal
        )
        if isinstance(source, pd.DataFrame)
        else read_table(source, decimal=decimal, encoding=encoding, header=header)
        for source in sources
    ]
    tables = _each_that_fits(tables, lambda table: table.where(where), lambda table: table, "--where")
    return _each_that_fits(
        tables,
        lambda table: read_verdicts(table, flags),
        lambda table: read_verdicts(table, Flags()),
        "the flags of the layout",
    )


def _each_that_fits(
    tables: list[Table], read: Callable[[Table], T], plainly: Callable[[Table], T], flags: str
) -> list[T]:
    results: list[T | MismatchError] = []
    for table in tables:
        try:
            results.append(read(table))
        except MismatchError as error:
            results.append(error)
    errors = [result for result in results if isinstance(result, MismatchError)]
    if errors and len(errors) == len(tables):
        raise errors[0]
    found = []
    for table, result in zip(tables, results, strict=True):
        if isinstance(result, MismatchError):
            result = plainly(table)
            warn(f"{table.name} was read without {flags}, which only the other files fit.")
        found.append(result)
    return found


def _texts(values: Any) -> list[str]:
    return list(map(as_text, values if pd.api.types.is_list_like(values) else [values]))
