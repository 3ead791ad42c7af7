"""The steps from several files, which share one set of flags, to each file's verdicts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from os.path import realpath
from typing import TypeAlias, TypeVar

import pandas as pd

from uncoupled.files.comparisons.judges import find_sheets, with_files_as_judges
from uncoupled.files.comparisons.recurrence import refuse_unless_items_recur
from uncoupled.files.comparisons.rejections import check_unused_columns, without_invalid_rows
from uncoupled.files.comparisons.repeats import without_repeated_files
from uncoupled.files.errors import MismatchError, read_each, shown, warn
from uncoupled.files.layouts import Flags, Verdicts, read_verdicts
from uncoupled.files.sheets import has_sheet_columns
from uncoupled.files.spelling import fold
from uncoupled.files.tables import Table, read_table
from uncoupled.files.tables.nested import follow_paths
from uncoupled.files.tables.records import read_frame
from uncoupled.files.tables.table import Condition

Source: TypeAlias = pd.DataFrame | str | PathLike
Result = TypeVar("Result")


def read_files(
    sources: Sequence[Source],
    flags: Flags,
    where: Sequence[str],
    *,
    judge_per_file: bool,
    no_header: bool,
    has_items: bool = False,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Sequence[str] = (),
) -> list[Verdicts]:
    """Read each file's verdicts. A file that the flags do not fit is read by its header.

    Parameters
    ----------
    sources, flags, where, judge_per_file, no_header, decimal, encoding, missing
        As `read_comparisons` describes them.
    has_items : bool
        Whether the ids will be checked against a table of items.

    Returns
    -------
    list of Verdicts
        One for each file that is used.
    """
    conditions = [Condition.parse(text) for text in where]
    named = flags.named_columns()
    named += dict.fromkeys(condition.column for condition in conditions)
    header = _has_header(flags, no_header)

    def read_source(position: int) -> Table:
        source = sources[position]
        if isinstance(source, pd.DataFrame):
            name = f"DataFrame {position + 1}"
            table = _read_data_frame(source, name, header)
        else:
            name = str(source)  # With the name of any sheet, which tells two of one book apart.
            table = read_table(name, header=header, named=named, encoding=encoding, decimal=decimal)
        return follow_paths(replace(table, name=name, decimal=decimal, missing=missing), named)

    tables = read_each(read_source, _first_mentions(sources))
    sheets = find_sheets(tables)
    tables = _select_rows(tables, conditions)
    tables = [without_invalid_rows(table, named) for table in tables]
    files = _read_layouts(tables, flags)
    for file in files:
        check_unused_columns(file, where)
        if not has_items:
            refuse_unless_items_recur(file, flags)
    if len(files) > 1:
        files = without_repeated_files(files, judge_per_file)
        _refuse_split_rankings(files)
    return with_files_as_judges(files, sheets, judge_per_file)


def _has_header(flags: Flags, no_header: bool) -> bool | None:
    """Whether the files have a header, or None if each file must show it."""
    if no_header:
        return False
    # The header of a matrix holds ids, which would pass for data if they are numbers.
    return True if flags.matrix_winner else None


def _first_mentions(sources: Sequence[Source]) -> list[int]:
    """The sources' positions, less any that are named again, as in `round*.csv round1.csv`."""
    positions = []
    paths = set()
    for position, source in enumerate(sources):
        if not isinstance(source, pd.DataFrame):
            if realpath(source) in paths:
                warn(f"{source} is named more than once, and was read once.")
                continue
            paths.add(realpath(source))
        positions.append(position)
    return positions


def _read_data_frame(frame: pd.DataFrame, name: str, header: bool | None) -> Table:
    if header is False:
        frame = frame.set_axis([""] * frame.shape[1], axis=1)
    is_matrix = bool(header) and frame.columns.astype(str).isin(frame.index.astype(str)).any()
    return read_frame(frame, name, "DataFrame", index=is_matrix, first=0).distinctly_named()


def _select_rows(tables: list[Table], conditions: list[Condition]) -> list[Table]:
    """The rows that meet the conditions, in the tables that have any.

    One of several files may well lack a condition's column, or have no row that meets it.
    """
    is_only_file = len(tables) == 1
    by_column: dict[str, list[Condition]] = {}
    for condition in conditions:
        by_column.setdefault(fold(condition.column), []).append(condition)
    for its_conditions in by_column.values():
        selected = _read_with_fallback(
            tables,
            read=partial(Table.where, conditions=its_conditions, strict=is_only_file),
            fallback=partial(Table.where, conditions=(), strict=is_only_file),
            ignored=f"the condition on {shown(its_conditions[0].column)}",
        )
        if tables and not any(map(len, selected)):
            tables[0].where(its_conditions)  # This raises an error that names the missing value.
        tables = [table for table in selected if len(table)]
    return tables


def _read_layouts(tables: list[Table], flags: Flags) -> list[Verdicts]:
    # What a sheet shows of its items must not pass for the ranks or the scores of another file.
    has_other_files = not all(has_sheet_columns(table.columns) for table in tables)
    sheets_are_exempt = has_other_files and (flags.rank_one or flags.winning_score)

    def read_by_header(table: Table) -> Verdicts:
        return read_verdicts(table, Flags())

    def read_by_flags(table: Table) -> Verdicts:
        if sheets_are_exempt and has_sheet_columns(table.columns):
            return read_by_header(table)
        return read_verdicts(table, flags)

    return _read_with_fallback(
        tables, read_by_flags, read_by_header, ignored="the options that name a layout"
    )


def _read_with_fallback(
    tables: list[Table],
    read: Callable[[Table], Result],
    fallback: Callable[[Table], Result],
    ignored: str,
) -> list[Result]:
    """Apply `read` to each table, and `fallback` to those that it does not fit.

    `read` must fit at least one. `ignored` tells the user what the fallback does without.
    """
    results = {}
    mismatches = {}
    for position, table in enumerate(tables):
        try:
            results[position] = read(table)
        except MismatchError as error:
            mismatches[position] = error
    if mismatches and not results:
        raise mismatches[0]
    for position, mismatch in mismatches.items():
        table = tables[position]
        try:
            results[position] = fallback(table)
        except MismatchError:  # The first error knows what the user asked for.
            raise mismatch from None
        warn(f"{table.name} was read without {ignored}, which only the other files fit.")
    return [results[position] for position in range(len(tables))]


def _refuse_split_rankings(files: list[Verdicts]) -> None:
    """Refuse a ranking that goes on in another file: the pairs between its parts would be lost."""
    n_files_by_judge = Counter(judge for file in files for judge in file.first_ranks)
    for file in files:
        for judge, rank in file.first_ranks.items():
            if rank >= 2 and n_files_by_judge[judge] > 1:
                whose = f" by {shown(judge)}" if judge else ""
                raise file.source.error(
                    f"a ranking{whose} starts at rank {rank:g}, so it may go on from"
                    " another file. Join the files. If their rankings are separate, add a column"
                    " that tells them apart, and name it with --ranked-within."
                )
