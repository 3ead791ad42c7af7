"""A command's outputs are checked and written here.

An output replaces only an empty file or an earlier output of the same kind. A command's outputs
take their places together at its end, so a failure leaves the old ones as they were.
"""

import os
import re
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from uncoupled.atomic import replacing
from uncoupled.cli.sheet import read_blank_sheet
from uncoupled.cli.terminal import say
from uncoupled.estimators.ranking.saved import FORMAT_NAME
from uncoupled.files.cures import as_flag
from uncoupled.files.errors import InputError, counted, shown
from uncoupled.files.output import formulas, write_csv
from uncoupled.files.spelling import Texts
from uncoupled.sections import Section, format_sections

STDOUT = "-"
PLOT_MARK = "Drawn by uncoupled estimate"  # Each plot has this in its metadata.

_NOT_CSV = (".xlsx", ".xls", ".ods", ".gz", ".zip", ".parquet", ".json", ".jsonl")
_LINE = r"(_[-+.e\d]+)?"  # With several values of --below, a column's name ends in its value.
_ESTIMATES_HEADER = (
    f"id,estimate(,lower,upper)?(,p_below{_LINE})*(,grade,p_grade)?"
    "(,rank,rank_lower,rank_upper)?(,reason_[0-9],effect_[0-9])*"
)
_GROUPS_HEADER = f"group,items,estimate,lower,upper(,share_(below|lower|upper){_LINE})*"
_JUDGES_HEADER = "judge,comparisons,reliability,reliability_sd,side_bias,kind"


class Kind(NamedTuple):
    """A kind of output, with the test that recognises an earlier one."""

    name: str
    recognises: Callable[[Path], bool]
    is_table: bool = True


class Output(NamedTuple):
    """A file that a command will write, with the flag that named it."""

    flag: str
    name: str
    kind: Kind


def _has_header(pattern: str, path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as stream:
        first_line = stream.readline(10_000)
    header = first_line.strip().replace('"', "").replace("\t", ",")
    return bool(re.fullmatch(pattern, header))


def _is_saved_model(path: Path) -> bool:
    with path.open("rb") as stream:
        return f'"format": "{FORMAT_NAME}"'.encode() in stream.read(100)


ESTIMATES = Kind("file of estimates", partial(_has_header, _ESTIMATES_HEADER))
GROUPS = Kind("file of groups", partial(_has_header, _GROUPS_HEADER))
JUDGES = Kind("file of judges", partial(_has_header, _JUDGES_HEADER))
SHEET = Kind("blank sheet", lambda path: read_blank_sheet(path) is not None)
PLOT = Kind("plot", lambda path: PLOT_MARK.encode() in path.read_bytes(), is_table=False)
MODEL = Kind("saved model", _is_saved_model, is_table=False)


def check_outputs(outputs: list[Output], inputs: list[tuple[str, str]]) -> None:
    """Refuse an output that cannot be written, or that would destroy a file that matters.

    `inputs` has the flag and the name of each file that the command reads.
    """
    for output in outputs:
        if output.name == STDOUT and not output.kind.is_table:
            raise InputError(f"A {output.kind.name} cannot go to standard output. Name a file.")
    files = [output for output in outputs if output.name != STDOUT]
    if len(outputs) - len(files) > 1:
        raise InputError(
            "Only one table can go to standard output. Give each of the others a file."
        )
    taken = list(inputs)
    for output in files:
        _check_not_taken(output.name, taken)
        _check_writable(output)
        _check_replaceable(output)
        taken.append((output.flag, output.name))


def _check_not_taken(name: str, taken: list[tuple[str, str]]) -> None:
    for flag, other in taken:
        if _are_one_file(Path(name), Path(other)):
            raise InputError(
                f"{name} is also the file of {as_flag(flag)}, and would overwrite it. Choose"
                " another name."
            )


def _are_one_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


def _check_writable(output: Output) -> None:
    name = output.name
    if output.kind.is_table and Path(name).suffix.lower() in _NOT_CSV:
        raise InputError(
            f"{name}: a {output.kind.name} is written as plain CSV. End the name in .csv."
        )
    path = Path(os.path.realpath(name))
    if name.endswith(os.sep) or (Path(name).exists() and not path.is_file()):
        raise InputError(
            f"{name} is a folder or a device. Name a file, or use --out - for standard output."
        )
    folder = next(parent for parent in path.parents if parent.exists())
    folder_is_writable = folder.is_dir() and os.access(folder, os.W_OK)
    file_is_read_only = path.exists() and not os.access(path, os.W_OK)
    if file_is_read_only or not folder_is_writable:
        raise InputError(
            f"{name} cannot be written: it or its folder is read-only, or its folder is a file."
            " Choose another name."
        )


def _check_replaceable(output: Output) -> None:
    path = Path(output.name)
    has_content = path.exists() and path.stat().st_size > 0
    if has_content and not output.kind.recognises(path):
        raise InputError(
            f"{output.name} exists and is not a {output.kind.name} as uncoupled writes them, so it"
            " may hold answers or other work. Choose another name, or delete it if you do not"
            " need it."
        )


class Staging(ExitStack):
    """A block whose outputs take their places only if it ends without an error."""

    def scratch_for(self, name: str) -> Path:
        """The path to write to, in place of the output's own."""
        return self.enter_context(replacing(Path(name).resolve()))


def write_tables(tables: dict[str, pd.DataFrame], staging: Staging) -> None:
    """Write each table to the file of its name, except for any that `print_results` will print."""
    for name, table in tables.items():
        if name != STDOUT:
            write_csv(table, staging.scratch_for(name))


def print_results(
    tables: dict[str, pd.DataFrame], sections: list[Section], notes: list[str]
) -> None:
    """Print the summary and the warnings. If a table goes to standard output, nothing else does."""
    if STDOUT in tables:
        write_csv(tables[STDOUT], STDOUT)
    say(format_sections(sections), sys.stderr if STDOUT in tables else sys.stdout)
    for note in notes:
        say(f"warning: {note}", sys.stderr)


def formula_notes(ids: Texts) -> list[str]:
    """The warning about any ids that are written after an apostrophe."""
    rows = formulas(ids)
    if not rows:
        return []
    return [
        f"A spreadsheet would take {counted(len(rows), 'id')} for a formula, such as"
        f" {shown(ids[rows[0]])}. In the output, an apostrophe comes first."
    ]
