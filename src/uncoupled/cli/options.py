"""Every command and flag, with its help."""

import argparse
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from uncoupled.cli.file_options import add_input_files, add_reading_options

METHODS = ("CR", "CR-linear", "RA", "TT", "SVMRank")

_EXAMPLES = """\
examples:
  uncoupled example demo
  uncoupled estimate --items demo/items.csv --comparisons demo/comparisons.csv \\
      --marginal demo/marginal.csv --out demo/estimates.csv
"""
_ESTIMATE = """\
Estimate each item's target from comparisons between items and, optionally,
their features and the target's distribution.

Input files are CSV, TSV or Excel; book.xlsx#name picks a sheet. Columns are
recognised from the header, and the flags below name those that are not.
"""


def build_parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    parser = argparse.ArgumentParser(
        prog="uncoupled",
        description="Regression without labels, from comparisons and the target's distribution.",
        epilog=_EXAMPLES,
        **style,
    )
    parser.add_argument("--version", action="version", version=f"uncoupled {version('uncoupled')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    summary = "estimate each item's target from your comparisons"
    _add_estimate(
        commands.add_parser("estimate", help=summary, description=_ESTIMATE, epilog=_EXAMPLES, **style)
    )
    summary = "write a small set of files to try, made from the diabetes data"
    example = commands.add_parser("example", help=summary, description=summary, **style)
    example.add_argument("folder", metavar="DIR", type=Path, help="where to write them")
    summary = "run the packaged replication workflow in the current folder; arguments go to Snakemake"
    commands.add_parser("replicate", help=summary)
    return parser


def _add_estimate(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s [--items FILE] --comparisons FILE [--marginal FILE]\n"
        "                          [--predict FILE] [--method METHOD] --out FILE [options]"
    )
    add = add_input_files(parser, comparisons_required=True).add_argument
    add("--predict", metavar="FILE", help="write estimates for these new items instead, from their features")
    add(
        "--out",
        metavar="FILE",
        required=True,
        help="the CSV to write: id, estimate, lower, upper; - is stdout",
    )
    add("--plot", metavar="FILE", help="draw diagnostics to a .png, .pdf or .svg file")

    add = parser.add_argument_group("model").add_argument
    add(
        "--method",
        type=_method,
        choices=METHODS,
        default="CR",
        metavar="METHOD",
        help="CR (default); CR-linear, which is faster; or RA, TT or SVMRank, which have no intervals",
    )
    add(
        "--validity",
        metavar="R",
        type=_number(float, lambda r: 0 < r <= 1, "above 0 and at most 1"),
        help="how well the judges' consensus correlates with the truth (default: 1, optimistic for people)",
    )
    add(
        "--coverage",
        metavar="P",
        type=_number(float, lambda p: 0 < p < 1, "between 0 and 1, such as 0.9"),
        help="the probability that an interval holds the target (default: 0.9)",
    )
    seed = _number(int, lambda n: 0 <= n < 2**32, "from 0 to 4294967295")
    add(
        "--seed",
        metavar="N",
        type=seed,
        default=0,
        help="the same seed gives the same estimates (default: 0)",
    )

    add_reading_options(parser)


def _method(text: str) -> str:
    return next((method for method in METHODS if method.lower() == text.lower()), text)


def _number(kind: type, allowed: Callable[[Any], bool], words: str) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not allowed(value := kind(text)):
            raise argparse.ArgumentTypeError(f"must be {words}, not {text}")
        return value

    return number
