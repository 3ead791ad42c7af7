"""Mistakes in the flags of `uncoupled estimate`, which can be refused before anything is read."""

import os
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from uncoupled.cli.inputs import input_files
from uncoupled.files.errors import InputError

PLOT_SUFFIXES = (".png", ".pdf", ".svg")
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".gz", ".zip", ".parquet", ".json")
_NEEDS = {
    "items": ("predict", "id", "drop", "categorical"),
    "marginal": ("sample", "brackets", "percentiles", "marginal_where"),
}


def check_options(options: Namespace) -> None:
    for name in ("items", "comparisons", "marginal", "predict", "out", "plot"):
        if getattr(options, name) == "":  # Most likely an unset shell variable.
            raise InputError(f"--{name} is empty. Give it a file.")
    for needed, flags in _NEEDS.items():
        for flag in flags:
            if getattr(options, flag) and not getattr(options, needed):
                raise InputError(f"--{flag.replace('_', '-')} needs --{needed}. Add it, or leave both out.")
    if not options.method.startswith("CR"):
        if not options.items:
            raise InputError(f"--method {options.method} needs features. Add --items, or use --method CR.")
        if options.validity or options.coverage:
            raise InputError(
                "--validity and --coverage are for CR and CR-linear. Use one, or leave them out."
            )
    if Path(options.out).suffix.lower() in _NOT_TEXT:
        raise InputError(f"{options.out}: the estimates are written as plain CSV. End the name in .csv.")
    if options.plot and Path(options.plot).suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"{options.plot}: end the plot's name in one of {', '.join(PLOT_SUFFIXES)}.")
    if options.plot and not find_spec("matplotlib"):
        raise InputError("--plot needs matplotlib. Run pip install 'uncoupled[plot]'.")

    taken = [(name, Path(source)) for name, source in input_files(options)]
    for name in ("out", "plot"):
        if getattr(options, name) not in (None, "-"):
            taken.append((name, _check_output(getattr(options, name), taken)))


def _check_output(name: str, taken: list[tuple[str, Path]]) -> Path:
    path = Path(os.path.realpath(name))
    for flag, other in taken:
        if str(path) == os.path.realpath(other) or (
            path.exists() and other.exists() and path.samefile(other)
        ):
            raise InputError(
                f"{name} is also the file of --{flag}, and would overwrite it. Choose another name."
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
