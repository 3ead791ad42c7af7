"""Mistakes in the flags are refused here, before any input is read."""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from uncoupled.cli import outputs
from uncoupled.cli.arguments import CR_METHODS
from uncoupled.cli.outputs import Output, check_outputs
from uncoupled.cli.sheet import sheet_paths
from uncoupled.cli.sources import input_files
from uncoupled.files.cures import Cure, as_flag
from uncoupled.files.errors import InputError
from uncoupled.files.spelling import fold

PLOT_SUFFIXES = (".png", ".pdf", ".svg")
MAX_DRAWN_COVERAGE = 0.99  # The draws are too few to find bounds that lie further out.

_OUTPUT_KINDS = {
    "out": outputs.ESTIMATES,
    "groups_out": outputs.GROUPS,
    "judges_out": outputs.JUDGES,
    "plot": outputs.PLOT,
    "save_model": outputs.MODEL,
}
_FILE_FLAGS = ("only", *_OUTPUT_KINDS)
_COLUMN_FLAGS = ("within", "by", "groups")
_ONLY_FOR_CR = (
    "validity",
    "coverage",
    "known",
    "judges_out",
    "below",
    "with_ranks",
    "by",
    "groups",
)
# Each key is a flag without which the flags in its value mean nothing.
_NEEDED_BY = {
    "items": (
        "predict",
        "id",
        "drop",
        "categorical",
        "within",
        "show",
        "by",
        "groups",
        "save_model",
    ),
    "out": ("with_ranks", "reasons", "plot"),  # They are about single items.
    "by": ("groups_out",),
    "groups_out": ("by",),
    "marginal": ("sample", "brackets", "percentiles", "marginal_where", "census", "sample_weight"),
}


def check_estimate(options: Namespace) -> None:
    """Refuse flags of `estimate` that do not go together, and outputs that may not be written."""
    _check_not_empty(options)
    _check_needed_flags(options)
    _check_method(options)
    _check_questions(options)
    if not (options.marginal or options.known):
        check_percentiles(options.below, "Add --marginal or --known, in its units.")
    if options.plot:
        _check_plot(options.plot)
    _check_named_outputs(options)


def check_predict(options: Namespace) -> None:
    """Refuse flags of `predict` that do not go together, and outputs that may not be written."""
    _check_not_empty(options)
    _check_needed_flags(options)
    _check_questions(options)
    _check_named_outputs(options)


def check_percentiles(lines: list[float], advice: str) -> None:
    """Refuse values of --below that are no percentiles, where the estimates are."""
    if not all(0 < line < 100 for line in lines):
        raise InputError(
            f"The estimates are percentiles, so --below must be between 0 and 100. {advice}"
        )


def check_suggest(options: Namespace) -> None:
    """Refuse flags of `suggest` that do not go together, and sheets that may not be written."""
    _check_not_empty(options)
    _check_needed_flags(options)
    if not options.items and not options.comparisons:
        raise InputError("There are no items to pair. Give --items, --comparisons or both.")
    if options.split_among:
        _check_split(options)
    sheets = [Output("out", path, outputs.SHEET) for path in sheet_paths(options)]
    check_outputs(sheets, input_files(options))


def _check_not_empty(options: Namespace) -> None:
    """Refuse an empty value, which most likely comes from a shell variable that is not set."""
    given = vars(options)
    for flag in _COLUMN_FLAGS:
        if given.get(flag) == "":
            raise InputError(f"{as_flag(flag)} is empty. Give it a column.")
    files = [(flag, given.get(flag)) for flag in _FILE_FLAGS]
    for flag, name in [*input_files(options), *files]:
        if name == "":
            raise InputError(f"{as_flag(flag)} is empty. Give it a file.")


def _check_needed_flags(options: Namespace) -> None:
    given = vars(options)
    for needed, flags in _NEEDED_BY.items():
        for flag in flags:
            if given.get(flag) and not given[needed]:
                raise InputError(
                    f"{as_flag(flag)} needs {as_flag(needed)}. Add that, or leave out"
                    f" {as_flag(flag)}."
                )


def _check_method(options: Namespace) -> None:
    if options.save_model and options.method != "CR-linear":
        raise InputError(
            f"--save-model saves only CR-linear, and not {options.method}.",
            [Cure("If a linear model will do", {"method": "CR-linear"})],
        )
    if options.method in CR_METHODS:
        return
    if not options.items:
        raise InputError(
            f"--method {options.method} needs features. Add --items, or use --method CR."
        )
    misplaced = [as_flag(flag) for flag in _ONLY_FOR_CR if getattr(options, flag)]
    if misplaced:
        raise InputError(f"Only CR and CR-linear take {', '.join(misplaced)}. Leave out --method.")


def _check_questions(options: Namespace) -> None:
    needs_draws = options.below or options.with_ranks or options.by
    if needs_draws and options.coverage and options.coverage > MAX_DRAWN_COVERAGE:
        raise InputError(
            f"With --below, --with-ranks or --by, keep --coverage to {MAX_DRAWN_COVERAGE} or less."
        )


def _check_plot(name: str) -> None:
    if Path(name).suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"{name}: end the plot's name in one of {', '.join(PLOT_SUFFIXES)}.")
    if not find_spec("matplotlib"):
        raise InputError("--plot needs matplotlib. Run pip install 'uncoupled[plot]'.")


def _check_named_outputs(options: Namespace) -> None:
    given = vars(options)
    named = [
        Output(flag, given[flag], kind) for flag, kind in _OUTPUT_KINDS.items() if given.get(flag)
    ]
    check_outputs(named, input_files(options))


def _check_split(options: Namespace) -> None:
    judges = options.split_among
    if options.out == outputs.STDOUT or options.out.endswith("/") or Path(options.out).is_dir():
        raise InputError(
            "--split-among adds each name to that of --out. Name a file, such as round1.csv."
        )
    distinct_names = {fold(judge) for judge in judges} - {""}
    if len(distinct_names) < len(judges):
        raise InputError(
            "--split-among has a name that is empty or repeated. Name each judge once."
        )
    if options.n_pairs < len(judges):
        raise InputError(
            f"--n-pairs counts the pairs of all the sheets. Make it at least {len(judges)}."
        )
