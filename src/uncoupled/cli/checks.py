"""Mistakes in the flags, which can be refused before any input is read."""

import os
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from uncoupled.cli.inputs import input_files
from uncoupled.cli.sheet import blank_sheet
from uncoupled.files.errors import InputError
from uncoupled.files.tables import split_sheet

PLOT_SUFFIXES = (".png", ".pdf", ".svg")
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".gz", ".zip", ".parquet", ".json", ".jsonl")
_OUTPUTS = ("out", "judges_out", "plot")
_NEEDS = {
    "items": ("predict", "id", "drop", "categorical", "within"),
    "marginal": ("sample", "brackets", "percentiles", "marginal_where"),
}


def check_estimate(options: Namespace) -> None:
    if not options.method.startswith("CR"):
        if not options.items:
            raise InputError(f"--method {options.method} needs features. Add --items, or use --method CR.")
        if options.validity or options.coverage or options.known or options.judges_out:
            raise InputError(
                "--validity, --coverage, --known and --judges-out are for CR and CR-linear. "
                "Use one, or leave them out."
            )
    if options.plot and Path(options.plot).suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"{options.plot}: end the plot's name in one of {', '.join(PLOT_SUFFIXES)}.")
    if options.plot and not find_spec("matplotlib"):
        raise InputError("--plot needs matplotlib. Run pip install 'uncoupled[plot]'.")
    if options.out == options.judges_out == "-":
        raise InputError("--out and --judges-out cannot both be standard output. Give one of them a file.")
    _check_files(vars(options), input_files(options))


def check_suggest(options: Namespace) -> None:
    if not options.items and not options.comparisons:
        raise InputError("There are no items to pair. Give --items, --comparisons or both.")
    only = [("only", split_sheet(options.only)[0])] if options.only else []
    _check_files(vars(options), input_files(options) + only)
    out = Path(options.out)
    if options.out != "-" and out.exists() and out.stat().st_size and blank_sheet(out) is None:
        raise InputError(
            f"{options.out} exists and is not a blank sheet, so it may hold answers. Choose another name; "
            "to use its answers, add it to --comparisons."
        )


def _check_files(given: dict[str, str | None], inputs: list[tuple[str, str]]) -> None:
    for name in ("only", "within", *_OUTPUTS):
        if given.get(name) == "":  # Most likely an unset shell variable.
            raise InputError(f"{_flag(name)} is empty. Give it a {'column' if name == 'within' else 'file'}.")
    for needed, names in _NEEDS.items():
        for name in names:
            if given.get(name) and not given[needed]:
                raise InputError(f"{_flag(name)} needs --{needed}. Add it, or leave both out.")
    taken = [(name, Path(source)) for name, source in inputs if source]
    for name in _OUTPUTS:
        if (output := given.get(name)) and output != "-":
            if Path(output).suffix.lower() in _NOT_TEXT:
                raise InputError(f"{output}: {_flag(name)} is written as plain CSV. End the name in .csv.")
            taken.append((name, _check_output(output, taken)))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _check_output(name: str, taken: list[tuple[str, Path]]) -> Path:
    path = Path(os.path.realpath(name))
    for flag, other in taken:
        if str(path) == os.path.realpath(other) or (
            path.exists() and other.exists() and path.samefile(other)
        ):
            raise InputError(
                f"{name} is also the file of {_flag(flag)}, and would overwrite it. Choose another name."
            )
    if name.endswith(os.sep) or (Path(name).exists() and not path.is_file()):
        raise InputError(f"{name} is a folder or a device. Name a file, or use --out - for standard output.")
    folder = next(parent for parent in path.parents if parent.exists())
    if (
        not folder.is_dir()
        or not os.access(folder, os.W_OK)
        or (path.exists() and not os.access(path, os.W_OK))
    ):
        raise InputError(
            f"{name} cannot be written: it or its folder is read-only, or no folder. Choose another."
        )
    return path
