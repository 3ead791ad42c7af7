"""Comparisons from one or more files or DataFrames, in any layout."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from os import PathLike
from os.path import realpath
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from uncoupled.comparisons import Comparisons
from uncoupled.files.errors import InputError, MismatchError, warn
from uncoupled.files.layouts import Flags, Verdicts, read_verdicts
from uncoupled.files.matching import combine, compared_ids, usable_pairs
from uncoupled.files.tables import Table, read_table
from uncoupled.files.tables.body import as_text
from uncoupled.files.tables.records import read_frame

Source: TypeAlias = pd.DataFrame | str | Path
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
        if empty := [column for column, values in where.items() if not _texts(values)]:
            raise InputError(f"where has no value for {empty[0]!r}, so no row would be left. Give it one.")
        where = [f"{column}={value}" for column, values in where.items() for value in _texts(values)]
    single = {field.name for field in fields(Flags) if field.default is None}
    if unknown := set(flags) - {field.name for field in fields(Flags)}:
        raise TypeError(f"read_comparisons() got an unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = {
        k: str(v) if k in single else _texts(v) for k, v in flags.items() if v is not None
    }
    sources = source if isinstance(source, list | tuple) else [source]
    if not sources or not all(isinstance(one, pd.DataFrame | str | PathLike) for one in sources):
        raise TypeError(
            "read_comparisons() takes a DataFrame, a path, or a list of them. For pairs of ids, the larger "
            "first, use Comparisons.from_ids."
        )
    try:
        files = read_files(sources, Flags(**given), _texts(where or ()), no_header, decimal, encoding)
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
    tables = [_table(source, header, decimal, encoding) for source in _each_once(sources)]
    # One of several files may well have no row for the chosen question.
    chosen = _apply(partial(Table.where, strict=len(tables) == 1), tables, where, (), "--where")
    if tables and not any(map(len, chosen)):
        tables[0].where(where)  # This names the value that is missing.
    tables = [table for table in chosen if len(table)]
    return _apply(read_verdicts, tables, flags, Flags(), "the flags that name a layout")


def _each_once(sources: Iterable[Source]) -> list[Source]:
    """A file that is named twice, as in `round*.csv round1.csv`, would count each of its verdicts twice."""
    distinct: dict[int | str, Source] = {}
    for k, source in enumerate(sources):
        key = k if isinstance(source, pd.DataFrame) else realpath(source)
        if key in distinct:
            warn(f"{source} is named more than once, and was read once.")
        distinct.setdefault(key, source)
    return list(distinct.values())


def _table(source: Source, header: bool | None, decimal: str | None, encoding: str | None) -> Table:
    if isinstance(source, pd.DataFrame):  # A matrix is sure of its header, and has its ids in the index.
        if header is False:
            source = source.set_axis([""] * source.shape[1], axis=1)
        table = read_frame(source, "the DataFrame", "DataFrame", index=bool(header), first=0)
        return replace(table.distinctly_named(), decimal=decimal)
    return read_table(source, decimal=decimal, encoding=encoding, header=header)


def _apply(
    step: Callable[[Table, Any], T], tables: list[Table], given: Any, plain: Any, name: str
) -> list[T]:
    """Run a step with what was given, or plainly where that does not fit. It must fit some table."""
    results, misfits = {}, []
    for k, table in enumerate(tables):
        try:
            results[k] = step(table, given)
        except MismatchError as error:
            misfits.append(error)
    if misfits and not results:
        raise misfits[0]
    for k, table in enumerate(tables):
        if k not in results:
            results[k] = step(table, plain)
            warn(f"{table.name} was read without {name}, which only the other files fit.")
    return [results[k] for k in range(len(tables))]


def _texts(values: Any) -> list[str]:
    return list(map(as_text, values if pd.api.types.is_list_like(values) else [values]))
